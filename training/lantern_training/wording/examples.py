"""Batches of acts and the wordings to learn for them."""

from collections.abc import Sequence
from random import Random

import torch
from torch import Tensor

from lantern.extras.neural.lexicon import PAD, Act, Lexicon

Batch = tuple[Tensor, Tensor]
Example = tuple[list[int], list[int]]

_HELD_OUT_SHARE = 0.2
_REAL_SHARE = 0.15


class Examples:
    """Real acts, and many more that are strung together from phrases at random.

    Real ones alone would leave out the rare phrases, and the rare places of the common ones.
    """

    def __init__(self, lexicon: Lexicon, acts: Sequence[Act], rng: Random) -> None:
        self._lexicon = lexicon
        self._rng = rng
        acts = rng.sample(acts, len(acts))
        cut = int(_HELD_OUT_SHARE * len(acts))
        self._real = acts[cut:]
        wordings = lexicon.record.wordings
        self._phrases = [phrase for phrase in wordings for _ in range(len(wordings[phrase]) + 1)]
        # Short acts are the commonest, and only their first phrase can have an opener.
        self._lengths = [1, 2, 2, 3, 3, 3, 4, 4, 5] * 3 + [
            *range(1, lexicon.record.most_phrases + 1)
        ]
        self.held_out = acts[:cut] or [self._strung_together() for _ in range(20)]

    def training(self, count: int, size: int) -> list[Batch]:
        batches = _batched([self._example(self._act()) for _ in range(count * size)], size)
        return self._rng.sample(batches, len(batches))

    def validation(self, size: int) -> list[Batch]:
        acts = [*self.held_out, *(self._strung_together() for _ in range(8 * size))]
        return _batched([self._example(act) for act in acts], size)

    def _act(self) -> Act:
        is_real = self._real and self._rng.random() < _REAL_SHARE
        return self._rng.choice(self._real) if is_real else self._strung_together()

    def _strung_together(self) -> Act:
        return tuple(self._rng.choices(self._phrases, k=self._rng.choice(self._lengths)))

    def _example(self, act: Act) -> Example:
        variant = self._rng.randrange(self._lexicon.record.variants)
        return self._lexicon.source(act, variant), self._lexicon.target(act, variant)


def _batched(examples: list[Example], size: int) -> list[Batch]:
    """Those of a like length go together, so that little time is spent on padding."""
    examples.sort(key=lambda example: len(example[1]))
    groups = [examples[start : start + size] for start in range(0, len(examples), size)]
    return [(_padded([s for s, _ in group]), _padded([t for _, t in group])) for group in groups]


def _padded(rows: list[list[int]]) -> Tensor:
    width = max(map(len, rows))
    return torch.tensor([row + [PAD] * (width - len(row)) for row in rows])
