"""The statements that functions and triggers run, which are diagnosed like any plan."""

from msgspec.structs import replace

from lantern.advice.confirming import confirmed
from lantern.advice.context import CheckContext, check
from lantern.advice.deparse import deparse, index_key, table_sql
from lantern.advice.finding import (
    CheckResult,
    Count,
    CreateIndex,
    Finding,
    Message,
    NestedRun,
    Within,
)
from lantern.advice.predicates import ScanScope, calls_of, condition_of
from lantern.database.planner import NestedStatement
from lantern.plan.early_stop import mark_postgres_inputs
from lantern.plan.expression import Column, Symbol
from lantern.plan.measure import measure
from lantern.plan.partitions import named_table
from lantern.plan.tree import Node

_NOTICEABLE_MILLISECONDS = 10
_LARGE_SHARE = 0.3
_QUOTED_CHARACTERS = 200


@check("slow_function", "slow_trigger", supersedes=["called_for_each_row"])
def inside_functions(root: Node, ctx: CheckContext) -> CheckResult:
    if not ctx.time.timed or ctx.time.total < _NOTICEABLE_MILLISECONDS:
        return None
    least = _LARGE_SHARE * ctx.time.total
    # A statement that calls a function has that function's time too, so the innermost comes first.
    for nested in sorted(ctx.planner.nested, key=lambda it: it.time):
        if nested.sample and nested.time >= least:
            run = _run_of(nested, ctx)
            finding = _diagnosed(run, nested.time, ctx)
            ctx.nested = run if finding or not ctx.nested else ctx.nested
            if finding:
                return finding
    return None


def _run_of(nested: NestedStatement, ctx: CheckContext) -> NestedRun:
    assert nested.sample
    plan = nested.sample.with_facts()
    measure(plan, mark_postgres_inputs)
    text = " ".join(nested.text.split())
    text = text if len(text) <= _QUOTED_CHARACTERS else f"{text[:_QUOTED_CHARACTERS]}..."
    facts = {"text": text, "runs": Count(nested.runs, "count.time"), "time": nested.time}
    if sum(it.time or 0 for it in ctx.plan.triggers) >= nested.time:
        return NestedRun(plan, Message("function.in_trigger"), None, facts)
    callers = [it for it in ctx.plan.nodes if ctx.time.own(it) >= nested.time and calls_of(it)]
    if len(callers) != 1:
        return NestedRun(plan, Message("function.in_any"), None, facts)
    return NestedRun(plan, Message("function.in_step", step=callers[0]), callers[0], facts)


def _diagnosed(run: NestedRun, time: float, ctx: CheckContext) -> Finding | None:
    from lantern.advice.diagnosis import diagnose

    assert ctx.checklist
    inner = CheckContext(run.plan, ctx.options, None, ())
    inner.catalog = ctx.catalog
    for found in diagnose(inner, ctx.checklist).findings:
        seen = Message("function.inside", place=run.place, **run.facts)
        finding = Finding(
            "slow_trigger" if run.place.phrase == "function.in_trigger" else "slow_function",
            run.caller,
            time,
            [seen, Message("function.within", said=Within(run.plan, found.evidence))],
            [Message("function.as_is", said=Within(run.plan, found.advice))] * bool(found.advice),
            [
                replace(it, subject=_name(it)) if isinstance(it, CreateIndex) else it
                for it in found.fixes
            ],
            found.table,
            [run.caller] if run.caller else [],
            found.work_mem,
        )
        scans = [it.subject for it in found.fixes if isinstance(it, CreateIndex)]
        if not scans or scans[0] is not found.node or not isinstance(found.node, Node):
            return finding
        result = confirmed(replace(finding, table=found.node), ctx, _probe(found.node, ctx))
        if isinstance(result, Finding):
            # The probe's costs are not the statement's.
            tested = result.tested and replace(result.tested, by_cost=False)
            return replace(result, table=found.table, tested=tested)
    return None


def _name(index: CreateIndex) -> str:
    return named_table(index.subject)[1] if isinstance(index.subject, Node) else index.subject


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
