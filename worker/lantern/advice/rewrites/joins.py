"""Joins that make more rows than the query needs, and subqueries that a condition cannot enter."""

from collections.abc import Iterator
from functools import partial

from lantern.advice.finding import Message
from lantern.advice.rewrites.statement import FromItem, Proposal, Query, Select
from lantern.advice.rewrites.text import (
    Edit,
    after,
    before,
    comparison,
    flat,
    instead,
    without,
    without_alias,
    without_direction,
    words,
)
from lantern.advice.traversal import ancestors
from lantern.database.planner import Planned
from lantern.database.tokens import Mentions, Tokens, conjuncts
from lantern.plan.expression import INTEGER_TYPES, Call, Cast, Column, Operation
from lantern.plan.expression_parser import parse

# These pass over nulls, so the padding of an outer join adds nothing to them.
_SKIP_NULLS = ("count", "sum", "avg", "min", "max", "bool_or", "bool_and")
_FEW_KEYS = 100
_FANOUT = 8
_IGNORE_REPEATS = ("min", "max", "bool_or", "bool_and")


def _is_chain(select: Select) -> bool:
    """Is it a known table, and others joined to it that cannot pad it with nulls?"""
    others = select.sources[1:]
    if not others or not select.is_query or select.has("for", "window"):
        return False
    plain = all(it.is_plain and it.alias.name and not it.merges for it in others)
    return (
        plain
        and all(it.join in ("inner", "left") for it in others)
        and bool(select.sources[0].table)
    )


def _has_key(select: Select, item: FromItem, keys: list[Tokens]) -> bool:
    columns = {it.name for key in keys if (it := select.key_column(key)) and it.item is item}
    return bool(item.table and any(map(columns.issuperset, item.table.row_keys())))


def aggregates_to_subqueries(select: Select) -> Iterator[Proposal]:
    """With a group for each row of the first table, each aggregate can look its own rows up."""
    if not _is_chain(select) or select.has("having") or select.distinct:
        return
    query, (first, *joined) = select.statement, select.sources
    calls, columns = select.aggregates(), [select.key_column(it) for it in select.group]
    if (
        not calls
        or not _has_key(select, first, select.group)
        or not all(it and it.item is first for it in columns)
    ):
        return
    if select.mentions(*select.conditions) - {first} or any(
        it.join != "left" or select.mentions(it.on) - {first, it} for it in joined
    ):
        return
    edits = [
        without(select.clauses["group"]),
        without([token for it in joined for token in it.tokens]),
    ]
    for call in calls:
        is_distinct = words(call[1].inner[:1]) == ["distinct"]
        column = select.column(call[1].inner[is_distinct:])
        if call[0].keyword not in _SKIP_NULLS or words(call[2:]) not in ([], ["filter", "("]):
            return
        if not column or column.item is first or select.mentions(call) - {first, column.item}:
            return
        if len(joined) > 1 and not is_distinct and call[0].keyword not in _IGNORE_REPEATS:
            return  # Each of its rows is counted once for each row of the other tables.
        item, on = query.spelled(column.item.item), query.spelled(column.item.on)
        value = query.spelled(call)
        if is_distinct and column.item.table and [column.name] in column.item.table.row_keys():
            value = value.replace(f"{call[1].inner[0].text} ", "", 1)  # A key has no repeats.
        edits.append(instead(call, f"(SELECT {value} FROM {item} WHERE {on})"))
    kind = "fanout" if len(joined) > 1 else "limit" if select.is_limited else "all"
    yield Proposal(
        "aggregate_over_join",
        edits,
        Message(f"grouped.{kind}"),
        Message("grouped.reason"),
        select.index_for_order(first),
        is_cured=_only_looks_up if kind == "fanout" and _fans_out(query) else None,
    )


def _fans_out(query: Query) -> bool:
    """Did two joins in a row each multiply the rows? The planner underrates what that costs."""
    growing = [
        it
        for it in query.ctx.plan.nodes
        if it.join_type
        and (it.rows or 0) >= _FANOUT * max(1, min(side.rows or 0 for side in it.inputs))
    ]
    return any(above in growing for it in growing for above in ancestors(it))


def _only_looks_up(planned: Planned) -> bool:
    below = [it for node in planned.plan.nodes for top in node.subplans for it in top.walk()]
    return all(it.index_cond or it.recheck_cond for it in below if it.relation_name)


