"""heap_fetches and table_bloat: tables that VACUUM has not kept up with."""

from lantern.catalog.tables import Table
from lantern.findings.case import Case, Doubt, Suspect, Verdict
from lantern.findings.indexes import Indexer
from lantern.findings.spelling import table_sql
from lantern.findings.stakes import examined, runs
from lantern.plan.expression import Call, SubqueryUse, Symbol
from lantern.plan.expression_parser import parse
from lantern.plan.tree import Node
from lantern.quantities import in_words, share, size

_MANY_FETCHES = 25_000
_MANY_CHEAP_FETCHES = 100_000
_IN_ORDER = 0.9
_FETCHED_SHARE = 0.2
_MANY_PAGES = 400
_MOST_PAGES_A_ROW = 20
_EMPTY_SHARE = 0.75
_ROW_OVERHEAD = 32  # Its header, its pointer and some padding.
_MOST_ROWS_A_PAGE = 226


def heap_fetches(scan: Node, case: Case) -> Verdict:
    fetches = float(sum(member.heap_fetches or 0 for member in scan.members or (scan,)))
    own, rows = case.stakes.own(scan), examined(scan)
    if fetches < max(case.stakes.many(_MANY_FETCHES, own), _FETCHED_SHARE * rows):
        return None
    stake = 0.7 * own * fetches / max(fetches, rows)
    if case.is_hidden(scan):
        return Doubt(stake)
    if fetches < case.stakes.many(_MANY_CHEAP_FETCHES, own) and _are_cheap(scan, case):
        return None
    table = case.table(scan)
    text = case.say("fetches.cause", step=case.step(scan), count=fetches, table=case.name(scan))
    whole = table is not None and (table.kind == "p" or not scan.members)
    targets = [table.sql] if table and whole else map(table_sql, scan.members or (scan,))
    fix = (f"VACUUM {', '.join(targets)}",)
    advice = case.say("fetches.advice")
    return Suspect(
        "heap_fetches", stake, text, advice, fix, relation=case.relation(scan), node=scan
    )


def _are_cheap(scan: Node, case: Case) -> bool:
    """Visits add little if they follow the table's order, or if each comes with a whole search."""
    indexer = Indexer(scan, case.stored_table(scan), case)
    used = indexer.used()
    column = indexer.column(used.keys[0].sql or "") if used else None
    in_order = column is not None and abs(column.correlation or 0) > _IN_ORDER
    return in_order or examined(scan) < 2 * runs(scan)


def table_bloat(folded: Node, case: Case) -> Verdict:
    scan = max(folded.members, key=lambda it: it.total_cost or 0) if folded.members else folded
    if case.catalog is None or not scan.actual_loops or scan.stops_early:
        return None
    live = examined(scan) / runs(scan)
    # A scan costs 1 a page and 0.01 a row, which bounds its pages without asking the catalog.
    most_pages = (scan.total_cost or 0) - 0.01 * min(scan.plan_rows or 0, live)
    if most_pages < max(_MANY_PAGES, live / _MOST_ROWS_A_PAGE / (1 - _EMPTY_SHARE)):
        return None
    table, settings = case.stored_table(scan), case.settings()
    if not table or not settings or not table.pages or table.row_width is None:
        return None
    if table.pages < _MANY_PAGES or _is_filled_here(table, case):
        return None
    room = table.pages * settings.block_size * table.fillfactor / 100
    empty = 1 - live * (table.row_width + _ROW_OVERHEAD) / room
    if empty < _EMPTY_SHARE:
        return None
    name = case.telling.names.relation(scan)
    text = case.say(
        "bloat.cause",
        step=case.step(scan),
        size=size(table.pages * settings.block_size / 1024),
        table=name,
        rows=case.phrases.count("count.row", live),
        share=in_words(share(min(empty, 0.995), 1)),
    )
    stake, advice = case.stakes.own(folded) * empty, case.say("bloat.advice", table=name)
    fix = (f"VACUUM (FULL, ANALYZE) {table.sql}",)
    return Suspect("table_bloat", stake, text, advice, fix, relation=case.relation(scan), node=scan)


def dead_entries(scan: Node, case: Case) -> Verdict:
    """A walk along a B-tree reads about a page a row at most. Needs BUFFERS."""
    pages, rows = scan.shared_hit_blocks + scan.shared_read_blocks, examined(scan)
    if pages < _MANY_PAGES + _MOST_PAGES_A_ROW * (rows + runs(scan)) or scan.members:
        return None
    if not _only_walks(scan):
        return None
    stake, indexer = case.stakes.own(scan), Indexer(scan, case.table(scan), case)
    used = indexer.used()
    if used is None or used.method != "btree" or indexer.table is None:
        return Doubt(stake)
    reading = indexer.scope.read(scan.index_cond)
    if reading.others or not all(indexer.starts_with(used, it) for it in reading.terms):
        return None
    text = case.say(
        "bloat.entries", step=case.step(scan), pages=float(pages), rows=case.count(rows, scan)
    )
    advice, fix = case.say("bloat.entries_advice"), (f"VACUUM {indexer.table.sql}",)
    return Suspect("table_bloat", stake, text, advice, fix, relation=case.relation(scan), node=scan)


def _only_walks(scan: Node) -> bool:
    """A filter, a function, a subquery or a list of values to search for might read pages too."""
    if scan.filter or scan.order_by or scan.plans or " ANY " in (scan.index_cond or ""):
        return False
    texts = filter(None, (scan.index_cond, *scan.output))
    parts = (part for text in texts for part in parse(text).walk())
    return not any(isinstance(part, Call | Symbol | SubqueryUse) for part in parts)


def _is_filled_here(table: Table, case: Case) -> bool:
    """The rows that this statement adds take room, and its scans do not see them."""
    return any(n.operation == "Insert" and n.relation_name == table.name for n in case.plan.nodes)
