"""Sets of rows, as stretches of a column's axis."""

from bisect import bisect_left
from collections.abc import Iterable

Span = tuple[float, float]
Spans = list[Span]  # Ascending, apart, and none of them empty.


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