def join_to_exists(select: Select) -> Iterator[Proposal]:
    """Where repeats are dropped again, a table that gives no column only has to have a match."""
    if not _is_chain(select) or len(select.distinct) > 1 or select.has("having"):
        return
    first = select.sources[0]
    calls = select.aggregates()
    if any(
        len(it) > 2
        or not (words(it[1].inner[:1]) == ["distinct"] or it[0].keyword in _IGNORE_REPEATS)
        for it in calls
    ):
        return
    if not (select.distinct or select.group or calls) or select.mentions(
        *select.outputs(), *select.group
    ) != {first}:
        return
    if not (moving := _into_exists(select)):
        return
    edits, reason = [moving[0]], moving[1]
    starred = (
        any(words(it[-2:]) == [".", "*"] for it in select.items)
        and first.table
        and first.table.row_keys()
    )
    if (
        select.distinct
        and not select.multiplies_rows
        and (starred or _has_key(select, first, [*map(without_alias, select.items)]))
    ):
        edits.append(without(select.distinct))
    cause = Message("repeats.cause")
    yield Proposal("distinct_over_join", edits, cause, reason, select.index_for_order(first))


def distinct_over_subquery(select: Select) -> Iterator[Proposal]:
    """The same, where the join is in a subquery of which DISTINCT takes only some columns."""
    inner = select.sources[0].subquery if len(select.sources) == 1 else None
    if not inner or len(select.distinct) != 1 or not _is_chain(inner) or inner.distinct:
        return
    if inner.is_limited or inner.order:
        return
    for it in (select, inner):
        starred = any(item[-1].text == "*" for item in it.items)
        if starred or it.has("group", "having") or it.aggregates() or it.multiplies_rows:
            return
    used = Mentions(*select.outputs(), *select.conditions)
    alias, first = select.sources[0].alias.name, inner.sources[0]
    kept = {it[-1].name: it for it in inner.items if used.columns(alias, [it[-1].name])}
    names = [it[-1].name for it in inner.items]
    if not all(names) or len(set(names)) < len(names):
        return
    if inner.mentions(*map(without_alias, kept.values())) != {first}:
        return
    if moving := _into_exists(inner):
        items = ", ".join(map(select.statement.spelled, kept.values()))
        edits = [instead([*inner.items[0], *inner.items[-1]], items), moving[0]]
        keys = [kept.get(without_direction(it)[-1].name, ()) for it in select.order]
        columns = [inner.column(without_alias(it)) if it else None for it in keys]
        index = select.index_for_order(first, columns)
        yield Proposal("distinct_over_join", edits, Message("repeats.cause"), moving[1], index)


def _into_exists(select: Select) -> tuple[Edit, Message] | None:
    """Moves all tables but the first out of FROM, with the conditions on them."""
    query, (first, *joined) = select.statement, select.sources
    moved = [it for it in select.conditions if select.mentions(it) - {first}]
    tests: list[Tokens | str] = [it for it in select.conditions if it not in moved]
    while joined and joined[-1].join == "left" and joined[-1] not in select.mentions(*moved):
        joined.pop()  # It can only repeat rows.
    if joined:
        if joined[0].join == "left" and not any(
            _rejects_nulls(select, it, joined[0]) for it in moved
        ):
            return None
        tables = " ".join(map(query.spelled, [joined[0].item, *(it.tokens for it in joined[1:])]))
        where = query.all_of([joined[0].on, *moved])
        tests.append(f"EXISTS (SELECT 1 FROM {tables}{' WHERE ' * bool(where)}{where})")
    old = [*select.sources[1].tokens, *select.sources[-1].tokens, *select.clauses.get("where", ())]
    start, end, _ = without(old)
    new = f"{old[0].gap[-1:] or ' '}WHERE {query.all_of(tests)}" if tests else ""
    return (start, end, new), Message("repeats.exists" if joined else "repeats.no_join")


def _rejects_nulls(select: Select, condition: Tokens, item: FromItem) -> bool:
    left, _, right = comparison(condition)
    column = select.column(left)
    return bool(column and column.item is item and words(right[:1]) != ["all"])


