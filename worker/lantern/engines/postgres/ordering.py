"""Sorting, and the operators that rely on order: Unique and Limit."""

from typing import Final

from lantern.english.quantities import size
from lantern.narration.sentence import Sentence
from lantern.plan.facts import Facts
from lantern.plan.tree import Node

UNKNOWN_DIRECTION: Final = " unknown_direction"


def sort(node: Node, s: Sentence) -> None:
    slots = s.sole_input(node)
    critical = s.act.node
    implied = s.ctx.wording.classic and is_sorted_for(critical, critical.group_key, s)
    # A set operation sorts by every column, which EXPLAIN names after the first query alone.
    implied = implied or (node.parent is not None and node.parent.command is not None)
    if node.sort_key:
        slots["keys"] = sort_keys(node.sort_key, s, node)
    s.describe(node, "implied" if implied or not node.sort_key else "", slots)
    if node.presorted_key:
        s.add("sort.presorted", keys=s.keys(node.presorted_key))
        s.details.append(s.ctx.wording.title("incrementalsort"))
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
    elif node.facts is not None and not keys:  # Every key was constant.
        s.describe(node, "one", slots)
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


def sort_keys(keys: tuple[str, ...], s: Sentence, node: Node) -> str:
    say = s.phrases.say
    parts = [_split_direction(key) for key in keys]
    for place, (key, words) in enumerate(parts):
        if words == ["DESC"] and _may_be_null(key, place, node):
            words.append("after_nulls")
    told = [s.column(key) for key, _ in parts]
    hows = [", ".join([s.phrases[f"sort.{word}"] for word in words]) for _, words in parts]
    if not any(hows):
        return s.phrases.series(told)
    if len(told) > 1 and len(set(hows)) == 1:
        return say("sort.alike", keys=s.phrases.series(told), how=hows[0])
    told = [
        say("sort.key", key=k, how=how) if how else k for k, how in zip(told, hows, strict=True)
    ]
    return say("sort.then", first=told[0], rest=s.phrases.series(told[1:])) if told[1:] else told[0]


def _may_be_null(key: str, place: int, node: Node) -> bool:
    if node.facts is not None:
        return place not in node.facts.not_null
    return not key.startswith("(count(")


def is_sorted_for(node: Node, keys: tuple[str, ...], s: Sentence) -> bool:
    """Has this very sentence just sorted the node's input by these keys?"""
    if not keys or not node.inputs or not s.is_folded(node.inputs[0]):
        return False
    sorted_by = [_split_direction(key)[0] for key in node.inputs[0].sort_key]
    # A key that the sort only copies from below has one more pair of brackets.
    return len(sorted_by) == len(keys) and all(
        a in (b, f"({b})") for a, b in zip(sorted_by, keys, strict=True)
    )


def _split_direction(key: str) -> tuple[str, list[str]]:
    words: list[str] = []
    for word in (UNKNOWN_DIRECTION, " NULLS FIRST", " NULLS LAST", " DESC"):
        if key.endswith(word):
            key = key.removesuffix(word)
            words.insert(0, word[1:])
    return key, words


def _amount(text: str, s: Sentence) -> str:
    return f"{int(text):,}" if text.isdecimal() else s.keys((text,))
