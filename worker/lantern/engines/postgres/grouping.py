"""Operators that compute over many rows: aggregates, groups and windows."""

import re
from typing import Final

from lantern.engines.postgres.ordering import UNKNOWN_DIRECTION, is_sorted_for, sort_keys
from lantern.english.quantities import size
from lantern.narration.sentence import Sentence, computed, listed_outputs
from lantern.plan.expression import (
    Call,
    Column,
    Literal,
    Phrase,
    array_elements,
    without_implicit_casts,
)
from lantern.plan.expression_parser import parse
from lantern.plan.tree import Node

_RANKINGS: Final = ("row_number(", "rank(", "dense_rank(", "percent_rank(", "cume_dist(", "ntile(")

_FUNCTIONS: Final = {"lantern.hybrid_join": "hybrid.join", "lantern.hybrid_union": "hybrid.union"}
_ARGUMENTS: Final = 4
# The attributes' names, above a row of their types.
_FIRST_ROW: Final = re.compile(r"""^'\{(\{(?:"(?:[^"\\]|\\.)*"|[^"}])*\}).*""", re.DOTALL)


def aggregate(node: Node, s: Sentence) -> None:
    if node.grouping_sets:
        groups(node, s)
        return
    slots = _input(node, s)
    outputs = computed(node)
    if outputs:
        slots["values"] = listed_outputs(outputs, s)
    if not outputs:
        variant = "some"
    elif node.partial_mode == "Finalize":
        variant = "final"
    else:
        variant = "count" if slots["values"] == "count(*)" else ""
    s.describe(node, variant, slots)
    if node.partial_mode in ("Partial", "Finalize"):
        _name(node, s)
    if node.filter:
        s.add("group.having_one", cond=s.english(node.filter))


def groups(node: Node, s: Sentence) -> None:
    slots = _input(node, s)
    outputs = computed(node)
    if node.grouping_sets:
        variant, slots["keys"] = "sets", _grouping_sets(node, s)
    elif node.group_key:
        variant, slots["keys"] = _grouping_variant(node, s, outputs), s.group_keys(node)
    else:
        variant = "single"
    s.describe(node, variant, slots)
    _name(node, s)
    if outputs:
        s.add("group.computing", values=listed_outputs(outputs, s))
    if any(chain.sort_key for chain in node.grouping_sets):
        s.detail("detail.sorts_again")
    if node.filter:
        s.add("group.having", cond=s.english(node.filter))
    if spilled := sum(run.disk_usage for run in node.runs()):
        s.detail("detail.spilled", size=size(spilled))


def window(node: Node, s: Sentence) -> None:
    if calls := _extractions(node):
        _extract(node, calls, s)
        return
    slots = s.sole_input(node)
    if outputs := [output for output in computed(node) if " OVER " in output]:
        slots["values"] = listed_outputs(outputs, s)
    s.describe(node, "" if outputs else "some", slots)
    s.name_operator(node)
    if node.facts is not None:
        if node.facts.keys:
            s.add("window.over", keys=s.keys(node.facts.keys))
        sorted_by = node.inputs[0].sort_key if node.inputs and s.is_folded(node.inputs[0]) else ()
        if (
            node.facts.order
            and s.builtin_wording
            and len(sorted_by) == len(node.facts.keys + node.facts.order)
        ):
            s.add("window.sorted")
        elif node.facts.order:
            ends = [UNKNOWN_DIRECTION if it == "?" else it for it in node.facts.directions]
            keys = tuple([key + end for key, end in zip(node.facts.order, ends, strict=True)])
            s.add("window.order", keys=sort_keys(keys, s, node))
    elif node.window and (definition := node.window.partition(" AS ")[2]) != "()":
        s.add("window.defined", window=definition)
    if node.facts is not None and node.facts.frame and not _only_ranks(outputs):
        s.add("window.frame", frame=s.ctx.quoter.sql(parse(node.facts.frame)))
    if node.run_condition:
        # A window that feeds another passes every row on, and only stops working out its value.
        key = "window.pause" if _feeds_a_window(node) else "window.stop"
        s.add(key, cond=s.english(node.run_condition))
    if node.filter:
        s.add("scan.filter", cond=s.english(node.filter))