def subquery_to_lateral(select: Select) -> Iterator[Proposal]:
    """A condition on a subquery's grouping column selects whole groups, so it can go inside."""
    query = select.statement
    for place, item in enumerate(select.sources):
        inner = item.subquery if item.is_plain and item.name[0].inner else None
        if not inner or not place or item.join not in ("inner", "left") or item.merges:
            continue
        if (
            inner.is_limited
            or inner.distinct
            or not inner.group
            or any("over" in words(it) for it in inner.aggregates())
        ):
            continue
        grouped = [inner.key_column(it) for it in inner.group]
        outputs = {it[-1].name: inner.column(without_alias(it)) for it in inner.items}
        # Inside LATERAL, a name that the subquery's own tables lack could come to mean another.
        if not all(grouped) or (
            select is not query.selects[0] and not all(it.table for it in inner.sources)
        ):
            continue
        for test in conjuncts(item.on) if item.on else ():
            left, operator, right = comparison(test)
            for own, other in ((left, right), (right, left)) if operator == "=" else ():
                key = (
                    outputs.get(own[-1].name)
                    if [it.name for it in own[:-1]] == [item.alias.name, ""]
                    else None
                )
                value = select.column(other)
                if (
                    not key
                    or key not in grouped
                    or not value
                    or value.item not in select.sources[:place]
                ):
                    continue
                if all(
                    it.alias.name != value.item.alias.name for it in inner.sources
                ) and _are_alike(key.type, value.type):
                    edits = [
                        before(item.item, "LATERAL "),
                        *inner.narrowed(f"{key.sql()} = {value.sql()}"),
                    ]
                    cause = Message("grouped_subquery.cause", name=item.alias.name)
                    yield Proposal(
                        "grouped_subquery", edits, cause, Message("grouped_subquery.reason")
                    )


def pass_keys_in(select: Select) -> Iterator[Proposal]:
    """A join's condition cannot enter a view that groups or ranks, but a list of values can."""
    query = select.statement
    if any(it.join in ("right", "full") or it.merges for it in select.sources):
        return
    views = {it.alias.name for it in select.sources if it.is_plain and not it.table}
    for test in [
        *select.conditions,
        *(test for it in select.sources if it.on for test in conjuncts(it.on)),
    ]:
        left, operator, right = comparison(test)
        for own, other in ((left, right), (right, left)) if operator == "=" else ():
            key = select.column(other)
            if (
                not key
                or len(own) not in (3, 5)
                or own[-2].text != "."
                or own[-3].name not in views
                or not select.is_preserved(key.item)
            ):
                continue
            if picks := [it for it in select.conditions if select.mentions(it) == {key.item}]:
                table = query.spelled(key.item.item)
                keys = f"SELECT {key.sql()} FROM {table} WHERE {query.all_of(picks)}"
                edit = after(test, f"\n  AND {query.spelled(own)} = ANY (ARRAY({keys}))")
                cause = Message("blocked.join", name=own[-3].name)
                yield Proposal(
                    "pushdown_blocked",
                    [edit],
                    cause,
                    Message("blocked.join_reason"),
                    is_sound=partial(_has_few_keys, key.item.alias.name),
                )


def _has_few_keys(alias: str, planned: Planned) -> bool:
    """The planner takes any such array to have ten elements."""
    return all((it.plan_rows or 0) <= _FEW_KEYS for it in planned.plan.nodes if it.alias == alias)


def _are_alike(one: str, other: str) -> bool:
    return one == other or {one, other} <= set(INTEGER_TYPES)


def inline_ctes(query: Query) -> Iterator[Proposal]:
    for name, (fence, body) in query.ctes.items():
        readers = [
            it for it in query.ctx.plan.nodes if it.cte_name == name and it.node_type == "CTE Scan"
        ]
        # Run twice, these might choose other rows.
        chooses = any(
            it.keyword in ("limit", "offset", "fetch", "over", "distinct", "tablesample")
            for it in flat(body)
        )
        tests = [test for it in readers for test in it.conditions()]
        if (
            not readers
            or (chooses and len(readers) > 1)
            or not query.select_of(body)
            or any(map(_may_fail, tests))
        ):
            continue
        if [it.name for it in fence] in (["as"], ["as", "materialized"]):
            edit = after(fence[:1], " NOT" if len(fence) > 1 else " NOT MATERIALIZED")
            yield Proposal(
                "cte_fence", [edit], Message("fence.cause", name=name), Message("fence.reason")
            )


def _may_fail(condition: str) -> bool:
    """The fence may be there to keep a cast or a division away from rows that it would fail on."""
    for part in parse(condition).walk():
        match part:
            case Cast(operand, type) if type != "text" and any(
                isinstance(it, Column) for it in operand.walk()
            ):
                return True
            case Operation(_, "/" | "%") | Call():
                if any(isinstance(it, Column) for it in part.walk()) and getattr(
                    part, "name", ""
                ) not in ("lower", "upper"):
                    return True
    return False
