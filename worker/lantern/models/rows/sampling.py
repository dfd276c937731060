"""Progressive sampling: the share of rows that pass a test on each of several columns."""

from collections.abc import Mapping, Sequence
from itertools import accumulate

import numpy as np
from numpy.typing import NDArray

from lantern.models.runtime import Graph

Floats = NDArray[np.float64]

# Samples are drawn evenly and alike ones share a row, so few do the work of the paper's thousands.
SAMPLES = 128


class Sampler:
    def __init__(self, graph: Graph, sizes: Sequence[int]) -> None:
        self._graph = graph
        self._sizes = sizes
        self._offsets = [0, *accumulate(sizes)]

    def share(self, coverages: Mapping[int, Floats]) -> float:
        """`coverages` gives, by column, the share of each code that passes. Always the same."""
        # A column's size is its wildcard's code, which the columns without a test keep.
        rows = np.array([self._sizes], dtype=np.int64)
        weights = np.ones(1)
        columns = sorted(coverages)
        for column in columns:
            passing = weights[:, None] * self._chances(rows, column) * coverages[column]
            if column == columns[-1] or not passing.any():
                break
            picks, weights = _draw(passing.ravel())
            rows = rows[picks // self._sizes[column]]
            rows[:, column] = picks % self._sizes[column]
        return float(passing.sum())

    def _chances(self, rows: NDArray[np.int64], column: int) -> NDArray[np.float32]:
        codes = np.arange(*self._offsets[column : column + 2], dtype=np.int64)
        return self._graph.run(rows=rows, column=np.array([column], np.int64), codes=codes)[0]


def _draw(masses: Floats) -> tuple[NDArray[np.intp], Floats]:
    """All the outcomes if they are few, or else a systematic sample with the same total mass."""
    (possible,) = masses.nonzero()
    if len(possible) <= SAMPLES:
        return possible, masses[possible]
    running = masses[possible].cumsum()
    step = running[-1] / SAMPLES
    # The golden ratio keeps the points from falling in step with the rows.
    points = np.arange(SAMPLES) + (np.arange(1, SAMPLES + 1) * 0.6180339887) % 1
    picks, counts = np.unique(running.searchsorted(points * step), return_counts=True)
    return possible[picks], counts * step
