"""A long plan by the parts of the user's own query: WITH queries, subqueries and columns."""

import re
from collections.abc import Callable
from typing import Final

from lantern.narration.context import NarrationContext
from lantern.narration.headings import first_user, times
from lantern.narration.lineage import nodes_by_id
from lantern.narration.names import is_made_up, is_named
from lantern.plan.tree import Node
from lantern.report import Heading, Part, Step

_FEWEST_STEPS: Final = 12
_MOST_PARTS: Final = 8
_DEFINED: Final = r"(?<![\w.])%s\s*(?:\([^()]*\)\s*)?AS\s*(?:(?:NOT\s+)?MATERIALIZED\s*)?\("
_NAMED: Final = r"\)\s*(?:AS\s+)?%s(?![\w.])"


def outline(
    ctx: NarrationContext, steps: list[Step], statement: Callable[[], str]
) -> tuple[Part, ...]:
    """Also puts a heading over the steps of each part that has none."""
    if len(steps) < _FEWEST_STEPS:
        return ()
    aliases = _aliases(ctx)
    owners: dict[Node | None, Node | None] = {}
    for node in ctx.plan.nodes:
        outer = owners.get(node.parent)
        starts = node.is_cte or (outer is None and (node.subplan_name or node in aliases))
        owners[node] = node if starts else outer
    members: dict[Node, list[Step]] = {}
    for step in steps:
        if top := owners[step.nodes[0]]:
            members.setdefault(top, []).append(step)
    timed = steps[0].time is not None
    tops = sorted(members, key=lambda top: -_time(members[top]))[:_MOST_PARTS]
    parts = []
    query = statement() if tops else ""
    for top in tops:
        subject, title = _named(top, aliases.get(top, ""), query, ctx)
        if not top.subplan_name:
            _head(top, title, members[top], ctx)
        if (top.actual_loops or 0.0) > top.processes:
            runs = times(top.actual_loops or 0.0, ctx.phrases)
            title = ctx.phrases.say("outline.repeated", title=title, runs=runs)
        numbers = tuple([step.number for step in members[top]])
        parts.append(Part(title, subject, numbers, _time(members[top]) if timed else None))
    if not parts:
        return ()
    rest = _time(steps) + (ctx.plan.other_time or 0.0) - sum([it.time or 0.0 for it in parts])
    return (*parts, Part(ctx.phrases["outline.rest"], "", (), max(rest, 0.0) if timed else None))


def _time(steps: list[Step]) -> float:
    return sum([step.time or 0.0 for step in steps], 0.0)


def _aliases(ctx: NarrationContext) -> dict[Node, str]:
    """The top nodes of the subqueries and views in FROM that are planned by themselves."""
    plan = ctx.plan
    scans = [it for it in plan.nodes if it.node_type == "Subquery Scan" and is_named(it)]
    aliases = {scan.inputs[0]: scan.alias or "" for scan in scans if scan.inputs}
    if plan.root.facts is not None:
        nodes = nodes_by_id(plan)
        for part in plan.root.facts.parts:
            if (top := nodes.get(part.node)) and not is_made_up(part.alias):
                aliases[top] = part.alias.partition("#")[0]
    return aliases


def _named(top: Node, alias: str, query: str, ctx: NarrationContext) -> tuple[str, str]:
    """What a sentence calls the part, and its title."""
    use = top.facts.subquery if top.facts else None
    if top.is_cte:
        alias = (top.subplan_name or "").removeprefix("CTE ")
    elif top.subplan_name:
        alias = use.column or "" if use else ""
    name = ctx.names.quote(alias)
    defined, named = _line(_DEFINED, name, query), _line(_NAMED, name, query)
    if top.is_cte or (defined and not named and not top.subplan_name):
        kind, line = "cte", defined
    elif top.subplan_name:
        kind, line = ("column", named) if alias else ("unnamed", None)
    else:
        kind, line = ("subquery", named) if named and not defined else ("other", None)
    subject = ctx.phrases.say(f"outline.{kind}", name=name, number=first_user(top, ctx))
    title = subject[:1].upper() + subject[1:]
    return subject, ctx.phrases.say("outline.line", title=title, line=line) if line else title


def _line(pattern: str, name: str, query: str) -> int | None:
    """Only where the statement leaves no doubt."""
    found = list(re.finditer(pattern % re.escape(name), query, re.IGNORECASE))
    return query.count("\n", 0, found[0].start()) + 1 if len(found) == 1 else None


def _head(top: Node, title: str, steps: list[Step], ctx: NarrationContext) -> None:
    first = steps[0]
    if len(steps) == 1 or steps[-1].number - first.number >= len(steps):
        return
    inside = set(top.walk())
    opened = ctx.layout.acts[first.number - 1].opens
    around = len([it for it in opened if (it.node.members or (it.node,))[0] not in inside])
    depth = first.depth - (len(opened) - around)
    for step in steps:
        step.depth += 1
        for heading in step.headings[around if step is first else 0 :]:
            heading.depth += 1
    ours = Heading(ctx.phrases.say("heading.line", text=title), depth)
    first.headings = (*first.headings[:around], ours, *first.headings[around:])
