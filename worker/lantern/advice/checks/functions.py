"""Functions and triggers: how they are declared, and what runs inside them."""

from collections.abc import Iterator

from msgspec.structs import replace

from lantern.advice.confirming import confirmed
from lantern.advice.context import CheckContext, check, counted
from lantern.advice.deparse import deparse, index_key, table_sql
from lantern.advice.finding import CheckResult, Count, CreateIndex, Finding, Maintenance, Message
from lantern.advice.predicates import ScanScope, calls_of, condition_of, function_name
from lantern.advice.proportion import MANY_ROWS, is_slow_for_its_rows
from lantern.database.catalog import Function
from lantern.database.planner import NestedStatement
from lantern.plan.counters import examined
from lantern.plan.early_stop import mark_postgres_inputs
from lantern.plan.expression import Call, Column, Symbol
from lantern.plan.expression_parser import parse
from lantern.plan.measure import measure
from lantern.plan.partitions import named_table
from lantern.plan.tree import Node

_NOTICEABLE_MILLISECONDS = 10
_LARGE_SHARE = 0.3
_MANY_CALLS = 1000
_QUOTED_CHARACTERS = 200


def users_functions(node: Node, ctx: CheckContext) -> list[Function]:
    """A name that several functions share says nothing sure of any of them."""
    found = ctx.functions(calls_of(node))
    return [
        it for it in found if it.is_users and sum(other.name == it.name for other in found) == 1
    ]


@check("volatile_function", "slow_function", supersedes=["inside_functions"])
def called_for_each_row(root: Node, ctx: CheckContext) -> Iterator[CheckResult]:
    for node in ctx.time.heavy(ctx.plan.nodes):
        if (
            ctx.time.own(node) >= ctx.time.least
            and examined(node) >= _MANY_CALLS
            and calls_of(node)
        ):
            yield _misdeclared(node, ctx) or _slow(node, ctx)


def _misdeclared(node: Node, ctx: CheckContext) -> Finding | None:
    if node.removed < max(MANY_ROWS, 10 * (node.rows or 0)):
        return None
    seen = Message(
        "excess.sentence",
        remark=Message(
            "excess.filtered",
            step=node,
            count=counted(examined(node), node),
            kept=counted(node.rows or 0, node),
        ),
    )
    scope = ScanScope(node)
    calls = [it for it in parse(node.filter or "true").walk() if isinstance(it, Call)]
    constant = {function_name(it) for it in calls if not scope.columns(it)}
    for function in users_functions(node, ctx):
        if (
            function.volatility == "v"
            and function.name == node.function_name
            and function.language == "sql"
        ):
            cause, advice = Message("volatile.not_inlined", name=function.name), "volatile.inline"
        elif function.volatility == "v" and function.name in constant:
            cause, advice = Message("volatile.each_row", name=function.name), "volatile.stable"
        else:
            continue
        evidence = [seen, cause, *policies_calling(function, node, ctx)]
        table = node if node.relation_name else None
        return Finding(
            "volatile_function",
            node,
            ctx.time.whole(node),
            evidence,
            [Message(advice, function=function.sql)],
            [],
            table,
            [node],
        )
    return None


def policies_calling(function: Function, scan: Node, ctx: CheckContext) -> list[Message]:
    table = ctx.table(scan) if scan.relation_name else None
    calling = [it for it in table.policies if f"{function.name}(" in it.condition] if table else []
    return [Message("volatile.policy", name=it.name) for it in calling[:1]]


def _slow(node: Node, ctx: CheckContext) -> Finding | None:
    if ctx.time.own(node) < _NOTICEABLE_MILLISECONDS or not is_slow_for_its_rows(node, ctx):
        return None
    names = [it.name for it in users_functions(node, ctx) if not it.returns_set and it.kind == "f"]
    if not names:
        return None
    seen = Message(
        "function.each_row",
        step=node,
        name=names,
        rows=counted(examined(node), node),
        time=ctx.time.own(node),
    )
    table = node if node.relation_name else None
    return Finding(
        "slow_function",
        node,
        ctx.time.own(node),
        [seen],
        [Message("function.advice")],
        [],
        table,
        [node],
    )


@check("slow_function", "slow_trigger")
def inside_functions(root: Node, ctx: CheckContext) -> CheckResult:
    """The costliest statement that a function or a trigger ran is diagnosed like any plan."""
    if not ctx.time.timed or ctx.time.total < _NOTICEABLE_MILLISECONDS:
        return None
    slow = [
        it for it in ctx.planner.nested if it.sample and it.time >= _LARGE_SHARE * ctx.time.total
    ]
    # A statement that calls a function has that function's time too.
    return next(
        filter(None, (_diagnosed(it, ctx) for it in sorted(slow, key=lambda it: it.time))), None
    )


def _diagnosed(nested: NestedStatement, ctx: CheckContext) -> Finding | None:
    from lantern.advice.diagnosis import diagnose

    assert nested.sample and ctx.checklist
    plan = nested.sample.with_facts()
    measure(plan, mark_postgres_inputs)
    inner = CheckContext(plan, ctx.options, None, ())
    inner.catalog = ctx.catalog
    cures = [
        it
        for it in diagnose(inner, ctx.checklist).findings
        if it.fixes and all(isinstance(fix, CreateIndex | Maintenance) for fix in it.fixes)
    ]
    scan = cures[0].node if cures else None
    if scan is None or not scan.relation_name:
        return None
    table = named_table(scan)[1]
    text = " ".join(nested.text.split())
    text = text if len(text) <= _QUOTED_CHARACTERS else f"{text[:_QUOTED_CHARACTERS]}..."
    in_triggers = sum(it.time or 0 for it in ctx.plan.triggers) >= nested.time
    callers = [it for it in ctx.plan.nodes if ctx.time.own(it) >= nested.time and calls_of(it)]
    caller = callers[0] if len(callers) == 1 and not in_triggers else None
    place = (
        Message("function.in_step", step=caller)
        if caller
        else Message("function.in_trigger" if in_triggers else "function.in_any")
    )
    seen = Message(
        "function.inside",
        place=place,
        runs=Count(nested.runs, "count.time"),
        time=nested.time,
        text=text,
    )
    cause = Message(
        "function.scan",
        table=table,
        examined=counted(examined(scan), scan),
        kept=counted(scan.rows or 0, scan),
    )
    fixes = [
        replace(it, subject=table) if isinstance(it, CreateIndex) else it for it in cures[0].fixes
    ]
    result = confirmed(
        Finding(
            "slow_trigger" if in_triggers else "slow_function",
            caller,
            nested.time,
            [seen, cause],
            [],
            fixes,
            scan,
            [caller] if caller else [],
        ),
        ctx,
        _probe(scan, ctx),
    )
    if not isinstance(result, Finding):
        return None
    # The probe's costs are not the statement's.
    return replace(
        result, table=cures[0].table, tested=result.tested and replace(result.tested, by_cost=False)
    )


def _probe(scan: Node, ctx: CheckContext) -> str:
    """A statement with the same scan, and with a subquery where that has a variable."""
    table = ctx.table(scan)
    name, tests = table.sql if table else table_sql(scan), []
    for term in ScanScope(scan, table).read(condition_of(scan)).terms:
        known = not any(
            isinstance(it, Symbol) or (isinstance(it, Column) and not ScanScope(scan).owns(it))
            for it in term.source.walk()
        )
        key = index_key(term.key)
        tests.append(
            deparse(term.source) if known else f"{key} = (SELECT {key} FROM {name} LIMIT 1)"
        )
    return f"SELECT * FROM {name} WHERE {' AND '.join(f'({it})' for it in tests) or 'true'}"
