"""From the tags' scores to spans of the text."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

OUTSIDE, BEGIN, INSIDE = range(3)


def splits_word(text: str, position: int) -> bool:
    """Scripts without letter case often have no spaces either, so they may be cut anywhere."""
    if not 0 < position < len(text):
        return False
    before, after = text[position - 1], text[position]
    return (before.isdigit() and after.isdigit()) or (_has_case(before) and _has_case(after))


def best_spans(
    text: str,
    offsets: Sequence[tuple[int, int]],
    scores: NDArray[np.float32],
    several: Sequence[bool],
) -> list[list[tuple[int, int]]]:
    """For each cell, the spans of its likeliest tagging that keeps words whole, in text order.

    `scores` is by cell, token and tag. A cell has one span at most, unless it takes `several`.
    """
    firsts = [i for i, (start, _) in enumerate(offsets) if not i or not splits_word(text, start)]
    starts = [offsets[i][0] for i in firsts]
    ends = [offsets[i - 1][1] for i in [*firsts[1:], len(offsets)]]
    gains = scores - scores[..., OUTSIDE, None]
    inside = np.add.reduceat(gains[..., INSIDE], firsts, axis=1)
    begin = inside + gains[:, firsts, BEGIN] - gains[:, firsts, INSIDE]
    return [
        [(starts[first], ends[last]) for first, last in _viterbi(*of_cell)]
        for of_cell in zip(begin.tolist(), inside.tolist(), several, strict=True)
    ]


class _Path(NamedTuple):
    """A tagging, known by its last span."""

    total: float
    first: int = 0
    last: int = 0
    before: "_Path | None" = None


def _viterbi(begin: list[float], inside: list[float], several: bool) -> list[tuple[int, int]]:
    """The first and last word of each span. A word outside all spans scores 0."""
    best = nothing = _Path(0.0)
    unfinished = _Path(-np.inf)
    for word, (opening, continuing) in enumerate(zip(begin, inside, strict=True)):
        before = best if several else nothing
        opened, continued = before.total + opening, unfinished.total + continuing
        if opened >= continued:
            unfinished = _Path(opened, word, word, before)
        else:
            unfinished = _Path(continued, unfinished.first, word, unfinished.before)
        if unfinished.total > best.total:
            best = unfinished
    spans = []
    while best.before is not None:
        spans.append((best.first, best.last))
        best = best.before
    return spans[::-1]


def _has_case(character: str) -> bool:
    return character.islower() or character.isupper()
