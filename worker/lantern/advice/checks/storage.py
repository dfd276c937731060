"""How rows are stored: what VACUUM has not kept up with, and values that are out of line."""

from lantern.advice.context import CheckContext, check, counted
from lantern.advice.deparse import table_sql
from lantern.advice.finding import (
    CheckResult,
    Count,
    CreateIndex,
    Finding,
    Inconclusive,
    Maintenance,
    Message,
)
from lantern.advice.indexes import IndexAdvisor
from lantern.advice.predicates import ScanScope
from lantern.advice.proportion import is_slow_for_its_rows
from lantern.advice.traversal import ancestors, main_scan
from lantern.database.catalog import Table
from lantern.database.planner import HYPOTHETICAL, Planned
from lantern.plan.counters import examined, runs
from lantern.plan.expression import Call, Column, SubqueryUse, Symbol
from lantern.plan.expression_parser import parse
from lantern.plan.tree import Node

_MANY_FETCHES = 25_000
_MANY_CHEAP_FETCHES = 100_000
_IN_ORDER = 0.9
_FETCHED_SHARE = 0.2
_MANY_PAGES = 400
_MOST_PAGES_A_ROW = 20
_EMPTY_SHARE = 0.75
_ROW_OVERHEAD = 32  # Its header, its pointer and some padding.
_MOST_ROWS_A_PAGE = 226
_SLOW_MILLISECONDS = 10
_MANY_RETURNED = 100
_TOAST_POINTER = 18  # The width that ANALYZE finds for a value that is stored out of line.


@check("heap_fetches", on=["Index Only Scan"])
def heap_fetches(scan: Node, ctx: CheckContext) -> CheckResult:
    fetches = float(sum(member.heap_fetches or 0 for member in scan.members or (scan,)))
    own, rows = ctx.time.own(scan), examined(scan)
    if fetches < max(ctx.time.many(_MANY_FETCHES, own), _FETCHED_SHARE * rows):
        return None
    impact = 0.7 * own * fetches / max(fetches, rows)
    if ctx.is_hidden(scan):
        return Inconclusive(impact)
    if fetches < ctx.time.many(_MANY_CHEAP_FETCHES, own) and _are_cheap(scan, ctx):
        return None
    table = ctx.table(scan)
    seen = Message("fetches.cause", step=scan, count=fetches, table=scan)
    whole = table is not None and (table.kind == "p" or not scan.members)
    targets = [table.sql] if table and whole else [*map(table_sql, scan.members or (scan,))]
    advice, fix = Message("fetches.advice"), Maintenance("VACUUM", targets)
    return Finding("heap_fetches", scan, impact, [seen], [advice], [fix], scan)


def _are_cheap(scan: Node, ctx: CheckContext) -> bool:
    """Visits add little if they follow the table's order, or if each comes with a whole search."""
    advisor = IndexAdvisor(scan, ctx.stored_table(scan), ctx)
    used = advisor.used()
    column = advisor.column(used.keys[0].sql or "") if used else None
    in_order = column is not None and abs(column.correlation or 0) > _IN_ORDER
    return in_order or examined(scan) < 2 * runs(scan)


@check("table_bloat", on=["Seq Scan"])
def table_bloat(folded: Node, ctx: CheckContext) -> CheckResult:
    scan = max(folded.members, key=lambda it: it.total_cost or 0) if folded.members else folded
    if ctx.catalog is None or not scan.actual_loops or scan.stops_early:
        return None
    live = examined(scan) / runs(scan)
    # A scan costs 1 a page and 0.01 a row, which bounds its pages without asking the catalog.
    most_pages = (scan.total_cost or 0) - 0.01 * min(scan.plan_rows or 0, live)
    if most_pages < max(_MANY_PAGES, live / _MOST_ROWS_A_PAGE / (1 - _EMPTY_SHARE)):
        return None
    table, settings = ctx.stored_table(scan), ctx.settings()
    if not table or not settings or not table.pages or table.row_width is None:
        return None
    if table.pages < _MANY_PAGES or _is_filled_here(table, ctx):
        return None
    room = table.pages * settings.block_size * table.fillfactor / 100
    empty = 1 - live * (table.row_width + _ROW_OVERHEAD) / room
    if empty < _EMPTY_SHARE:
        return None
    size, share = table.pages * settings.block_size / 1024, min(empty, 0.995)
    seen = Message(
        "bloat.cause", step=scan, size=size, relation=scan, rows=Count(live), share=share
    )
    advice = Message("bloat.advice", relation=scan)
    fix = Maintenance("VACUUM (FULL, ANALYZE)", [table.sql])
    return Finding("table_bloat", scan, ctx.time.own(folded) * empty, [seen], [advice], [fix], scan)


