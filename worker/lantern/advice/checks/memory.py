"""sort_spill, hash_spill and lossy_bitmap: work that did not fit in work_mem."""

from lantern.advice.context import CheckContext, check, counted
from lantern.advice.finding import CheckResult, Finding, Inconclusive, Message
from lantern.advice.traversal import main_scan
from lantern.plan.counters import examined, rechecked, rows_of, runs
from lantern.plan.expression import Call, Phrase
from lantern.plan.expression_parser import parse
from lantern.plan.tree import Node

_LEAST_KILOBYTES = 750
_LARGE_KILOBYTES = 64 * 1024  # Below this, a join in two batches is hardly slower than in one.
_SPILL_SHARE = 0.6  # Of the node's time: in memory, the work would still have to be done.
# Bytes in memory beyond what a row takes on disk: headers, pointers and rounded allocations.
_SORT_ROW = 64
_HASHED_ROW = 48
_GROUP = 200
_BITMAP_PAGE = 128
_MANY_RECHECKS = 10_000
_MANY_SORTED = 50_000
# From version 16, an aggregate does not sort rows that come in order already.
_UNORDERED = ("Seq Scan", "Bitmap Heap Scan", "Hash Join", "Gather")
_SORT_SLOT = 24  # Bytes that even the narrowest value takes in a sort.
_FAR_BEYOND = 4
_DEFAULT_WORK_MEM = 4096
_RUNS_MERGED_AT_ONCE = 8  # With that much memory, and rows that take less room on disk.


@check("sort_spill", on=["Sort"])
def sort_spill(sort: Node, ctx: CheckContext) -> CheckResult:
    spills = [run.sort_space_used for run in sort.runs() if run.sort_space_type == "Disk"]
    if sum(spills) < _LEAST_KILOBYTES or not sort.inputs:
        return None
    if _is_one_pass(max(spills), ctx):
        return None
    source = sort.inputs[0]
    # The processes of a parallel sort may split the rows differently next time.
    parts = (len(sort.members) or 1) * max(1, sort.processes / 2)
    rows = (source.rows or 0) / runs(source) / (parts if sort.shared else len(sort.members) or 1)
    seen = Message("spill.sort", step=sort, size=sum(spills))
    need = 2 * max(*spills, sum(spills) / parts) + rows * _SORT_ROW / 1024
    impact = ctx.time.own(sort) * _SPILL_SHARE
    return _wanting("sort_spill", impact, seen, sort, sort, need)


@check("sort_spill", on=["Aggregate"])
def sort_inside_aggregate(node: Node, ctx: CheckContext) -> CheckResult:
    """count(DISTINCT x) may sort with no Sort node. Only BUFFERS shows that it spilled."""
    if node.strategy != "Plain" or not node.inputs or node.members:
        return None
    source = node.inputs[0]
    rows = rows_of(source) if source.rows else 0
    if rows < _MANY_SORTED or not any(map(_sorts_every_row, node.output)):
        return None
    impact = ctx.time.own(node) * _SPILL_SHARE
    need = rows * (_SORT_ROW + 2 * (source.plan_width or 0)) / 1024
    if _is_one_pass(need / 2, ctx):
        return None
    if node.temp_written_blocks > sum(it.temp_written_blocks for it in node.plans):
        seen = Message("spill.inside", step=node)
        return _wanting("sort_spill", impact, seen, node, node, need)
    settings = ctx.settings() if source.node_type in _UNORDERED else None
    if settings is None or rows * _SORT_SLOT / 1024 < _FAR_BEYOND * settings.work_mem:
        return None
    seen = Message("spill.unseen", step=node, rows=counted(rows, source))
    return _wanting("sort_spill", impact, seen, node, node, need)


def _sorts_every_row(output: str) -> bool:
    match parse(output) if "DISTINCT " in output or " ORDER BY " in output else None:
        case Call(_, [Phrase(["DISTINCT", *_]), *_]):
            return True
        case Call(_, [*_, Phrase(parts)]):
            return "ORDER" in parts
    return False


