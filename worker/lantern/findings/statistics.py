"""stale_statistics and correlated_columns: why the estimate for a scan was wrong.

The server's count of rows changed since ANALYZE is not used: it lags, and after a load and an
ANALYZE in one transaction it counts every row.
"""

from math import prod

from lantern.catalog.tables import Table, TableColumn
from lantern.findings.case import Case, Suspect
from lantern.findings.patterns import PREFIX
from lantern.findings.spelling import table_sql
from lantern.findings.stakes import error_of, examined, rows_of, runs
from lantern.findings.terms import EQUAL, LIST, RANGE, Reading, Scope, Term, condition_of
from lantern.plan.expression import Column, Literal, SubqueryUse, Symbol, Tested, array_elements
from lantern.plan.expression_parser import parse
from lantern.plan.tree import Node

# ANALYZE keeps 100 common values and 100 buckets, so it cannot miss this share of a table.
_UNMISSABLE = 0.01
_BEYOND_CHANCE = 4
_GROWTH = 1.1
_MOST_STATISTICS_COLUMNS = 8


def diagnose(scan: Node, is_origin: bool, case: Case) -> Suspect | None:
    """If the scan is not the error's origin, the join above it is."""
    condition = condition_of(scan)
    if case.catalog is None:
        return _guess(scan, Scope(scan).read(condition), case) if is_origin else None
    names = Scope(scan).columns(parse(condition)) if condition else []
    table = case.stored_table(scan, names)
    if table is None or table.pages is None or table.kind not in "rm":
        return None
    columns = [table.columns.get(name) for name in names] or list(table.columns.values())
    if all(column and column.nulls is None for column in columns):
        return _stale("never", scan, table, case)
    grown = _has_grown(table, case)
    if not is_origin:
        return _stale("grown", scan, table, case) if grown and _has_doubled(table) else None
    reading = Scope(scan, table).read(condition)
    if not condition or _is_contradicted(scan, reading, table):
        return _stale("values" if condition else "size", scan, table, case)
    if _go_together(scan, reading, table, grown):
        return correlated(fixed_columns(reading), scan, table, case)
    known = any(map(_is_fixed, reading.terms))
    return _stale("grown", scan, table, case) if grown and known else None


def wrong_index(scan: Node, index_condition: str, case: Case) -> Suspect | None:
    """Was this index preferred only because the statistics do not know how much it would find?"""
    table = case.stored_table(scan, Scope(scan).columns(parse(index_condition)))
    if table is None or not table.rows or scan.members:
        return None
    fetched = examined(scan) / runs(scan)
    shares = [_share(term, table) for term in Scope(scan, table).read(index_condition).terms]
    if fetched < _UNMISSABLE * table.rows or not _exceeds(fetched, shares, table.rows):
        return None
    return _stale("wrong_index", scan, table, case)


def _exceeds(found: float, shares: list[float | None], whole: float) -> bool:
    """Several conditions cannot match more rows than any one of them does."""
    return any(share is not None and share * whole * _BEYOND_CHANCE < found for share in shares)


def _is_contradicted(scan: Node, reading: Reading, table: Table) -> bool:
    """Would fresh statistics surely have said otherwise?"""
    found, whole = rows_of(scan), max(table.rows or 0, rows_of(scan))
    if max(found, scan.plan_rows or 0) < _UNMISSABLE * whole:
        return False
    if _exceeds(found, [_share(term, table) for term in reading.terms], whole):
        return True
    return _is_simple(reading) and len({term.column for term in reading.terms}) == 1


def _go_together(scan: Node, reading: Reading, table: Table, grown: bool) -> bool:
    if len(fixed_columns(reading)) < 2 or error_of(scan) < 1:
        return False
    shares = [_share(term, table) for term in reading.terms if _is_fixed(term)]
    if None in shares:
        return _is_simple(reading) and not grown
    # Whatever else the condition asks, these terms alone kept at least the rows that were found.
    independent = prod(filter(None, shares)) * (table.rows or 0)
    return independent * _BEYOND_CHANCE < rows_of(scan)


def _is_simple(reading: Reading) -> bool:
    return not reading.others and not reading.choices and all(map(_is_fixed, reading.terms))


