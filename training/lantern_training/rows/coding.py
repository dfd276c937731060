"""From a column's sampled values to the few hundred codes that the network learns."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from lantern.extras.rows.record import Coding, ColumnType

Integers = NDArray[np.int64]

MOST_VALUES = 1024  # Up to here, every value is listed and has a code of its own.
BUCKETS = 256
_SEEN_BY_CHANCE = 3  # A value that is sampled no more often may be as rare as any.
_MOST_DETERMINING = 50_000  # Values of a column that determines others. They are all stored.
_EXCEPTIONS = 0.02  # As a share of those that unrelated columns would have.


@dataclass
class Sampled:
    """One column of the sample."""

    type: ColumnType
    values: list[str]  # Distinct and ascending.
    ranks: Integers  # For each row, the place of its value; NULL comes after the last.

    @property
    def has_many_values(self) -> bool:
        return len(self.values) > MOST_VALUES


def encode_all(columns: list[Sampled], table_rows: int) -> tuple[list[Coding], Integers]:
    """Each column's coding, and each row's codes."""
    determined = [_determined(column, columns) for column in columns]
    in_full = {it for place, found in enumerate(determined) if found for it in (place, *found)}
    codings, codes = [], []
    for place, column in enumerate(columns):
        coding, column_codes = _encode(column, table_rows, list_all=place in in_full)
        coding.determines = determined[place]
        codings.append(coding)
        codes.append(column_codes)
    return codings, np.stack(codes, axis=1)


def _encode(column: Sampled, table_rows: int, list_all: bool) -> tuple[Coding, Integers]:
    counts = np.bincount(column.ranks, minlength=len(column.values) + 1)
    ends = counts.cumsum()
    starts = ends - counts
    listed = coded = np.arange(len(column.values))
    rare = unseen = 0.0
    lengths = counts.astype(np.float64)
    if column.has_many_values:
        sampled_share = len(column.ranks) / table_rows
        listed = listed if list_all else _landmarks(counts[:-1], MOST_VALUES)
        coded = _landmarks(counts[:-1], BUCKETS)
        if sampled_share < 1 or not list_all:
            rare = _rare_length(counts[:-1], sampled_share)
        if sampled_share < 1:
            unseen = min(rare, 0.5)
            lengths = np.where(counts <= _SEEN_BY_CHANCE, np.minimum(counts, rare), counts)
    common = coded[counts[coded] * BUCKETS >= ends[-1]]
    edges = np.unique([0, *starts[common], *ends[coded], ends[-1]])
    coding = Coding(
        column.type,
        [column.values[place] for place in listed],
        (ends - lengths)[listed].tolist(),
        ends[listed].astype(float).tolist(),
        edges.astype(float).tolist(),
        rare,
        unseen,
    )
    return coding, edges.searchsorted(starts, side="right")[column.ranks] - 1


def _determined(column: Sampled, columns: list[Sampled]) -> dict[int, list[int]]:
    """The network cannot learn what follows from a rare value, as a town does from a postcode."""
    filled = column.ranks < len(column.values)
    ranks = column.ranks[filled]
    repeats = len(ranks) - len(column.values)  # A key determines everything, and proves nothing.
    if not MOST_VALUES < len(column.values) <= min(_MOST_DETERMINING, repeats):
        return {}
    found = {}
    for place, other in enumerate(columns):
        if other is not column and len(other.values) <= _MOST_DETERMINING:
            others = other.ranks[filled]
            usual = _usual(ranks, others)
            by_chance = repeats * (1 - np.bincount(others).max() / len(others))
            if np.count_nonzero(usual[ranks] != others) < _EXCEPTIONS * by_chance:
                found[place] = usual.tolist()
    return found


def _usual(ranks: Integers, others: Integers) -> Integers:
    """For each rank, the other that most often goes with it."""
    width = others.max() + 1
    pairs, counts = np.unique(ranks * width + others, return_counts=True)
    pairs = pairs[np.lexsort((-counts, pairs // width))]
    _, firsts = np.unique(pairs // width, return_index=True)
    usual: Integers = pairs[firsts] % width
    return usual


def _landmarks(counts: Integers, parts: int) -> Integers:
    """The values at which the rows divide evenly, which take in all that fill a part alone."""
    ends = counts.cumsum()
    return np.unique(ends.searchsorted(np.linspace(0, ends[-1], parts + 1)))


def _rare_length(counts: Integers, sampled_share: float) -> float:
    """The sampled rows of an average uncommon value, by Haas and Stokes's distinct count."""
    rare = counts[counts * MOST_VALUES < counts.sum()]
    singles = np.count_nonzero(rare == 1)
    return float((rare.sum() - singles * (1 - sampled_share)) / len(rare))
