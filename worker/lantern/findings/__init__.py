"""Findings: what is wrong with a plan, the costliest first, and what to do about it."""

from collections.abc import Iterator
from math import ceil, log2
from operator import itemgetter

from lantern.abandonment import stop_if_abandoned
from lantern.catalog import Catalog
from lantern.findings.case import Case, Doubt, Suspect, Verdict
from lantern.findings.checks import CHECKS_BY_TYPE, PLAN_CHECKS, SUBPLAN
from lantern.findings.overheads import compiling_time
from lantern.findings.reassurance import reassure
from lantern.narration.telling import Telling
from lantern.plan.tree import Node
from lantern.report import Finding, Report

_RANK = itemgetter(0)
_MOST_FINDINGS = 5
_LEAST_MEGABYTES, _MOST_MEGABYTES = 4, 1024


def advise(report: Report, telling: Telling, catalog: Catalog | None) -> None:
    """Add the findings to a report; or, if there are none and no doubts, say so."""
    case = Case(report, telling, catalog)
    verdicts = _verdicts(case)
    if verdicts and (suspects := _ranked([it for it in verdicts if isinstance(it, Suspect)], case)):
        _set_work_mem([it for it in suspects if it.work_mem], case)
        report.findings = tuple(_finding(suspect, case) for suspect in suspects)
    elif case.plan.analyzed:
        reassure(case, doubtful=bool(verdicts))


def _verdicts(case: Case) -> list[Suspect | Doubt]:
    verdicts: list[Suspect | Doubt] = []
    explained: set[Node] = set()
    for verdict in _checked(case, explained):
        if verdict is None or verdict.stake < case.stakes.least:
            continue
        if isinstance(verdict, Suspect):
            nodes = {part for it in verdict.explains for part in it.members or (it,)}
            if sum(map(case.stakes.own, nodes & explained)) > verdict.stake / 2:
                continue  # Mostly a symptom of an earlier finding.
            explained |= nodes
        verdicts.append(verdict)
    return verdicts


def _checked(case: Case, explained: set[Node]) -> Iterator[Verdict]:
    for plan_check in PLAN_CHECKS.get(case.plan.source, ()):
        yield from plan_check(case)
    checks = CHECKS_BY_TYPE.get(case.plan.source, {})
    due = []
    for node in _heavy(case):
        for rank, check in checks.get(node.node_type, ()):
            due.append((rank, check, node))
        if node.parent_relationship == SUBPLAN:
            due += [(rank, check, node) for rank, check in checks.get(SUBPLAN, ())]
    due.sort(key=_RANK)
    for _, check, node in due:
        stop_if_abandoned()
        if not explained or (node.members[0] if node.members else node) not in explained:
            if verdict := check(node, case):
                yield verdict


def _heavy(case: Case) -> list[Node]:
    """The nodes that took long enough to matter, with alike partitions as one."""
    stakes = case.stakes
    nodes = stakes.heavy(case.plan.nodes)
    if nodes and (appends := case.telling.layout.folded_inputs):
        folded = [node for inputs in appends.values() for node in inputs if node.members]
        for node in folded:
            folded += node.inputs
        parts = {member for node in folded for member in node.members}
        nodes = [node for node in nodes if node not in parts]
        nodes += [node for node in folded if stakes.whole(node) >= stakes.least]
    return nodes


def _ranked(suspects: list[Suspect], case: Case) -> list[Suspect]:
    """The costliest first. Those that have one remedy are told once."""
    if len(suspects) < 2:
        return suspects
    # Compiling is counted in the time of whichever node first needed the code.
    running = case.stakes.total - compiling_time(case)
    merged: dict[object, Suspect] = {}
    for it in sorted(suspects, key=lambda suspect: -suspect.stake):
        it.stake = min(it.stake, running) if it.node and case.stakes.timed else it.stake
        first = merged.setdefault((it.code, it.fix) if it.fix else id(it), it)
        first.stake += 0 if first is it else it.stake
    return sorted(merged.values(), key=lambda suspect: -suspect.stake)[:_MOST_FINDINGS]


def _set_work_mem(suspects: list[Suspect], case: Case) -> None:
    """All get the same value, or running one SET would undo another."""
    settings = case.settings() if suspects else None
    least = max(_LEAST_MEGABYTES, 2 * settings.work_mem / 1024 if settings else 0)
    wishes = [2 ** ceil(log2(max(least, it.work_mem / 1024))) for it in suspects]
    megabytes = max((wish for wish in wishes if wish <= _MOST_MEGABYTES), default=0)
    price = case.say("memory.price") if megabytes else ""
    for suspect, wish in zip(suspects, wishes, strict=True):
        if wish <= _MOST_MEGABYTES:
            suspect.fix = (f"SET work_mem = '{megabytes}MB'",)
            suspect.advice, price = f"{suspect.advice} {price}".strip(), ""
        else:
            suspect.advice = case.say(f"memory.too_much.{suspect.code}")


def _finding(it: Suspect, case: Case) -> Finding:
    step = case.step(it.node) if it.node else None
    share = min(1.0, it.stake / case.stakes.total) if case.stakes.total else 1.0
    return Finding(it.code, it.text, it.advice, it.fix, it.relation, step, it.rewrite, share)
