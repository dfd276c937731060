"""Figures that follow from a measured node's counters."""

from typing import Final

from lantern.plan.tree import Node

WRONG: Final = 10  # The factor by which an estimate must be off to be called so.


def examined(node: Node) -> float:
    """The rows that a node looked at, kept or not."""
    return (node.rows or 0) + node.removed + rejected_pairs(node) + rechecked(node)


def handled(node: Node) -> float:
    """All the work that a node's counters show, in rows."""
    taken = sum(child.rows or 0 for child in node.inputs)
    return examined(node) + taken + (node.actual_loops or 0) + (node.heap_fetches or 0)


def rejected_pairs(join: Node) -> float:
    if join.members:
        return sum(map(rejected_pairs, join.members))
    if join.facts is not None and join.facts.rows is not None:
        return join.facts.removed_by_join_filter
    return join.rows_removed_by_join_filter * (join.actual_loops or 0)


def rechecked(scan: Node) -> float:
    """The rows that an index offered and that turned out not to match."""
    if scan.members:
        return sum(map(rechecked, scan.members))
    if scan.facts is not None and scan.facts.rows is not None:
        return scan.facts.removed_by_recheck
    return scan.rows_removed_by_index_recheck * (scan.actual_loops or 0)


def runs(node: Node) -> float:
    """How often a node was started, counting processes that share one run as one."""
    loops = node.actual_loops or 0
    return max(1.0, loops / node.processes if node.shared else loops)


def rows_of(node: Node) -> float:
    """The rows of one run, measured or else estimated."""
    if node.rows is not None:
        return node.rows / runs(node)
    return (node.plan_rows or 0) * (node.processes if node.shared else 1)


def error_of(node: Node) -> float:
    """The rows found over the rows expected. A node that was stopped early has not fallen short."""
    if not node.actual_loops or node.plan_rows is None:
        return 1
    error = max((node.rows or 0) / node.actual_loops, 1) / max(node.plan_rows, 1)
    return max(error, 1) if node.stops_early else error


def has_spilled(node: Node) -> bool:
    on_disk = any(run.sort_space_type == "Disk" or run.disk_usage for run in node.runs())
    return on_disk or (node.hash_batches or 0) > 1
