"""A text paired with a row, as the encoder reads them in training and in use:

[CLS] a window of the text [SEP] name: Alice [SEP] diagnosis: [MASK] [SEP]
"""

from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from tokenizers import Encoding, Tokenizer

from lantern.models.text.record import Marks

Row = Mapping[str, str | None]  # None for a cell that is masked.
_CHARACTERS_PER_TOKEN = 20  # More than enough.


class Cells(NamedTuple):
    ids: list[int]
    masked: list[range]  # Where in `ids` each masked cell lies, with its column's name.


class Window(NamedTuple):
    read: range  # Of the text's tokens.
    trusted: range  # Those that are nearer to this window's middle than to another's.


class Pair(NamedTuple):
    text: list[int]
    cells: Cells

    @property
    def length(self) -> int:
        return len(self.text) + len(self.cells.ids) + 2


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

    def cells(self, row: Row) -> Cells:
        ids: list[int] = []
        masked = []
        for column, value in row.items():
            start = len(ids)
            ids += self.heading(column)
            if value is None:
                ids.append(self.marks.mask)
                masked.append(range(start, len(ids)))
            else:
                ids += self.tokens(value[: self.cell * _CHARACTERS_PER_TOKEN]).ids[: self.cell]
            ids.append(self.marks.separator)
        return Cells(ids, masked)

    def inputs(self, pairs: Sequence[Pair]) -> dict[str, NDArray[Any]]:
        """The graph's inputs. In each pair, the text's first token is at position 1."""
        shape = len(pairs), max(pair.length for pair in pairs)
        ids = np.full(shape, self.marks.padding, np.int64)
        present, in_row = np.zeros(shape, np.int64), np.zeros(shape, np.int64)
        most_masked = max(len(pair.cells.masked) for pair in pairs)
        cells = np.zeros((shape[0], most_masked, shape[1]), np.float32)
        for i, pair in enumerate(pairs):
            row, end = len(pair.text) + 2, pair.length
            ids[i, :end] = [self.marks.start, *pair.text, self.marks.separator, *pair.cells.ids]
            present[i, :end] = in_row[i, row:end] = 1
            for j, cell in enumerate(pair.cells.masked):
                cells[i, j, row + cell.start : row + cell.stop] = 1 / len(cell)
        return {"ids": ids, "present": present, "in_row": in_row, "cells": cells}

    def _heading(self, column: str) -> list[int]:
        ids: list[int] = self.tokens(column.replace("_", " ") + ":").ids
        return ids


def windows(length: int, size: int) -> list[Window]:
    """Full windows over `length` tokens. Each overlaps the next by a third or more."""
    starts = [*range(0, length - size, size - size // 3), max(length - size, 0)]
    seams = [(one + size + other) // 2 for one, other in zip(starts, starts[1:], strict=False)]
    return [
        Window(range(start, min(start + size, length)), range(first, last))
        for start, first, last in zip(starts, [0, *seams], [*seams, length], strict=True)
    ]
