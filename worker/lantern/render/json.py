"""A report as JSON: alone, or added to EXPLAIN's own document."""

from collections.abc import Iterator, Sequence
from typing import Final

import msgspec

from lantern.plan.tree import Node
from lantern.report import Report, ReportedFinding, Step

# Inside a JSON string, newlines and quotes are escaped, so these never match part of a value.
_PLAN_START: Final = '\n    "Plan": {'
_PLAN_END: Final = "\n  }"
_NODE_TYPE: Final = '"Node Type": "'


def document(report: Report) -> dict[str, object]:
    """The "Lantern" object."""
    result: dict[str, object] = {
        "Summary": report.summary,
        "Verdict": report.verdict,
        "Steps": [_step(step) for step in report.steps],
        "Other Time": _milliseconds(report.other_time),
        "Notes": report.notes,
        "Findings": [_finding(finding) for finding in report.findings],
        "Unknown Operators": report.unknown_operators,
        "Predicted Time": _milliseconds(report.predicted_time),
    }
    if report.outline:
        result["Outline"] = [
            {"Part": part.title, "Steps": part.steps, "Time": _milliseconds(part.time)}
            for part in report.outline
        ]
    if report.definitions is not None:
        result["Definitions"] = report.definitions
    if report.alternatives is not None:
        result["Alternatives"] = report.alternatives
    return result


def annotate(explained: str, reports: Sequence[Report], overview: bool = False) -> str:
    """EXPLAIN's JSON with our keys added as text, since encoding it again would change it.

    `overview` repeats the summary and findings on the top node, since pgAdmin shows only nodes.
    """
    pieces = []
    copied = 0
    for report in reports:
        start = explained.index(_PLAN_START, copied)
        end = explained.index(_PLAN_END, start)
        pieces += [explained[copied:start], _annotate_plan(explained[start:end], report, overview)]
        copied = end
    return "".join([*pieces, explained[copied:]])


def _annotate_plan(text: str, report: Report, overview: bool) -> str:
    narrations = _narrations(report)
    if overview:
        keys = [f',\n      "{key}": {_string(value)}' for key, value in _overview(report)]
        narrations[0] += "".join(keys)
    before, *nodes = text.split(_NODE_TYPE)
    pieces = [before]
    for index, node in enumerate(nodes):
        end = node.index("\n")
        margin = before[before.rindex("\n") :]
        pieces += [_NODE_TYPE, node[:end], margin, '"Narration": ', narrations[index], ","]
        pieces.append(node[end:])
        before = node
    ours = msgspec.json.format(msgspec.json.encode(document(report))).decode()
    return "".join(pieces) + f',\n"Lantern": {ours}'.replace("\n", "\n    ")


def _narrations(report: Report) -> list[str]:
    told: dict[Node, str] = {}
    for step in report.steps:
        text = _string(f"{step.number}. {_step_text(step)}")
        for node in step.nodes:
            told[node] = text
        # A loop that has no step of its own is told by the heading above its inner side.
        if step.headings:
            headings = _string(" ".join([heading.text for heading in step.headings]))
            told |= {it: headings for it in step.nodes if it in step.headed}
    return [told[node] for node in report.plan.nodes]


def _overview(report: Report) -> Iterator[tuple[str, str]]:
    """Plain strings under a key each: pgAdmin runs the items of a list together."""
    yield "Summary", report.summary
    for number, finding in enumerate(report.findings, 1):
        mark = f" {number}" if len(report.findings) > 1 else ""
        yield f"Finding{mark}", finding.text
        # One statement to a value: pasted together, two would run in one transaction.
        for place, statement in enumerate(finding.fix, 1):
            yield f"Fix{mark}" + (f", statement {place}" if place > 1 else ""), f"{statement};"
        if finding.is_whole:
            yield f"Advice{mark}", f"{finding.advice} {finding.afterword}".strip()
            yield f"Rewrite{mark}", f"{finding.rewrite};"
        elif remedy := finding.remedy():
            yield f"Advice{mark}", remedy
    if report.plan.analyzed and report.notes:
        yield "Notes", " ".join(report.notes)


def _string(text: str) -> str:
    return msgspec.json.encode(text).decode()


def _step_text(step: Step) -> str:
    if not step.headings:
        return step.text
    return " ".join([*[heading.text for heading in step.headings], step.text])


def _step(step: Step) -> dict[str, object]:
    return {
        "Step": step.number,
        "Text": _step_text(step),
        "Nodes": len(step.nodes),
        "Rows": None if step.rows is None else round(step.rows),
        "Time": _milliseconds(step.time),
        "Wording": step.wording,
    }


def _finding(finding: ReportedFinding) -> dict[str, object]:
    return {
        "Code": finding.code,
        "Relation": finding.relation,
        "Step": finding.step,
        "Text": f"{finding.text} {finding.remedy()}".strip(),
        "Fix": finding.fix,
        "Rewrite": finding.rewrite if finding.is_whole else None,
        "Tested": dict(zip(("Cost Before", "Cost After"), finding.costs or (), strict=False))
        or None,
    }


def _milliseconds(time: float | None) -> float | None:
    return None if time is None else round(time, 6)
