"""sort_spill, hash_spill and lossy_bitmap: work that did not fit in work_mem."""

from lantern.findings.case import Case, Doubt, Suspect, Verdict
from lantern.findings.shapes import main_scan
from lantern.findings.stakes import examined, rechecked, rows_of, runs
from lantern.plan.expression import Call, Phrase
from lantern.plan.expression_parser import parse
from lantern.plan.tree import Node
from lantern.quantities import size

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


def sort_spill(sort: Node, case: Case) -> Verdict:
    spills = [run.sort_space_used for run in sort.runs() if run.sort_space_type == "Disk"]
    if sum(spills) < _LEAST_KILOBYTES or not sort.inputs:
        return None
    source = sort.inputs[0]
    # The processes of a parallel sort may split the rows differently next time.
    parts = (len(sort.members) or 1) * max(1, sort.processes / 2)
    rows = (source.rows or 0) / runs(source) / (parts if sort.shared else len(sort.members) or 1)
    text = case.say("spill.sort", step=case.step(sort), size=size(sum(spills)))
    need = 2 * max(*spills, sum(spills) / parts) + rows * _SORT_ROW / 1024
    stake = case.stakes.own(sort) * _SPILL_SHARE
    return _suspect("sort_spill", stake, text, sort, main_scan(sort, case), need, case)


def sort_inside_aggregate(node: Node, case: Case) -> Verdict:
    """count(DISTINCT x) may sort with no Sort node. Only BUFFERS shows that it spilled."""
    if node.strategy != "Plain" or not node.inputs or node.members:
        return None
    source = node.inputs[0]
    rows = rows_of(source) if source.rows else 0
    if rows < _MANY_SORTED or not any(map(_sorts_every_row, node.output)):
        return None
    stake = case.stakes.own(node) * _SPILL_SHARE
    need = rows * (_SORT_ROW + 2 * (source.plan_width or 0)) / 1024
    if node.temp_written_blocks > sum(it.temp_written_blocks for it in node.plans):
        text = case.say("spill.inside", step=case.step(node))
        return _suspect("sort_spill", stake, text, node, main_scan(node, case), need, case)
    settings = case.settings() if source.node_type in _UNORDERED else None
    if settings is None or rows * _SORT_SLOT / 1024 < _FAR_BEYOND * settings.work_mem:
        return None
    text = case.say("spill.unseen", step=case.step(node), rows=case.count(rows, source))
    return _suspect("sort_spill", stake, text, node, main_scan(node, case), need, case)


def _sorts_every_row(output: str) -> bool:
    match parse(output) if "DISTINCT " in output or " ORDER BY " in output else None:
        case Call(_, [Phrase(["DISTINCT", *_]), *_]):
            return True
        case Call(_, [*_, Phrase(parts)]):
            return "ORDER" in parts
    return False


def hash_join_spill(join: Node, case: Case) -> Verdict:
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
    text = case.say("spill.join", step=case.step(join), batches=float(batches))
    stake = (case.stakes.own(join) + case.stakes.own(hashed)) * _SPILL_SHARE
    need = 1.25 * whole / _multiplier(case)
    return _suspect("hash_spill", stake, text, join, main_scan(hashed, case), need, case)


def hash_aggregate_spill(node: Node, case: Case) -> Verdict:
    if not (node.disk_usage or node.workers or node.members):
        return None
    disk = sum(run.disk_usage for run in node.runs())
    if disk < _LEAST_KILOBYTES:
        return None
    loops = (node.actual_loops or 1) * (len(node.members) or 1)
    # The planner's count matters too: expecting a spill, it may choose to sort instead.
    groups = max(examined(node) / loops, node.plan_rows or 0)
    need = groups * (_GROUP + 4 * (node.plan_width or 32)) / 1024 / _multiplier(case)
    text = case.say("spill.groups", step=case.step(node), size=size(disk))
    stake = case.stakes.own(node) * _SPILL_SHARE
    return _suspect("hash_spill", stake, text, node, main_scan(node, case), need, case)


def lossy_bitmap(scan: Node, case: Case) -> Verdict:
    wasted = rechecked(scan)
    if wasted < max(_MANY_RECHECKS, (scan.rows or 0) + scan.removed):
        return None
    lossy = sum(run.lossy_heap_blocks for run in scan.runs())
    exact = sum(run.exact_heap_blocks for run in scan.runs())
    stake = case.stakes.own(scan) * wasted / examined(scan)
    table, used = case.stored_table(scan), {node.index_name for node in scan.walk()}
    methods = {index.method for index in table.indexes if index.name in used} if table else set()
    # BRIN only ever gives whole pages. Before version 18, workers do not report theirs.
    if not (methods == {"btree"} or (lossy and exact and "brin" not in methods)):
        return Doubt(stake)
    text = case.say("lossy", step=case.step(scan), rows=case.count(wasted, scan))
    pages = (lossy + exact) * scan.processes
    if scan.processes > 1 and table and table.pages:
        pages = table.pages
    need = pages * _BITMAP_PAGE / 1024
    return _suspect("lossy_bitmap", stake, text, scan, scan, need, case)


def _multiplier(case: Case) -> float:
    settings = case.settings()
    return settings.hash_mem_multiplier if settings else 1


def _suspect(
    code: str, stake: float, text: str, node: Node, scan: Node | None, need: float, case: Case
) -> Suspect:
    advice = case.say(f"memory.{code}")
    return Suspect(
        code, stake, text, advice, relation=case.relation(scan), node=node, work_mem=need
    )