@check("table_bloat", on=["Index Scan", "Index Only Scan"])
def dead_entries(scan: Node, ctx: CheckContext) -> CheckResult:
    """A walk along a B-tree reads about a page a row at most. Needs BUFFERS."""
    pages, rows = scan.shared_hit_blocks + scan.shared_read_blocks, examined(scan)
    if pages < _MANY_PAGES + _MOST_PAGES_A_ROW * (rows + runs(scan)) or scan.members:
        return None
    if not _only_walks(scan):
        return None
    impact, advisor = ctx.time.own(scan), IndexAdvisor(scan, ctx.table(scan), ctx)
    used = advisor.used()
    if used is None or used.method != "btree" or advisor.table is None:
        return Inconclusive(impact)
    predicates = advisor.scope.read(scan.index_cond)
    if predicates.others or not all(advisor.starts_with(used, it) for it in predicates.terms):
        return None
    seen = Message("bloat.entries", step=scan, pages=float(pages), rows=counted(rows, scan))
    advice, fix = Message("bloat.entries_advice"), Maintenance("VACUUM", [advisor.table.sql])
    return Finding("table_bloat", scan, impact, [seen], [advice], [fix], scan)


def _only_walks(scan: Node) -> bool:
    """A filter, a function, a subquery or a list of values to search for might read pages too."""
    if scan.filter or scan.order_by or scan.plans or " ANY " in (scan.index_cond or ""):
        return False
    texts = filter(None, (scan.index_cond, *scan.output))
    parts = (part for text in texts for part in parse(text).walk())
    return not any(isinstance(part, Call | Symbol | SubqueryUse) for part in parts)


def _is_filled_here(table: Table, ctx: CheckContext) -> bool:
    """The rows that this statement adds take room, and its scans do not see them."""
    return any(n.operation == "Insert" and n.relation_name == table.name for n in ctx.plan.nodes)


@check("large_values")
def large_values(root: Node, ctx: CheckContext) -> CheckResult:
    """Most of a table is in its TOAST table, and each use of such a value fetches it from there."""
    if not ctx.plan.analyzed or ctx.catalog is None:
        return None
    slow = [
        it
        for it in ctx.time.heavy(ctx.plan.nodes)
        if ctx.time.own(it) >= _SLOW_MILLISECONDS and is_slow_for_its_rows(it, ctx)
    ]
    # EXPLAIN sends no rows, so it never fetches the values that the statement only returns.
    for node in slow or (
        [root] if (root.rows or 0) >= _MANY_RETURNED and not root.operation else []
    ):
        scan = main_scan(node)
        if scan is None or (not slow and (scan.plan_width or 0) > (root.plan_width or 0) * 4):
            continue
        table = ctx.table(scan)
        if (
            table is None
            or table.toast_pages < max(_MANY_PAGES, 2 * (table.pages or 0))
            or not table.rows
        ):
            continue
        texts = [
            it
            for it in (*node.conditions(), *node.output)
            if bool(slow) != isinstance(parse(it), Column)
        ]
        names = dict.fromkeys(name for it in texts for name in ScanScope(scan).columns(parse(it)))
        large = [
            it
            for it in names
            if (column := table.columns.get(it))
            and column.may_be_long
            and column.width == _TOAST_POINTER
        ]
        if large and scan not in ctx.cured:
            kind, size = "used" if slow else "returned", table.toast_pages * 8 / table.rows
            seen = Message(f"toast.{kind}", step=node, columns=large, size=size, table=scan)
            impact = ctx.time.own(node) if slow else ctx.time.total
            return Finding(
                "large_values",
                node,
                impact,
                [seen],
                [Message(f"toast.{kind}_advice")],
                [],
                scan,
                [node],
            )
    return None


@check("gin_pending_list", on=["Bitmap Index Scan"])
def gin_pending_list(search: Node, ctx: CheckContext) -> CheckResult:
    """The planner adds the pending pages to a search's cost, which shows when little was found."""
    scan = next((it for it in ancestors(search) if it.relation_name), None)
    if scan is None or not search.actual_loops or (search.total_cost or 0) < _MANY_PAGES:
        return None
    table = ctx.stored_table(scan)
    index = (
        next((it for it in table.indexes if it.name == search.index_name), None) if table else None
    )
    if (
        index is None
        or index.sql is None
        or not index.has_pending_list
        or any(it.operator_class.endswith("trgm_ops") for it in index.keys)
    ):
        return None
    fresh = CreateIndex(
        table.sql if table else "",
        [f"({it.sql}) {it.operator_class}" for it in index.keys],
        scan,
        "gin",
    )
    planned = ctx.planner.plan([fresh])
    nodes = planned.plan.nodes if isinstance(planned, Planned) else []
    costs = [it.total_cost or 0 for it in nodes if it.index_name == HYPOTHETICAL.format(0)]
    if (
        not costs
        or max(costs) > (search.total_cost or 0) / 10
        or not is_slow_for_its_rows(search, ctx)
    ):
        return None
    name = index.sql.replace("'", "''")
    seen = Message("pending.cause", step=search, index=index.name)
    fix = Maintenance("SELECT", [f"gin_clean_pending_list('{name}')"])
    return Finding(
        "gin_pending_list",
        search,
        ctx.time.own(search),
        [seen],
        [Message("pending.advice")],
        [fix],
        scan,
        [search],
    )
