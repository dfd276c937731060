"""The statements in a server log, from log_min_duration_statement or from auto_explain."""

import csv
import re
from collections.abc import Iterable, Iterator
from itertools import chain

import msgspec
from msgspec import Struct

from lantern import readers
from lantern.errors import LanternError
from lantern.readers import limits
from lantern.readers.excerpt import Excerpt, unreadable
from lantern.readers.log import Entry, Lines

# Parsing and binding have durations of their own, which are not runs.
OPENING = re.compile(r"duration: (\d{1,15}\.\d{1,6}) ms  (?:statement: |execute [^:\n]*: |(plan):)")
_CSV = re.compile(r',[A-Z]{3,9},00000,(?="duration: )')
_DETAIL = re.compile(r"DETAIL:  (?=[Pp]arameters: )")
_IN_PLAN = re.compile(r'^ *(?:Query Parameters: (\$.*)|"?Query Parameters"?: (".*"))', re.MULTILINE)
_VALUE = re.compile(r"\$(\d{1,9}) = (NULL|(?:'[^']*')+)")


class LoggedRun(Struct):
    text: str
    duration: float  # Milliseconds.
    line: int
    parameters: dict[int, str]  # As SQL literals.
    has_plan: bool  # auto_explain logged it.


class _Message(Struct):
    message: str = ""
    detail: str = ""


def runs(source: Iterable[str], on_error: readers.OnError) -> Iterator[LoggedRun]:
    lines = Lines(source)
    limits.make_room()
    for line in lines:
        if "duration: " in line and not line.startswith("\t"):
            number = lines.number
            try:
                if run := _run(_message(line, lines), number):
                    yield run
            except LanternError as error:
                on_error(error)


def _message(line: str, lines: Lines) -> _Message:
    try:
        if line.startswith('{"'):
            return msgspec.json.decode(line, type=_Message)
        if opening := _CSV.search(line):
            csv.field_size_limit(limits.MAX_CHARACTERS)
            return _Message(*next(csv.reader(chain([line[opening.end() :]], lines)))[:2])
    except (ValueError, msgspec.DecodeError, RecursionError, csv.Error) as error:
        raise unreadable(lines.number, "log entry is damaged or cut off", f"{error}.") from None
    message = _continued(line[line.index("duration: ") :], lines)
    following = next(lines, "")
    if detail := _DETAIL.search(following):
        return _Message(message, _continued(following[detail.end() :], lines))
    if following:
        lines.take_back(following)
    return _Message(message)


def _continued(first: str, lines: Lines) -> str:
    """The server starts each further line of a message with a tab."""
    parts, size = [first], 0
    for line in lines:
        if not line.startswith("\t"):
            lines.take_back(line)
            break
        parts.append(line[1:])
        if (size := size + len(line)) > limits.MAX_CHARACTERS:
            raise limits.too_large(limits.MAX_CHARACTERS, "characters")
    return "".join(parts)


def _run(logged: _Message, line: int) -> LoggedRun | None:
    if not (opening := OPENING.match(logged.message)):
        return None
    duration, text, detail = float(opening[1]), logged.message[opening.end() :], logged.detail
    readers.check_encoding(text + detail, line)
    if opening[2]:
        given = _IN_PLAN.search(text)
        detail = (given[1] or msgspec.json.decode(given[2], type=str)) if given else ""
        body = Excerpt.of(text.removeprefix("\n"), line + 1)
        text = readers.read_entry(Entry(duration, body)).query_text or ""
    # A value that log_parameter_max_length has cut short is no value.
    values = {int(n): it for n, it in _VALUE.findall(detail) if not it.endswith("...'")}
    return LoggedRun(text.strip(), duration, line, values, bool(opening[2]))
