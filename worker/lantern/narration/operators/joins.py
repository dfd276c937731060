"""Joins, and the operators that prepare their inner sides."""

from typing import Final

from lantern.narration.sentence import Sentence, is_one_row
from lantern.narration.telling import Telling
from lantern.narration.wording import INNER_TOLD
from lantern.plan.operators import operator_of
from lantern.plan.partitions import total_loops
from lantern.plan.tree import Node
from lantern.quantities import digits

_LOOKUPS: Final = ("Index Scan", "Index Only Scan", "Bitmap Heap Scan")
_MERGE_VARIANTS: dict[tuple[bool, ...], str] = {
    (True, True): "sorted",
    (True, False): "outer_sorted",
    (False, True): "inner_sorted",
}
_KEPT_SIDE: Final = {"Left": 0, "Semi": 0, "Anti": 0, "Right": 1, "Right Semi": 1, "Right Anti": 1}


def hash_join(node: Node, s: Sentence) -> None:
    slots, variant = sides(node, s), ""
    if s.ours and len(node.inputs) == 2:
        table = node.inputs[1]
        variant = "hashed" if s.is_folded(table) else ""
        key = "input.hashed" if variant else "input.hash_table"
        slots["R1"] = s.phrases.say(key, step=s.step(table))
    elif len(node.inputs) == 2 and s.is_folded(node.inputs[1]):
        slots[INNER_TOLD] = ""
    _matching(node, s, slots, node.hash_cond, variant)


def merge_join(node: Node, s: Sentence) -> None:
    prepared = tuple(map(s.is_folded, node.inputs)) if s.ours else ()
    _matching(node, s, sides(node, s), node.merge_cond, _MERGE_VARIANTS.get(prepared, ""))


def nested_loop(node: Node, s: Sentence) -> None:
    """A loop that has a step of its own: its inner side is stored, or took several steps."""
    slots = sides(node, s)
    stored = len(node.inputs) == 2 and node.inputs[1].node_type == "Materialize"
    if node.join_filter:
        slots["cond"] = s.english(node.join_filter)
    if stored and s.ours and s.is_folded(node.inputs[1]):
        slots["each1"] = s.phrases["input.each_of_them"]
    elif s.ours and len(node.inputs) == 2 and not stored:
        slots["R1"] = s.step(node.inputs[1])
    if not node.join_filter:
        variant = "all" if stored else "own"
    elif node.join_type == "Inner":
        variant = "inner" if stored else "own_inner"
    else:
        variant = "" if stored else "own_where"
    s.describe(node, variant, slots)
    finish(node, s)


def open_loop(join: Node, s: Sentence) -> None:
    """Start a sentence that tells a loop and its whole inner side."""
    outer = join.inputs[0]
    s.telling.operators_told[operator_of(join)] = join.node_type
    if not s.telling.follows(s.act, outer):
        each = s.each(outer)
    else:
        each = s.phrases["input.that" if is_one_row(outer) else "input.each_of_those"]
    s.add("join.loop", each=each)


def close_loop(join: Node, s: Sentence) -> None:
    inner, cache = s.act.node, s.act.cache
    s.names.scanned = ""
    if cache is not None:
        s.telling.operators_told["memoize"] = cache.node_type
        s.add("join.cached", keys=_cache_keys(cache, s))
    if join.join_filter == "false":
        s.add("join.never")
    elif join.join_filter:
        key = "join.filter_more" if inner.filter and cache is None else "join.filter"
        s.add(
            key if join.join_type in (None, "Inner") else "join.match_only",
            cond=s.english(join.join_filter),
        )
    if s.title and inner.node_type != "Index Scan":
        s.details.insert(0, s.title)
    if runs := total_loops((cache or join).inputs[-1]):
        unit = "detail.lookup" if inner.node_type in _LOOKUPS or inner.index_cond else "detail.scan"
        if runs > 1 or cache is not None:
            s.details.append(s.phrases.count(unit, runs))
        if cache is not None:
            _cache_hits(cache, s)
        if inner.removed and not inner.rounded:
            rows = s.phrases.count("count.row", (inner.rows or 0.0) + inner.removed)
            s.detail("detail.examined", rows=rows)
    finish(join, s)


