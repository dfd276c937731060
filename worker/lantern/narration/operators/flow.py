"""Operators that make, combine or pass on rows, and the plain telling of any other."""

from typing import Final

from lantern.narration.operators.grouping import values
from lantern.narration.operators.ordering import sort_keys
from lantern.narration.sentence import Sentence
from lantern.plan.expression import Literal, SubqueryUse
from lantern.plan.expression_parser import parse
from lantern.plan.tree import Node

_MOST_CONSTANTS: Final = 6


def any_operator(node: Node, s: Sentence, name: str = "", variant: str = "") -> None:
    """Claims only what any node's fields mean: what it works on, and every condition."""
    slots = {}
    if node.relation_name:
        s.names.scanned = s.names.quote(node.alias or "")
        slots["R1"] = s.names.table(node)
    elif len(node.inputs) == 1:
        slots = s.sole_input(node)
    elif len(node.inputs) == 2:
        slots = {"R2": s.rows(node.inputs[0]), "R1": s.rows(node.inputs[1])}
    elif node.inputs:
        slots["R1"] = s.all_inputs(node.inputs)
    if node.index_name:
        slots["index"] = s.names.quote(node.index_name)
    if tests := [test for test in node.conditions() if test is not node.filter]:
        slots["cond"] = s.english(" AND ".join(f"({test})" for test in tests))
    if node.sort_key or node.group_key:
        slots["keys"] = sort_keys(node.sort_key or node.group_key, s)
    s.describe(node, variant, slots, name)
    if node.relation_name and node.inputs:
        s.add("flow.fed", inputs=s.all_inputs(node.inputs))
    _filter(node, s)


def result(node: Node, s: Sentence) -> None:
    if node.one_time_filter == "false":
        s.describe(node, "empty", {})
        s.outcome = ""
        return
    if node.inputs:
        s.describe(node, "pass" if node.one_time_filter else "project", s.sole_input(node))
    else:
        _make_row(node, s)
    if node.one_time_filter:
        s.add("flow.once", cond=s.english(node.one_time_filter))
    _filter(node, s)


def append(node: Node, s: Sentence) -> None:
    inputs = s.telling.layout.folded_inputs[node]
    if not inputs:
        s.describe(node, "empty", {})
        if node.subplans_removed:
            s.add("flow.pruned_all")
        s.outcome = ""
        return
    slots = {"R1": s.all_inputs(inputs)}
    if node.sort_key:
        slots["keys"] = sort_keys(node.sort_key, s)
        s.name_operator(node)
    s.describe(node, "partitions" if len(inputs) == 1 and inputs[0].members else "", slots)


def recursion(node: Node, s: Sentence) -> None:
    if len(node.inputs) != 2:
        any_operator(node, s)
        return
    start, repeated = node.inputs
    rounds = s.step(repeated) if s.ours else s.rows(repeated)
    s.describe(node, "", {"R2": s.rows(start), "R1": rounds})
    s.name_operator(node)
    if node.facts is not None and node.facts.union_all is False:
        s.add("flow.distinct")


def set_operation(node: Node, s: Sentence) -> None:
    if len(node.inputs) == 2:
        s.describe(node, "two", {"R2": s.rows(node.inputs[0]), "R1": s.rows(node.inputs[1])})
    elif node.inputs:
        s.describe(node, "", {"R1": s.phrases.say("flow.both_sides", step=s.step(node.inputs[0]))})
    else:
        s.describe(node, "", s.sole_input(node))
    if f"flow.{node.command}" in s.phrases:
        first, second = _compared(node, s)
        s.add(f"flow.{node.command}", first=first, second=second)
    s.name_operator(node)


def gather(node: Node, s: Sentence) -> None:
    count = node.inputs[0].processes if node.inputs and node.actual_loops else 0
    key = "flow.processes" if count > 1 else "flow.one_process" if count else "flow.any_processes"
    slots = s.sole_input(node) | {"values": s.phrases.say(key, count=count)}
    s.describe(node, "", slots)
    s.name_operator(node)
    _filter(node, s)


def _compared(setop: Node, s: Sentence) -> tuple[str, str]:
    """Before version 18, the two queries reach a SetOp through an Append, the left one first."""
    sides = setop.inputs
    while len(sides) == 1 and sides[0].node_type in ("Sort", "Append"):
        sides = sides[0].inputs
    if len(sides) == 2 and all(s.origin(side) in s.telling.layout.source for side in sides):
        return s.named(sides[0]), s.named(sides[1])
    return s.phrases["flow.first"], s.phrases["flow.second"]


def _make_row(node: Node, s: Sentence) -> None:
    outputs = [s.telling.subqueries.resolve(parse(output)) for output in node.output]
    if all(isinstance(output, Literal) for output in outputs):
        slots = {"values": s.keys(node.output)} if 0 < len(outputs) <= _MOST_CONSTANTS else {}
        s.describe(node, "constants" if slots else "row", slots)
        if node is s.act.node and node.actual_loops in (None, 1) and not node.conditions():
            s.outcome = ""  # The sentence has said "one row" already.
    elif all(isinstance(output, SubqueryUse) for output in outputs):
        s.describe(node, "subquery", {"values": s.keys(node.output)})
    else:
        s.describe(node, "", {"values": values(list(node.output), s)})


def _filter(node: Node, s: Sentence) -> None:
    if node.filter:
        s.add("scan.filter", cond=s.english(node.filter))
