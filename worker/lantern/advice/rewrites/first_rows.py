"""Queries that want only the first rows, of all or of each group."""

from collections.abc import Iterator
from functools import partial

from msgspec import Struct

from lantern.advice.finding import CreateIndex, Message
from lantern.advice.predicates import ScanScope
from lantern.advice.proportion import lost_bet
from lantern.advice.rewrites.statement import ColumnRef, Proposal, Select
from lantern.advice.rewrites.text import (
    comparison,
    direction_of,
    instead,
    without_alias,
    without_direction,
    words,
)
from lantern.database.planner import Planned
from lantern.database.tokens import Tokens, at, conjuncts, listed
from lantern.plan.expression import INTEGER_TYPES, unquoted
from lantern.plan.expression_parser import parse
from lantern.plan.partitions import named_table

_NO_CHANGE = {
    **dict.fromkeys((*INTEGER_TYPES, "numeric", "date"), " + 0"),
    **dict.fromkeys(("timestamp with time zone", "timestamp without time zone"), " + interval '0'"),
}
_ASSUMED_GROUPS = 100  # What the planner expects of such a recursion.
_ROWS_A_GROUP = 20
_MOST_WANTED = 20


def hide_order(select: Select) -> Iterator[Proposal]:
    """No index gives the order of an expression, so the planner has to find the rows first."""
    ctx = select.statement.ctx
    column = select.key_column(select.order[0]) if select.order and select.is_limited else None
    bet = lost_bet(ctx)
    if not bet or not column or not column.item.table or column.type not in _NO_CHANGE:
        return
    scan, spent = bet
    if named_table(scan)[1] == column.item.table.name:
        key = without_direction(select.order[0])
        spelled = select.statement.spelled(key) if select.column(key) == column else column.sql()
        cause = Message("bet.cause", index=scan.index_name or "", column=column.name)
        yield Proposal(
            "limit_wrong_index",
            [instead(key, spelled + _NO_CHANGE[column.type])],
            cause,
            Message("bet.reason"),
            is_cured=partial(_costs_less, spent),
        )


def _costs_less(spent: float, planned: Planned) -> bool:
    return planned.cost < 0.6 * spent


def count_apart(select: Select) -> Iterator[Proposal]:
    """count(*) OVER () has to see every row before the first can go out."""
    calls, query = select.aggregates(), select.statement
    if (
        not select.is_limited
        or select.distinct
        or select.has("group", "having", "for", "window")
        or len(calls) != 1
    ):
        return
    if (
        words(calls[0]) == ["count", "(", "over", "("]
        and words(calls[0][1].inner) == ["*"]
        and not calls[0][3].inner
        and select.sources
        and not select.may_vary
    ):
        # The planner takes a window to stop with its LIMIT, so only the node's own cost is true.
        windows = [it.total_cost or 0 for it in query.ctx.plan.nodes if it.node_type == "WindowAgg"]
        rows = query.spelled([*select.clauses["from"], *select.clauses.get("where", ())])
        yield Proposal(
            "page_total",
            [instead(calls[0], f"(SELECT count(*) {rows})")],
            Message("total.cause"),
            Message("total.reason"),
            is_cured=partial(_costs_less, max(windows, default=0)),
        )


class _Firsts(Struct):
    """All that a query needs of a table: for each value of a column, the first rows in an order."""

    group: ColumnRef | None
    order: list[tuple[ColumnRef | None, str]]  # With their directions.
    count: int = 1


