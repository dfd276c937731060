"""Joins, and the operators that prepare their inner sides."""

from lantern.narration.acts import is_stored_once
from lantern.narration.context import NarrationContext
from lantern.narration.joins import cache_keys, filter_key, finish_join, note_cache_hits, sides
from lantern.narration.sentence import Sentence
from lantern.narration.wording import INNER_TOLD
from lantern.plan.operators import operator_of
from lantern.plan.tree import Node

_MERGE_VARIANTS: dict[tuple[bool, ...], str] = {
    (True, True): "sorted",
    (True, False): "outer_sorted",
    (False, True): "inner_sorted",
}


def hash_join(node: Node, s: Sentence) -> None:
    slots, variant = sides(node, s), ""
    if s.builtin_wording and len(node.inputs) == 2:
        table = node.inputs[1]
        variant = "hashed" if s.is_folded(table) else ""
        key = "input.hashed" if variant else "input.hash_table"
        slots["R1"] = s.phrases.say(key, step=s.step(table))
    elif len(node.inputs) == 2 and s.is_folded(node.inputs[1]):
        slots[INNER_TOLD] = ""
    _matching(node, s, slots, node.hash_cond, variant)


def merge_join(node: Node, s: Sentence) -> None:
    prepared = tuple(map(s.is_folded, node.inputs)) if s.builtin_wording else ()
    _matching(node, s, sides(node, s), node.merge_cond, _MERGE_VARIANTS.get(prepared, ""))


def nested_loop(node: Node, s: Sentence) -> None:
    """A loop that has a step of its own: its inner side is stored, or took several steps."""
    slots = sides(node, s)
    stored = len(node.inputs) == 2 and node.inputs[1].node_type == "Materialize"
    if node.join_filter:
        slots["cond"] = s.english(node.join_filter)
    if stored and s.builtin_wording and s.is_folded(node.inputs[1]):
        slots["each1"] = s.phrases["input.each_of_them"]
    elif s.builtin_wording and len(node.inputs) == 2 and not stored:
        slots["R1"] = s.step(node.inputs[1])
    if not node.join_filter:
        variant = "all" if stored else "own"
    elif node.join_type == "Inner":
        variant = "inner" if stored else "own_inner"
    else:
        variant = "" if stored else "own_where"
    s.describe(node, variant, slots)
    finish_join(node, s)


def hash_table(node: Node, s: Sentence) -> None:
    s.describe(node, "", s.sole_input(node))
    if node.parallel_aware and node.processes > 1:
        s.detail("detail.shared_hash")
    if (batches := max(member.hash_batches or 0 for member in node.members or (node,))) > 1:
        s.detail("detail.batches", count=f"{batches:,}")


def materialize(node: Node, s: Sentence) -> None:
    kept_earlier = node.parent_relationship == "SubPlan" and is_stored_once(node)
    s.describe(node, "reread" if kept_earlier else "", s.sole_input(node))
    s.name_operator(node)


def memoize(node: Node, s: Sentence) -> None:
    s.describe(node, "", s.sole_input(node) | {"keys": cache_keys(node, s)})
    s.name_operator(node)
    note_cache_hits(node, s)


def title(join: Node, ctx: NarrationContext) -> str:
    """The name under which a student finds the join in the raw plan: "hash right join"."""
    name = ctx.wording.title(operator_of(join))
    if join.join_type in (None, "Inner"):
        return name
    kind = (join.join_type or "").lower()
    if ctx.wording.retitled(operator_of(join)) and not name.endswith(" join"):
        return ctx.phrases.say("join.renamed", operator=name, kind=kind)
    return ctx.phrases.say("join.name", operator=name.removesuffix(" join"), kind=kind)


def _matching(node: Node, s: Sentence, slots: dict[str, str], on: str | None, variant: str) -> None:
    if on:
        slots["cond"], slots["match"] = s.ctx.conditions.join(on)
    s.describe(node, variant if on else "all", slots)
    if node.join_filter == "false":
        s.add("join.never")
    elif node.join_filter:
        s.add(filter_key(node), cond=s.english(node.join_filter))
    finish_join(node, s)
