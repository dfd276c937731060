"""A report as lines of plain text."""

from typing import Final

from msgspec.structs import replace

from lantern.english.catalogue import PHRASES
from lantern.english.quantities import duration, share
from lantern.render.wrapping import columns, visible, visible_lines, wrap
from lantern.report import Part, Report, Step

_INDENT: Final = "   "
_DEEPEST: Final = 8  # Deeper blocks stay at this margin, which leaves room for their text.
_TIME_COLUMNS: Final = 17
_VISIBLE_SHARE: Final = 0.02

_SPACES_PER_COLUMN = 1.7  # A space is about half as wide as a letter, and capitals are wider.
_LONGEST_CELL = 200  # By default, pgAdmin cuts a cell's text here.


def lines(report: Report, width: int) -> list[str]:
    """No line is wider than `width`, apart from a statement to paste; 0 leaves paragraphs whole."""
    told = wrap(report.summary, width)
    if report.findings:
        told += ["", *_findings(report, width)]
    if report.outline:
        told += ["", *_outline(report, width)]
    if not report.brief:
        told += ["", *_steps(report, width)]
    if report.alternatives is not None:
        told += ["", PHRASES["report.alternatives"]]
        told += [line for text in report.alternatives for line in wrap(text, width, "- ", "  ")]
    if report.definitions:
        told += ["", PHRASES["report.definitions"]]
        for name, meaning in report.definitions.items():
            told += wrap(f"{name}: {meaning}", width, "- ", "  ")
    for note in () if report.brief else report.notes:
        told += ["", *wrap(note, width)]
    return told


def outside(report: Report) -> str | None:
    """What to call the time that belongs to no step, if there is enough of it to show."""
    if not report.other_time or report.other_time < _VISIBLE_SHARE * total_time(report):
        return None
    return PHRASES["report.outside_triggers" if report.plan.triggers else "report.outside"]


def total_time(report: Report) -> float:
    return (report.other_time or 0.0) + sum([step.time or 0.0 for step in report.steps])


def known_time(step: Step, report: Report) -> float | None:
    is_known = step.time or not report.plan.resolution
    return step.time if is_known and any(node.actual_loops for node in step.nodes) else None


def _steps(report: Report, width: int) -> list[str]:
    timed = report.other_time is not None
    total = total_time(report) if timed else 0.0
    room = max(width - _TIME_COLUMNS, 1) if timed and width else width
    told = (
        [_beside(PHRASES["report.title"], PHRASES["report.time"], PHRASES["report.share"], room)]
        if timed
        else [PHRASES["report.title" if report.plan.analyzed else "report.planned"]]
        if report.findings or report.outline
        else []
    )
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


def _outline(report: Report, width: int) -> list[str]:
    timed = report.outline[0].time is not None
    room = max(width - _TIME_COLUMNS, 1) if timed and width else width
    told = [PHRASES["report.parts"]]
    if timed:
        told = [
            _beside(
                PHRASES["report.outline"], PHRASES["report.time"], PHRASES["report.share"], room
            )
        ]
    for part in report.outline:
        paragraph = wrap(part_text(part), room, "", _INDENT)
        if part.time is not None:
            paragraph[0] = _timed(paragraph[0], part.time, total_time(report), room)
        told += paragraph if part.steps or timed else []
    return told


def part_text(part: Part) -> str:
    """Its title and its steps: "steps 4 to 11 and 13"."""
    numbers = set(part.steps)
    starts = [number for number in part.steps if number - 1 not in numbers]
    ends = [number for number in part.steps if number + 1 not in numbers]
    spans = [
        PHRASES.say("input.range", first=first, last=last) if last > first else str(first)
        for first, last in zip(starts, ends, strict=True)
    ]
    if not spans:
        return part.title
    key = "report.part_steps" if len(part.steps) > 1 else "report.part_step"
    return PHRASES.say(key, title=part.title, numbers=PHRASES.series(spans))


def _timed(line: str, time: float, total: float, room: int) -> str:
    return _beside(line, duration(time), share(time, total), room)


def _beside(line: str, time: str, part: str, room: int) -> str:
    return line + " " * (room - columns(line)) + time.rjust(10) + part.rjust(7)


def _findings(report: Report, width: int) -> list[str]:
    several = len(report.findings) > 1
    wrong, remedies = [PHRASES["report.wrong"]], ["", PHRASES["report.remedy"]]
    for number, finding in enumerate(report.findings):
        mark = f"{chr(ord('A') + number % 26)}. " if several else ""
        margin = " " * len(mark)
        wrong += wrap(finding.text, width, mark, margin)
        if finding.fix and several:  # A statement's row holds nothing else, so it can be copied.
            remedies.append(mark + PHRASES["report.run"])
            mark = margin
        remedies += [f"{margin}  {visible(statement)};" for statement in finding.fix]
        if finding.advice:
            remedies += wrap(finding.advice, width, mark, margin)
        if finding.rewrite:
            lines = visible_lines(finding.rewrite + ";" * finding.is_whole).splitlines()
            remedies += [f"{margin}  {line}" for line in lines]
        if finding.afterword:
            remedies += wrap(finding.afterword, width, margin, margin)
    return wrong + remedies if len(remedies) > 2 else wrong


def grid_lines(report: Report, width: int) -> list[str]:
    """As rows for pgAdmin's result grid, whose font is proportional."""
    told = lines(_times_in_text(report), width)
    return _widened([" " * (len(line) - len(line.lstrip(" "))) + line for line in told])


def _times_in_text(report: Report) -> Report:
    """Spaces cannot line up a column of times, so each goes before its step's words."""
    total = total_time(report)

    def timed(words: str, time: float | None) -> str:
        if time is None:
            return words
        return PHRASES.say(
            "report.timed", time=duration(time), share=share(time, total), text=words
        )

    steps = [
        replace(step, text=timed(step.text, known_time(step, report)), time=None)
        for step in report.steps
    ]
    rest = outside(report)
    notes = (timed(rest, report.other_time), *report.notes) if rest else report.notes
    parts = [replace(it, title=timed(it.title, it.time), time=None) for it in report.outline]
    return replace(report, steps=steps, other_time=None, notes=notes, outline=tuple(parts))


def _widened(rows: list[str]) -> list[str]:
    """pgAdmin fits the column to the row with the most characters, and cuts off wider ones."""
    longest = max(rows, key=len)
    length = min(int(_SPACES_PER_COLUMN * max(map(columns, rows))), _LONGEST_CELL)
    rows[rows.index(longest)] = longest.ljust(length)
    return rows
