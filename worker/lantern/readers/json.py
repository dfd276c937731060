"""EXPLAIN's JSON format."""

import json
import re
from operator import attrgetter

import msgspec

from lantern.plan.tree import Node, Plan
from lantern.readers import documents, limits
from lantern.readers.excerpt import Excerpt

# jsonb and other tools put the keys in an order of their own.
_FIRST_KEYS = "Plan|Node Type|Query Text|JIT|Execution Time|Planning|Planning Time|Settings"
_START = re.compile(rf'(?:\[\s*(?:"[A-Za-z ]{{1,30}}",\s*)?)?\{{\s*"(?:{_FIRST_KEYS})"\s*:')
_EXPORTED_ROW = re.compile(r'"QUERY PLAN"\s*:\s*("[^"\\]*(?:\\.[^"\\]*)*")')

_DECODER = msgspec.json.Decoder(list[Plan] | Plan)
_TOKEN = re.compile(r'"[^"\\]*(?:\\.[^"\\]*)*"?|[\[\]{},]')
_COUNT = r'"Tuples \w+": [\d.]+'
_MISPLACED_COUNTS = re.compile(rf"(?:,|(?<=\[))\s*({_COUNT}(?:,\s*{_COUNT}){{3}})\s*\]")
_CLOSERS = {"[": "]", "{": "}"}

# These are for the extension and for `measure` to set, and never for a file.
_FIELDS = Node.__struct_fields__
_derived = attrgetter(*_FIELDS[_FIELDS.index("facts") :])
_NOTHING_DERIVED = _derived(Node(""))


def read_clean(text: str) -> list[Plan] | None:
    """The quick way, for a document just as a current server gives it; otherwise None."""
    try:
        decoded = _DECODER.decode(text)
    except (msgspec.DecodeError, RecursionError):
        return None
    plans = decoded if isinstance(decoded, list) else [decoded]
    if not all(map(_is_plain, plans)):
        return None
    return [
        Plan(
            plan.root,
            query_text=plan.query_text,
            planning_time=plan.planning_time,
            execution_time=plan.execution_time,
            triggers=plan.triggers,
            jit=plan.jit,
            serialization=plan.serialization,
        )
        for plan in plans
    ]


def _is_plain(plan: Plan) -> bool:
    nodes = [plan.root]
    for node in nodes:
        if _derived(node) != _NOTHING_DERIVED:
            return False
        if node.workers and node.node_type == "Sort" and not node.workers[0].sort_method:
            return False  # A second "Workers" may have replaced the first.
        nodes += node.plans
    return plan.execution_time is not None or not plan.analyzed  # Else it may have an older name.


def exported_rows(text: str) -> str:
    """The lines of a result that a tool saved as JSON, an object a row; "" if it is not that."""
    try:
        return "\n".join(msgspec.json.decode(row) for row in _EXPORTED_ROW.findall(text))
    except msgspec.DecodeError:
        return ""


def read(text: Excerpt) -> list[Plan]:
    """Every document in the text, though it be wrapped, cut off or of an old version."""
    whole = "".join(text.lines)  # JSON needs no newlines, and a terminal may have added some.
    whole = move_counts_out_of_targets(whole)
    plans, end = [], 0
    while start := _START.search(whole, end):
        end, closers = _extent(whole, start.start())
        try:
            document = json.loads(
                whole[start.start() : end] + closers, object_pairs_hook=documents.record
            )
        except json.JSONDecodeError as error:
            cause = error.msg.removesuffix(" at").lower()
            line = _line_at(text, start.start() + error.pos)
            raise text.error(line, f"invalid JSON: {cause}") from None
        except ValueError:
            raise text.error(_line_at(text, start.start()), "a number is too long") from None
        plans += documents.plans(document, cut_off=bool(closers))
    return plans


def move_counts_out_of_targets(text: str) -> str:
    """For a MERGE into partitions, PostgreSQL prints the counts inside the list of targets."""
    return _MISPLACED_COUNTS.sub(r"],\1", text)


def _extent(text: str, start: int) -> tuple[int, str]:
    """Where the document ends, or else its last whole value, and the brackets that it lacks."""
    closers: list[str] = []
    end = start
    for token in _TOKEN.finditer(text, start):
        mark = text[token.start()]
        if mark == '"':
            continue
        end = token.start() if mark == "," else token.end()
        if mark in _CLOSERS:
            closers.append(_CLOSERS[mark])
        elif mark != ",":
            closers.pop()
        if not closers:
            break
        if len(closers) > limits.MAX_NESTING:
            raise limits.too_deep()
    return end, "".join(reversed(closers))


def _line_at(text: Excerpt, position: int) -> int:
    for index, line in enumerate(text.lines):
        position -= len(line)
        if position < 0:
            return index
    return len(text.lines) - 1
