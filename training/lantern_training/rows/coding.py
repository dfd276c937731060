"""From a column's sampled values to the few hundred codes that the network learns."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from lantern.models.rows.record import Coding, ColumnType

Integers = NDArray[np.int64]

MOST_VALUES = 1024  # Up to here, every value is listed and has a code of its own.
BUCKETS = 256
_SEEN_BY_CHANCE = 3  # A value that is sampled no more often may be as rare as any.
_DETERMINED_SHARE = 0.98


@dataclass
class Sampled:
    """One column of the sample."""

    type: ColumnType
    values: list[str]  # Distinct and ascending.
    ranks: Integers  # For each row, the place of its value; NULL comes after the last.

    @property
    def has_many_values(self) -> bool:
        return len(self.values) > MOST_VALUES


def encode(column: Sampled, table_rows: int) -> tuple[Coding, Integers]:
    """The column's coding, and each row's code."""
    counts = np.bincount(column.ranks, minlength=len(column.values) + 1)
    ends = counts.cumsum()
    starts = ends - counts
    listed = coded = np.arange(len(column.values))
    rare = 0.0
    lengths = counts.astype(np.float64)
    if column.has_many_values:
        sampled_share = len(column.ranks) / table_rows
        listed = _landmarks(counts[:-1], MOST_VALUES)
        coded = _landmarks(counts[:-1], BUCKETS)
        rare = _rare_length(counts[:-1], sampled_share)
        if sampled_share < 1:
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
    )
    return coding, edges.searchsorted(starts, side="right")[column.ranks] - 1


def determines(column: Sampled, other: Sampled) -> bool:
    """Do rows that share a value in `column` share one in `other`? Keys prove nothing."""
    seen = np.zeros(len(column.values) + 1, np.int64)
    seen[column.ranks] = other.ranks
    repeats = len(column.ranks) - len(seen)
    exceptions = np.count_nonzero(seen[column.ranks] != other.ranks)
    by_chance = 1 - np.bincount(other.ranks).max() / len(other.ranks)
    return bool(repeats >= 100 and exceptions < (1 - _DETERMINED_SHARE) * repeats * by_chance)


def _landmarks(counts: Integers, parts: int) -> Integers:
    """The values at which the rows divide evenly, which take in all that fill a part alone."""
    ends = counts.cumsum()
    return np.unique(ends.searchsorted(np.linspace(0, ends[-1], parts + 1)))


def _rare_length(counts: Integers, sampled_share: float) -> float:
    """The sampled rows of an average uncommon value, by Haas and Stokes's distinct count."""
    rare = counts[counts * MOST_VALUES < counts.sum()]
    singles = np.count_nonzero(rare == 1)
    return float((rare.sum() - singles * (1 - sampled_share)) / len(rare))
