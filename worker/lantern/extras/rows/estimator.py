"""A table's model, ready to estimate conditions for one request."""

from collections.abc import Iterable
from functools import cached_property

from lantern.extras.rows import record as trust
from lantern.extras.rows.axis import Spans, intersection
from lantern.extras.rows.conditions import (
    ColumnTests,
    Unsupported,
    column_of,
    has_range,
    is_equality,
)
from lantern.extras.rows.estimate import Estimate, Model
from lantern.extras.rows.questions import Listed, Questions
from lantern.extras.rows.record import TableState
from lantern.extras.store import ModelStore
from lantern.plan.expression import Expression, unquoted


class Estimator:
    def __init__(self, listed: Listed, models: ModelStore) -> None:
        self._model = models.load(listed.hash or "", Model)
        self._record = record = self._model.record
        self._oid = listed.oid
        self._questions = Questions(models)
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
        return Estimate(
            self._model,
            {place: self._passing(place, tests) for place, tests in by_column.items()},
            [place for place, tests in by_column.items() if any(map(is_equality, tests))],
            tuple(self._columns[place].name for place in by_column),
        )

    def _place(self, test: Expression) -> int:
        name = unquoted(column_of(test).name)
        if name not in self._places:
            hint = "The view lantern.models lists a model's columns."
            raise Unsupported(f'The model was not trained on the column "{name}".', hint)
        return self._places[name]

    def _passing(self, place: int, tests: list[Expression]) -> Spans:
        axis = self._model.axes[place]
        column = ColumnTests(axis, self._columns[place], self._questions)
        return intersection([column.truth(test).true for test in tests], axis.length)
