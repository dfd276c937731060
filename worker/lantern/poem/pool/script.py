"""Splits a POOL script at its semicolons, leaving alone those in strings and comments."""

import re
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from lantern.poem.pool.parser import QUOTES, grammar


class Piece(NamedTuple):
    text: str
    line: int  # Where it starts in the script.
    ended: bool  # By a semicolon.


def split(script: str) -> Iterator[Piece]:
    line, counted = 1, 0
    for start, end, ended in _spans(script):
        line += script.count("\n", counted, start)
        counted = start
        yield Piece(script[start:end], line, ended)


def _spans(script: str) -> Iterator[tuple[int, int, bool]]:
    start = None
    for token in _tokens().finditer(script):
        if token[0] == ";":
            if start is not None:
                yield start, token.end(), True
            start = None
        elif start is None and token["blank"] is None:
            start = token.start()
    if start is not None:
        yield start, len(script), False


@cache
def _tokens() -> re.Pattern[str]:
    """What is left open runs to the end of the script, and the parser says what it was."""
    comment, space, string, quoted = (
        grammar().get_terminal(name).pattern.to_regexp()
        for name in ("COMMENT", "SPACE", "STRING", "QUOTED")
    )
    left_open = rf"(?:[{QUOTES}]|/\*)[\s\S]*"
    return re.compile(rf"(?P<blank>{comment}|{space})|{string}|{quoted}|{left_open}|\w+|.")
