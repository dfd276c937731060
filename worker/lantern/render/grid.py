"""A report as rows for pgAdmin's result grid, whose font is proportional."""

from msgspec.structs import replace

from lantern.quantities import duration, share
from lantern.render import text
from lantern.render.wrapping import columns
from lantern.report import Report

_SPACES_PER_COLUMN = 1.7  # A space is about half as wide as a letter, and capitals are wider.
_LONGEST_CELL = 200  # By default, pgAdmin cuts a cell's text here.


def lines(report: Report, width: int) -> list[str]:
    told = text.lines(_times_in_text(report), width)
    return _widened([" " * (len(line) - len(line.lstrip(" "))) + line for line in told])


def _times_in_text(report: Report) -> Report:
    """Spaces cannot line up a column of times, so each goes before its step's words."""
    total = text.total_time(report)

    def timed(words: str, time: float | None) -> str:
        if time is None:
            return words
        return text.PHRASES.say("timed", time=duration(time), share=share(time, total), text=words)

    steps = [
        replace(step, text=timed(step.text, text.known_time(step, report)), time=None)
        for step in report.steps
    ]
    outside = text.outside(report)
    notes = (timed(outside, report.other_time), *report.notes) if outside else report.notes
    return replace(report, steps=steps, other_time=None, notes=notes)


def _widened(rows: list[str]) -> list[str]:
    """pgAdmin fits the column to the row with the most characters, and cuts off wider ones."""
    longest = max(rows, key=len)
    length = min(int(_SPACES_PER_COLUMN * max(map(columns, rows))), _LONGEST_CELL)
    rows[rows.index(longest)] = longest.ljust(length)
    return rows
