"""Operators that make, combine, pass on or change rows, and the plain telling of any other."""

from typing import Final

from lantern.engines.postgres.ordering import sort_keys
from lantern.english.quantities import digits
from lantern.narration.sentence import Sentence, listed_outputs
from lantern.plan.expression import Literal, SubqueryUse
from lantern.plan.expression_parser import parse
from lantern.plan.partitions import folded_inputs
from lantern.plan.tree import Node

_MOST_CONSTANTS: Final = 6

_DONE: Final = {"Insert": "inserted", "Update": "updated", "Delete": "deleted"}


def any_operator(node: Node, s: Sentence, name: str = "", variant: str = "") -> None:
    """Claims only what any node's fields mean: what it works on, and every condition."""
    slots = {}
    if node.relation_name:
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
        slots["keys"] = sort_keys(node.sort_key or node.group_key, s, node)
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
    inputs = folded_inputs(node)
    if not inputs:
        s.describe(node, "empty", {})
        if node.subplans_removed:
            s.add("flow.pruned_all")
        s.outcome = ""
        return
    slots = {"R1": s.all_inputs(inputs)}
    if node.sort_key:
        slots["keys"] = sort_keys(node.sort_key, s, node)
        s.name_operator(node)
    s.describe(node, "partitions" if len(inputs) == 1 and inputs[0].members else "", slots)


def recursion(node: Node, s: Sentence) -> None:
    if len(node.inputs) != 2:
        any_operator(node, s)
        return
    start, repeated = node.inputs
    rounds = s.step(repeated) if s.builtin_wording else s.rows(repeated)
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
    if len(sides) == 2 and all(s.origin(side) in s.ctx.layout.source for side in sides):
        return s.named(sides[0]), s.named(sides[1])
    return s.phrases["flow.first"], s.phrases["flow.second"]


def _make_row(node: Node, s: Sentence) -> None:
    outputs = [s.ctx.quoter.subplans.resolve(parse(output)) for output in node.output]
    if all(isinstance(output, Literal) for output in outputs):
        slots = {"values": s.keys(node.output)} if 0 < len(outputs) <= _MOST_CONSTANTS else {}
        s.describe(node, "constants" if slots else "row", slots)
        if node is s.act.node and node.actual_loops in (None, 1) and not node.conditions():
            s.outcome = ""  # The sentence has said "one row" already.
    elif all(isinstance(output, SubqueryUse) for output in outputs):
        s.describe(node, "subquery", {"values": s.keys(node.output)})
    else:
        s.describe(node, "", {"values": listed_outputs(list(node.output), s)})


def _filter(node: Node, s: Sentence) -> None:
    if node.filter:
        s.add("scan.filter", cond=s.english(node.filter))


def lock(node: Node, s: Sentence) -> None:
    direct = any(child.operation == node.operation for child in node.inputs)
    s.describe(node, "direct" if direct else "", s.sole_input(node, singular=True))
    if node.facts is not None and node.facts.lock:
        s.details.append(node.facts.lock)


def modify(node: Node, s: Sentence) -> None:
    table = s.names.table(node) if node.relation_name else s.phrases["table.unnamed"]
    direct = any(child.operation == node.operation for child in node.inputs)
    s.describe(
        node, "direct" if direct else "", s.sole_input(node, singular=True) | {"values": table}
    )
    columns = node.facts.columns if node.facts else ()
    if node.conflict_resolution:
        _on_conflict(node, s, columns)
    elif node.facts is not None and node.facts.actions:
        s.add("write.actions", actions=s.phrases.series(node.facts.actions, joiner="list.or"))
    elif columns:
        s.add("write.setting", columns=s.phrases.series(columns))
    if node.output:
        s.close_with("write.returning")
    if node.actual_loops != 0:
        s.outcome = _changes(node, s)


def _on_conflict(node: Node, s: Sentence, columns: tuple[str, ...]) -> None:
    indexes = [s.names.quote(name) for name in node.conflict_arbiter_indexes]
    listed = s.phrases.series(indexes, joiner="list.or")
    on = s.phrases.say("write.conflict", indexes=listed) if indexes else ""
    action = node.conflict_resolution or ""
    s.close_with(
        f"write.{action if action in ('NOTHING', 'UPDATE') else 'other'}", on=on, action=action
    )
    if columns:
        s.close_with("write.setting", columns=s.phrases.series(columns))
    if node.conflict_filter:
        s.close_with("write.conflict_filter", cond=s.english(node.conflict_filter))


def _changes(node: Node, s: Sentence) -> str:
    """EXPLAIN's own row count for a write is that of RETURNING, so 0 does not mean "nothing"."""
    counts = {
        "inserted": node.tuples_inserted,
        "conflicted": node.conflicting_tuples,
        "updated": node.tuples_updated,
        "deleted": node.tuples_deleted,
        "skipped": node.tuples_skipped,
    }
    written = node.facts.written if node.facts else None
    if written is None and node.output and not node.rounded:
        written = node.rows  # RETURNING gives a row for each.
    if node.conflicting_tuples is not None:
        if written is not None:
            # EXPLAIN counts as inserted whatever did not conflict, even if a trigger refused it.
            counts["inserted"] = inserted = min(written, node.tuples_inserted or 0)
            counts["updated"] = written - inserted
    elif written is not None and node.operation in _DONE:
        counts = {_DONE[node.operation or ""]: written}
    known = {done: count for done, count in counts.items() if count is not None}
    shown = {done: count for done, count in known.items() if count}
    if known and not shown:
        return s.phrases["write.none"]
    told: list[str] = []
    for done, count in shown.items():
        rows = digits(count) if told else s.phrases.count("count.row", count)
        if done == "updated" and "conflicted" in shown:
            done = "resolved"
        told.append(s.phrases.say(f"write.{done}", rows=rows))
    return ", ".join(told)
