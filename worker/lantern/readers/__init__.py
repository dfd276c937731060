"""Plans from every format that people save them in, a module per format.

A format's module is loaded when that format turns up, to keep the command quick to start.
"""

import re
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from io import StringIO
from itertools import chain
from typing import TYPE_CHECKING, NoReturn, TextIO

from lantern.errors import LanternError, stop_if_cancelled
from lantern.plan.tree import Plan
from lantern.readers import json, limits
from lantern.readers.completion import complete
from lantern.readers.excerpt import Excerpt, unreadable

if TYPE_CHECKING:
    from lantern.readers.log import Entry

OnError = Callable[[LanternError], None]

_HEAD = 1 << 20
_LOG_ENTRY = re.compile(r"duration: [\d.]{1,25} ms +plan:(?: *$|\\n)", re.MULTILINE)
_LOG_LINE = re.compile(r'LOG:  |,LOG,\w{5},|"error_severity":')
_YAML_NODE = re.compile(r"^ *(?:- )?Node Type: ", re.MULTILINE)
_WEB_SPACE = re.compile(
    r"^\s?\xa0|(?:->|Scan|Query|Type\"?:)\xa0|\xa0(?:->|\(cost=|rows=)", re.MULTILINE
)
_COLOUR = re.compile(r"('[^'\n]{0,1000}')|\x1b\[[\d;]{0,30}[mK]")  # A literal keeps its own.
_FORMATS = "Give the output of EXPLAIN in any format, an auto_explain log, or SQL Server's XML."


def fail(error: LanternError) -> NoReturn:
    raise error


def read(text: str, on_error: OnError = fail) -> list[Plan]:
    """The plans in a text, whatever its format. There is at least one, or else a LanternError.

    A log gives the slowest plan of each shape, ranked by the shape's total time. An entry that
    cannot be read goes to `on_error`, and if that returns, the rest are still read.
    """
    limits.make_room()
    limits.check_size(text)
    check_encoding(text, 1)
    if plans := json.read_clean(text):
        return limits.few_enough(map(complete, plans))
    text = _plain(text)
    if _LOG_ENTRY.search(text):
        return _read_log(StringIO(text), on_error)
    return _read_paste(Excerpt.of(json.exported_rows(text) or text))


def read_stream(stream: TextIO, on_error: OnError = fail) -> list[Plan]:
    """As `read`, but a log of any length is never held in memory."""
    head = stream.read(_HEAD)
    if len(head) == _HEAD and is_log(head):
        return _read_log(lines_of(head, stream), on_error)
    if len(head) == _HEAD:
        head += stream.read(limits.MAX_CHARACTERS)
    return read(head, on_error)


def is_log(head: str) -> bool:
    return bool(_LOG_ENTRY.search(head) or _LOG_LINE.search(head))


def lines_of(head: str, rest: TextIO) -> Iterator[str]:
    """The lines of a stream whose start has been read already."""
    next_line = partial(rest.readline, limits.MAX_CHARACTERS)
    return chain(StringIO(head + next_line()), iter(next_line, ""))


def log_entries(lines: Iterable[str], on_error: OnError) -> Iterator[tuple[Plan, "Entry"]]:
    """Every plan in a log, as it comes. There is at least one, or else a LanternError."""
    from lantern.readers import log

    limits.make_room()
    plan = None
    for entry in log.entries(lines):
        stop_if_cancelled()
        try:
            if isinstance(entry, LanternError):
                raise entry
            plan = read_entry(entry)
        except LanternError as error:
            on_error(error)
        else:
            yield plan, entry
    if plan is None:
        raise _no_entries()


def _plain(text: str) -> str:
    """Without what Windows, a web page or a coloured terminal added."""
    text = text.lstrip("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
    if "\xa0" in text and _WEB_SPACE.search(text):
        text = text.replace("\xa0", " ")
    return _COLOUR.sub(r"\1", text) if "\x1b" in text else text


def check_encoding(text: str, first_line: int) -> None:
    """Bytes that could not be decoded reach us as lone surrogates."""
    try:
        text.isascii() or text.encode()
    except UnicodeEncodeError as error:
        line = first_line + text.count("\n", 0, error.start)
        hint = "Save the file as UTF-8, or name its encoding with --encoding."
        raise unreadable(line, "text is not valid UTF-8 or UTF-16", hint=hint) from None


def _read_paste(paste: Excerpt) -> list[Plan]:
    from lantern.readers import frames

    if any("<ShowPlanXML" in line.partition("'")[0] for line in paste.lines):
        from lantern.readers import showplan

        plans = limits.few_enough(showplan.read(paste))
    else:
        plans = limits.few_enough(chain.from_iterable(map(_read_result, frames.results(paste))))
    if not plans:
        raise _no_plan(paste)
    # A lone "Limit" or "Result" beside a real plan is a line of the query or of the prose.
    return [plan for plan in plans if not _is_lone_word(plan)] or plans


def _is_lone_word(plan: Plan) -> bool:
    root = plan.root
    known = root.plans or root.alias or root.output or root.one_time_filter or root.relations
    return not (known or root.showplan or plan.analyzed) and root.total_cost is None


def _read_result(result: Excerpt) -> list[Plan]:
    from lantern.readers import text

    whole = "\n".join(result.lines)
    if "<Node-Type>" in whole and (plans := _read_xml(result)):
        return plans
    if '"Node Type"' in whole and (plans := json.read_clean(whole) or json.read(result)):
        return [complete(plan) for plan in plans]
    if "Node Type: " in whole and _YAML_NODE.search(whole):
        from lantern.readers import yaml

        return [complete(plan) for plan in yaml.read(result)]
    return [complete(plan) for plan in text.read(result)]


def _read_xml(result: Excerpt) -> list[Plan]:
    from lantern.readers import xml

    return [complete(plan) for plan in xml.read(result)]


def _no_plan(paste: Excerpt) -> LanternError:
    first = paste.find(re.compile(r"\S"))
    if first is None:
        return LanternError("the input is empty", sqlstate="22P02", hint=_FORMATS)
    if re.match(r"\s*(select|with|insert|update|delete|explain)\b", paste.lines[first], re.I):
        hint = "Run EXPLAIN on the query and give its output."
        return paste.error(first, "this is a query, with no plan after it", hint)
    if paste.find(_LOG_LINE) is not None:
        return _no_entries()
    return paste.error(first, "no plan starts on this line or after it", _FORMATS)


def _no_entries() -> LanternError:
    hint = "Load auto_explain and set auto_explain.log_min_duration."
    return LanternError("the log has no plans that can be read", sqlstate="22P02", hint=hint)


def _read_log(lines: Iterable[str], on_error: OnError) -> list[Plan]:
    from lantern.readers import log

    shapes = log.Shapes()
    for plan, entry in log_entries(lines, on_error):
        shapes.add(plan, entry.duration, entry.body.numbers[0])
    return shapes.ranked()


def read_entry(entry: "Entry") -> Plan:
    from lantern.readers import log, text

    body = entry.body
    whole = "\n".join(body.lines)
    limits.check_size(whole)
    check_encoding(whole, body.numbers[0])
    if parts := log.split_query(body):
        plans = [complete(plan) for plan in text.read(parts[1])]
        plans[0].query_text = parts[0] or None
    elif not (plans := _read_result(body)):
        raise body.error(0, "log entry ends before its plan starts")
    return plans[0]
