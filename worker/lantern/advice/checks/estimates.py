"""Wrong estimates that cost time, or that a table's row model foresees."""

from collections.abc import Iterable

from msgspec.structs import replace

from lantern.advice.context import CheckContext, check
from lantern.advice.finding import CheckResult, Finding, Message
from lantern.advice.predicates import ScanScope, condition_of
from lantern.advice.statistics import ESTIMATE_CODES, blame, correlated, fixed_columns, origin
from lantern.advice.traversal import comparison, main_scan
from lantern.plan.counters import WRONG, error_of, examined, rows_of
from lantern.plan.tree import Node
from lantern.report import LearnedEstimate

_MUCH_WORK = 40_000
_WASTEFUL = 4  # Rows handled for each one that went in or came out.
_LOOKUP = 8  # A lookup in an index costs about as much as reading this many rows.


@check(*ESTIMATE_CODES, on=["Nested Loop"], supersedes=["misled_hash"])
def misled_loop(join: Node, ctx: CheckContext) -> CheckResult:
    """A nested loop was chosen for a few rows, and got many."""
    if len(join.inputs) != 2 or join.rows is None:
        return None
    inner = join.inputs[1]
    wrong = [side for side in join.inputs if error_of(side) >= WRONG]
    if not wrong or (inner.actual_loops or 0) < WRONG or not _hashing_was_better(join, ctx):
        return None
    impact = ctx.time.own(join) + ctx.time.whole(inner)
    harm = Message("estimate.loop", step=join, runs=inner.actual_loops)
    findings = (blame(origin(it, ctx), impact, [join, *inner.walk()], ctx, harm) for it in wrong)
    return next(filter(None, findings), None)


def _hashing_was_better(join: Node, ctx: CheckContext) -> bool:
    """Many lookups are no harm in themselves: a hash join would have read the whole table."""
    outer, inner = join.inputs
    if not any(it.index_cond for it in inner.walk()) or inner.node_type == "Materialize":
        tests = " AND ".join(filter(None, (join.join_filter, inner.filter)))
        if join.join_filter and comparison(tests, outer, inner) != "equal":
            return False  # It would be a nested loop whatever the estimate.
    handled = max(map(examined, inner.walk()))
    if handled >= max(_MUCH_WORK, _WASTEFUL * ((join.rows or 0) + (outer.rows or 0))):
        return True
    scan = main_scan(inner)
    lookups = _LOOKUP * (scan.actual_loops or 0) if scan else 0
    table = ctx.table(scan) if scan and lookups >= _LOOKUP * _MUCH_WORK else None
    return bool(table and table.rows and lookups >= 2 * (table.rows + (outer.rows or 0)))


@check(*ESTIMATE_CODES, on=["Hash Join"], supersedes=["no_partition_pruning"])
def misled_hash(join: Node, ctx: CheckContext) -> CheckResult:
    """The larger input was taken for the smaller, and hashing it spilled to disk."""
    if len(join.inputs) != 2:
        return None
    outer, hashed = join.inputs
    if (hashed.hash_batches or 1) == 1 or error_of(hashed) < WRONG:
        return None
    if rows_of(hashed) < max(_MUCH_WORK, 2 * rows_of(outer)):
        return None
    impact, harm = ctx.time.own(join) + ctx.time.own(hashed), Message("estimate.hash", step=join)
    return blame(origin(hashed, ctx), impact, [join, hashed], ctx, harm)


@check(*ESTIMATE_CODES, unmeasured=True)
def learned_correlations(root: Node, ctx: CheckContext) -> Iterable[CheckResult]:
    return [_doubted(it, ctx) for it in ctx.learned if it.correlated]


def _doubted(learned: LearnedEstimate, ctx: CheckContext) -> Finding | None:
    # The planner reads each partition's own statistics, so the largest comes first.
    scan = max(learned.scans, key=lambda it: it.plan_rows or 0)
    found: Finding | None = Finding("correlated_columns", None, 0, [])
    # The caller may be able to read a partition only through its parent.
    if table := ctx.stored_table(scan):
        columns = fixed_columns(ScanScope(scan, table).read(condition_of(scan)))
        ranges = Finding("correlated_columns", None, 0, [], [Message("learned.ranges")])
        found = correlated(columns, scan, table) if columns else ranges
    if found is None:
        return None
    if found.code == "correlated_columns":
        found.evidence = [Message("learned.cause", name=list(learned.correlated))]
    doubt = Message("learned.doubt", step=learned.node, name=learned.table, contrast=learned)
    found.evidence.insert(0, doubt)
    # The plan's costs rest on the doubted estimate, so they cannot say what it would cost.
    return replace(found, node=learned.node, table=scan, impact=ctx.time.total)
