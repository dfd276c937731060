"""From the rows that pass in each column to the rows that pass in all of them."""

from collections.abc import Callable, Mapping, Sequence
from itertools import accumulate
from math import expm1, prod

import numpy as np
from numpy.typing import NDArray

from lantern.extras.bundle import Bundle
from lantern.extras.onnx import Graph
from lantern.extras.rows import KIND
from lantern.extras.rows.axis import Axis, Spans, complement, contains, intersection, measure, union
from lantern.extras.rows.record import GRAPH, Record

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


class Model:
    """What is shared by all connections."""

    def __init__(self, bundle: Bundle) -> None:
        self.record = bundle.record(KIND, Record)
        self.axes = [Axis(coding) for coding in self.record.columns]
        self.sampler = Sampler(Graph(bundle.part(GRAPH)), [axis.codes for axis in self.axes])

    def try_out(self) -> None:
        self.sampler.share({0: np.ones(self.axes[0].codes)})


class Estimate:
    def __init__(
        self, model: Model, passing: dict[int, Spans], equal: list[int], columns: tuple[str, ...]
    ) -> None:
        """`passing` is by the columns' places, and `equal` has those tested with = or IN."""
        self._model = model
        self._passing = passing
        self._assumes_match = False
        self.columns = columns
        self.if_independent = model.record.rows * prod(self._shares())
        for place in equal:
            for other in model.axes[place].coding.determines:
                if place in passing and other in passing:
                    self._fold(other, into=place)
        self.rows = self._rows(np.asarray)

    def at_least(self) -> float:
        """Rare values share a code, and the network cannot tell which of them go with what."""
        return 0 if self._assumes_match else self._rows(np.floor)

    def at_most(self) -> float:
        return self._rows(np.ceil)

    def _shares(self) -> list[float]:
        axes = self._model.axes
        return [measure(spans) / axes[place].length for place, spans in self._passing.items()]

    def _rows(self, rounded: Callable[[Floats], Floats]) -> float:
        """A column's own distribution is known, so one column needs no network."""
        axes, total = self._model.axes, self._model.record.rows
        most = total * min(self._shares(), default=1)
        if len(self._passing) < 2 or not most:
            return most
        coverages = {at: rounded(axes[at].coverage(it)) for at, it in self._passing.items()}
        return min(most, _given_any(total * self._model.sampler.share(coverages)))

    def _fold(self, other: int, into: int) -> None:
        """Decide the test on a determined column for each value of the one that determines it."""
        axis, determined = self._model.axes[into], self._model.axes[other]
        spans, wanted = self._passing[into], self._passing.pop(other)
        implied, places = axis.coding.determines[other], axis.listed_in(spans)
        failing = union(
            axis.span(it) for it in places if not contains(wanted, determined.span(implied[it]))
        )
        # A value that the sample missed is taken to fit.
        self._assumes_match |= measure(spans) > measure(union(map(axis.span, places)))
        self._passing[into] = intersection([spans, complement(failing, axis.length)], axis.length)


def _given_any(rows: float) -> float:
    """The mean of a Poisson count that is not zero. Like the planner, assume that a row matches."""
    return rows / -expm1(-rows) if rows > 0 else 0.0
