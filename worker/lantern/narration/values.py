"""What a step gives where that is the point of it, and what other steps call its values."""

from typing import Final

from lantern.narration.lineage import Value
from lantern.narration.quoting import MOST_ITEMS
from lantern.narration.sentence import Sentence, computed, listed_outputs
from lantern.plan.expression import Tested, conjuncts
from lantern.plan.expression_parser import parse
from lantern.plan.operators import APPENDS
from lantern.plan.tree import Node

_MOST_COLUMNS: Final = 4
_TELL_THEIR_OWN: Final = ("Result", "ProjectSet", "ModifyTable")


def given(s: Sentence) -> str:
    """The columns of a subquery, or of one side of a set operation or a recursion."""
    act = s.act
    top = act.silent[-1] if act.silent else act.loop or act.node
    if not top.output or top.parent is None or top.members or top.actual_loops == 0:
        return ""
    outputs = _of_subplan(top) if top.subplan_name else _of_branch(top)
    if not outputs or len(outputs) > _MOST_COLUMNS:
        return ""
    if act.node.node_type in _TELL_THEIR_OWN and not act.node.inputs:
        return ""
    if act.node.node_type in ("Aggregate", "WindowAgg", "ProjectSet"):
        if set(outputs) <= {*computed(act.node), *act.node.group_key}:
            return ""  # The sentence has named them.
    s.names.focus(s.ctx.sole_scan(top) if top.inputs else top)
    values = listed_outputs(list(outputs), s)
    return s.phrases.say(_extreme(top) or "end.gives", values=values)


def _of_subplan(top: Node) -> tuple[str, ...]:
    """Columns that only serve its ORDER BY or GROUP BY follow those that it gives."""
    use = top.facts.subquery if top.facts else None
    if use is None or use.link in ("exists", "cte"):
        return ()
    if use.link in ("expr", "array") or len(top.output) == 1:
        return top.output[:1]
    return top.output[: len(use.outputs)]


def _of_branch(top: Node) -> tuple[str, ...]:
    above = top.parent
    while above is not None and above.node_type == "Sort":
        above = above.parent
    if above is None or (top.facts is not None and top.facts.parent is not None):
        return ()
    if above.command or above.node_type == "Recursive Union":
        return top.output if len(above.inputs) == 2 else ()
    if above.node_type not in APPENDS or top.facts is None or len(above.inputs) < 2:
        return ()
    if any(it.facts and it.facts.parent for it in top.walk()) and not top.alias:
        return ()  # Work that is done partition by partition.
    user = above.parent
    if user is not None and user.node_type == "Sort":
        user = user.parent
    # Before version 18, a last column tells a SetOp which side a row is from.
    is_flagged = user is not None and user.command is not None and len(user.inputs) == 1
    return top.output[:-1] if is_flagged else top.output


def _extreme(top: Node) -> str | None:
    """The planner answers min and max with the first row in an index's order."""
    facts = top.facts
    if top.node_type != "Limit" or facts is None or facts.limit != "1" or facts.offset:
        return None
    if facts.with_ties or facts.directions in ((), ("?",)) or "USING" in facts.directions[0]:
        return None
    direction = facts.directions[0]
    descends = "DESC" in direction
    nulls_first = "NULLS FIRST" in direction or (descends and "NULLS LAST" not in direction)
    if nulls_first and not facts.not_null and not _leaves_out_nulls(top.inputs[0]):
        return None
    return "end.gives_highest" if descends else "end.gives_lowest"


def _leaves_out_nulls(node: Node) -> bool:
    if node.node_type == "Merge Append":
        return all(_leaves_out_nulls(member) for member in node.inputs)
    if not node.index_cond or not node.output:
        return False
    return Tested(parse(node.output[0]), "IS NOT NULL") in conjuncts(parse(node.index_cond))


def names_introduced(s: Sentence) -> str:
    """Once all steps are composed, the names that they turned out to need."""
    ctx, act, told = s.ctx, s.act, ""
    if shown := ctx.quoter.lineage.shown.get(act.number):
        ctx.names.enter(act)
        names: dict[tuple[Node, int], list[str]] = {}
        for name, value in shown.items():
            if not _is_own_name(name, value):
                names.setdefault((value.node, value.column), []).append(name)
        meanings = [_meaning(alike, shown[alike[0]], s) for alike in names.values()]
        if meanings:
            told = s.phrases.say("end.meanings", names=_listed(meanings, s))
    # Classic wording calls a table by its name alone.
    scans = [act.node, *act.silent] if ctx.wording.classic else act.silent
    for scan in scans:
        alias = ctx.names.quote(scan.alias) if scan.alias else ""
        if alias in ctx.names.qualifiers_shown and (scan is not act.node or _is_renamed(scan)):
            told += s.phrases.say("end.named", alias=alias)
    return told


def _listed(meanings: list[str], s: Sentence) -> str:
    """Semicolons keep apart meanings that have an "and" of their own."""
    if len(meanings) <= MOST_ITEMS and any(" and " in it for it in meanings):
        return "; ".join(meanings)
    return s.phrases.series(meanings, MOST_ITEMS)


def _is_renamed(scan: Node) -> bool:
    return scan.relation_name is not None and scan.alias != scan.relation_name and not scan.members


def _is_own_name(name: str, value: Value) -> bool:
    column = value.copied()
    return column is not None and (name == column.name or name.endswith(f".{column.name}"))


def _meaning(names: list[str], value: Value, s: Sentence) -> str:
    """A bare column could be taken for another of the subquery's own."""
    node = value.node
    s.names.focus(None if value.copied() else node if node.alias else s.ctx.sole_scan(node))
    formula = s.ctx.quoter.formula(value) or s.phrases.say("end.own_column", number=value.column)
    key = "end.shared_meaning" if len(names) > 1 else "end.meaning"
    return s.phrases.say(key, name=s.phrases.series(names), value=formula)
