"""Conditions, written so that an index or a hash table can serve them."""

from collections.abc import Iterator
from functools import partial

from lantern.advice.finding import Message
from lantern.advice.rewrites.statement import Proposal, Select
from lantern.advice.rewrites.text import (
    after,
    bare,
    before,
    comparison,
    disjuncts,
    instead,
    without,
    without_alias,
    words,
)
from lantern.database.planner import Planned
from lantern.database.tokens import Tokens, at, conjuncts, is_query, listed, split
from lantern.plan.expression import INTEGER_TYPES

_MOST_ARMS = 4
_MANY_ROWS_LISTED = 100
# A string in VALUES is text. These types mean the same by it, with a cast or without.
_STRINGS = {"text": "", "character varying": "", "uuid": "::uuid", "date": "::date"}
_SOME = {(">", "0"): "", (">=", "1"): "", ("<>", "0"): "", ("=", "0"): "NOT ", ("<", "1"): "NOT "}
_MIRRORED = {"<": ">", "<=": ">=", ">": "<"}


def keyset_bound(select: Select) -> Iterator[Proposal]:
    """a > x OR (a = x AND b > y) implies a >= x, which an index can start from."""
    for condition in select.conditions:
        arms = [_bounds(arm, select) for arm in disjuncts(condition)]
        for column, value in arms[0] if len(arms) > 1 else ():
            operators = {arm.get((column, value), "none")[0] for arm in arms} - {"="}
            if operators in ({">"}, {"<"}):
                edits = select.narrowed(f"{column} {operators.pop()}= {value}")
                cause = Message("keyset.cause", column=column)
                yield Proposal(
                    "keyset_paging", edits, cause, Message("keyset.reason", column=column)
                )


def _bounds(arm: Tokens, select: Select) -> dict[tuple[str, str], str]:
    spelled = select.statement.spelled
    tests = (comparison(it) for it in conjuncts(arm))
    return {
        (spelled(left), spelled(right)): operator
        for left, operator, right in tests
        if select.column(left)
        and operator != "<>"
        and not select.mentions(right)
        and at(right, 0).keyword not in ("any", "all", "some")
    }


def split_or(select: Select) -> Iterator[Proposal]:
    """An index can serve each side of an OR, but not an OR across tables or with a subquery."""
    query = select.statement
    for condition in select.conditions if not select.may_vary else ():
        arms = disjuncts(condition)
        has_subquery = any(is_query(it.inner) for arm in arms for it in bare(arm))
        if not 1 < len(arms) <= _MOST_ARMS or not (
            has_subquery or len(select.mentions(condition)) > 1
        ):
            continue
        cause = Message("either.subquery" if has_subquery else "either.tables")
        rest = [it for it in select.conditions if it is not condition]
        tables = query.spelled(select.body("from") or select.body("update"))
        is_plain = set(select.clauses) == {"select", "from", "where"} and not select.distinct
        if is_plain and not select.aggregates():
            head = query.spelled(select.clauses["select"])
            earlier = [f"({query.spelled(bare(it))}) IS NOT TRUE" for it in arms]
            branches = [
                f"{head} FROM {tables}\nWHERE {query.all_of([*rest, arm, *earlier[:n]])}"
                for n, arm in enumerate(arms)
            ]
            edit = instead(select.tokens, "\nUNION ALL\n".join(branches))
            yield Proposal("or_across_tables", [edit], cause, Message("either.union"))
            continue
        for item in filter(select.is_preserved, select.sources):
            if keys := item.table.row_keys() if item.table else []:
                key = ", ".join(f"{item.alias.text}.{name}" for name in keys[0])
                branches = [
                    f"SELECT {key} FROM {tables} WHERE {query.all_of([*rest, arm])}" for arm in arms
                ]
                found = "\n  UNION\n  ".join(branches)
                edits = select.narrowed(
                    f"({key}) IN (\n  {found})" if len(keys[0]) > 1 else f"{key} IN (\n  {found})"
                )
                yield Proposal("or_across_tables", edits, cause, Message("either.keys"))


def count_to_exists(select: Select) -> Iterator[Proposal]:
    query, cause, reason = select.statement, Message("exists.cause"), Message("exists.reason")
    for piece in [*select.conditions, *map(without_alias, select.items)]:
        for test in _tests_in(piece):
            left, operator, right = comparison(test)
            if len(left) == 1 and left[0].text.isdecimal():
                left, operator, right = right, _MIRRORED.get(operator, operator), left
            if (negation := _SOME.get((operator, query.spelled(right)))) is None:
                continue
            label = (
                ' AS "?column?"' if any(list(test) == list(bare(it)) for it in select.items) else ""
            )
            inner = query.select_of(left[0].inner) if len(left) == 1 else None
            counter, call = (
                (inner, without_alias(inner.items[0])) if inner and inner.items else (select, left)
            )
            if (
                len(counter.items) == 1
                and not counter.distinct
                and len(counter.aggregates()) == 1
                and _counts_rows(counter, call)
            ):
                rows = counter.tokens[len(counter.clauses["select"]) :]
                edits = [
                    instead(test, f"{negation}EXISTS (SELECT 1 {query.spelled(rows)})"),
                    after(piece, label),
                ]
                yield Proposal(
                    "count_for_exists", edits + [without(rows)] * (counter is select), cause, reason
                )


