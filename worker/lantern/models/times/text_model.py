"""Predicts a statement's execution time from its text alone, by support vector regression."""

from collections.abc import Mapping, Sequence
from math import exp

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from lantern.models.bundle import Bundle
from lantern.models.runtime import Graph
from lantern.models.times import TEXT_KIND, syntax

GRAPH = "regression.onnx"


class Record(Struct):
    features: list[str]
    corpus: dict[int, float]  # Each word's probability, by its hash.
    kinds: list[str]  # Of the statements that it learned from.


def vectors(
    readings: Sequence[syntax.Reading], features: Sequence[str], corpus: Mapping[int, float]
) -> NDArray[np.float32]:
    found = (reading.features(corpus) for reading in readings)
    return np.log1p(np.array([[it.get(name, 0) for name in features] for it in found], np.float32))


class TextModel:
    def __init__(self, bundle: Bundle) -> None:
        self._record = bundle.record(TEXT_KIND, Record)
        self._graph = Graph(bundle.part(GRAPH))

    def predict(self, statement: str) -> float | None:
        """Milliseconds; None for a kind of statement that it has not seen, or cannot parse."""
        reading, record = syntax.read(statement), self._record
        if reading is None or reading.kind not in record.kinds:
            return None
        (times,) = self._graph.run(features=vectors([reading], record.features, record.corpus))
        return exp(times[0])

    def try_out(self) -> None:
        self._graph.run(features=np.zeros((1, len(self._record.features)), np.float32))
