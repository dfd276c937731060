"""Every check, in one place."""

from collections.abc import Callable, Iterable

from lantern.findings import (
    estimates,
    limits,
    loops,
    memory,
    overheads,
    searches,
    sqlserver,
    storage,
    subplans,
)
from lantern.findings.case import Case, Verdict
from lantern.findings.index_filter import index_filter
from lantern.findings.key_order import key_order
from lantern.findings.learned import learned_correlations
from lantern.findings.pruning import no_partition_pruning
from lantern.findings.shapes import GATHERS
from lantern.findings.triggers import slow_triggers
from lantern.plan.operators import APPENDS
from lantern.plan.tree import Node

NodeCheck = Callable[[Node, Case], Verdict]
PlanCheck = Callable[[Case], Iterable[Verdict]]
_Ranked = dict[str, list[tuple[int, NodeCheck]]]

SUBPLAN = "SubPlan"  # Stands for the top node of one, whatever its type.
_INDEX_SCANS = ("Index Scan", "Index Only Scan", "Bitmap Heap Scan")

# By engine, with the node types that each is shown. Causes come before their symptoms: a node that
# one check explains is shown to no later one.
NODE_CHECKS: dict[str, tuple[tuple[NodeCheck, tuple[str, ...]], ...]] = {
    "pg": (
        (estimates.misled_loop, ("Nested Loop",)),
        (estimates.misled_hash, ("Hash Join",)),
        (no_partition_pruning, APPENDS),
        (subplans.not_in_subquery, (SUBPLAN,)),
        (limits.large_offset, ("Limit",)),
        (limits.sort_for_limit, ("Limit",)),
        (storage.table_bloat, ("Seq Scan",)),
        (searches.filtered_scan, ("Seq Scan",)),
        (searches.joined_scan, ("Hash Join", "Merge Join", "Nested Loop")),
        (searches.extreme_value, ("Aggregate",)),
        (memory.lossy_bitmap, ("Bitmap Heap Scan",)),
        (storage.dead_entries, ("Index Scan", "Index Only Scan")),
        (key_order, _INDEX_SCANS),
        (index_filter, _INDEX_SCANS),
        (subplans.repeated_subplan, (SUBPLAN,)),
        (subplans.repeated_lateral, ("Nested Loop",)),
        (loops.nested_loop_blowup, ("Nested Loop",)),
        (storage.heap_fetches, ("Index Only Scan",)),
        (memory.sort_spill, ("Sort",)),
        (memory.hash_join_spill, ("Hash Join",)),
        (memory.hash_aggregate_spill, ("Aggregate",)),
        (memory.sort_inside_aggregate, ("Aggregate",)),
        (overheads.workers_not_launched, GATHERS),
    )
}
# These see the whole plan, and come first.
PLAN_CHECKS: dict[str, tuple[PlanCheck, ...]] = {
    "pg": (
        overheads.jit_overhead,
        overheads.slow_planning,
        overheads.disk_wait,
        slow_triggers,
        loops.cross_joins,
        learned_correlations,
    ),
    "sqlserver": (sqlserver.missing_indexes, sqlserver.warnings),
}


def _by_type(checks: Iterable[tuple[NodeCheck, Iterable[str]]]) -> _Ranked:
    ranked: _Ranked = {}
    for rank, (check, types) in enumerate(checks):
        for type in types:
            ranked.setdefault(type, []).append((rank, check))
    return ranked


CHECKS_BY_TYPE = {source: _by_type(checks) for source, checks in NODE_CHECKS.items()}
