"""Running a text model."""

import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer

from lantern.extras.bundle import Bundle, damaged
from lantern.extras.hybrid.pairing import Pair, Pairing, Row, splits_word, windows
from lantern.extras.hybrid.record import GRAPH, KIND, TOKENIZER, Record
from lantern.extras.hybrid.values import spellings
from lantern.extras.onnx import Graph

OUTSIDE, BEGIN, INSIDE = range(3)

Answer = str | list[str] | None
Document = tuple[str | None, Mapping[str, str]]  # A text, and its row's known cells.

_BATCH_TOKENS = 1024  # More gains nothing on a CPU, and delays a cancel.
_MOST_THREADS = 4


def best_spans(
    text: str,
    offsets: Sequence[tuple[int, int]],
    scores: NDArray[np.float32],
    several: Sequence[bool],
) -> list[list[tuple[int, int]]]:
    """For each cell, the spans of its likeliest tagging that keeps words whole, in text order.

    `scores` is by cell, token and tag. A cell has one span at most, unless it takes `several`.
    """
    firsts = [i for i, (start, _) in enumerate(offsets) if not i or not splits_word(text, start)]
    starts = [offsets[i][0] for i in firsts]
    ends = [offsets[i - 1][1] for i in [*firsts[1:], len(offsets)]]
    gains = scores - scores[..., OUTSIDE, None]
    inside = np.add.reduceat(gains[..., INSIDE], firsts, axis=1)
    begin = inside + gains[:, firsts, BEGIN] - gains[:, firsts, INSIDE]
    return [
        [(starts[first], ends[last]) for first, last in _viterbi(*of_cell)]
        for of_cell in zip(begin.tolist(), inside.tolist(), several, strict=True)
    ]


class _Path(NamedTuple):
    """A tagging, known by its last span."""

    total: float
    first: int = 0
    last: int = 0
    before: "_Path | None" = None


def _viterbi(begin: list[float], inside: list[float], several: bool) -> list[tuple[int, int]]:
    """The first and last word of each span. A word outside all spans scores 0."""
    best = nothing = _Path(0.0)
    unfinished = _Path(-np.inf)
    for word, (opening, continuing) in enumerate(zip(begin, inside, strict=True)):
        before = best if several else nothing
        opened, continued = before.total + opening, unfinished.total + continuing
        if opened >= continued:
            unfinished = _Path(opened, word, word, before)
        else:
            unfinished = _Path(continued, unfinished.first, word, unfinished.before)
        if unfinished.total > best.total:
            best = unfinished
    spans = []
    while best.before is not None:
        spans.append((best.first, best.last))
        best = best.before
    return spans[::-1]


class _Reading:
    """One document, whose scores are filled in window by window."""

    def __init__(self, text: str, row: Row, pairing: Pairing) -> None:
        self.text = text
        self.wanted = [column for column, value in row.items() if value is None]
        self.paired = pairing.pair(text, row)
        self.scores = np.zeros((len(self.wanted), len(self.paired.text), 3), np.float32)


class _Piece(NamedTuple):
    reading: _Reading
    pair: Pair


class Extractor:
    def __init__(self, bundle: Bundle) -> None:
        self.record = bundle.record(KIND, Record)
        self._pairing = Pairing(_tokenizer(bundle), self.record.marks, self.record.cell)
        # Half of the cores at most: the rest are for the server and for narrations.
        threads = min(max((os.cpu_count() or 1) // 2, 1), _MOST_THREADS)
        self._graph = Graph(bundle.part(GRAPH), threads)

    def try_out(self) -> None:
        self.extract([("A text.", {})])

    def extract(
        self,
        documents: Sequence[Document],
        on_progress: Callable[[], object] = lambda: None,
        types: Mapping[str, str] | None = None,
    ) -> list[dict[str, Answer]]:
        """For each document, the attributes that are not known, as spans of it.

        `on_progress` may raise. `types` are those to be read from the spans, if not the model's.
        """
        types = {**self.record.types, **(types or {})}
        keys = [(text or "", tuple(self._row(known).items())) for text, known in documents]
        readings = {
            key: _Reading(key[0], dict(key[1]), self._pairing) for key in dict.fromkeys(keys)
        }
        pieces = [
            _Piece(reading, Pair(reading.paired, window))
            for reading in readings.values()
            if reading.paired.text
            for window in windows(len(reading.paired.text), self.record.window)
        ]
        for batch in _batches(pieces):
            on_progress()
            self._score(batch)
        answers = {key: self._answers(reading, types) for key, reading in readings.items()}
        return [answers[key] for key in keys]

    def _row(self, known: Mapping[str, str]) -> Row:
        """Every unknown attribute is masked, so that no answer depends on which are asked for."""
        context = {column: known[column] for column in self.record.context if column in known}
        return {**context, **{column: known.get(column) for column in self.record.attributes}}

    def _score(self, batch: Sequence[_Piece]) -> None:
        (scores,) = self._graph.run(**self._pairing.inputs([piece.pair for piece in batch]))
        for piece, of_piece in zip(batch, scores, strict=True):
            read, trusted = piece.pair.window
            first = 1 + trusted.start - read.start
            piece.reading.scores[:, trusted.start : trusted.stop] = of_piece[
                : len(piece.reading.wanted), first : first + len(trusted)
            ]

    def _answers(self, reading: _Reading, types: Mapping[str, str]) -> dict[str, Answer]:
        if not reading.paired.text:
            return dict.fromkeys(reading.wanted)
        several = [attribute in self.record.several for attribute in reading.wanted]
        spans = best_spans(reading.text, reading.paired.offsets, reading.scores, several)
        return {
            attribute: self._answer(
                attribute, [_whole(reading.text, types.get(attribute, "text"), *it) for it in found]
            )
            for attribute, found in zip(reading.wanted, spans, strict=True)
        }

    def _answer(self, attribute: str, spans: list[str]) -> Answer:
        values: dict[str, str] = {}
        for span in filter(None, spans):
            value = self._trimmed(attribute, span)
            values.setdefault(value.casefold(), value)
        if not values:
            return None
        found = list(values.values())
        return found if attribute in self.record.several else found[0]

    def _trimmed(self, attribute: str, value: str) -> str:
        for ending in self.record.endings.get(attribute, ()):
            if value[-len(ending) :].lower() == ending and len(value) > len(ending):
                return value[: -len(ending)]
        return value


def _whole(text: str, type: str, start: int, end: int) -> str:
    """A model may tag only the "150.00" of "1,150.00", which would read as another number."""
    for found in spellings(text, type, start, end):
        start, end = min(start, found.start()), max(end, found.end())
    return text[start:end].strip()


def _batches(pieces: list[_Piece]) -> Iterator[list[_Piece]]:
    """Of like lengths, so that little of a batch is padding."""
    batch: list[_Piece] = []
    for piece in sorted(pieces, key=lambda piece: piece.pair.length):
        if batch and (len(batch) + 1) * piece.pair.length > _BATCH_TOKENS:
            yield batch
            batch = []
        batch.append(piece)
    if batch:
        yield batch


def _tokenizer(bundle: Bundle) -> Tokenizer:
    os.environ["TOKENIZERS_PARALLELISM"] = "false"  # Or it starts a thread for each core.
    content = bundle.part(TOKENIZER)
    try:
        return Tokenizer.from_buffer(content)
    except ValueError as error:
        raise damaged("Its tokenizer cannot be read") from error
