"""SQL text as tokens that keep their spelling, with each pair of brackets as one token."""

import re
import string
from collections.abc import Callable, Iterator, Sequence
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


class Token(NamedTuple):
    gap: str  # The spaces and comments before it.
    text: str  # For brackets, the opening one.
    name: str = ""  # What it would name, if it can be an identifier.
    keyword: str = ""  # In lower case, if it can be one.
    inner: "Sequence[Token]" = ()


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
            levels[-1][-1] = levels[-1][-1]._replace(inner=inner)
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


def literal(value: str) -> str:
    """The same under either value of standard_conforming_strings."""
    return "E" * ("\\" in value) + "'" + value.replace("\\", "\\\\").replace("'", "''") + "'"


def _flat(sql: str) -> Iterator[Token]:
    try:
        found = tokenize(sql, read="postgres")
    except TokenError:
        raise syntax_error("the query has a quotation or a comment that never ends") from None
    done, is_label = 0, False
    for token in found:
        gap, text = sql[done : token.start], sql[max(token.start, done) : token.end + 1]
        if token.token_type is TokenType.IDENTIFIER:
            yield Token(gap, text, token.text)
        elif text:
            # sqlglot takes ORDER BY and the like for one token.
            for number, part in enumerate(text.split() if _WORDS.fullmatch(text) else [text]):
                name = part.translate(_LOWER) if _WORD.fullmatch(part) else ""
                yield Token(" " if number else gap, part, name, "" if is_label else name)
        done, is_label = token.end + 1, text == "." or text.lower() == "as"
