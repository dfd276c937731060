"""auto_explain's entries in a server log (stderr, csvlog or jsonlog), read a line at a time."""

import csv
import re
from collections.abc import Iterable, Iterator
from hashlib import blake2b
from itertools import chain

import msgspec
from msgspec import Struct

from lantern.errors import LanternError
from lantern.plan.tree import Plan, Runs
from lantern.readers import limits
from lantern.readers.excerpt import Excerpt, unreadable
from lantern.readers.headings import FIGURES, starts_plan

_DURATION = re.compile(r"duration: (\d{1,15}\.\d{1,6}) ms +plan:")
_OPENING = re.compile(rf'(?:^|: +|,"){_DURATION.pattern} *$')
_NEXT_MESSAGE = re.compile(r"\b[A-Z]{3,9}:  ")
_LITERAL = re.compile(r"""("[^"]*")|'[^']*(?:''[^']*)*'|(?<![\w$])\d+(?:\.\d+)?""")
_WIDEST_OPENING = 200


class Entry(Struct):
    duration: float
    body: Excerpt


class _JsonLine(Struct):
    message: str = ""


class Lines:
    """Counts the lines, and takes back the one that turns out to start the next message."""

    def __init__(self, lines: Iterable[str]) -> None:
        self.lines = iter(lines)
        self.number = 0
        self.returned: list[str] = []

    def __iter__(self) -> "Lines":
        return self

    def __next__(self) -> str:
        line = self.returned.pop() if self.returned else next(self.lines)
        self.number += 1
        return line

    def take_back(self, line: str) -> None:
        self.returned.append(line)
        self.number -= 1


def entries(source: Iterable[str]) -> Iterator[Entry | LanternError]:
    """Each entry shows its own kind, so a log may start in the middle of one, as `tail` cuts it."""
    lines = Lines(source)
    for line in lines:
        if " plan:" not in line or line.startswith("\t"):
            continue
        try:
            if entry := _entry(line, lines):
                yield entry
        except LanternError as error:
            yield error


def _entry(line: str, lines: Lines) -> Entry | None:
    number = lines.number
    if line.startswith('{"'):
        return _json_entry(line, number)
    opening = _OPENING.search(line.rstrip(), max(0, len(line) - _WIDEST_OPENING))
    if not opening:
        return None
    body = _csv_body(lines) if opening[0].startswith(",") else _stderr_body(lines)
    return Entry(float(opening[1]), Excerpt.of(body, number + 1))


def _json_entry(line: str, number: int) -> Entry | None:
    try:
        message = msgspec.json.decode(line, type=_JsonLine).message
    except (ValueError, msgspec.DecodeError, RecursionError) as error:
        raise unreadable(number, "log entry is damaged or cut off", f"{error}.") from None
    if not (duration := _DURATION.match(message)):
        return None
    body = message[duration.end() + 1 :].split("\n")
    return Entry(float(duration[1]), Excerpt(body, [number] * len(body)))


def _csv_body(lines: Lines) -> str:
    csv.field_size_limit(limits.MAX_CHARACTERS)
    try:
        return next(csv.reader(chain(['"'], lines)))[0]
    except csv.Error as error:
        raise unreadable(lines.number, f"invalid CSV: {error}") from None


def _stderr_body(lines: Lines) -> str:
    """The server starts each further line with a tab; psql, showing the same message, does not."""
    body: list[str] = []
    size, tabbed = 0, None
    for line in lines:
        tabbed = line.startswith("\t") if tabbed is None else tabbed
        if not line.startswith("\t") and (tabbed or _NEXT_MESSAGE.search(line)):
            lines.take_back(line)
            break
        body.append(line.removeprefix("\t"))
        if (size := size + len(line)) > limits.MAX_CHARACTERS:
            raise limits.too_large(limits.MAX_CHARACTERS, "characters")
    return "".join(body)


def split_query(body: Excerpt) -> tuple[str, Excerpt] | None:
    """The query and the plan of an entry in the text format. The query may quote another plan."""
    margin = len(body.lines[0]) - len(body.lines[0].lstrip())
    for index in reversed(range(len(body.lines))):
        line = body.lines[index][margin:]
        if line[:1].isupper() and FIGURES.search(line) and starts_plan(line):
            query = "\n".join(body.lines[:index]).partition("\nQuery Parameters: ")[0]
            return query.strip().removeprefix("Query Text: "), body[index:]
    return None


class Shapes:
    """Plans grouped by shape. Only the slowest of each is kept."""

    def __init__(self) -> None:
        self._groups: dict[bytes, tuple[Runs, Plan]] = {}

    def add(self, plan: Plan, duration: float, line: int) -> None:
        shape = _shape(plan)
        runs, slowest = self._groups.get(shape) or (Runs(slowest=duration, line=line), plan)
        runs.count += 1
        runs.total += duration
        if duration > runs.slowest:
            runs.slowest, runs.line, slowest = duration, line, plan
        self._groups[shape] = runs, slowest

    def ranked(self) -> list[Plan]:
        groups = sorted(self._groups.values(), key=lambda group: -group[0].total)
        whole = sum(runs.total for runs, _ in groups)
        for runs, plan in groups:
            runs.share = runs.total / whole if whole else 0
            plan.runs = runs
            plan.execution_time = runs.slowest if plan.analyzed else None
        return [plan for _, plan in groups]


def _shape(plan: Plan) -> bytes:
    """The same for plans that differ only in their figures and in the constants of the query."""
    shape = [
        (
            (len(node.plans), node.node_type, node.strategy, node.join_type, node.operation),
            (node.schema, node.relation_name, node.index_name, node.function_name, node.command),
            (node.sort_key, node.group_key),
            [
                condition and _LITERAL.sub(r"\1", condition)
                for condition in (
                    *(node.filter, node.index_cond, node.join_filter),
                    *(node.hash_cond, node.merge_cond),
                )
            ],
        )
        for node in plan.root.walk()
    ]
    return blake2b(msgspec.json.encode(shape), digest_size=16).digest()
