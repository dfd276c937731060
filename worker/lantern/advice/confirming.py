"""Shows a finding's fixes to the planner. Only what it would use, and gain by, is advised."""

from collections import Counter
from collections.abc import Sequence

from msgspec.structs import replace

from lantern.advice.context import CheckContext
from lantern.advice.deparse import deparse, tests_of
from lantern.advice.finding import (
    Alter,
    Confirmation,
    CreateIndex,
    Finding,
    Fix,
    Inconclusive,
    NewConditions,
)
from lantern.advice.predicates import RANGE, ScanScope
from lantern.advice.proportion import slow_functions
from lantern.database.planner import HYPOTHETICAL, Planned, Refused
from lantern.plan.early_stop import LIMIT
from lantern.plan.partitions import named_table
from lantern.plan.tree import Node

CHEAPER = 0.5  # Of the cost. A smaller fall is within what the planner gets wrong.
_NOT_A_GAIN = 0.8


def confirmed(finding: Finding, ctx: CheckContext, probe: str = "") -> Finding | Inconclusive:
    """As it is, if there is no telling. `probe` is a statement to test on instead of the user's."""
    scan = finding.table if isinstance(finding.table, Node) else None
    if finding.tested or not any(
        isinstance(it, CreateIndex | NewConditions) for it in finding.fixes
    ):
        return finding
    # An operator class has to be installed first. A foreign key's check is no part of the plan.
    if scan is None or any(isinstance(it, Alter) for it in finding.fixes):
        return finding
    before = ctx.planner.plan(statement=probe)
    fixes = [
        _in_statement(it, ctx) if isinstance(it, NewConditions) else it for it in finding.fixes
    ]
    if not isinstance(before, Planned) or any(isinstance(it, NewConditions) for it in fixes):
        return finding
    after = ctx.planner.plan(fixes, probe)
    if after is None:
        return finding
    if isinstance(after, Refused) or after.columns != before.columns or not uses_well(after, fixes):
        return Inconclusive(finding.impact)
    if after.cost > CHEAPER * before.cost and _methods(scan, after) == _methods(scan, before):
        return Inconclusive(finding.impact)
    if not probe and _still_calls(scan, after, ctx):
        return Inconclusive(finding.impact)
    tested = Confirmation(
        before.cost, after.cost, after.sizes, after.cost < _NOT_A_GAIN * before.cost
    )
    return replace(finding, fixes=fixes, tested=tested)


def uses_well(planned: Planned, fixes: Sequence[Fix]) -> bool:
    """Is each new index used, and none in a way that a rarer value would make far slower?"""
    scans = [it for it in planned.plan.nodes if (it.index_name or "").startswith(HYPOTHETICAL[:-4])]
    used = {it.index_name for it in scans}
    return len(used) == sum(isinstance(it, CreateIndex) for it in fixes) and not any(
        map(is_bet, scans)
    )


def is_bet(scan: Node) -> bool:
    """Would it walk its whole index for a value that no row has?"""
    tests = ScanScope(scan).read(scan.filter)
    sought = [
        it
        for it in tests.terms
        if it.kind != RANGE and it.value and deparse(it.value) not in ("true", "false")
    ]
    return scan.stops_early == LIMIT and not is_confined(scan) and bool(sought or tests.choices)


def is_confined(scan: Node) -> bool:
    """An equality confines a walk to one value's rows, but a range may be most of the table."""
    return any(it.kind != RANGE for it in ScanScope(scan).read(scan.index_cond).terms)


def _still_calls(scan: Node, planned: Planned, ctx: CheckContext) -> bool:
    """Cheap tests come first, so an index that takes them over spares no call of a slow one."""
    names = [f"{it.name}(" for it in slow_functions(scan, ctx)]
    same = [it for it in planned.plan.nodes if named_table(it) == named_table(scan)]
    return any(name in (it.filter or "") for it in same for name in names)


def _methods(scan: Node, planned: Planned) -> Counter[tuple[object, ...]]:
    """How a plan reads the scan's table, whichever indexes it does that with."""
    scans = [
        it for it in planned.plan.nodes if it.relation_name and named_table(it) == named_table(scan)
    ]
    return Counter(
        (
            it.node_type == "Seq Scan",
            bool(it.stops_early),
            tests_of(it.filter),
            (it.index_name or "")[:1] == "<" and not it.filter,
        )
        for it in scans
    )


def _in_statement(new: NewConditions, ctx: CheckContext) -> Fix:
    from lantern.advice.rewrites.placing import in_statement  # It loads sqlglot, which is slow.

    return in_statement(new, ctx) if ctx.planner.source else new
