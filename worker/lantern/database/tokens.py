"""A query's tokens, and the clauses that they form."""

import re
import string
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

from sqlglot import TokenType, tokenize
from sqlglot.errors import TokenError

from lantern.errors import LanternError

MOST_CHARACTERS = 2**20
DEEPEST = 100
_CLOSERS = {"(": ")", "[": "]"}
_WORD = re.compile(r"[^\W\d][\w$]*")
_WORDS = re.compile(r"\w+(\s+\w+)+")
_LOWER = str.maketrans(string.ascii_uppercase, string.ascii_lowercase)  # As PostgreSQL folds.

AFTER_WHERE = {"group", "having", "window", "order", "limit", "offset", "fetch", "for"}
_DIRECTIONS = {"asc", "desc", "nulls", "first", "last"}


class Token(NamedTuple):
    gap: str  # The spaces and comments before it.
    text: str  # For brackets, the opening one.
    name: str = ""  # What it would name, if it can be an identifier.
    keyword: str = ""  # In lower case, if it can be one.
    inner: "Sequence[Token]" = ()
    start: int = 0  # Its place in the text. Brackets end after the closing one.
    end: int = 0


Tokens = Sequence[Token]


def syntax_error(message: str, hint: str = "") -> LanternError:
    return LanternError(message, sqlstate="42601", hint=hint)


def read(sql: str) -> list[Token]:
    if len(sql) > MOST_CHARACTERS:
        raise LanternError("the query is longer than 1 MB", sqlstate="54000")
    levels: list[list[Token]] = [[]]
    for token in _flat(sql):
        if token.text not in _CLOSERS.values():
            levels[-1].append(token)
        elif len(levels) > 1 and _CLOSERS[levels[-2][-1].text] == token.text:
            inner = levels.pop()
            levels[-1][-1] = levels[-1][-1]._replace(inner=inner, end=token.end)
        else:
            raise syntax_error(f'the query has a "{token.text}" that closes nothing')
        if token.text in _CLOSERS:
            levels.append([])
        if len(levels) > DEEPEST:
            raise LanternError("the query is nested too deeply", sqlstate="54001")
    if len(levels) > 1:
        raise syntax_error(f'the query has a "{levels[-2][-1].text}" that is never closed')
    return levels[0]


def spell(tokens: Tokens) -> str:
    text = "".join(
        f"{token.gap}{token.text}{spell(token.inner)}{_CLOSERS.get(token.text, '')}"
        for token in tokens
    )
    return text[len(tokens[0].gap) :] if tokens else ""


def split(tokens: Tokens, is_separator: Callable[[int], bool]) -> list[Tokens]:
    cuts = [i for i in range(len(tokens)) if is_separator(i)]
    return [tokens[i + 1 : j] for i, j in zip([-1, *cuts], [*cuts, len(tokens)], strict=True)]


def listed(tokens: Tokens) -> list[Tokens]:
    return split(tokens, lambda i: tokens[i].text == ",")


def at(tokens: Tokens, index: int) -> Token:
    """An empty token beyond either end."""
    return tokens[index] if 0 <= index < len(tokens) else Token("", "")


def _flat(sql: str) -> Iterator[Token]:
    try:
        found = tokenize(sql, read="postgres")
    except TokenError:
        raise syntax_error("the query has a quotation or a comment that never ends") from None
    done, is_label = 0, False
    for token in found:
        gap, text = sql[done : token.start], sql[max(token.start, done) : token.end + 1]
        if token.token_type is TokenType.IDENTIFIER:
            yield Token(gap, text, token.text, start=token.start, end=token.end + 1)
        elif text:
            # sqlglot takes ORDER BY and the like for one token.
            for number, part in enumerate(text.split() if _WORDS.fullmatch(text) else [text]):
                name = part.translate(_LOWER) if _WORD.fullmatch(part) else ""
                done = sql.index(part, done if number else max(token.start, done)) + len(part)
                place = {"start": done - len(part), "end": done}
                yield Token(
                    " " if number else gap, part, name, "" if is_label else name, (), **place
                )
        done, is_label = token.end + 1, text == "." or text.lower() == "as"


