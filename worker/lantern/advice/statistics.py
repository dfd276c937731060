"""Follows a wrong estimate to the node where it starts, and finds the cause in the statistics.

The server's count of rows changed since ANALYZE is not used: it lags, and after a load and an
ANALYZE in one transaction it counts every row.
"""

import re
from collections.abc import Collection
from math import ceil, prod

from msgspec.structs import replace

from lantern.advice.context import CheckContext
from lantern.advice.deparse import TEXT_TYPES, index_key, is_fit_for_index, table_sql
from lantern.advice.finding import Alter, Count, Finding, Maintenance, Message
from lantern.advice.predicates import (
    EQUAL,
    LIST,
    PREFIX,
    RANGE,
    Predicates,
    ScanScope,
    Term,
    condition_of,
)
from lantern.advice.traversal import source_of
from lantern.database.catalog import Table, TableColumn
from lantern.plan.counters import WRONG, error_of, examined, rows_of, runs
from lantern.plan.expression import (
    Cast,
    Column,
    Expression,
    Literal,
    SubqueryUse,
    Symbol,
    Tested,
    array_elements,
)
from lantern.plan.expression_parser import parse
from lantern.plan.operators import APPENDS
from lantern.plan.partitions import folded_inputs
from lantern.plan.tree import Node

# ANALYZE keeps 100 common values and 100 buckets, so it cannot miss this share of a table.
_UNMISSABLE = 0.01
_BEYOND_CHANCE = 4
_GROWTH = 1.1
_MOST_STATISTICS_COLUMNS = 8
_INHERITED = 4  # An input must be off by at least this much to be the source of an error.
ESTIMATE_CODES = ("stale_statistics", "correlated_columns", "expression_statistics")
_DEFAULT_TARGET, _HIGHEST_TARGET = 100, 10_000


def blame(
    node: Node, impact: float, explains: Collection[Node], ctx: CheckContext, harm: Message
) -> Finding | None:
    """The finding for a wrong estimate that starts at this node, if its cause can be told."""
    node = _worst(node)
    sides = map(source_of, node.inputs[:2] if node.join_type else ())
    joined = [it for it in sides if it.relation_name and not it.members]
    for scan in [node] if node.relation_name else joined:
        if cause := _cause(scan, scan is node, ctx):
            cause.evidence[:0] = mistake(node, ctx), harm
            return replace(cause, node=node, impact=impact, table=scan, explains=explains)
    return None


def mistake(node: Node, ctx: CheckContext) -> Message:
    if not ctx.options.costs:
        return Message("estimate.low" if error_of(node) > 1 else "estimate.high", step=node)
    loops = node.actual_loops or 1
    repeated = loops > node.processes
    scale = loops if node.shared and not repeated else 1
    expected, found = Count((node.plan_rows or 0) * scale), (node.rows or 0.0) / loops * scale
    key = "estimate.each_run" if repeated else "estimate.wrong"
    return Message(key, step=node, expected=expected, found=found)


def origin(node: Node, ctx: CheckContext) -> Node:
    """Where an underestimate starts: the lowest node that it can be followed down to."""
    while not node.relation_name:
        least = min(WRONG, max(_INHERITED, error_of(node) ** 0.5))
        inputs = [it for it in _feeders(node, ctx) if error_of(it) >= least]
        if not inputs:
            break
        node = max(inputs, key=rows_of if node.node_type in APPENDS else error_of)
    return _worst(node)


def _feeders(node: Node, ctx: CheckContext) -> list[Node]:
    if node.node_type != "CTE Scan":
        return folded_inputs(node)
    # Nested CTEs may share a name; one that does not end before its reader is not the one meant.
    nodes = ctx.plan.nodes
    named = [it for it in nodes if it.subplan_name == f"CTE {node.cte_name}"]
    return named if len(named) == 1 and nodes.index(named[0].walk()[-1]) < nodes.index(node) else []


