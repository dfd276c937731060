"""A table's model, ready to estimate conditions for one request."""

from collections.abc import Iterable
from functools import cached_property
from math import prod

from msgspec import Struct

from lantern.models.bundle import Bundle
from lantern.models.rows import KIND, trust
from lantern.models.rows.axis import Axis
from lantern.models.rows.conditions import ColumnTests, column_of, has_range, is_equality
from lantern.models.rows.constants import Unsupported
from lantern.models.rows.questions import Listed, Questions
from lantern.models.rows.record import GRAPH, Record, TableState
from lantern.models.rows.sampling import Sampler
from lantern.models.rows.spans import Spans, intersection, measure
from lantern.models.runtime import Graph
from lantern.models.shelf import Shelf
from lantern.plan.expression import Expression


class Model:
    """What is shared by all connections."""

    def __init__(self, bundle: Bundle) -> None:
        self.record = bundle.record(KIND, Record)
        self.axes = [Axis(coding) for coding in self.record.columns]
        self.sampler = Sampler(Graph(bundle.part(GRAPH)), [axis.codes for axis in self.axes])


class Estimate(Struct):
    rows: float
    if_independent: float  # What the columns' own distributions give, multiplied.
    columns: tuple[str, ...]
    may_be_low: bool  # Rare values share a code, which hides how they go with other columns.
    assumes_match: bool  # One column's value was taken to fit another's, which determines it.


class Estimator:
    def __init__(self, listed: Listed, shelf: Shelf, questions: Questions) -> None:
        self._model = shelf.load(listed.hash or "", Model)
        self._record = record = self._model.record
        self._oid = listed.oid
        self._questions = questions
        today = {column.name: column for column in listed.columns}
        self._columns = trust.require_same_columns(
            record, [today.get(name or "") for name in listed.names]
        )
        self._places = {column.name: place for place, column in enumerate(self._columns)}
        # How many of the table's rows one sampled row stands for.
        self.resolution = record.rows / self._model.axes[0].length

    @cached_property
    def state(self) -> TableState:
        return self._questions.state(self._oid)

    @property
    def changed_rows(self) -> float:
        return trust.changed_rows(self._record, self.state)

    def require_unchanged_table(self) -> None:
        if self.changed_rows > trust.MOST_CHANGE * self._record.rows:
            raise trust.outdated("More than a fifth of the table has changed since the training.")

    def orders_text(self, test: Expression) -> bool:
        return has_range(test) and self._columns[self._place(test)].collation is not None

    def estimate(self, tests: Iterable[Expression]) -> Estimate:
        """The rows that pass all of the tests."""
        by_column: dict[int, list[Expression]] = {}
        for test in tests:
            by_column.setdefault(self._place(test), []).append(test)
        passing = {place: self._passing(place, tests) for place, tests in by_column.items()}
        axes, rows = self._model.axes, self._record.rows
        shares = [measure(spans) / axes[place].length for place, spans in passing.items()]
        names = tuple(self._columns[place].name for place in passing)
        estimate = Estimate(rows * prod(shares), rows * prod(shares), names, False, False)
        if len(passing) > 1 and all(shares):
            equal = [place for place, tests in by_column.items() if any(map(is_equality, tests))]
            self._correlate(estimate, passing, equal)
            estimate.rows = min(estimate.rows, rows * min(shares))
        return estimate

    def _correlate(self, estimate: Estimate, passing: dict[int, Spans], equal: list[int]) -> None:
        axes = self._model.axes
        coverages = {place: axes[place].coverage(spans) for place, spans in passing.items()}
        blurred = {place for place, coverage in coverages.items() if coverage.max() < 1}
        for place in equal:
            if place in blurred and place in coverages:
                for implied in set(axes[place].coding.determines).intersection(equal, coverages):
                    del coverages[implied]
        estimate.rows = self._record.rows * self._model.sampler.share(coverages)
        estimate.may_be_low = bool(blurred)
        estimate.assumes_match = len(coverages) < len(passing)

    def _place(self, test: Expression) -> int:
        name = column_of(test).name
        name = name[1:-1].replace('""', '"') if name.startswith('"') else name
        if name not in self._places:
            hint = "The view lantern.models lists a model's columns."
            raise Unsupported(f'The model was not trained on the column "{name}".', hint)
        return self._places[name]

    def _passing(self, place: int, tests: list[Expression]) -> Spans:
        axis = self._model.axes[place]
        column = ColumnTests(axis, self._columns[place], self._questions)
        return intersection([column.truth(test).true for test in tests], axis.length)
