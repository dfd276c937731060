"""Operators that compute over many rows: aggregates, groups and windows."""

import re
from typing import Final

from lantern.narration.operators import hybrid
from lantern.narration.operators.ordering import is_sorted_for
from lantern.narration.quoting import SOME_WINDOW
from lantern.narration.sentence import Sentence
from lantern.plan.expression import Expression, Phrase
from lantern.plan.expression_parser import parse
from lantern.plan.tree import Node
from lantern.quantities import size

_CALL: Final = re.compile(r'[\w"]\(')
_RANKINGS: Final = ("row_number(", "rank(", "dense_rank(", "percent_rank(", "cume_dist(", "ntile(")
# Past these, a list of computed values hides the step instead of explaining it.
_MOST_VALUES: Final = 4
_MOST_CHARACTERS: Final = 240
_MOST_CHARACTERS_ALONE: Final = 600


def aggregate(node: Node, s: Sentence) -> None:
    if node.grouping_sets:
        groups(node, s)
        return
    slots = _input(node, s)
    outputs = computed(node)
    if outputs:
        slots["values"] = values(outputs, s)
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
        variant, slots["keys"] = _grouping_variant(node, s, outputs), s.columns(node.group_key)
    else:
        variant = "single"
    s.describe(node, variant, slots)
    _name(node, s)
    if outputs:
        s.add("group.computing", values=values(outputs, s))
    if any(chain.sort_key for chain in node.grouping_sets):
        s.detail("detail.sorts_again")
    if node.filter:
        s.add("group.having", cond=s.english(node.filter))
    if spilled := sum(run.disk_usage for run in node.runs()):
        s.detail("detail.spilled", size=size(spilled))


def window(node: Node, s: Sentence) -> None:
    if calls := hybrid.extractions(node):
        hybrid.tell(node, calls, s)
        return
    slots = s.sole_input(node)
    if outputs := [output for output in computed(node) if " OVER " in output]:
        slots["values"] = values(outputs, s)
    s.describe(node, "" if outputs else "some", slots)
    s.name_operator(node)
    if node.facts is not None:
        if node.facts.keys:
            s.add("window.over", keys=s.keys(node.facts.keys))
        sorted_by = node.inputs[0].sort_key if node.inputs and s.is_folded(node.inputs[0]) else ()
        if (
            node.facts.order
            and s.ours
            and len(sorted_by) == len(node.facts.keys + node.facts.order)
        ):
            s.add("window.sorted")
        elif node.facts.order:
            s.add("window.order", keys=s.keys(node.facts.order))
    elif node.window and (definition := node.window.partition(" AS ")[2]) != "()":
        s.add("window.defined", window=definition)
    if node.facts is not None and node.facts.frame and not _only_ranks(outputs):
        s.add("window.frame", frame=s.telling.quoter.sql(parse(node.facts.frame)))
    if node.run_condition:
        # A window that feeds another passes every row on, and only stops working out its value.
        key = "window.pause" if _feeds_a_window(node) else "window.stop"
        s.add(key, cond=s.english(node.run_condition))
    if node.filter:
        s.add("scan.filter", cond=s.english(node.filter))


def project_set(node: Node, s: Sentence) -> None:
    slots = s.sole_input(node, singular=True)
    if outputs := computed(node):
        slots["values"] = values(outputs, s)
    s.describe(node, "" if outputs else "some", slots)


def values(outputs: list[str], s: Sentence) -> str:
    """The first few computed values, and how many more there are."""
    shown = outputs
    if not s.telling.options.verbose:
        shown = outputs if len(outputs) <= _MOST_VALUES else outputs[: _MOST_VALUES - 2]
        while shown and sum(map(len, shown)) > _MOST_CHARACTERS:
            shown = shown[:-1]
        if len(outputs) == 1 and len(outputs[0]) <= _MOST_CHARACTERS_ALONE:
            shown = outputs
    told = [_value(parse(output), s) for output in shown]
    if len(shown) < len(outputs):
        key = "group.more_value" if shown else "group.value"
        told.append(s.phrases.count(key, len(outputs) - len(shown)))
    return s.phrases.series(told, len(told))


def _only_ranks(outputs: list[str]) -> bool:
    """These ignore the frame, and from version 16 the planner gives them one of its own."""
    return all(output.startswith(_RANKINGS) for output in outputs)


def _feeds_a_window(node: Node) -> bool:
    above = node.parent
    if above is not None and above.sort_key:
        above = above.parent
    return above is not None and above.node_type == "WindowAgg"


def _value(expression: Expression, s: Sentence) -> str:
    text = s.telling.quoter.sql(expression)
    # A lone window function needs no OVER in the step that tells its window.
    return text.removesuffix(f" OVER {SOME_WINDOW}") if isinstance(expression, Phrase) else text


def computed(node: Node) -> list[str]:
    """The outputs that call a function here, rather than repeat one of the input's."""
    calls = [output for output in node.output if "(" in output and _CALL.search(output)]
    if not calls:
        return calls
    given, keys = set(node.inputs[0].output if node.inputs else ()), set(node.group_key)
    # EXPLAIN brackets a value that is only copied from below.
    new = [c for c in calls if c[0] != "(" or (c not in given and c[1:-1] not in given)]
    return list(dict.fromkeys(call for call in new if call not in keys))


def _input(node: Node, s: Sentence) -> dict[str, str]:
    slots = s.sole_input(node)
    if node.partial_mode == "Finalize" and slots["R1"] == s.phrases["input.them"]:
        slots["R1"] = s.phrases["input.partial"]
    return slots


def _name(node: Node, s: Sentence) -> None:
    s.name_operator(node)
    if node.partial_mode in ("Partial", "Finalize"):
        key = "group.partial" if node.partial_mode == "Partial" else "group.final"
        if s.telling.wording.classic or node is not s.act.node:
            s.detail(key, operator=s.telling.wording.title("aggregate"))
        else:
            s.title = s.phrases.say(key, operator=s.title)


def _grouping_variant(node: Node, s: Sentence, outputs: list[str]) -> str:
    just_sorted = s.ours and is_sorted_for(node, node.group_key, s)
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