def _worst(node: Node) -> Node:
    """Of folded partitions, the one whose estimate is out by the most rows."""
    return max(
        node.members or (node,),
        key=lambda it: abs((it.rows or 0) - (it.plan_rows or 0) * (it.actual_loops or 0)),
    )


def _cause(scan: Node, is_origin: bool, ctx: CheckContext) -> Finding | None:
    """If the scan is not the error's origin, the join above it is."""
    condition = condition_of(scan)
    if ctx.catalog is None:
        return _guess(scan, ScanScope(scan).read(condition)) if is_origin else None
    names = ScanScope(scan).columns(parse(condition)) if condition else []
    table = ctx.stored_table(scan, names)
    if table is None or table.pages is None or table.kind not in "rm":
        return None
    columns = [table.columns.get(name) for name in names] or list(table.columns.values())
    if all(column and column.nulls is None for column in columns):
        return _stale("never", scan, table)
    grown = _has_grown(table, ctx)
    if not is_origin:
        return _stale("grown", scan, table) if grown and _has_doubled(table) else None
    predicates = ScanScope(scan, table).read(condition)
    if not condition or _is_contradicted(scan, predicates, table):
        return _stale("values" if condition else "size", scan, table)
    if keys := _expressions(predicates, table):
        return _statistics_on(
            keys, Message("expression.cause", expressions=keys), scan, table, "expression"
        )
    if _go_together(scan, predicates, table, grown):
        return correlated(fixed_columns(predicates), scan, table)
    known = any(map(_is_fixed, predicates.terms))
    return _stale("grown", scan, table) if grown and known else None


def wrong_index(scan: Node, index_condition: str, ctx: CheckContext) -> Finding | None:
    """Was this index preferred only because the statistics do not know how much it would find?"""
    table = ctx.stored_table(scan, ScanScope(scan).columns(parse(index_condition)))
    if table is None or not table.rows or scan.members:
        return None
    fetched = examined(scan) / runs(scan)
    shares = [_share(term, table) for term in ScanScope(scan, table).read(index_condition).terms]
    if fetched < _UNMISSABLE * table.rows or not _exceeds(fetched, shares, table.rows):
        return None
    return _stale("wrong_index", scan, table)


def _exceeds(found: float, shares: list[float | None], whole: float) -> bool:
    """Several conditions cannot match more rows than any one of them does."""
    return any(share is not None and share * whole * _BEYOND_CHANCE < found for share in shares)


def _is_contradicted(scan: Node, predicates: Predicates, table: Table) -> bool:
    """Would fresh statistics surely have said otherwise?"""
    found, whole = rows_of(scan), max(table.rows or 0, rows_of(scan))
    if max(found, scan.plan_rows or 0) < _UNMISSABLE * whole:
        return False
    if _exceeds(found, [_share(term, table) for term in predicates.terms], whole):
        return True
    return _is_simple(predicates) and len({term.column for term in predicates.terms}) == 1


def _go_together(scan: Node, predicates: Predicates, table: Table, grown: bool) -> bool:
    if len(fixed_columns(predicates)) < 2 or error_of(scan) < 1:
        return False
    shares = [_share(term, table) for term in predicates.terms if _is_fixed(term)]
    if None in shares:
        return _is_simple(predicates) and not grown
    # Whatever else the condition asks, these terms alone kept at least the rows that were found.
    independent = prod(filter(None, shares)) * (table.rows or 0)
    return independent * _BEYOND_CHANCE < rows_of(scan)


def _is_simple(predicates: Predicates) -> bool:
    return (
        not predicates.others and not predicates.choices and all(map(_is_fixed, predicates.terms))
    )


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
    return sum(frequency(value.value, column) for value in values) if values else None


def frequency(value: str, column: TableColumn) -> float:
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


def _has_grown(table: Table, ctx: CheckContext) -> bool:
    written = any(it.operation and it.relation_name == table.name for it in ctx.plan.nodes)
    return not written and (table.pages or 0) > _GROWTH * (table.pages_then or 0) + 1


