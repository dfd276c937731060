"""Updates that write more than they need to."""

from lantern.advice.context import CheckContext, check, counted
from lantern.advice.deparse import deparse
from lantern.advice.finding import CheckResult, Finding, Message
from lantern.advice.predicates import ScanScope, condition_of
from lantern.advice.statistics import frequency
from lantern.advice.traversal import main_scan
from lantern.plan.expression import Literal, Operation, conjuncts
from lantern.plan.expression_parser import parse
from lantern.plan.tree import Node

_MANY_ROWS = 2_000
_MOST = 0.5
_SEVERAL_INDEXES = 3


@check("no_op_update", "non_hot_update", on=["ModifyTable"])
def costly_update(update: Node, ctx: CheckContext) -> CheckResult:
    facts = update.facts
    if (
        update.operation != "Update"
        or not facts
        or (facts.written or 0) < _MANY_ROWS
        or not update.inputs
    ):
        return None
    table, impact, rows = (
        ctx.table(update),
        ctx.time.own(update),
        counted(facts.written or 0, update),
    )
    if table is None:
        return None
    values = [parse(it) for it in update.inputs[0].output[: len(facts.columns)]]
    if (
        len(values) == 1
        and isinstance(values[0], Literal)
        and (share := _common(update, facts.columns[0], values[0], ctx)) > _MOST
    ):
        seen = Message(
            "update.unchanged",
            step=update,
            rows=rows,
            share=share,
            table=update,
            column=facts.columns[0],
        )
        advice = Message(
            "update.unchanged_advice", column=facts.columns[0], value=deparse(values[0])
        )
        return Finding("no_op_update", update, impact, [seen], [advice], [], update)
    indexed = [
        it
        for it in table.indexes
        if it.method != "brin" and any(key.sql in facts.columns for key in it.keys)
    ]
    if (
        len(indexed) == 1
        and indexed[0].name
        and not indexed[0].is_key
        and len(table.indexes) >= _SEVERAL_INDEXES
    ):
        seen = Message(
            "update.not_hot",
            step=update,
            rows=rows,
            index=indexed[0].name,
            count=len(table.indexes),
        )
        return Finding(
            "non_hot_update",
            update,
            impact,
            [seen],
            [Message("update.not_hot_advice", index=indexed[0].name)],
            [],
            update,
        )
    return None


def _common(update: Node, column: str, value: Literal, ctx: CheckContext) -> float:
    """The share of the table's rows that had the value, unless the query leaves those out."""
    scan, table = main_scan(update.inputs[0]), ctx.stored_table(update, [column])
    facts = table.columns.get(column) if table else None
    if scan is None or facts is None:
        return 0
    tests = [
        it
        for it in conjuncts(parse(condition_of(scan) or "true"))
        if column in ScanScope(scan).columns(it)
    ]
    excludes_others = all(
        isinstance(it, Operation)
        and it.operator == "<>"
        and isinstance(it.right, Literal)
        and not it.quantifier
        and it.right.value != value.value
        for it in tests
    )
    return frequency(value.value, facts) if excludes_others else 0