class Select(NamedTuple):
    head: Tokens  # From SELECT up to FROM.
    sources: Tokens
    conditions: list[Tokens]  # Those that WHERE joins with AND.
    tail: Tokens  # From GROUP BY on.

    def leading_order(self) -> list[Tokens]:
        """The keys of ORDER BY, if they are plain columns and only the first rows are wanted."""
        ends = [i for i, it in enumerate(self.tail) if it.keyword in ("limit", "fetch", "offset")]
        if not ends or at(self.tail, 0).keyword != "order":
            return []
        keys = listed(self.tail[2 : ends[0]])
        return keys if all(map(_is_column_key, keys)) else []


def read_select(tokens: Tokens) -> Select:
    places = range(len(tokens))
    end = next((i for i in places if _opens_tail(tokens, i)), len(tokens))
    where = next((i for i in places[:end] if tokens[i].keyword == "where"), end)
    start = next((i for i in places[:where] if _opens_sources(tokens, i)), where)
    conditions = conjuncts(tokens[where + 1 : end]) if where < end else []
    return Select(tokens[:start], tokens[start + 1 : where], conditions, tokens[end:])


def conjuncts(condition: Tokens) -> list[Tokens]:
    if len(condition) == 1 and condition[0].text == "(" and not is_query(condition[0].inner):
        if len(listed(condition[0].inner)) == 1:
            return conjuncts(condition[0].inner)
    cuts, open_cases, in_between = set(), 0, False
    for i, token in enumerate(condition):
        open_cases += (token.keyword == "case") - (token.keyword == "end")
        if open_cases:
            continue
        if token.keyword == "or":
            return [condition]
        if token.keyword == "and" and not in_between:
            cuts.add(i)
        if token.keyword in ("and", "between"):
            in_between = token.keyword == "between"
    if not cuts:
        return [condition]
    return [part for term in split(condition, cuts.__contains__) for part in conjuncts(term)]


def is_query(tokens: Tokens) -> bool:
    opening = at(tokens, 0)
    if opening.text == "(":
        return is_query(opening.inner)
    return opening.keyword in ("select", "with", "values", "table")


def _opens_sources(tokens: Tokens, i: int) -> bool:
    compares = at(tokens, i - 1).keyword == "distinct" and i > 2
    return tokens[i].keyword == "from" and not compares


def _opens_tail(tokens: Tokens, i: int) -> bool:
    if tokens[i].keyword == "group":  # Not WITHIN GROUP.
        return at(tokens, i + 1).keyword == "by"
    return tokens[i].keyword in AFTER_WHERE and at(tokens, i - 1).keyword != "collation"


def _is_column_key(key: Tokens) -> bool:
    column = [token for token in key if token.keyword not in _DIRECTIONS]
    return ["name" if it.name else it.text for it in column] in (["name"], ["name", ".", "name"])


class Mentions:
    def __init__(self, *pieces: Tokens) -> None:
        self._names = {name for piece in pieces for name in _names(piece)}

    def whole_row(self, alias: str) -> bool:
        return not self._names.isdisjoint([(alias, "*"), ("", alias)])

    def columns(self, alias: str, among: Iterable[str]) -> list[str]:
        if self.whole_row(alias):
            return list(among)
        return [it for it in among if not self._names.isdisjoint([(alias, it), ("", it)])]

    def qualifies_with(self, alias: str) -> bool:
        return any(qualifier == alias for qualifier, _ in self._names)


def _names(tokens: Tokens) -> Iterator[tuple[str, str]]:
    """Each with its qualifier, or an empty one."""
    for i, token in enumerate(tokens):
        yield from _names(token.inner)
        before, after = at(tokens, i - 1), at(tokens, i + 1)
        if before.text == ".":
            yield at(tokens, i - 2).name, token.name or token.text
        elif token.name and after.text != "." and before.keyword != "as":
            yield "", token.name