@check("hash_spill", on=["Hash Join"])
def hash_join_spill(join: Node, ctx: CheckContext) -> CheckResult:
    hashed = join.inputs[-1] if join.inputs else join
    worst = max(hashed.members or (hashed,), key=lambda node: node.hash_batches or 1)
    batches = worst.hash_batches or 1
    if batches == 1:
        return None
    whole: float = batches * worst.peak_memory_usage
    if worst.plan_width is not None:
        # Batches can be uneven. The planner's count matters too: it chooses how many to start with.
        rows = max(
            rows_of(worst), (worst.plan_rows or 0) * (worst.processes if worst.shared else 1)
        )
        whole = min(whole, 1.5 * rows * (worst.plan_width + _HASHED_ROW) / 1024)
    if whole < (_LEAST_KILOBYTES if batches > 2 else _LARGE_KILOBYTES):
        return None
    if _is_one_pass(whole / _multiplier(ctx), ctx):
        return None
    seen = Message("spill.join", step=join, batches=float(batches))
    impact = (ctx.time.own(join) + ctx.time.own(hashed)) * _SPILL_SHARE
    need = 1.25 * whole / _multiplier(ctx)
    return _wanting("hash_spill", impact, seen, join, hashed, need)


@check("hash_spill", on=["Aggregate"])
def hash_aggregate_spill(node: Node, ctx: CheckContext) -> CheckResult:
    if not (node.disk_usage or node.workers or node.members):
        return None
    disk = sum(run.disk_usage for run in node.runs())
    if disk < _LEAST_KILOBYTES or _is_one_pass(disk, ctx):
        return None
    loops = (node.actual_loops or 1) * (len(node.members) or 1)
    # The planner's count matters too: expecting a spill, it may choose to sort instead.
    groups = max(examined(node) / loops, node.plan_rows or 0)
    need = groups * (_GROUP + 4 * (node.plan_width or 32)) / 1024 / _multiplier(ctx)
    seen = Message("spill.groups", step=node, size=disk)
    impact = ctx.time.own(node) * _SPILL_SHARE
    return _wanting("hash_spill", impact, seen, node, node, need)


@check("lossy_bitmap", on=["Bitmap Heap Scan"])
def lossy_bitmap(scan: Node, ctx: CheckContext) -> CheckResult:
    wasted = rechecked(scan)
    if wasted < max(_MANY_RECHECKS, (scan.rows or 0) + scan.removed):
        return None
    lossy = sum(run.lossy_heap_blocks for run in scan.runs())
    exact = sum(run.exact_heap_blocks for run in scan.runs())
    impact = ctx.time.own(scan) * wasted / examined(scan)
    table, used = ctx.stored_table(scan), {node.index_name for node in scan.walk()}
    methods = {index.method for index in table.indexes if index.name in used} if table else set()
    # BRIN only ever gives whole pages. Before version 18, workers do not report theirs.
    if not (methods == {"btree"} or (lossy and exact and "brin" not in methods)):
        return Inconclusive(impact)
    seen = Message("spill.bitmap", step=scan, rows=counted(wasted, scan))
    pages = (lossy + exact) * scan.processes
    if scan.processes > 1 and table and table.pages:
        pages = table.pages
    need = pages * _BITMAP_PAGE / 1024
    return _wanting("lossy_bitmap", impact, seen, scan, scan, need)


def _is_one_pass(kilobytes: float, ctx: CheckContext) -> bool:
    """Writing rows out and reading them back once costs little. Often it is no slower at all."""
    settings = ctx.settings()
    memory = settings.work_mem if settings else 0
    return memory >= _DEFAULT_WORK_MEM and kilobytes < _RUNS_MERGED_AT_ONCE * memory


def _multiplier(ctx: CheckContext) -> float:
    settings = ctx.settings()
    return settings.hash_mem_multiplier if settings else 1


def _wanting(
    code: str, impact: float, seen: Message, node: Node, below: Node, need: float
) -> Finding:
    advice = [Message(f"memory.{code}")]
    return Finding(code, node, impact, [seen], advice, table=main_scan(below), work_mem=need)
