"""A text paired with a row, as the encoder reads them in training and in use:

[CLS] a window of the text [SEP] name: Alice [SEP] diagnosis: [MASK] [SEP]
"""

import re
from collections.abc import Mapping, Sequence
from functools import lru_cache
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from tokenizers import Encoding, Tokenizer

from lantern.extras.hybrid.record import Marks

Row = Mapping[str, str | None]  # None for a cell that is masked.
# What a position holds. An echo is text that repeats a known cell: from a few examples, an encoder
# does not learn to notice that by itself.
PADDING, TEXT, ECHO, ROW = range(4)
_CHARACTERS_PER_TOKEN = 20  # More than enough.


class Paired(NamedTuple):
    """A whole text, and its row."""

    text: list[int]
    offsets: list[tuple[int, int]]
    parts: list[int]  # For each token of the text, TEXT or ECHO.
    row: list[int]
    masked: list[range]  # Where in `row` each masked cell lies, with its column's name.


class Window(NamedTuple):
    read: range  # Of the text's tokens.
    trusted: range  # Those that are nearer to this window's middle than to another's.


class Pair(NamedTuple):
    """What the encoder reads at once."""

    whole: Paired
    window: Window

    @property
    def length(self) -> int:
        return len(self.window.read) + len(self.whole.row) + 2


class Pairing:
    def __init__(self, tokenizer: Tokenizer, marks: Marks, cell: int) -> None:
        tokenizer.no_padding()
        tokenizer.no_truncation()
        tokenizer.encode_special_tokens = True  # So "[MASK]" in a document is only text.
        self.tokenizer = tokenizer
        self.marks = marks
        self.cell = cell
        self.heading = lru_cache(maxsize=None)(self._heading)

    def tokens(self, text: str) -> Encoding:
        # Unlike encode(), this lets other threads run meanwhile.
        encoding: Encoding = self.tokenizer.encode_batch([text], add_special_tokens=False)[0]
        return encoding

    def pair(self, text: str, row: Row) -> Paired:
        ids: list[int] = []
        masked, known = [], []
        for column, value in row.items():
            start = len(ids)
            ids += self.heading(column)
            if value is None:
                ids.append(self.marks.mask)
                masked.append(range(start, len(ids)))
            else:
                known.append(value[: self.cell * _CHARACTERS_PER_TOKEN])
                ids += self.tokens(known[-1]).ids[: self.cell]
            ids.append(self.marks.separator)
        tokens = self.tokens(text if masked else "")
        offsets = tokens.offsets
        return Paired(tokens.ids, offsets, _parts(text, offsets, known), ids, masked)

    def inputs(self, pairs: Sequence[Pair]) -> dict[str, NDArray[Any]]:
        """The graph's inputs. In each pair, the text's first token is at position 1."""
        shape = len(pairs), max(pair.length for pair in pairs)
        ids, parts = np.full(shape, self.marks.padding, np.int64), np.full(shape, PADDING, np.int64)
        most_masked = max(len(pair.whole.masked) for pair in pairs)
        cells = np.zeros((shape[0], most_masked, shape[1]), np.float32)
        for i, pair in enumerate(pairs):
            whole, read = pair.whole, slice(pair.window.read.start, pair.window.read.stop)
            row, end = pair.length - len(whole.row), pair.length
            ids[i, :end] = [self.marks.start, *whole.text[read], self.marks.separator, *whole.row]
            parts[i, :row], parts[i, row:end] = [TEXT, *whole.parts[read], TEXT], ROW
            for j, cell in enumerate(whole.masked):
                cells[i, j, row + cell.start : row + cell.stop] = 1 / len(cell)
        return {"ids": ids, "parts": parts, "cells": cells}

    def _heading(self, column: str) -> list[int]:
        ids: list[int] = self.tokens(column.replace("_", " ") + ":").ids
        return ids


def windows(length: int, size: int) -> list[Window]:
    """Full windows over `length` tokens. Each overlaps the next by a third or more."""
    starts = [*range(0, length - size, size - size // 3), max(length - size, 0)]
    seams = [(one + size + other) // 2 for one, other in pairwise(starts)]
    return [
        Window(range(start, min(start + size, length)), range(first, last))
        for start, first, last in zip(starts, [0, *seams], [*seams, length], strict=True)
    ]


def _parts(text: str, offsets: list[tuple[int, int]], known: list[str]) -> list[int]:
    echoed = np.zeros(len(text) + 1, bool)
    for value in filter(str.strip, known):
        for found in re.finditer(r"\s+".join(map(re.escape, value.split())), text, re.IGNORECASE):
            if not splits_word(text, found.start()) and not splits_word(text, found.end()):
                echoed[found.start() : found.end()] = True
    parts: list[int] = np.where(echoed[[end - 1 for _, end in offsets]], ECHO, TEXT).tolist()
    return parts


def splits_word(text: str, position: int) -> bool:
    """Scripts without letter case often have no spaces either, so they may be cut anywhere."""
    if not 0 < position < len(text):
        return False
    before, after = text[position - 1], text[position]
    return (before.isdigit() and after.isdigit()) or (_has_case(before) and _has_case(after))


def _has_case(character: str) -> bool:
    return character.islower() or character.isupper()
