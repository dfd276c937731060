"""The parts of a join's sentence that are the same for every engine and method."""

from typing import Final

from lantern.english.quantities import digits
from lantern.narration.sentence import Sentence, is_one_row
from lantern.plan.operators import operator_of
from lantern.plan.partitions import total_loops
from lantern.plan.tree import Node

_LOOKUPS: Final = ("Index Scan", "Index Only Scan", "Bitmap Heap Scan")
_KEPT_SIDE: Final = {"Left": 0, "Semi": 0, "Anti": 0, "Right": 1, "Right Semi": 1, "Right Anti": 1}


def open_loop(join: Node, s: Sentence) -> None:
    """Start a sentence that tells a loop and its whole inner side."""
    outer = join.inputs[0]
    s.ctx.operators_told[operator_of(join)] = join.node_type
    if not s.ctx.follows(s.act, outer):
        each = s.each(outer)
    else:
        each = s.phrases["input.that" if is_one_row(outer) else "input.each_of_those"]
    s.add("join.loop", each=each)


def close_loop(join: Node, s: Sentence) -> None:
    inner, cache = s.act.node, s.act.cache
    s.names.focus(None)
    if cache is not None:
        s.ctx.operators_told["memoize"] = cache.node_type
        s.add("join.cached", keys=cache_keys(cache, s))
    if join.join_filter == "false":
        if inner.one_time_filter != "false":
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
            note_cache_hits(cache, s)
        if inner.removed and not inner.rounded:
            rows = s.phrases.count("count.row", (inner.rows or 0.0) + inner.removed)
            s.detail("detail.examined", rows=rows)
    finish_join(join, s)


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


def filter_key(join: Node) -> str:
    """In an outer, semi or anti join the filter decides what a match is, not what is kept."""
    return "join.filter" if join.join_type in (None, "Inner") else "join.also"


def finish_join(join: Node, s: Sentence) -> None:
    s.title = s.ctx.engine.join_title(join, s.ctx)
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


def cache_keys(cache: Node, s: Sentence) -> str:
    return s.keys((cache.cache_key,)) if cache.cache_key else s.phrases["table.cache_key"]


def note_cache_hits(cache: Node, s: Sentence) -> None:
    if cache.actual_loops and cache.inputs:
        hits = total_loops(cache) - total_loops(cache.inputs[0])
        s.detail("detail.cache_hits", count=digits(hits))
