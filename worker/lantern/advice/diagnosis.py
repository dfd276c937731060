"""Runs an engine's checks over a plan, leaves out the symptoms, and ranks the causes."""

from collections.abc import Iterable
from graphlib import TopologicalSorter
from itertools import product
from math import ceil, log2
from operator import itemgetter
from types import ModuleType

from lantern.advice.confirming import confirmed
from lantern.advice.context import SUBPLAN, Check, CheckContext
from lantern.advice.finding import (
    Alter,
    Diagnosis,
    Finding,
    Inconclusive,
    Maintenance,
    Message,
    Setting,
)
from lantern.advice.proportion import excesses, is_opaque
from lantern.errors import stop_if_cancelled
from lantern.plan.operators import APPENDS
from lantern.plan.partitions import folded_inputs, is_nested, named_table
from lantern.plan.timing import not_work
from lantern.plan.tree import Node

_MOST_FINDINGS = 5
_NOT_COMPILED = 0.1  # A plan is compiled for its high cost, so a cure this deep ends that too.
_QUICK_MILLISECONDS = 10
_LEAST_MEGABYTES, _MOST_MEGABYTES = 4, 1024


class Checklist:
    """The checks that some modules define, in an order in which causes precede their symptoms."""

    def __init__(self, modules: Iterable[ModuleType]) -> None:
        found = [it for each in modules for it in vars(each).items() if isinstance(it[1], Check)]
        self.checks: dict[str, Check] = dict(found)
        assert len(self.checks) == len(found), "two checks have the same name"
        symptoms = {name: it.supersedes for name, it in self.checks.items()}
        self.superseded: dict[Check, set[Check]] = {}
        for name in TopologicalSorter(symptoms).static_order():
            direct = {self.checks[it] for it in symptoms[name]}
            self.superseded[self.checks[name]] = direct.union(
                *(self.superseded[it] for it in direct)
            )
        ordered = sorted(self.checks.values(), key=lambda it: -len(self.superseded[it]))
        # By whether the plan was run, and by the type of node.
        self.by_type: dict[bool, dict[str, list[tuple[int, Check]]]] = {False: {}, True: {}}
        for rank, it in enumerate(ordered):
            for was_run, node_type in product({True, not it.unmeasured}, it.node_types or ("",)):
                self.by_type[was_run].setdefault(node_type, []).append((rank, it))

    def due(self, ctx: CheckContext) -> list[tuple[int, Check, Node]]:
        by_type = self.by_type[ctx.plan.analyzed]
        due = [(rank, it, ctx.plan.root) for rank, it in by_type.get("", ())]
        for node in _heavy(ctx):
            due += [(rank, it, node) for rank, it in by_type.get(node.node_type, ())]
            if node.parent_relationship == SUBPLAN:
                due += [(rank, it, node) for rank, it in by_type.get(SUBPLAN, ())]
        return sorted(due, key=itemgetter(0))


def diagnose(ctx: CheckContext, checklist: Checklist) -> Diagnosis:
    ctx.checklist = checklist
    results = _results(ctx, checklist)
    findings = _ranked([it for it in results if isinstance(it, Finding)], ctx)
    _set_work_mem([it for it in findings if it.work_mem], ctx)
    for it in findings:
        if isinstance(it.table, Node):
            named = ".".join(filter(None, named_table(it.table)))
            it.table = None if ctx.is_hidden(it.table) else named
    remark = None
    if ctx.plan.analyzed and not findings:
        remark = next((it.remark for it in excesses(ctx)), None)
    is_healthy = not results and remark is None and _is_understood(ctx)
    return Diagnosis(findings, ctx.time.total, is_healthy, remark, ctx.nested)


def _results(ctx: CheckContext, checklist: Checklist) -> list[Finding | Inconclusive]:
    results: list[Finding | Inconclusive] = []
    explained: dict[Check, set[Node]] = {}  # For each check, the nodes where it would see symptoms.
    for _, due, node in checklist.due(ctx):
        stop_if_cancelled()
        known = explained.get(due, set())
        if due.node_types and (node.members[0] if node.members else node) in known:
            continue
        if (given := due.run(node, ctx)) is None:
            continue
        for result in [given] if isinstance(given, (Finding, Inconclusive)) else given:
            if result is None or result.impact < ctx.time.least:
                continue
            if isinstance(result, Finding):
                nodes = {part for it in result.explains for part in it.members or (it,)}
                if sum(map(ctx.time.own, nodes & known)) > result.impact / 2:
                    continue  # Mostly a symptom.
                result = confirmed(result, ctx)
            if isinstance(result, Finding):
                if result.tested or any(isinstance(it, Maintenance | Alter) for it in result.fixes):
                    ctx.cured.update(nodes, result.explains)
                for symptom in (due, *checklist.superseded[due]):
                    explained.setdefault(symptom, set()).update(nodes)
                known = explained[due]
            results.append(result)
    return results


