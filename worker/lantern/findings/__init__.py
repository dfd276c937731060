"""Findings: what is wrong with a plan, the costliest first, and what to do about it."""

from collections.abc import Iterator

from lantern.catalog import Catalog
from lantern.findings.case import Case, Suspect, Verdict
from lantern.findings.checks import PLAN_CHECKS
from lantern.findings.stakes import WORTH_TELLING
from lantern.narration.telling import Telling
from lantern.report import Finding, Report


def advise(report: Report, telling: Telling, catalog: Catalog | None) -> None:
    """Add the findings to a report."""
    case = Case(report, telling, catalog)
    least = case.stakes.total * WORTH_TELLING
    suspects = [it for it in _verdicts(case) if isinstance(it, Suspect) and it.stake >= least]
    suspects.sort(key=lambda suspect: -suspect.stake)
    report.findings = tuple(_finding(suspect, case) for suspect in suspects)


def _verdicts(case: Case) -> Iterator[Verdict]:
    for plan_check in PLAN_CHECKS.get(case.plan.source, ()):
        yield from plan_check(case)


def _finding(it: Suspect, case: Case) -> Finding:
    step = case.step(it.node) if it.node else None
    return Finding(it.code, it.text, it.advice, it.fix, it.relation, step, it.rewrite)
