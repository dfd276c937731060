"""What the commands that run statements share."""

import re
from collections.abc import Callable, Iterable
from typing import Any, TextIO

import click
from msgspec.structs import replace

from lantern import readers
from lantern.database.client import Client
from lantern.database.script import (
    QUERIES,
    UTILITIES,
    Statement,
    literal,
    split,
    statement_of,
    without_explain,
)
from lantern.errors import LanternError
from lantern.readers import limits

HEAD = 1 << 16
_MILLISECONDS = {"ms": 1, "s": 1000, "min": 60_000, "h": 3_600_000}
_DURATION = re.compile(r"(\d+(?:\.\d+)?|\.\d+) ?(ms|s|min|h)?")
_LONGEST_TIMEOUT = 2**31 - 1
_NUMBERED = re.compile(r"\$?([0-9]{1,5})=")
_LOG_ENTRY = re.compile(r"^[^-].*duration: [\d.]+ ms +(plan:$|statement: |execute )", re.MULTILINE)

irreversible_option = click.option(
    "--allow-irreversible",
    is_flag=True,
    help="Also run statements that may call setval, or destroy something else for good.",
)


def _parameters(
    context: click.Context, option: click.Parameter, given: list[str]
) -> dict[int, str]:
    values, number = {}, 0
    for text in given:
        numbered = _NUMBERED.match(text)
        number, value = (
            (int(numbered[1]), text[numbered.end() :]) if numbered else (number + 1, text)
        )
        values[number] = value if value == "NULL" else literal(value)
    return values


parameter_option = click.option(
    "--param",
    "parameters",
    metavar="[N=]VALUE",
    multiple=True,
    callback=_parameters,
    help="The value of $N, or else of the next parameter. Others come from the statistics.",
)


assume_rows_option = click.option(
    "--assume-rows",
    type=click.IntRange(1, 10**12),
    metavar="N",
    help="Plan as though every table had at least N rows. It needs the extension.",
)


def refuse_running_assumed(analyze: bool, rows: int | None) -> None:
    if analyze and rows:
        raise click.UsageError("--assume-rows is for plans, and --analyze would count real rows")


def assuming(client: Client, statements: Iterable[Statement], rows: int | None) -> list[Statement]:
    settings = client.assume_rows(rows) if rows else ()
    return [replace(it, settings=(*it.settings, *settings)) for it in statements]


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
    return bool(_LOG_ENTRY.search(head)) or (not starts_as_sql and readers.is_log(head))


def script_text(head: str, rest: TextIO) -> str:
    text = head + rest.read(limits.MAX_CHARACTERS)
    limits.check_size(text)
    readers.check_encoding(text, 1)
    return text


def read_script(head: str, rest: TextIO) -> list[Statement]:
    return statements_in(script_text(head, rest))


def statements_in(script: str) -> list[Statement]:
    """An EXPLAIN before one is dropped."""
    if not (statements := list(split(script))):
        raise LanternError("the file has no statements", sqlstate="22P02")
    return [
        statement_of(without_explain(it.text), it.line) if it.keyword == "explain" else it
        for it in statements
    ]
