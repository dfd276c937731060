"""Runs an engine's checks over a plan, leaves out the symptoms, and ranks the causes."""

from collections.abc import Iterable
from graphlib import TopologicalSorter
from math import ceil, log2
from operator import itemgetter
from types import ModuleType

from lantern.advice.context import SUBPLAN, Check, CheckContext
from lantern.advice.finding import Diagnosis, Finding, Inconclusive, Message, Setting
from lantern.errors import stop_if_cancelled
from lantern.plan.counters import handled
from lantern.plan.operators import APPENDS
from lantern.plan.partitions import folded_inputs, is_nested, named_table
from lantern.plan.tree import Node

_MOST_FINDINGS = 5
_LEAST_MEGABYTES, _MOST_MEGABYTES = 4, 1024
_NOTICEABLE_MILLISECONDS = 50
_SLOW_ROW_MILLISECONDS = 0.05
# Their work cannot be seen in the plan.
_OPAQUE = frozenset({"Foreign Scan", "Custom Scan", "Function Scan", "Table Function Scan"})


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
        self.by_type: dict[str, list[tuple[int, Check]]] = {}
        for rank, it in enumerate(ordered):
            for node_type in it.node_types or ("",):
                self.by_type.setdefault(node_type, []).append((rank, it))

    def due(self, ctx: CheckContext) -> list[tuple[int, Check, Node]]:
        due = [(rank, it, ctx.plan.root) for rank, it in self.by_type.get("", ())]
        for node in _heavy(ctx):
            due += [(rank, it, node) for rank, it in self.by_type.get(node.node_type, ())]
            if node.parent_relationship == SUBPLAN:
                due += [(rank, it, node) for rank, it in self.by_type.get(SUBPLAN, ())]
        return sorted(due, key=itemgetter(0))


def diagnose(ctx: CheckContext, checklist: Checklist) -> Diagnosis:
    results = _results(ctx, checklist)
    findings = _ranked([it for it in results if isinstance(it, Finding)], ctx)
    _set_work_mem([it for it in findings if it.work_mem], ctx)
    for it in findings:
        if isinstance(it.table, Node):
            named = ".".join(filter(None, named_table(it.table)))
            it.table = None if ctx.is_hidden(it.table) else named
    return Diagnosis(findings, ctx.time.total, not results and _is_understood(ctx))


def _results(ctx: CheckContext, checklist: Checklist) -> list[Finding | Inconclusive]:
    results: list[Finding | Inconclusive] = []
    explained: dict[Check, set[Node]] = {}  # For each check, the nodes where it would see symptoms.
    for _, due, node in checklist.due(ctx):
        stop_if_cancelled()
        known = explained.get(due, set())
        if due.node_types and (node.members[0] if node.members else node) in known:
            continue
        given = due.run(node, ctx)
        for result in given if isinstance(given, Iterable) else (given,):
            if result is None or result.impact < ctx.time.least:
                continue
            if isinstance(result, Finding):
                nodes = {part for it in result.explains for part in it.members or (it,)}
                if sum(map(ctx.time.own, nodes & known)) > result.impact / 2:
                    continue  # Mostly a symptom.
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
    # Compiling is counted in the time of whichever node first needed the code.
    running = ctx.time.total - ctx.time.compiling
    merged: dict[object, Finding] = {}
    for it in sorted(findings, key=lambda finding: -finding.impact):
        it.impact = min(it.impact, running) if it.node and ctx.time.timed else it.impact
        first = merged.setdefault((it.code, it.statements() or id(it)), it)
        first.impact += 0 if first is it else it.impact
    return sorted(merged.values(), key=lambda finding: -finding.impact)[:_MOST_FINDINGS]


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
    if time.timed and time.total < 10:
        return True
    opaque = sum([time.own(node) for node in plan.nodes if _is_opaque(node, ctx)])
    return opaque <= time.total / 2 and (time.timed or not plan.triggers)


def _is_opaque(node: Node, ctx: CheckContext) -> bool:
    """Time that its rows do not account for went on a function, dead rows, a lock or the like."""
    if node.node_type in _OPAQUE:
        return True
    if (node.own_time or 0) < _NOTICEABLE_MILLISECONDS or node.workers_launched:
        return False
    return ctx.time.own(node) > _SLOW_ROW_MILLISECONDS * handled(node)
