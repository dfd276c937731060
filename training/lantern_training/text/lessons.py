"""Examples as batches: some cells masked, and for each of those a tag on every token."""

import random
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from lantern.extras.hybrid.extractor import BEGIN, INSIDE, OUTSIDE
from lantern.extras.hybrid.pairing import Pair, Pairing, Row, windows
from lantern_training.text.examples import Example
from lantern_training.text.variation import Variation

UNGRADED = -100
BATCH_PAIRS = 8
_BATCHES_SORTED_TOGETHER = 8
_MOST_PRETRAINING_CELLS = 10
_PARTLY_KNOWN_SHARE = 0.15
_CONTEXT_SHARE = 0.8


class Batch(NamedTuple):
    inputs: dict[str, Tensor]
    tags: Tensor  # By pair, masked cell and position.


class Lesson(NamedTuple):
    pair: Pair
    tags: NDArray[np.int64]  # By masked cell and token of the text.


@dataclass
class Pretraining:
    """Any rows and texts: random cells are masked, among those that the text could give."""

    examples: Sequence[Example]

    @property
    def widest(self) -> list[str]:
        """The columns of the longest row that there can be."""
        columns = {column for example in self.examples for column in example.cells}
        return sorted(columns, key=lambda it: (len(it), it))[-_MOST_PRETRAINING_CELLS:]

    def row(self, example: Example) -> Row:
        columns = random.sample(
            list(example.cells), min(len(example.cells), _MOST_PRETRAINING_CELLS)
        )
        hidden = [it for it in columns if not example.absent(it) and random.random() < 0.75]
        shown = [it for it in columns if example.cells[it] or it in hidden]
        return {it: None if it in hidden else example.written(it) for it in shown}


@dataclass
class FineTuning:
    """Rows as a query has them: the attributes masked, but now and then some of them known."""

    examples: Sequence[Example]
    attributes: Sequence[str]
    context: Sequence[str]

    def row(self, example: Example) -> Row:
        known = [column for column in self.context if random.random() < _CONTEXT_SHARE]
        row: dict[str, str | None] = {it: example.written(it) for it in known if example.cells[it]}
        row |= dict.fromkeys(self.attributes)
        if random.random() < _PARTLY_KNOWN_SHARE:
            for column in random.sample(self.attributes, random.randrange(len(self.attributes))):
                row[column] = example.written(column) or None
        return row


@dataclass
class Course:
    stage: Pretraining | FineTuning
    variation: Variation
    pairing: Pairing
    window: int

    def batches(self, count: int) -> list[Batch]:
        lessons: list[Lesson] = []
        while len(lessons) < count * BATCH_PAIRS:
            for example in random.sample(self.stage.examples, len(self.stage.examples)):
                if len(lessons) < count * BATCH_PAIRS:
                    lessons += self._lessons(self.variation.vary(example))
        batches = [self._batch(group) for group in _alike(lessons[: count * BATCH_PAIRS])]
        return random.sample(batches, len(batches))

    def _lessons(self, example: Example) -> list[Lesson]:
        row = self.stage.row(example)
        masked = [column for column, value in row.items() if value is None]
        if not masked:
            return []
        paired = self.pairing.pair(example.text, row)
        tags = np.stack([_tags(example, column, paired.offsets) for column in masked])
        lessons = [
            Lesson(Pair(paired, window), tags[:, window.read.start : window.read.stop])
            for window in windows(len(paired.text), self.window)
        ]
        return _balanced(lessons)

    def _batch(self, lessons: Sequence[Lesson]) -> Batch:
        inputs = self.pairing.inputs([lesson.pair for lesson in lessons])
        tags = np.full(inputs["cells"].shape, UNGRADED)
        for i, lesson in enumerate(lessons):
            cells, tokens = lesson.tags.shape
            tags[i, :cells, 1 : 1 + tokens] = lesson.tags
        return Batch(
            {name: torch.from_numpy(it) for name, it in inputs.items()}, torch.tensor(tags)
        )


def _tags(example: Example, column: str, offsets: list[tuple[int, int]]) -> NDArray[np.int64]:
    """A value that was not found may be there in other words, so nothing counts as outside it."""
    tags = np.full(len(offsets), UNGRADED if example.absent(column) else OUTSIDE)
    starts, ends = np.array(offsets).reshape(-1, 2).T
    for mention in example.mentions:
        if mention.column == column:
            covered = np.flatnonzero((starts < mention.end) & (ends > mention.start))
            tags[covered] = INSIDE
            tags[covered[:1]] = BEGIN
    return tags


def _balanced(lessons: list[Lesson]) -> list[Lesson]:
    """Most windows of a long text hold no value; a few of those teach enough."""
    with_values = [lesson for lesson in lessons if (lesson.tags > OUTSIDE).any()]
    without = [lesson for lesson in lessons if not (lesson.tags > OUTSIDE).any()]
    return with_values + random.sample(without, min(len(without), len(with_values) + 1))


def _alike(lessons: list[Lesson]) -> list[list[Lesson]]:
    """Groups of like lengths, which need little padding."""
    step = BATCH_PAIRS * _BATCHES_SORTED_TOGETHER
    ordered = [
        lesson
        for start in range(0, len(lessons), step)
        for lesson in sorted(lessons[start : start + step], key=lambda it: it.pair.length)
    ]
    return [ordered[start : start + BATCH_PAIRS] for start in range(0, len(ordered), BATCH_PAIRS)]
