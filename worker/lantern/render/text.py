"""A report as lines of plain text."""

from pathlib import Path
from typing import Final

from lantern.phrasebook import load_phrases
from lantern.quantities import duration, share
from lantern.render.wrapping import columns, visible, wrap
from lantern.report import Report, Step

PHRASES: Final = load_phrases(Path(__file__).with_name("phrases.yaml"))

_INDENT: Final = "   "
_DEEPEST: Final = 8  # Deeper blocks stay at this margin, which leaves room for their text.
_TIME_COLUMNS: Final = 17
_VISIBLE_SHARE: Final = 0.02


def lines(report: Report, width: int) -> list[str]:
    """No line is wider than `width`, apart from a statement to paste; 0 leaves paragraphs whole."""
    told = [*wrap(report.summary, width), "", *_steps(report, width)]
    if report.findings:
        told += ["", *_findings(report, width)]
    if report.alternatives is not None:
        told += ["", PHRASES["alternatives"]]
        told += [line for text in report.alternatives for line in wrap(text, width, "- ", "  ")]
    if report.definitions:
        told += ["", PHRASES["definitions"]]
        for name, meaning in report.definitions.items():
            told += wrap(f"{name}: {meaning}", width, "- ", "  ")
    for note in report.notes:
        told += ["", *wrap(note, width)]
    return told


def outside(report: Report) -> str | None:
    """What to call the time that belongs to no step, if there is enough of it to show."""
    if not report.other_time or report.other_time < _VISIBLE_SHARE * total_time(report):
        return None
    return PHRASES["outside_triggers" if report.plan.triggers else "outside"]


def total_time(report: Report) -> float:
    return (report.other_time or 0.0) + sum([step.time or 0.0 for step in report.steps])


def known_time(step: Step, report: Report) -> float | None:
    # SQL Server counts whole milliseconds, so its 0 may be more than a tenth of one.
    is_known = step.time or not report.plan.showplan
    return step.time if step.nodes[0].actual_loops and is_known else None


def _steps(report: Report, width: int) -> list[str]:
    timed = report.other_time is not None
    total = total_time(report) if timed else 0.0
    room = max(width - _TIME_COLUMNS, 1) if timed and width else width
    told = [_beside(PHRASES["title"], PHRASES["time"], PHRASES["share"], room)] if timed else []
    for step in report.steps:
        for heading in step.headings:
            margin = _INDENT * min(heading.depth, _DEEPEST)
            told += wrap(heading.text, room, margin, margin)
        number = f"{_INDENT * min(step.depth, _DEEPEST)}{step.number}. "
        paragraph = wrap(step.text, room, number, " " * len(number))
        if (time := known_time(step, report)) is not None:
            paragraph[0] = _timed(paragraph[0], time, total, room)
        told += paragraph
    if timed and (text := outside(report)):
        paragraph = wrap(text, room, _INDENT, _INDENT)
        told += [_timed(paragraph[0], report.other_time or 0.0, total, room), *paragraph[1:]]
    return told


def _timed(line: str, time: float, total: float, room: int) -> str:
    return _beside(line, duration(time), share(time, total), room)


def _beside(line: str, time: str, part: str, room: int) -> str:
    return line + " " * (room - columns(line)) + time.rjust(10) + part.rjust(7)


def _findings(report: Report, width: int) -> list[str]:
    several = len(report.findings) > 1
    wrong, remedies = [PHRASES["wrong"]], ["", PHRASES["remedy"]]
    for number, finding in enumerate(report.findings):
        mark = f"{chr(ord('A') + number % 26)}. " if several else ""
        margin = " " * len(mark)
        wrong += wrap(finding.text, width, mark, margin)
        for statement in finding.fix:
            remedies.append(f"{mark or '  '}{visible(statement)};")
            mark = margin
        if finding.advice:
            remedies += wrap(finding.advice, width, mark, margin)
        if finding.rewrite:
            remedies += wrap(finding.rewrite, 0, margin + "  ")
    return wrong + remedies if len(remedies) > 2 else wrong
