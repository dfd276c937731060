"""What the commands that run statements share."""

import re
from collections.abc import Callable
from typing import Any, TextIO

import click

from lantern import readers
from lantern.database.script import QUERIES, UTILITIES, Statement, split
from lantern.errors import LanternError
from lantern.readers import limits

HEAD = 1 << 16
_MILLISECONDS = {"ms": 1, "s": 1000, "min": 60_000, "h": 3_600_000}
_DURATION = re.compile(r"(\d+(?:\.\d+)?|\.\d+) ?(ms|s|min|h)?")
_LONGEST_TIMEOUT = 2**31 - 1
_LOG_ENTRY = re.compile(r"^[^-].*duration: [\d.]+ ms +plan:$", re.MULTILINE)

irreversible_option = click.option(
    "--allow-irreversible",
    is_flag=True,
    help="Also run statements that may call setval, or destroy something else for good.",
)


def timeout_option(default: str | None) -> Callable[[Any], Any]:
    """The command receives milliseconds."""
    return click.option(
        "--timeout",
        metavar="TIME",
        default=default,
        show_default=True,
        callback=lambda context, option, given: given and _milliseconds(given),
        help="Cancel a statement after this long: 500ms, 30s, 5min. A bare number is seconds.",
    )


def _milliseconds(given: str) -> float:
    found = _DURATION.fullmatch(given)
    time = float(found[1]) * _MILLISECONDS[found[2] or "s"] if found else 0
    if not 1 <= time <= _LONGEST_TIMEOUT:
        raise click.BadParameter("give a time from 1ms to 596h, such as 30s")
    return time


def is_log(head: str) -> bool:
    """A script may quote a log, and a log that was cut by `tail` may begin inside a query."""
    first = next(split(head), None)
    starts_as_sql = not first or first.keyword in QUERIES | UTILITIES
    return bool(_LOG_ENTRY.search(head)) if starts_as_sql else readers.is_log(head)


def read_script(head: str, rest: TextIO) -> list[Statement]:
    text = head + rest.read(limits.MAX_CHARACTERS)
    limits.check_size(text)
    readers.check_encoding(text, 1)
    if not (statements := list(split(text))):
        raise LanternError("the file has no statements", sqlstate="22P02")
    return statements
