"""Sorting, and the operators that rely on order: Unique and Limit."""

import re

from lantern.narration.sentence import Sentence
from lantern.plan.expression_parser import parse
from lantern.plan.facts import Facts
from lantern.plan.tree import Node
from lantern.quantities import size

_DIRECTION = re.compile(r"(.*?)(?: (DESC))?(?: (NULLS (?:FIRST|LAST)))?", re.DOTALL)


def sort(node: Node, s: Sentence) -> None:
    slots = s.sole_input(node)
    critical = s.act.node
    implied = s.telling.wording.classic and is_sorted_for(critical, critical.group_key, s)
    if node.sort_key:
        slots["keys"] = sort_keys(node.sort_key, s)
    s.describe(node, "implied" if implied or not node.sort_key else "", slots)
    if node.presorted_key:
        s.add("sort.presorted", keys=s.keys(node.presorted_key))
        s.details.append(s.telling.wording.title("incrementalsort"))
    if node.actual_loops:
        runs = node.runs()
        if any(run.sort_method == "top-N heapsort" for run in runs):
            s.detail("detail.top")
        if disk := sum(run.sort_space_used for run in runs if run.sort_space_type == "Disk"):
            s.detail("detail.sort_disk", size=size(disk))


def unique(node: Node, s: Sentence) -> None:
    slots = s.sole_input(node)
    keys = node.facts.keys if node.facts else ()
    near = slots["R1"] == s.phrases["input.them"]
    # DISTINCT ON compares fewer columns than it keeps, and so drops rows that are not equal.
    if keys and len(keys) < len(set(node.output)):
        s.describe(node, "first_previous" if near else "first", slots | {"keys": s.keys(keys)})
    else:
        s.describe(node, "previous" if near else "", slots)


def limit(node: Node, s: Sentence) -> None:
    slots = s.sole_input(node)
    facts = node.facts or Facts()
    variant, key = "keep", ""
    if facts.limit is not None:
        slots["count"] = _amount(facts.limit, s)
        key = (
            "first_one"
            if facts.limit == "1"
            else "first"
            if facts.limit.isdecimal()
            else "computed"
        )
    if facts.offset is not None and facts.offset != "0":
        slots["offset"] = _amount(facts.offset, s)
        key = "page" if key else "skip"
        variant = "keep" if facts.with_ties else key
    if key:
        kept = s.phrases[f"limit.{key}"] % slots
        slots["values"] = s.phrases.say("limit.ties", rows=kept) if facts.with_ties else kept
    else:
        variant = "unknown"
    near = slots["R1"] == s.phrases["input.them"]
    s.describe(node, f"{variant}_previous" if near else variant, slots)


def sort_keys(keys: tuple[str, ...], s: Sentence) -> str:
    told = []
    directed = False
    for key in keys:
        if key.endswith(("DESC", "FIRST", "LAST")) and (parts := _DIRECTION.fullmatch(key)):
            how = ", ".join([s.phrases[f"sort.{word}"] for word in parts.groups()[1:] if word])
            value = s.telling.quoter.value(parse(parts[1]))
            told.append(s.phrases.say("sort.key", key=value, how=how) if how else value)
            directed = True
        else:
            told.append(s.telling.quoter.value(parse(key)))
    if directed and len(told) > 1:
        return s.phrases.say("sort.then", first=told[0], rest=s.phrases.series(told[1:]))
    return s.phrases.series(told)


def is_sorted_for(node: Node, keys: tuple[str, ...], s: Sentence) -> bool:
    """Has this very sentence just sorted the node's input by these keys?"""
    if not keys or not node.inputs or not s.is_folded(node.inputs[0]):
        return False
    sorted_by = node.inputs[0].sort_key
    return sorted_by == keys or [parse(key) for key in sorted_by] == [parse(key) for key in keys]


def _amount(text: str, s: Sentence) -> str:
    return f"{int(text):,}" if text.isdecimal() else s.keys((text,))