def _heavy(ctx: CheckContext) -> list[Node]:
    """The nodes that took long enough to matter, with alike partitions as one."""
    nodes = ctx.time.heavy(ctx.plan.nodes)
    appends = [it for it in nodes if it.node_type in APPENDS and not is_nested(it)]
    if folded := [node for it in appends for node in folded_inputs(it) if node.members]:
        for node in folded:
            folded += node.inputs
        parts = {member for node in folded for member in node.members}
        nodes = [node for node in nodes if node not in parts]
        nodes += [node for node in folded if ctx.time.whole(node) >= ctx.time.least]
    return nodes


def _ranked(findings: list[Finding], ctx: CheckContext) -> list[Finding]:
    """The costliest first. Those that have one remedy are told once."""
    if len(findings) < 2:
        return findings
    for cure, other in product(findings, findings):
        if cure.code == other.code and other.node and not other.tested and _outdoes(cure, other):
            # The check for that very cause knows best what it saw, and where.
            cure.node, cure.table, cure.evidence = other.node, other.table, other.evidence
    findings = [it for it in findings if not any(_outdoes(other, it) for other in findings)]
    # Compiling is counted in the time of whichever node first needed the code.
    running = ctx.time.total - ctx.time.compiling
    merged: dict[object, Finding] = {}
    for it in sorted(findings, key=lambda finding: -finding.impact):
        ends_compiling = it.tested and it.tested.after < _NOT_COMPILED * it.tested.before
        if it.node and ctx.time.timed and not ends_compiling:
            it.impact = min(it.impact, running)
        first = merged.setdefault((it.code, it.statements() or id(it)), it)
        first.impact += 0 if first is it else it.impact
    return sorted(merged.values(), key=_weight, reverse=True)[:_MOST_FINDINGS]


def _outdoes(cure: Finding, other: Finding) -> bool:
    """What the planner has confirmed leaves no need for a guess about the same step."""
    same = other.node in cure.explains if other.node else other.code == cure.code
    if cure is other or not cure.tested or not same:
        return False
    if other.tested:
        return (
            cure.tested.by_cost
            and other.tested.by_cost
            and cure.tested.after < other.tested.after / 4
        )
    return not other.statements() or bool(other.work_mem)


def _weight(finding: Finding) -> float:
    """Of two findings about much the same time, the one with a cure comes first."""
    return finding.impact * (1.5 if finding.tested else 1.2 if finding.fixes else 1)


def _set_work_mem(findings: list[Finding], ctx: CheckContext) -> None:
    """All get the same value, or running one SET would undo another."""
    settings = ctx.settings() if findings else None
    least = max(_LEAST_MEGABYTES, 2 * settings.work_mem / 1024 if settings else 0)
    wishes = [2 ** ceil(log2(max(least, it.work_mem / 1024))) for it in findings]
    megabytes = max((wish for wish in wishes if wish <= _MOST_MEGABYTES), default=0)
    for finding, wish in zip(findings, wishes, strict=True):
        if wish <= _MOST_MEGABYTES:
            finding.fixes = [Setting("work_mem", f"'{megabytes}MB'")]
        else:
            finding.advice = [Message(f"memory.too_much.{finding.code}")]


def _is_understood(ctx: CheckContext) -> bool:
    plan, time = ctx.plan, ctx.time
    if not plan.analyzed or plan.cut_off or (ctx.catalog is not None and ctx.catalog.failed):
        return False
    if time.timed and not_work(plan):
        return False
    if time.timed and time.total + (plan.planning_time or 0) < _QUICK_MILLISECONDS:
        return True
    elsewhere = (
        (plan.other_time or 0) + time.compiling + (plan.planning_time or 0) if time.timed else 0
    )
    return (
        not is_opaque(ctx)
        and elsewhere < max(time.total / 2, _QUICK_MILLISECONDS)
        and (time.timed or not plan.triggers)
    )
