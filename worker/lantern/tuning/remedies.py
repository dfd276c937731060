"""Rewrites, settings and other advice for the statements that new indexes leave slow."""

from collections.abc import Iterator

from msgspec import Struct

from lantern.advice.context import CheckContext
from lantern.advice.diagnosis import diagnose
from lantern.advice.finding import (
    CreateIndex,
    Diagnosis,
    Finding,
    Message,
    NewConditions,
    Rewrite,
    Setting,
)
from lantern.engines import engine_of
from lantern.narration.context import NarrationContext
from lantern.narration.findings import word_findings
from lantern.plan.partitions import named_table
from lantern.report import Options, ReportedFinding
from lantern.tuning.selection import Choice
from lantern.tuning.what_if import FIXED_COST, Progress, Query, Sample, WhatIf

_MOST_QUERIES = 25
_LEAST_SHARE = 0.02  # Of the time that the indexes leave.
_CURED = 0.3
_MUCH_COMPILING = 0.3
_NO_WORSE = 1.2
_OPTIONS = Options(is_slow=True)


class Remedy(Struct, eq=False):
    query: Query
    sample: Sample  # That shows the gain best.
    finding: Finding
    told: ReportedFinding
    saving: float  # Milliseconds, or 0 if the planner's costs do not show it.


def remedies(choice: Choice, what_if: WhatIf, room: float | None, show: Progress) -> list[Remedy]:
    """`room` is what the indexes leave of the budget."""
    left = {query: what_if.time(query, outcomes) for query, outcomes in choice.outcomes.items()}
    least = _LEAST_SHARE * sum(left.values())
    slow = [it for it, time in left.items() if time > max(least, _CURED * it.time)][:_MOST_QUERIES]
    found = []
    for done, query in enumerate(slow):
        show("Trying rewrites and settings", done, len(slow))
        for remedy in _remedies(query, left[query], what_if):
            size = sum(remedy.finding.tested.sizes) if remedy.finding.tested else 0
            has_index = any(isinstance(it, CreateIndex) for it in remedy.finding.fixes)
            if room is None or not has_index or 0 < size <= room:
                room = room and room - size
                found.append(remedy)
                break
    return sorted(found, key=lambda it: -it.saving)


def _remedies(query: Query, left: float, what_if: WhatIf) -> Iterator[Remedy]:
    sample = max(query.samples, key=lambda it: it.before.risked)
    if sample.before.risked < 4 * FIXED_COST and not query.entry.compiling:
        return
    ctx = CheckContext(sample.plan, _OPTIONS, what_if.client, ())
    ctx.catalog = what_if.catalog
    findings = diagnose(ctx, engine_of(sample.plan).checks).findings
    for finding in findings:
        if (saving := _saving(finding, query, left, what_if)) is not None:
            yield _worded(query, sample, finding, saving, what_if)
    hidden = [
        it
        for it in sample.plan.nodes
        if it.node_type == "Seq Scan" and "concat('" in (it.filter or "")
    ]
    if hidden and "concat('" not in sample.statement.text:
        table = ".".join(filter(None, named_table(hidden[0])))
        finding = Finding("missing_index", None, 0, [Message("tune.hidden_key")], table=table)
        yield _worded(query, sample, finding, 0, what_if)
    if (compiling := query.entry.compiling) >= _MUCH_COMPILING * query.time > 0:
        seen = Message("jit.cause", share=min(1, compiling / query.time))
        fixes = [Setting("jit", "off")]
        finding = Finding("jit_overhead", None, 0, [seen], [Message("jit.advice")], [*fixes])
        yield _worded(query, sample, finding, min(compiling, left), what_if)


def _saving(finding: Finding, query: Query, left: float, what_if: WhatIf) -> float | None:
    """None if it is not to be told. A change has to be harmless for every choice of values."""
    changes = [it for it in finding.fixes if isinstance(it, Rewrite | Setting)]
    if not changes:
        is_weighed = finding.tested and not any(
            isinstance(it, NewConditions) for it in finding.fixes
        )
        return None if is_weighed else 0  # The choice of indexes has ruled on those.
    if not (outcomes := what_if.with_fixes(query, finding.fixes)):
        return None
    pairs = zip(query.samples, outcomes, strict=True)
    if any(new.risked > _NO_WORSE * it.before.risked + FIXED_COST for it, new in pairs):
        return None
    saving = left - what_if.time(query, outcomes)
    return saving if saving > _CURED * left else None


def _worded(
    query: Query, sample: Sample, finding: Finding, saving: float, what_if: WhatIf
) -> Remedy:
    diagnosis = Diagnosis([finding], 0)
    ctx = NarrationContext(sample.plan, _OPTIONS, what_if.client.store())
    return Remedy(query, sample, finding, word_findings(diagnosis, ctx)[0], saving)
