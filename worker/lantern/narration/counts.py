"""How many rows a step gave: totals for measurements, and estimates worded as estimates."""

from typing import Final

from lantern.english.catalogue import Phrasebook
from lantern.english.quantities import digits, in_words, share
from lantern.narration.acts import Act
from lantern.narration.context import NarrationContext
from lantern.narration.sentence import is_one_row
from lantern.plan.early_stop import LIMIT
from lantern.plan.partitions import read_members
from lantern.plan.tree import Node

# Below this, an average that EXPLAIN rounded could make the total wrong by more than a tenth.
_FEWEST_TO_MULTIPLY: Final = 5
_OUTLIER_SHARE: Final = 0.5
_FEWEST_FOR_OUTLIER: Final = 4


def counted_node(act: Act) -> Node:
    """The node whose rows are the step's result."""
    if act.loop is not None:
        return act.loop
    # The Append's estimate is for one process, which a sum over its partitions would not be.
    return act.silent[0] if act.node.members and _ends_in_append(act) else act.node


def amount(act: Act, ctx: NarrationContext) -> str:
    """Empty when the plan has no counts, or the user turned them off."""
    node = counted_node(act)
    unit = "count.group" if _gives_groups(act.loop or act.node) else "count.row"
    estimated = ctx.options.costs and node.plan_rows is not None
    if node.actual_loops is None:
        return _estimate(node, act, unit, ctx.phrases) if estimated else ""
    if not node.actual_loops or (act.loop is None and not act.node.actual_loops):
        return ctx.phrases["count.never"]
    told = _measurement(act.loop or act.node, act, unit, ctx.phrases)
    if _is_cut_short(node):
        told = ctx.phrases.say("count.no_more", amount=told)
    if act.node.members and act.loop is None:
        told = _with_outlier(told, act.node, ctx)
    if estimated and ctx.options.verbose and has_unread(act):
        return told  # The estimate is for all of the partitions.
    if estimated and ctx.options.verbose:
        # The planner's share for one process is not the total over the number that ran.
        is_share = node.shared and node.processes > 1
        runs = max(1.0, node.actual_loops / node.processes) if is_share else node.actual_loops
        expected = f"{(node.plan_rows or 0.0) * runs:,.0f}"
        if is_share:
            expected = ctx.phrases.say("count.per_process", amount=expected)
        if node.stops_early or node.may_stop:
            expected = ctx.phrases.say("count.to_the_end", amount=expected)
        return ctx.phrases.say("count.expected", amount=told, estimate=expected)
    return told


def _is_cut_short(node: Node) -> bool:
    """Its count would be taken for the number of groups or distinct values that there are."""
    reduces = node.node_type in ("Unique", "Group", "Aggregate") and node.strategy != "Plain"
    limit = node.parent.facts.limit if node.parent and node.parent.facts else None
    reached = limit is not None and limit.isdecimal() and (node.rows or 0.0) >= int(limit)
    return reduces and reached and node.actual_loops == 1


def has_unread(act: Act) -> bool:
    return len(read_members(act.node)) < len(act.node.members)


def _ends_in_append(act: Act) -> bool:
    return bool(act.silent) and act.silent[0].node_type == "Append"


def _gives_groups(node: Node) -> bool:
    return bool(node.group_key) and node.node_type in ("Aggregate", "Group")


def _estimate(node: Node, act: Act, unit: str, phrases: Phrasebook) -> str:
    rows = node.plan_rows or 0.0
    told = phrases.count(unit, rows)
    if rows != 1 or not (is_one_row(node) or _is_constant(node)):
        told = phrases["count.about"] % {"amount": told}
    is_repeated = act.block.repeated is not None
    if node.processes > 1 and (node.shared or (node.duplicated and not is_repeated)):
        told = phrases["count.per_process"] % {"amount": told}
    if is_repeated:
        told = phrases["count.each_time"] % {"amount": told}
    if node.stops_early == LIMIT and rows > 1 and _expects_to_stop(node):
        return phrases["count.to_the_end"] % {"amount": told}
    return told