def hash_table(node: Node, s: Sentence) -> None:
    s.describe(node, "", s.sole_input(node))
    if node.parallel_aware and node.processes > 1:
        s.detail("detail.shared_hash")
    if (batches := max(member.hash_batches or 0 for member in node.members or (node,))) > 1:
        s.detail("detail.batches", count=f"{batches:,}")


def materialize(node: Node, s: Sentence) -> None:
    kept_earlier = node.parent_relationship == "SubPlan"
    s.describe(node, "reread" if kept_earlier else "", s.sole_input(node))
    s.name_operator(node)


def memoize(node: Node, s: Sentence) -> None:
    s.describe(node, "", s.sole_input(node) | {"keys": _cache_keys(node, s)})
    s.name_operator(node)
    _cache_hits(node, s)


def title(join: Node, telling: Telling) -> str:
    """The name under which a student finds the join in the raw plan: "hash right join"."""
    name = telling.wording.title(operator_of(join))
    if join.join_type in (None, "Inner"):
        return name
    if join.showplan:  # It has its own names, and its own idea of left and right.
        return telling.phrases.say(
            "showplan.join", operator=name, kind=join.showplan.logical.lower()
        )
    kind = (join.join_type or "").lower()
    if telling.wording.retitled(operator_of(join)) and not name.endswith(" join"):
        return telling.phrases.say("join.renamed", operator=name, kind=kind)
    return telling.phrases.say("join.name", operator=name.removesuffix(" join"), kind=kind)


def sides(node: Node, s: Sentence) -> dict[str, str]:
    if len(node.inputs) == 2:
        outer, inner = node.inputs
        return {
            "R2": s.rows(outer),
            "each2": s.each(outer),
            "R1": s.rows(inner),
            "each1": s.each(inner),
        }
    missing = s.phrases["input.missing"]
    known = s.rows(node.inputs[0]) if node.inputs else missing
    return {"R2": known, "each2": known, "R1": missing, "each1": missing}


def _matching(node: Node, s: Sentence, slots: dict[str, str], on: str | None, variant: str) -> None:
    if on:
        slots["cond"], slots["match"] = s.telling.conditions.join(on)
    s.describe(node, variant if on else "all", slots)
    if node.join_filter == "false":
        s.add("join.never")
    elif node.join_filter:
        s.add(filter_key(node), cond=s.english(node.join_filter))
    finish(node, s)


def filter_key(join: Node) -> str:
    """In an outer, semi or anti join the filter decides what a match is, not what is kept."""
    return "join.filter" if join.join_type in (None, "Inner") else "join.also"


def finish(join: Node, s: Sentence) -> None:
    s.title = title(join, s.telling)
    if rejected := sum(map(_rejected, join.members or (join,))):
        s.details.append(s.phrases.count("detail.rejected_pair", rejected))
    kind = join.join_type or "Inner"
    if kind == "Full":
        s.close_with("join.Full")
    elif kind in _KEPT_SIDE:
        side = _KEPT_SIDE[kind]
        key = "join.Left" if kind == "Right" else f"join.{kind.removeprefix('Right ')}"
        if s.act.loop:
            s.close_with(f"{key}_looked_up", kept=_named(join, side, s))
        else:
            s.close_with(key, kept=_named(join, side, s), other=_named(join, 1 - side, s))
    if join.filter:
        s.close_with("join.then", cond=s.english(join.filter))


def _rejected(join: Node) -> float:
    """Left out when only a rounded average is known."""
    if join.facts is not None and join.facts.rows is not None:
        return join.facts.removed_by_join_filter
    return 0 if join.rounded else join.rows_removed_by_join_filter


def _named(join: Node, side: int, s: Sentence) -> str:
    """One side of a join by its step, with its table's name if all its rows come from one."""
    if len(join.inputs) != 2:
        return s.phrases["input.missing"]
    return s.named(join.inputs[side])


def _cache_keys(cache: Node, s: Sentence) -> str:
    return s.keys((cache.cache_key,)) if cache.cache_key else s.phrases["table.cache_key"]


def _cache_hits(cache: Node, s: Sentence) -> None:
    if cache.actual_loops and cache.inputs:
        hits = total_loops(cache) - total_loops(cache.inputs[0])
        s.detail("detail.cache_hits", count=digits(hits))
