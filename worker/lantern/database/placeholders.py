"""`$1` in a statement's text, as an application sends it or pg_stat_statements normalises it."""

import re
from collections.abc import Iterator, Mapping
from functools import partial

from msgspec import Struct

from lantern.database.script import lexemes

_ANY = re.compile(r"\$\d")
# A constant such as `interval '1 day'` is normalised to `interval $1`, which is not SQL.
_TYPE_NAMES = """interval date time timetz timestamp timestamptz uuid json jsonb text varchar char
    numeric decimal int integer bigint smallint boolean bool bytea inet cidr point money"""
_ZONED = r"time(?:stamp)? (?:\( \? \) )?with(?:out)? time zone"
_TYPED = re.compile(rf"(?<![^ ])(?:{_ZONED}|{'|'.join(_TYPE_NAMES.split())})$")
_FIELDS = frozenset({"year", "month", "day", "hour", "minute", "second", "to"})
_SQUASHED = re.compile(r"\s*/\*, \.\.\. \*/")  # From version 18, the rest of a list.
_LIST_LENGTH = 5
_CONTEXT = 7
_MOST_REPEATED = 200
_REPEATS = re.compile(r"\?(?: , \?)+")
_REPEATED_ROWS = re.compile(r"\( \? \)(?: , \( \? \))+")


class Placeholder(Struct):
    number: int
    start: int
    end: int
    before: str  # The few tokens on either side, as `masked` gives them.
    after: str


def _masked_tokens(text: str) -> list[tuple[str, str, int, int]]:
    def spelled(kind: str, token: str) -> str:
        is_value = kind in ("parameter", "string", "number", "dollars")
        return "?" if is_value else token.lower() if kind == "word" else token

    return [(spelled(kind, text[i:j]), kind, i, j) for kind, i, j in lexemes(text)]


def masked(text: str) -> str:
    """The same for statements that differ only in layout, values and the lengths of lists."""
    spelled = " ".join(it[0] for it in _masked_tokens(text))
    return _REPEATED_ROWS.sub("( ? )", _REPEATS.sub("?", spelled))


def placeholders(text: str) -> list[Placeholder]:
    tokens = _masked_tokens(text) if _ANY.search(text) else []
    words = [it[0] for it in tokens]
    return [
        Placeholder(
            int(text[start + 1 : end]),
            start,
            end,
            " ".join(words[max(0, i - _CONTEXT) : i]),
            " ".join(words[i + 1 : i + 3]),
        )
        for i, (_, kind, start, end) in enumerate(tokens)
        if kind == "parameter"
    ]


def filled(text: str, values: Mapping[int, str]) -> str:
    """`values` are SQL. A placeholder that has none stays."""
    found = placeholders(text) if values else []
    return _edited(
        text, ((it.start, it.end, values[it.number]) for it in found if it.number in values)
    )


def mended(text: str) -> str:
    """Normalised text as valid SQL."""
    return _edited(text, _repairs(text)) if _ANY.search(text) else text


def unified(text: str) -> str:
    """An expression of GROUP BY or ORDER BY has to be the select list's own, constants included.

    Normalising leaves the repeat its literals, or gives them other numbers. Each is paired with
    the earlier parameter that has the most tokens before it in common.
    """
    tokens = _masked_tokens(text)
    words = [it[0] for it in tokens]
    start = next((i for i, it in enumerate(words) if it == "by" and words[i - 1] == "group"), 0)
    start = start or next((i for i, it in enumerate(words) if it == "order"), len(words))
    free = [i for i in range(start) if tokens[i][1] == "parameter"][:_MOST_REPEATED]
    same: dict[int, str] = {}

    def shared(one: int, other: int) -> int:
        steps = range(1, min(one, _CONTEXT) + 1)
        return next((n - 1 for n in steps if words[one - n] != words[other - n]), len(steps))

    for place in (i for i in range(start, len(words)) if words[i] == "?"):
        first = max(free, key=partial(shared, other=place), default=None)
        if first is not None and shared(first, place) > 1:
            free.remove(first)
            same[int(text[tokens[first][2] + 1 : tokens[first][3]])] = text[
                slice(*tokens[place][2:])
            ]
    return filled(text, same)


def _repairs(text: str) -> Iterator[tuple[int, int, str]]:
    tokens = _masked_tokens(text)
    words = [it[0] for it in tokens]
    highest = max((it.number for it in placeholders(text)), default=0)
    for i, (_, kind, start, end) in enumerate(tokens):
        if kind != "parameter":
            continue
        if typed := _TYPED.search(" ".join(words[max(0, i - _CONTEXT) : i])):
            first, last = tokens[i - len(typed[0].split())][2], i
            while typed[0] == "interval" and _FIELDS.intersection(words[last + 1 : last + 2]):
                last += 1
            type = text[first : tokens[i - 1][3]] + text[end : tokens[last][3]]
            yield first, tokens[last][3], f"CAST({text[start:end]} AS {type})"
        elif words[max(0, i - 2) : i] == ["extract", "("] and words[i + 1 : i + 2] == ["from"]:
            yield tokens[i - 2][2], tokens[i + 1][3], f"pg_catalog.extract({text[start:end]},"
        elif squashed := _SQUASHED.match(text, end):
            more = range(highest + 1, (highest := highest + _LIST_LENGTH - 1) + 1)
            yield end, squashed.end(), "".join(f", ${it}" for it in more)


def _edited(text: str, edits: Iterator[tuple[int, int, str]]) -> str:
    pieces, done = [], 0
    for start, end, new in edits:
        pieces += [text[done:start], new]
        done = end
    return "".join([*pieces, text[done:]])