def _has_doubled(table: Table) -> bool:
    return (table.pages or 0) > 2 * (table.pages_then or 0)


def fixed_columns(predicates: Predicates) -> list[str]:
    """Those that a statistics object could help with. It does little for ranges alone."""
    terms = [term for term in predicates.terms if _is_fixed(term)]
    columns = list(dict.fromkeys(term.column for term in terms))[:_MOST_STATISTICS_COLUMNS]
    return columns if any(term.kind in (EQUAL, LIST) for term in terms) else []


def _stale(evidence: str, scan: Node, table: Table) -> Finding:
    return _analyze("stale_statistics", Message(f"stale.{evidence}", relation=scan), table.sql)


def _analyze(code: str, cause: Message, table: str, advice: str = "stale.advice") -> Finding:
    return Finding(code, None, 0, [cause], [Message(advice)], [Maintenance("ANALYZE", [table])])


def correlated(columns: list[str], scan: Node, table: Table) -> Finding | None:
    if covering := [it for it in table.statistics if set(it.columns) >= set(columns)]:
        return None if any(it.built for it in covering) else _stale("unbuilt", scan, table)
    cause = Message("correlated.cause", columns=columns)
    return _statistics_on(columns, cause, scan, table, "correlated")


def _expressions(predicates: Predicates, table: Table) -> list[str]:
    """Keys that have no statistics, with those that are tested together with them."""
    terms = [
        it for it in predicates.terms if it.kind in (EQUAL, LIST) and isinstance(it.value, Literal)
    ]
    keys = [index_key(it.key) for it in terms]
    indexed = {key.sql for index in table.indexes for key in index.keys}
    # ANALYZE would fail where the expression does.
    if (
        all(it.is_plain for it in terms)
        or indexed.intersection(keys)
        or table.statistics
        or not all(_is_safe(it.key) for it in terms)
    ):
        return []
    return list(dict.fromkeys(keys))[:_MOST_STATISTICS_COLUMNS]


def _is_safe(key: Expression) -> bool:
    return is_fit_for_index(key) and not any(
        isinstance(it, Cast) and it.type not in TEXT_TYPES for it in key.walk()
    )


def _statistics_on(keys: list[str], cause: Message, scan: Node, table: Table, kind: str) -> Finding:
    # Before version 16 the object needs a name. It goes in the table's schema.
    words = "_".join([table.name, *keys]).lower()
    stem = "".join(it if it.isascii() and it.isalnum() else "_" for it in words)
    stem = (stem if kind == "correlated" else re.sub("_+", "_", stem).rstrip("_"))[:50]
    name, listed = f"{table.schema_sql}.stats_{stem}", ", ".join(keys)
    listed = listed if len(keys) > 1 or listed[0] == "(" else f"({listed})"
    made = [f"CREATE STATISTICS IF NOT EXISTS {name} ON {listed} FROM {table.sql}"]
    # It keeps as many combinations as its target, and this one should be among them.
    combinations = (table.rows or 0) / max(rows_of(scan), 1)
    if combinations > _DEFAULT_TARGET:
        target = min(_HIGHEST_TARGET, ceil(1.5 * combinations / _DEFAULT_TARGET) * _DEFAULT_TARGET)
        made.append(f"ALTER STATISTICS {name} SET STATISTICS {target}")
    if kind == "correlated":
        finding = _analyze("correlated_columns", cause, table.sql, "correlated.advice")
    else:
        finding = _analyze("expression_statistics", cause, table.sql, "expression.advice")
    finding.fixes[:0] = map(Alter, made)
    return finding


def _guess(scan: Node, predicates: Predicates) -> Finding | None:
    """A saved plan shows that the statistics misled the planner, but not why."""
    if not _is_simple(predicates):
        return None
    if len(columns := fixed_columns(predicates)) > 1:
        cause = Message("correlated.maybe", columns=columns)
        return _analyze("correlated_columns", cause, table_sql(scan), "correlated.try")
    return _analyze("stale_statistics", Message("stale.maybe", relation=scan), table_sql(scan))