def _is_fixed(term: Term) -> bool:
    """Do a column's statistics estimate this term? Not if its value comes later, as $1 does."""
    unknown = (
        isinstance(part, Column | SubqueryUse) or (isinstance(part, Symbol) and part.text[0] == "$")
        for part in (term.value.walk() if term.value else ())
    )
    return term.is_plain and term.kind in (EQUAL, LIST, RANGE, PREFIX) and not any(unknown)


def _share(term: Term, table: Table) -> float | None:
    """The share of the rows that the statistics expect an equality to keep."""
    column = table.columns.get(term.column)
    if column is None or not term.is_plain or term.kind not in (EQUAL, LIST):
        return None
    if isinstance(term.source, Tested) and term.source.test == "IS NULL":
        return column.nulls
    if not isinstance(term.value, Literal):
        return None
    values = [term.value] if term.kind == EQUAL else array_elements(term.value)
    return sum(_frequency(value.value, column) for value in values) if values else None


def _frequency(value: str, column: TableColumn) -> float:
    shares = column.common_shares or ()
    common = dict(zip(map(_canonical, column.common_values or ()), shares, strict=False))
    others = max((column.distinct or 0) - len(shares), 1)
    return common.get(_canonical(value), max(0, 1 - sum(shares) - (column.nulls or 0)) / others)


def _canonical(value: str | None) -> str | float:
    """The same value can be spelled differently in a plan and in the statistics."""
    text = (value or "").rstrip().removesuffix(" 00:00:00")
    try:
        return float(text)
    except ValueError:
        return {"true": "t", "false": "f"}.get(text, text)


def _has_grown(table: Table, case: Case) -> bool:
    written = any(it.operation and it.relation_name == table.name for it in case.plan.nodes)
    return not written and (table.pages or 0) > _GROWTH * (table.pages_then or 0) + 1


def _has_doubled(table: Table) -> bool:
    return (table.pages or 0) > 2 * (table.pages_then or 0)


def fixed_columns(reading: Reading) -> list[str]:
    """Those that a statistics object could help with. It does little for ranges alone."""
    terms = [term for term in reading.terms if _is_fixed(term)]
    columns = list(dict.fromkeys(term.column for term in terms))[:_MOST_STATISTICS_COLUMNS]
    return columns if any(term.kind in (EQUAL, LIST) for term in terms) else []


def _stale(evidence: str, scan: Node, table: Table, case: Case) -> Suspect:
    name = case.telling.names.relation(scan)
    text = case.say(f"stale.{evidence}", table=name)
    return Suspect("stale_statistics", 0, text, case.say("stale.advice"), (f"ANALYZE {table.sql}",))


def correlated(columns: list[str], scan: Node, table: Table, case: Case) -> Suspect | None:
    covering = [it for it in table.statistics if set(it.columns) >= set(columns)]
    if covering:
        built = any(it.built for it in covering)
        return None if built else _stale("unbuilt", scan, table, case)
    text = case.say("correlated.cause", columns=case.phrases.series(columns))
    return Suspect(
        "correlated_columns", 0, text, case.say("correlated.advice"), _statistics(columns, table)
    )


def _statistics(columns: list[str], table: Table) -> tuple[str, ...]:
    """Before version 16 the object needs a name. It goes in the table's schema."""
    words = "_".join([table.name, *columns]).lower()
    stem = "".join(it if it.isascii() and it.isalnum() else "_" for it in words)[:50]
    name = f"{table.schema_sql}.stats_{stem}"
    return (
        f"CREATE STATISTICS IF NOT EXISTS {name} ON {', '.join(columns)} FROM {table.sql}",
        f"ANALYZE {table.sql}",
    )


def _guess(scan: Node, reading: Reading, case: Case) -> Suspect | None:
    """A saved plan shows that the statistics misled the planner, but not why."""
    if not _is_simple(reading):
        return None
    columns, fix = fixed_columns(reading), (f"ANALYZE {table_sql(scan)}",)
    if len(columns) > 1:
        text = case.say("correlated.maybe", columns=case.phrases.series(columns))
        return Suspect("correlated_columns", 0, text, case.say("correlated.try"), fix)
    text = case.say("stale.maybe", table=case.telling.names.relation(scan))
    return Suspect("stale_statistics", 0, text, case.say("stale.advice"), fix)