def _expects_to_stop(node: Node) -> bool:
    """Does the planner expect the LIMIT above to cut the rows short?"""
    while node.parent is not None and node.parent.node_type != "Limit":
        node = node.parent
    return node.parent is None or (node.parent.plan_rows or 0.0) < (node.plan_rows or 0.0)


def _is_constant(node: Node) -> bool:
    return node.node_type == "Result" and not node.inputs and not node.conditions()


def _measurement(node: Node, act: Act, unit: str, phrases: Phrasebook) -> str:
    rows, loops = node.rows or 0.0, node.actual_loops or 1
    examined = _examined(node, act)
    body = act.block.repeated
    if body is None and node.duplicated and loops > 1 and not (rows % loops or examined % loops):
        each = _fraction(rows / loops, examined / loops, unit, phrases)
        if loops > node.processes:  # A subplan is counted once for each partition that uses it.
            return phrases.say("count.each_time", amount=each)
        return phrases.say("count.in_each", amount=each, count=digits(loops))
    if node.rounded and not rows:
        return phrases.say("count.under", count=digits(loops))
    if node.rounded and rows < _FEWEST_TO_MULTIPLY * loops and not rows % loops:
        each = _fraction(rows / loops, examined / loops, unit, phrases)
        return phrases.say("count.average", amount=each, count=digits(loops))
    told = _fraction(rows, examined, unit, phrases)
    if node.node_type == "Sort" and examined > rows:
        told = phrases.say("count.sorted", whole=phrases.count(unit, examined), count=digits(rows))
    if node.rounded:
        told = phrases["count.about"] % {"amount": told}
    # Processes that share the work make one run between them.
    runs = loops // node.processes if node.shared and not loops % node.processes else loops
    is_rerun = act.block.kind in ("hashed", "once") and runs > 1 and act.loop is None
    if is_rerun or (body is not None and loops != body.actual_loops and not node.members):
        key = "count.one_run" if runs == 1 else "count.runs"
        return phrases.say(key, amount=told, count=digits(runs))
    return phrases["count.in_all"] % {"amount": told} if rows and _is_a_sum(node, act) else told


def _is_a_sum(node: Node, act: Act) -> bool:
    """Might the reader take the count for that of a single run?"""
    if act.loop is not None:
        return act.node.actual_loops != 1
    overlaps = node.node_type in ("Aggregate", "Group", "Unique", "Limit")
    if node.shared and act.block.repeated is None and not overlaps:
        return False
    return node.actual_loops != 1


def _examined(node: Node, act: Act) -> float:
    if node.node_type == "Limit" and act.auxiliaries and act.auxiliaries[0].inputs:
        return act.auxiliaries[0].inputs[0].rows or 0.0
    if node.node_type == "Sort" and node.stops_early and node.inputs:
        return node.inputs[0].rows or 0.0  # It sorted them all, however few were taken.
    rechecked = node.facts.removed_by_recheck if node.facts and not node.members else 0.0
    return (node.rows or 0.0) + node.removed + rechecked


def _fraction(rows: float, examined: float, unit: str, phrases: Phrasebook) -> str:
    if examined > rows:
        kept = digits(rows) if rows or examined == 1 else phrases["count.none_of"]
        return phrases["count.part"] % {"count": kept, "whole": phrases.count(unit, examined)}
    return (
        phrases.count(unit, rows) if rows else phrases.say(unit + "s", count=phrases["count.none"])
    )


def _with_outlier(told: str, folded: Node, ctx: NarrationContext) -> str:
    """Name the partition that gave most of the rows."""
    top = max(folded.members, key=lambda member: member.rows or 0.0)
    part, whole = top.rows or 0.0, folded.rows or 0.0
    if not part or not top.relation_name or folded.rounded or len(read_members(folded)) == 1:
        return told
    table = ctx.names.relation(top)
    if part == whole:
        return ctx.phrases.say("count.all_from", amount=told, table=table)
    if part > _OUTLIER_SHARE * whole and len(folded.members) >= _FEWEST_FOR_OUTLIER:
        most = in_words(share(part, whole))
        return ctx.phrases.say("count.most_from", amount=told, share=most, table=table)
    return told
