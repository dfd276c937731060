"""Where values lie among a column's rows, and how much of each code a set of rows covers."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable, Sequence
from decimal import Decimal
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from lantern.extras.rows.record import Coding, number

Span = tuple[float, float]
Spans = list[Span]  # Ascending, apart, and none of them empty.

# For each text: how many of the listed values are not above it, and whether the last is equal.
Ranker = Callable[[Sequence[str]], Sequence[tuple[int, bool]]]


def union(spans: Iterable[Span]) -> Spans:
    merged: Spans = []
    for start, end in sorted(spans):
        if merged and start <= merged[-1][1]:
            merged[-1] = merged[-1][0], max(end, merged[-1][1])
        elif start < end:
            merged.append((start, end))
    return merged


def complement(spans: Spans, length: float) -> Spans:
    """What is left of the axis from 0 to `length`."""
    starts = [0.0, *(end for _, end in spans)]
    ends = [*(min(start, length) for start, _ in spans), length]
    return [(start, end) for start, end in zip(starts, ends, strict=True) if start < end]


def intersection(sets: Iterable[Spans], length: float) -> Spans:
    return complement(union(span for spans in sets for span in complement(spans, length)), length)


def measure(spans: Spans) -> float:
    return sum(end - start for start, end in spans)


def contains(spans: Spans, span: Span) -> bool:
    """Whether the middle of `span` is in the set."""
    middle = sum(span) / 2
    after = bisect_left(spans, (middle,))
    return after > 0 and middle < spans[after - 1][1]


class Axis:
    def __init__(self, coding: Coding) -> None:
        self.coding = coding
        self.type = coding.type
        self.length = coding.edges[-1]
        self.filled = coding.ends[-1] if coding.ends else 0.0  # Where the NULLs begin.
        self.codes = len(coding.edges) - 1
        self._edges = np.array(coding.edges, dtype=np.float64)
        is_numeric = self.type.kind in ("number", "time")
        self._numbers = [number(value) for value in coding.values] if is_numeric else []
        self._places = {} if is_numeric else {text: i for i, text in enumerate(coding.values)}

    def of_number(self, value: Decimal) -> Span:
        rank = bisect_right(self._numbers, value)
        if rank and self._numbers[rank - 1] == value:
            return self.span(rank - 1)
        if not 0 < rank < len(self._numbers):
            return self._unlisted(rank, 0)
        below, above = self._numbers[rank - 1 : rank + 1]
        return self._unlisted(rank, float((value - below) / (above - below)))

    def of_texts(self, texts: Sequence[str], ordered: bool, rank: Ranker) -> list[Span]:
        """Only the server knows a collation, so it is asked wherever the order matters."""
        spans = {text: self.span(self._places[text]) for text in texts if text in self._places}
        unlisted = [text for text in texts if text not in spans]
        if unlisted and (ordered or self.coding.rare or not self.type.bytewise):
            for text, (place, equal) in zip(unlisted, rank(unlisted), strict=True):
                # Neighbours in an IN list must not fall on the same rows.
                part = 0.5 if ordered else crc32(text.encode()) / 2**32
                spans[text] = self.span(place - 1) if equal else self._unlisted(place, part)
        return [spans.get(text, (0.0, 0.0)) for text in texts]

    def coverage(self, spans: Spans) -> NDArray[np.float64]:
        """For each code, the share of its rows that are in the set."""
        bounds = np.array(spans).ravel()
        steps = np.diff(bounds, prepend=0)
        steps[::2] = 0
        covered = np.interp(self._edges, bounds, steps.cumsum())
        shares: NDArray[np.float64] = np.diff(covered) / np.diff(self._edges)
        return shares.round(9)

    def listed_in(self, spans: Spans) -> list[int]:
        """The places of the listed values that are wholly in the set."""
        starts, ends = self.coding.starts, self.coding.ends
        ranges = (
            range(bisect_left(starts, start), bisect_right(ends, end)) for start, end in spans
        )
        return [place for places in ranges for place in places]

    def span(self, place: int) -> Span:
        """Of a listed value, or of NULL."""
        if place == len(self.coding.values):
            return self.filled, self.length
        return self.coding.starts[place], self.coding.ends[place]

    def _unlisted(self, rank: int, part: float) -> Span:
        """A value that lies `part` of the way from one listed value to the next."""
        low = self.coding.ends[rank - 1] if rank else 0.0
        high = self.coding.starts[rank] if rank < len(self.coding.starts) else low
        length = min(self.coding.rare, high - low)
        if 0 < rank < len(self.coding.starts):
            length = max(length, self.coding.unseen)
        start = low + part * (high - low - length)
        return start, start + length
