"""How well a model fills the cells of examples that it did not learn from."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from lantern.extras.hybrid.extractor import Answer, Extractor
from lantern.extras.hybrid.record import Record
from lantern.extras.hybrid.values import read
from lantern_training.text.examples import Example, comparable


class Score(NamedTuple):
    """Counts of values. One is right if it equals a label, whatever their letter case."""

    right: int = 0
    given: int = 0
    wanted: int = 0

    @property
    def f1(self) -> float | None:
        return 2 * self.right / (self.given + self.wanted) if self.given + self.wanted else None


def total(scores: Iterable[Score]) -> Score:
    return Score(*map(sum, zip(*scores, strict=True)))


def score(extractor: Extractor, examples: Sequence[Example]) -> dict[str, Score]:
    """By attribute. A label that is not in its text counts too: a query would miss it."""
    record = extractor.record
    answers = extractor.extract([(it.text, _known(it, record.context)) for it in examples])
    return {
        column: total(
            _of_cell(answer[column], example.cells[column], record, column)
            for example, answer in zip(examples, answers, strict=True)
        )
        for column in record.attributes
    }


def _known(example: Example, context: Sequence[str]) -> dict[str, str]:
    return {column: example.written(column) for column in context if example.cells[column]}


def _of_cell(answer: Answer, labels: Sequence[str], record: Record, column: str) -> Score:
    type, conventions = record.types.get(column, "text"), record.conventions.get(column, ())
    spans = [answer] if isinstance(answer, str) else answer or []
    values = [read(span, type, conventions) for span in spans]
    given = set() if None in values else {comparable(it, type) for it in values if it}
    wanted = {comparable(label, type) for label in labels}
    return Score(len(given & wanted), len(given), len(wanted))