def first_of_each_group(select: Select) -> Iterator[Proposal]:
    """The table is replaced by just those rows, which an index finds group by group."""
    if len(select.sources) != 1 or not select.is_query or select.has("for", "window"):
        return
    firsts, item, query = (
        _ranked(select) or _distinct(select) or _extreme(select),
        select.sources[0],
        select.statement,
    )
    table, group = item.table, firsts.group if firsts else None
    if not firsts or not table or not group or not all(column for column, _ in firsts.order):
        return
    facts = table.columns.get(group.name)
    if not facts or not facts.distinct or facts.distinct * _ROWS_A_GROUP > (table.rows or 0):
        return
    groups, key, kept = query.fresh("groups"), query.fresh("group_key"), query.fresh("firsts")
    own, column = query.spelled(item.item), group.sql()
    order = ", ".join(f"{it.sql()}{direction}" for it, direction in firsts.order if it)
    cut = (
        f"ORDER BY {order} FETCH FIRST {firsts.count} ROW{'S' * (firsts.count > 1)} WITH TIES"
        if order
        else "LIMIT 1"
    )

    def rows(test: str) -> str:
        return f"SELECT * FROM {own} WHERE {query.all_of([test, *select.conditions])}\n    {cut}"

    picked = f"SELECT {kept}.* FROM {groups}, LATERAL (\n    {rows(f'{column} = {key}')}) AS {kept}"
    nulls = f"\n  UNION ALL (\n    {rows(f'{column} IS NULL')})"
    if not order and not select.conditions:
        picked = f"SELECT {key} AS {group.name} FROM {groups} WHERE {key} IS NOT NULL"
        nulls = f"\n  UNION ALL (SELECT {column} FROM {own} WHERE {column} IS NULL LIMIT 1)"
    derived = (
        f"(\n  WITH RECURSIVE {groups} ({key}) AS (\n"
        f"    (SELECT {column} FROM {own} WHERE {column} IS NOT NULL ORDER BY 1 LIMIT 1)\n"
        f"    UNION ALL\n"
        f"    SELECT (SELECT {column} FROM {own} WHERE {column} > {key} ORDER BY 1 LIMIT 1)\n"
        f"    FROM {groups} WHERE {key} IS NOT NULL)\n"
        f"  {picked}{'' if table.is_not_null(group.name) else nulls}\n) AS {item.alias.text}"
    )
    keys = [(group, ""), *((it, direction) for it, direction in firsts.order if it)]
    spelled = [f"{it.name}{direction}" for it, direction in keys]
    index = CreateIndex(table.sql, spelled, table.name, partitioned=table.kind == "p")
    code, kind = ("latest_per_group", "firsts") if order else ("distinct_few_values", "values")
    yield Proposal(
        code,
        [instead(item.item, derived)],
        Message(f"skip.{kind}", name=unquoted(group.name)),
        Message("skip.reason"),
        index if all(it.fits_btree for it, _ in keys) else None,
        max(1, facts.distinct / _ASSUMED_GROUPS),
        is_sound=partial(_searches_by, table.name, group.name),
    )


def _searches_by(table: str, column: str, planned: Planned) -> bool:
    """A scan that only tests the column is counting on each group's rows to come early."""
    scans = [it for it in planned.plan.nodes if it.relation_name and named_table(it)[1] == table]
    return all(
        it.node_type != "Seq Scan"
        and column not in ScanScope(it).columns(parse(it.filter or "true"))
        for it in scans
    )


def _directed(select: Select, key: Tokens, is_output: bool) -> tuple[ColumnRef | None, str]:
    column = select.key_column(key) if is_output else select.column(without_direction(key))
    return column, direction_of(key)


def _distinct(select: Select) -> _Firsts | None:
    if not select.distinct or select.group or select.aggregates() or select.multiplies_rows:
        return None
    if len(select.distinct) == 1:
        return (
            _Firsts(select.column(without_alias(select.items[0])), [])
            if len(select.items) == 1
            else None
        )
    group = select.key_column(select.distinct[2].inner)
    order = [_directed(select, it, is_output=True) for it in select.order]
    return _Firsts(group, order[1:]) if not order or order[0][0] == group else None


def _extreme(select: Select) -> _Firsts | None:
    if len(select.group) != 1 or (group := select.key_column(select.group[0])) is None:
        return None
    calls = {(tuple(words(it)), select.column(it[1].inner)) for it in select.aggregates()}
    if len(calls) != 1:
        return None if calls else _Firsts(group, [])
    call, column = calls.pop()
    if " ".join(call) not in ("min (", "max (") or not column or not column.item.table:
        return None
    nulls = "" if column.item.table.is_not_null(column.name) else " NULLS LAST"
    return _Firsts(group, [(column, f" DESC{nulls}" if call[0] == "max" else "")])


def _ranked(select: Select) -> _Firsts | None:
    """A ranking of which the query around keeps only the first few places."""
    calls = select.aggregates()
    if (
        len(calls) != 1
        or select.distinct
        or select.is_limited
        or select.has("group", "having")
        or select.multiplies_rows
    ):
        return None
    if words(calls[0]) not in (["row_number", "(", "over", "("], ["rank", "(", "over", "("]):
        return None
    window, output = (
        calls[0][3].inner,
        [it for it in select.items if list(without_alias(it)) == list(calls[0])],
    )
    ordered = words(window).index("order") if "order" in words(window) else 0
    if not output or not ordered or words(window[:2]) != ["partition", "by"]:
        return None
    count = _places_kept(select, output[0][-1].name or calls[0][0].name)
    order = [_directed(select, it, is_output=False) for it in listed(window[ordered + 2 :])]
    return (
        _Firsts(select.column(window[2:ordered]), order, count)
        if 0 < count <= _MOST_WANTED
        else None
    )


def _places_kept(select: Select, name: str) -> int:
    for outer in select.statement.selects:
        for item in (it for it in outer.sources if it.subquery is select and not it.merges):
            tests = [
                *outer.conditions,
                *(conjuncts(item.on) if item.on and item.join in ("inner", "left") else ()),
            ]
            for left, operator, right in map(comparison, tests):
                names, number = [it.name for it in left], at(right, 0).text
                if (
                    names in ([name], [item.alias.name, "", name])
                    and len(right) == 1
                    and number.isdecimal()
                    and operator in ("=", "<", "<=")
                ):
                    return int(number) - (operator == "<")
    return 0