def project_set(node: Node, s: Sentence) -> None:
    slots = s.sole_input(node, singular=True)
    if outputs := computed(node):
        slots["values"] = listed_outputs(outputs, s)
    s.describe(node, "" if outputs else "some", slots)


def _only_ranks(outputs: list[str]) -> bool:
    """These ignore the frame, and from version 16 the planner gives them one of its own."""
    return all(output.startswith(_RANKINGS) for output in outputs)


def _feeds_a_window(node: Node) -> bool:
    above = node.parent
    if above is not None and above.sort_key:
        above = above.parent
    return above is not None and above.node_type == "WindowAgg"


def _input(node: Node, s: Sentence) -> dict[str, str]:
    slots = s.sole_input(node)
    if node.partial_mode == "Finalize" and slots["R1"] == s.phrases["input.them"]:
        slots["R1"] = s.phrases["input.partial"]
    return slots


def _name(node: Node, s: Sentence) -> None:
    s.name_operator(node)
    if node.partial_mode in ("Partial", "Finalize"):
        key = "group.partial" if node.partial_mode == "Partial" else "group.final"
        if s.ctx.wording.classic or node is not s.act.node:
            s.detail(key, operator=s.ctx.wording.title("aggregate"))
        else:
            s.title = s.phrases.say(key, operator=s.title)


def _grouping_variant(node: Node, s: Sentence, outputs: list[str]) -> str:
    just_sorted = s.builtin_wording and is_sorted_for(node, node.group_key, s)
    if node.partial_mode == "Finalize":
        return "final_sorted" if just_sorted else "final"
    if just_sorted:
        return "sorted"
    return "distinct" if node.output and not outputs and not node.filter else ""


def _grouping_sets(node: Node, s: Sentence) -> str:
    sets = [keys for chain in node.grouping_sets for keys in (*chain.hash_keys, *chain.group_keys)]
    sets.sort(key=len, reverse=True)
    if len(sets) > 3 and sets == [sets[0][:length] for length in range(len(sets[0]), -1, -1)]:
        return s.phrases.say("group.rollup", keys=s.columns(sets[0]))
    told = [
        s.phrases.say("group.by", keys=s.columns(k)) if k else s.phrases["group.total"]
        for k in sets
    ]
    if len(told) > 8:
        told[6:] = [s.phrases.say("group.more_sets", count=f"{len(told) - 6:,}")]
    if len(told) < 2:
        return "".join(told)
    return s.phrases.say("group.sets", most="; ".join(told[:-1]), last=told[-1])


def _extractions(node: Node) -> list[Call]:
    """Those of a hybrid query, which PostgreSQL runs as window functions."""
    outputs = [parse(it) for it in node.output if it.startswith("lantern.hybrid_")]
    calls = [it.parts[0] for it in outputs if isinstance(it, Phrase)]
    return [
        call
        for call in calls
        if isinstance(call, Call) and call.name in _FUNCTIONS and len(call.arguments) == _ARGUMENTS
    ]


def _extract(node: Node, calls: list[Call], s: Sentence) -> None:
    readings = s.phrases.series([_reading(call, s) for call in calls])
    s.add("hybrid.extract", each=s.sole_input(node)["each1"], readings=readings)
    s.title = s.ctx.titles[node] = s.phrases[_FUNCTIONS[calls[0].name]]


def _reading(call: Call, s: Sentence) -> str:
    model, document, _, wanted = call.arguments
    value = s.ctx.quoter.value
    attributes = None
    if isinstance(wanted, Literal):
        attributes = array_elements(Literal(_FIRST_ROW.sub(r"'\1'", wanted.text), wanted.type))
    # Above a UNION, EXPLAIN names a column by its first input, which has no documents.
    is_named = isinstance(without_implicit_casts(document), Column)
    return s.phrases.say(
        "hybrid.reading" if is_named else "hybrid.any_document",
        attributes=s.phrases.series([s.names.quote(it.value) for it in attributes or []])
        or value(wanted),
        document=value(document),
        model=value(model),
    )
