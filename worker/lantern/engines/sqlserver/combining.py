"""Operators that join, group or put together their inputs."""

from lantern.engines.sqlserver import tsql
from lantern.engines.sqlserver.layout import operation
from lantern.english.quantities import digits
from lantern.narration import joins
from lantern.narration.context import NarrationContext
from lantern.narration.sentence import Sentence
from lantern.plan.operators import operator_of
from lantern.plan.tree import Node


def nested_loops(node: Node, s: Sentence) -> None:
    own, slots = operation(node), joins.sides(node, s)
    if s.builtin_wording and len(node.inputs) == 2:
        slots["R1"] = s.step(node.inputs[1])
    slots |= {"cond": s.english(node.join_filter)} if node.join_filter else {}
    slots |= {"values": own.probe} if own.probe else {}
    variant = "probe" if own.probe else "own"
    s.describe(node, f"{variant}_where" if node.join_filter else variant, slots)
    if own.pass_through:
        s.add("showplan.skipped", cond=s.english(own.pass_through))
    _finish(node, s)


def hash_match(node: Node, s: Sentence) -> None:
    if node.join_type:
        _matching(node, s, node.hash_cond)
    elif operation(node).logical == "Union":
        several(node, s, "union")
    elif len(node.inputs) > 1:
        _other_logic(node, s)
    else:
        aggregate(node, s)
    note_spill(node, s)


def merge_join(node: Node, s: Sentence) -> None:
    logical = operation(node).logical
    if node.join_type:
        _matching(node, s, node.merge_cond)
    elif logical in ("Union", "Concatenation"):
        several(node, s, logical.lower())
    else:
        _other_logic(node, s)


def adaptive_join(node: Node, s: Sentence) -> None:
    own = operation(node)
    if len(node.inputs) != 3:
        _matching(node, s, node.hash_cond)
        return
    probed, build, looped = node.inputs
    ways = s.phrases.series([s.step(probed), s.step(looped)], joiner="list.or")
    slots = {
        "R1": s.rows(build),
        "R2": s.phrases.say("input.rows", step=ways) if s.builtin_wording else ways,
    }
    s.describe(node, "", slots | {"cond": s.english(node.hash_cond or node.join_filter or "")})
    if node.hash_cond and node.join_filter:
        s.add("join.also", cond=s.english(node.join_filter))
    _finish(node, s)
    if own.threshold is not None and not s.ctx.wording.classic:
        steps = {"hash": s.step(probed), "build": s.step(build), "loops": s.step(looped)}
        s.close_with("showplan.adaptive", threshold=digits(own.threshold), **steps)
    if method := s.phrases.get(f"showplan.{own.chosen_join}"):
        key = "showplan.expects" if node.actual_loops is None else "showplan.chose"
        s.detail(key, method=method)


def aggregate(node: Node, s: Sentence) -> None:
    own, slots = operation(node), s.sole_input(node)
    if not node.group_key:
        variant = "whole"
    elif own.logical == "Partial Aggregate" and node.node_type == "Hash Match":
        variant = "partial"
    else:
        variant = "group" if own.defined else "distinct"
    slots |= {"keys": tsql.values(node.group_key, s)} if node.group_key else {}
    s.describe(node, variant, slots)
    s.name_operator(node)
    computing(node, s)


def several(node: Node, s: Sentence, variant: str = "") -> None:
    inputs = s.all_inputs(node.inputs) if node.inputs else s.phrases["input.missing"]
    s.describe(node, variant, {"R1": inputs})
    s.name_operator(node)
    if variant and not s.builtin_wording:
        s.details.append(variant)


def computing(node: Node, s: Sentence) -> None:
    if defined := operation(node).defined:
        s.add("showplan.computing", values=tsql.definitions(defined, s))


def note_spill(node: Node, s: Sentence) -> None:
    if used_tempdb(node):
        s.detail("showplan.spilled")


def used_tempdb(node: Node) -> bool:
    return any(warning.kind == "SpillToTempDb" for warning in operation(node).warnings)


def join_title(join: Node, ctx: NarrationContext) -> str:
    """Showplan has its own names, and its own idea of left and right."""
    name, kind = ctx.wording.title(operator_of(join)), operation(join).logical.lower()
    is_inner = join.join_type in (None, "Inner")
    return name if is_inner else ctx.phrases.say("showplan.join", operator=name, kind=kind)


def _matching(node: Node, s: Sentence, on: str | None) -> None:
    slots = joins.sides(node, s) | ({"cond": s.english(on)} if on else {})
    s.describe(node, "" if on else "all", slots)
    if node.join_filter:
        s.add(joins.filter_key(node), cond=s.english(node.join_filter))
    _finish(node, s)


def _other_logic(node: Node, s: Sentence) -> None:
    """A set operation that we know only by the name that showplan gives it."""
    several(node, s, "other")
    s.details[:] = [operation(node).logical.lower()]


def _finish(node: Node, s: Sentence) -> None:
    if operation(node).probe:  # It keeps every outer row, matched or not.
        s.title = join_title(node, s.ctx)
    else:
        joins.finish_join(node, s)
