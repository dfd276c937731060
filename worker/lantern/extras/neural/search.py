"""Beam search over the encoder and the decoder's step, for many acts in one batch."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from lantern.extras.neural.lexicon import BREAK, PAD, START
from lantern.extras.onnx import Graph

WIDTH = 4
# A hypothesis that is e^4 times less likely than its act's best is not worth a row of the batch.
_MARGIN = 4.0
_MOST_TOKENS_A_PHRASE = 40


class _Hypothesis(NamedTuple):
    score: float
    tokens: tuple[int, ...]
    act: int
    place: int  # How many phrases it has finished.
    row: int  # Of its state in the decoder's latest output.


def search(encoder: Graph, decoder: Graph, sources: Sequence[list[int]]) -> list[tuple[int, ...]]:
    """The likeliest output for each source; empty where the model did not come to an end."""
    lengths = [len(source) - 1 for source in sources]
    padded = np.array([source + [PAD] * (max(lengths) + 1 - len(source)) for source in sources])
    memory, keys, hidden = encoder.run(source=padded)
    cell = np.zeros_like(hidden)
    best = [_Hypothesis(-np.inf, (START,), act, 0, 0) for act in range(len(sources))]
    live = [_Hypothesis(0.0, (START,), act, 0, act) for act in range(len(sources))]
    while live:
        token, act, place, row = np.array(
            [(it.tokens[-1], it.act, it.place, it.row) for it in live]
        ).T.copy()
        scores, tokens, hidden, cell = decoder.run(
            token=token,
            place=place,
            hidden=hidden[row],
            cell=cell[row],
            source=padded[act],
            memory=memory[act],
            keys=keys[act],
        )
        live = _narrowed(_extended(live, scores.tolist(), tokens.tolist()), lengths, best)
    return [hypothesis.tokens[1:] for hypothesis in best]


def _extended(
    live: list[_Hypothesis], scores: list[list[float]], tokens: list[list[int]]
) -> dict[int, list[_Hypothesis]]:
    beams: dict[int, list[_Hypothesis]] = {}
    for row, (score, before, act, place, _) in enumerate(live):
        beam = beams.setdefault(act, [])
        for gain, token in zip(scores[row], tokens[row], strict=True):
            if gain < scores[row][0] - _MARGIN:
                break
            ended = place + (token == BREAK)
            beam.append(_Hypothesis(score + gain, (*before, token), act, ended, row))
    return beams


def _narrowed(
    beams: dict[int, list[_Hypothesis]], lengths: list[int], best: list[_Hypothesis]
) -> list[_Hypothesis]:
    """Those that go on. One that has finished takes its act's place in `best`, if it earns it."""
    live = []
    for act, beam in beams.items():
        beam.sort(reverse=True)
        for hypothesis in beam[:WIDTH]:
            # A score only falls, so one that trails a finished hypothesis cannot win.
            if not hypothesis.score > max(best[act].score, beam[0].score - _MARGIN):
                break
            if hypothesis.place == lengths[act]:
                best[act] = hypothesis
            elif len(hypothesis.tokens) < _MOST_TOKENS_A_PHRASE * lengths[act]:
                live.append(hypothesis)
    return live
