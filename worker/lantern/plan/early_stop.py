"""Finds the nodes that may not have been read to the end, so that nobody says "all" of them."""

from collections.abc import Callable
from typing import Final

from lantern.plan.operators import READ_EVERYTHING
from lantern.plan.tree import Node, Plan

# The reasons, as `Node.stops_early` holds them.
LIMIT: Final = "limit"  # Enough rows were found.
MATCH: Final = "match"  # One match, or the lack of any, settled the question.
MERGE: Final = "merge"  # The other side of a merge join ran out.
_UNSURE: Final = "unsure"  # Only while marking: it ends up as `Node.may_stop`.
_KEEP_OUTER: Final = ("Left", "Full", "Anti")
_KEEP_INNER: Final = ("Right", "Full", "Right Anti")


def mark_early_stops(plan: Plan, mark_inputs: Callable[[Node], None]) -> None:
    if plan.is_cursor:
        plan.root.stops_early = _UNSURE
    ctes = _mark_below(plan.root, mark_inputs)
    while ctes:
        # A CTE is computed only as far as it is read, and later CTEs may read earlier ones.
        cte = ctes.pop()
        if cte.users and all(reader.stops_early for reader in cte.users):
            cte.stops_early = cte.users[0].stops_early
        elif cte.users and all(reader.stops_early or reader.may_stop for reader in cte.users):
            cte.stops_early = _UNSURE
        ctes += _mark_below(cte, mark_inputs)


def _mark_below(top: Node, mark_inputs: Callable[[Node], None]) -> list[Node]:
    """Mark a tree, apart from its CTEs, which are returned."""
    ctes = []
    pending = [top]
    while pending:
        node = pending.pop()
        if node.inputs:
            mark_inputs(node)
            pending += node.inputs
        if node.stops_early == _UNSURE:
            node.stops_early, node.may_stop = "", True
        for subplan in node.subplans:
            if subplan.is_cte:
                ctes.append(subplan)
            else:
                subplan.stops_early = _use_of(subplan, node)
                pending.append(subplan)
    return ctes


def mark_sides(join: Node, outer: Node, inner: Node) -> None:
    if join.node_type == "Merge Join":
        outer.stops_early = "" if join.join_type in _KEEP_OUTER else MERGE
        inner.stops_early = "" if join.join_type in _KEEP_INNER else MERGE
    elif join.node_type == "Nested Loop":
        if join.inner_unique or join.join_type in ("Semi", "Anti"):
            inner.stops_early = MATCH
    elif inner.rows == 0 and inner.actual_loops and join.join_type not in _KEEP_OUTER:
        outer.stops_early = MATCH  # Nothing can match an empty hash table.


def _use_of(subplan: Node, user: Node) -> str:
    """Without the server's facts, a plan seldom shows what a subquery is for."""
    if use := subplan.facts.subquery if subplan.facts else None:
        return MATCH if use.link in ("exists", "any", "all") and not use.hashed else ""
    mentions = " ".join([*user.conditions(), *user.output])
    if f"hashed {subplan.subplan_name})" in mentions:
        return ""
    return MATCH if f"EXISTS({subplan.subplan_name})" in mentions else _UNSURE


def mark_postgres_inputs(node: Node) -> None:
    kind, reason = node.node_type, node.stops_early
    if kind in READ_EVERYTHING or node.strategy in ("Plain", "Hashed"):
        return
    if kind == "Limit" and _may_be_reached(node):
        reason = LIMIT
    elif node.run_condition and not (node.facts and node.facts.keys):
        # With PARTITION BY, a window reads on to find the next partition.
        reason = LIMIT if node.facts else reason or _UNSURE
    if reason and reason != _UNSURE:
        for child in node.inputs:
            child.stops_early = reason
    elif node.join_type and len(node.inputs) == 2:
        mark_sides(node, *node.inputs)
    elif node.command and len(node.inputs) == 2:
        # From version 18, a sorted INTERSECT or EXCEPT ends with its first input.
        node.inputs[1].stops_early = MERGE
    if reason == _UNSURE:
        for child in node.inputs:
            child.stops_early = child.stops_early or reason


def _may_be_reached(limit: Node) -> bool:
    if limit.facts is None:
        return True
    count = limit.facts.limit
    if count is None:
        return False
    fell_short = limit.actual_loops == 1 and count.isdigit() and (limit.rows or 0.0) < int(count)
    return not fell_short
