"""Functions that are called for each row, and how they are declared."""

from collections.abc import Iterator

from lantern.advice.context import CheckContext, check, counted
from lantern.advice.finding import CheckResult, Finding, Message
from lantern.advice.missing_index import examined_to_keep
from lantern.advice.predicates import ScanScope, calls_of, function_name
from lantern.advice.proportion import MANY_ROWS, slow_functions, users_functions
from lantern.database.catalog import Function
from lantern.plan.counters import examined
from lantern.plan.expression import Call
from lantern.plan.expression_parser import parse
from lantern.plan.tree import Node

_MANY_CALLS = 1000


@check("volatile_function", supersedes=["inside_functions"])
def misdeclared(root: Node, ctx: CheckContext) -> Iterator[CheckResult]:
    return (_misdeclared(it, ctx) for it in _callers(ctx))


@check("slow_function")
def called_for_each_row(root: Node, ctx: CheckContext) -> Iterator[CheckResult]:
    return (_slow(it, ctx) for it in _callers(ctx))


def _callers(ctx: CheckContext) -> Iterator[Node]:
    for node in ctx.time.heavy(ctx.plan.nodes):
        if (
            ctx.time.own(node) >= ctx.time.least
            and examined(node) >= _MANY_CALLS
            and calls_of(node)
        ):
            yield node


def _misdeclared(node: Node, ctx: CheckContext) -> Finding | None:
    if node.removed < max(MANY_ROWS, 10 * (node.rows or 0)):
        return None
    seen = examined_to_keep(node, "search.examined")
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
    functions = slow_functions(node, ctx)
    if not functions or ctx.time.own(node) < ctx.time.total / 3:
        return None
    names = [it.name for it in functions]
    policies = [it for function in functions for it in policies_calling(function, node, ctx)]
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
        [seen, *policies[:1]],
        [Message("function.policy_advice" if policies else "function.advice")],
        [],
        table,
        [node],
    )
