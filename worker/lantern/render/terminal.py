"""The text rendering in colour. Taking the colour off gives back the plain lines."""

import re
from itertools import groupby

from lantern.english.catalogue import PHRASES
from lantern.render import text
from lantern.render.wrapping import visible
from lantern.report import Report

BOLD, FAINT, RED, GREEN, YELLOW, CYAN = "1", "2", "1;31", "32", "33", "36"

_TITLES = {
    PHRASES["report.wrong"]: RED,
    **{
        PHRASES[key]: BOLD for key in ("report.remedy", "report.alternatives", "report.definitions")
    },
}
_TABLES = tuple(PHRASES[f"report.{key}"] for key in ("title", "planned", "outline", "parts"))
_NUMBER = re.compile(r" *(\d+)\.(?= )")
_TIME = re.compile(r"<?[\d.]+ (?:ms|s|min|h) +([<>]?)(\d+)%$")
_HOT, _WARM = 50, 20  # Percent of the time.


def painted(line: str, colour: str) -> str:
    return f"\x1b[{colour}m{line}\x1b[0m" if line else line


def lines(report: Report, width: int) -> list[str]:
    plain = text.lines(report, width)
    start = [*plain, ""].index("")
    coloured = [painted(line, BOLD) for line in plain[:start]]
    # Only a rewritten statement can have an empty line of its own, and that one is indented.
    for _, group in groupby(plain[start:], bool):
        section = list(group)
        if section[0] in _TITLES:
            coloured += _sections(section, report)
        else:
            coloured += _steps(section, timed=report.other_time is not None)
    return coloured


def _steps(plain: list[str], *, timed: bool) -> list[str]:
    coloured, expected = [], 1
    for line in plain:
        if timed and (time := _TIME.search(line, max(0, len(line) - 20))):
            percent = int(time[2])
            colour = RED if percent >= _HOT else YELLOW if percent >= _WARM else FAINT
            line = line[: time.start()] + painted(time[0], colour)
        if (number := _NUMBER.match(line)) and number[1] == str(expected):
            line = painted(number[0], CYAN) + line[number.end() :]
            expected += 1
        coloured.append(painted(line, FAINT) if line.startswith(_TABLES) else line)
    return coloured


def _sections(plain: list[str], report: Report) -> list[str]:
    fixes = tuple(f" {visible(fix)};" for finding in report.findings for fix in finding.fix)
    colours = (GREEN if line.endswith(fixes) else _TITLES.get(line) for line in plain)
    return [painted(line, it) if it else line for line, it in zip(plain, colours, strict=True)]
