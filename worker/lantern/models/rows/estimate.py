"""From the rows that pass in each column to the rows that pass in all of them."""

from collections.abc import Callable
from math import expm1, prod

import numpy as np

from lantern.models.bundle import Bundle
from lantern.models.rows import KIND
from lantern.models.rows.axis import Axis
from lantern.models.rows.record import GRAPH, Record
from lantern.models.rows.sampling import Floats, Sampler
from lantern.models.rows.spans import Spans, complement, contains, intersection, measure, union
from lantern.models.runtime import Graph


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