def _tests_in(expression: Tokens) -> Iterator[Tokens]:
    """The operands of its AND, OR and searched CASE."""
    tokens = bare(expression)
    cuts = {
        i
        for i, it in enumerate(tokens)
        if it.keyword in ("and", "or", "when", "then", "else", "end")
    }
    simple_case = any(
        it.keyword == "case" and at(tokens, i + 1).keyword != "when" for i, it in enumerate(tokens)
    )
    if not cuts:
        yield tokens
    elif not simple_case and "between" not in words(tokens):
        yield from (test for it in split(tokens, cuts.__contains__) for test in _tests_in(it))


def _counts_rows(select: Select, call: Tokens) -> bool:
    call = (
        call[:2] if words(call[2:]) in (["::", it] for it in ("int", "integer", "bigint")) else call
    )
    if words(call) != ["count", "("] or not {"select", "from"} <= set(select.clauses) <= {
        "select",
        "from",
        "where",
    }:
        return False
    return words(call[1].inner) in (["*"], ["1"]) or _is_never_null(select, call[1].inner)


def not_in_to_not_exists(select: Select) -> Iterator[Proposal]:
    """Only as a whole condition of WHERE, where unknown and false come to the same."""
    query = select.statement
    for test in map(bare, select.conditions):
        if words(test[:1]) == ["not"] and words(bare(test[1:])[-2:]) == ["in", "("]:
            tested, subquery = bare(test[1:])[:-2], bare(test[1:])[-1]
        elif words(test[-3:]) == ["not", "in", "("]:
            tested, subquery = test[:-3], test[-1]
        else:
            continue
        inner, column = query.select_of(subquery.inner), select.column(tested)
        if (
            not inner
            or not column
            or len(inner.items) != 1
            or inner.is_limited
            or len(inner.distinct) > 1
        ):
            continue
        listing, value, outer = query.fresh("listed"), query.fresh("value"), query.spelled(tested)
        rows = f"SELECT 1 FROM {query.spelled([subquery])} AS {listing} ({value})"
        tests = [f"NOT EXISTS ({rows} WHERE {outer} = {listing}.{value})"]
        if inner.group or not _is_never_null(inner, without_alias(inner.items[0])):
            tests.append(f"NOT EXISTS ({rows} WHERE {listing}.{value} IS NULL)")
        if not _is_never_null(select, tested):
            tests.append(f"({outer} IS NOT NULL OR NOT EXISTS ({rows}))")
        reason = Message("not_in.rewrite" if len(tests) == 1 else "not_in.rewrite_nulls")
        edit = instead(test, "\n  AND ".join(tests))
        yield Proposal("not_in_subquery", [edit], Message("not_in.cause"), reason)


def _is_never_null(select: Select, tokens: Tokens) -> bool:
    column = select.column(tokens)
    if column is None or column.item.table is None:
        return False
    return column.item.table.is_not_null(column.name) and select.is_preserved(column.item)


def array_to_subquery(select: Select) -> Iterator[Proposal]:
    """An array that is made as the statement runs is searched from its start for each row."""
    query = select.statement
    for test in select.conditions:
        left, operator, right = comparison(test)
        form = {"= any (": "IN", "<> all (": "NOT IN"}.get(" ".join([operator, *words(right)]))
        array, column = right[1].inner if form else (), select.column(left)
        if column and words(array) == ["array", "("] and is_query(array[1].inner):
            if any(
                "ALL (" in (it.filter or "") or "ANY (" in (it.filter or "")
                for it in query.ctx.plan.nodes
            ):
                edit = instead(
                    bare(test), f"{query.spelled(left)} {form} {query.spelled(array[1:])}"
                )
                yield Proposal(
                    "long_list",
                    [edit],
                    Message("long_list.array"),
                    Message("long_list.hashed"),
                    is_cured=_hashes,
                )


def _hashes(planned: Planned) -> bool:
    nodes = planned.plan.nodes
    return any("hashed SubPlan" in (it.filter or "") or it.hash_cond for it in nodes) and not any(
        it.parent_relationship == "SubPlan" and it.node_type == "Materialize" for it in nodes
    )


def rows_to_values(select: Select) -> Iterator[Proposal]:
    """A list of rows becomes an OR of ANDs, and each of those is planned and tested by itself."""
    for test in map(bare, select.conditions):
        if (
            words(test) != ["(", "in", "("]
            or len(rows := listed(test[2].inner)) < _MANY_ROWS_LISTED
        ):
            continue
        types = [
            column.type if (column := select.column(it)) else "" for it in listed(test[0].inner)
        ]
        values = [listed(row[0].inner) if words(row) == ["("] else [] for row in rows]
        if len(types) > 1 and all(
            len(it) == len(types) and all(map(_suits, it, types)) for it in values
        ):
            casts = [
                after(it, _STRINGS.get(type, "")) for it, type in zip(values[0], types, strict=True)
            ]
            cause = Message("long_list.rows", count=len(rows))
            baseline = select.statement.ctx.planner.baseline()
            limit = (baseline.time / 2, baseline.cost * 4) if baseline else (0, 0)
            yield Proposal(
                "long_list",
                [before(rows[0], "VALUES "), *casts],
                cause,
                Message("long_list.values"),
                is_cured=partial(_is_planned_sooner, *limit),
            )


def _suits(value: Tokens, type: str) -> bool:
    text = value[0].text if len(value) == 1 else ""
    return text.isdecimal() if type in INTEGER_TYPES else type in _STRINGS and text[:1] == "'"


def _is_planned_sooner(time: float, cost: float, planned: Planned) -> bool:
    return planned.time < time and planned.cost < cost
