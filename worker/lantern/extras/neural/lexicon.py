"""What a model was taught, as saved beside its weights, and the numbering of its tokens."""

import re
from collections.abc import Iterator, Sequence
from typing import Annotated, Any

from msgspec import Meta, Struct

KIND = "wording"
ENCODER, DECODER = "encoder.onnx", "decoder.onnx"

# The first ids on both sides. BREAK ends each phrase's wording, so the last one ends the sentence.
PAD, START, BREAK = range(3)
_MARKERS = ("<pad>", "<start>", "<break>")
_WORD = re.compile(r"%\(\w+\)s|\w[\w'-]*|\S")

Act = tuple[str, ...]  # The texts of its phrases.


class Record(Struct):
    wordings: dict[str, list[str]]  # By phrase. Each has been screened for the phrase's claims.
    openers: list[str]  # The wordings that fit only at the start of a sentence.
    variants: Annotated[int, Meta(ge=1)]
    most_phrases: int
    training: dict[str, Any] = {}  # The configuration, for the record.
    spellings: dict[str, str] = {}  # By a phrase's id, the text that stands for it in `wordings`.


class Lexicon:
    def __init__(self, record: Record) -> None:
        self.record = record
        self._openers = frozenset(record.openers)
        wordings = [wording for each in record.wordings.values() for wording in each]
        self.words = [*_MARKERS, *sorted({word for text in wordings for word in words(text)})]
        self._word_ids = {word: number for number, word in enumerate(self.words)}
        self._spelled = {
            text: tuple(map(self._word_ids.__getitem__, words(text))) for text in wordings
        }
        first = len(_MARKERS) + record.variants
        self._phrase_ids = {text: number for number, text in enumerate(record.wordings, first)}
        self.input_size = first + len(self._phrase_ids)

    def knows(self, act: Act) -> bool:
        return len(act) <= self.record.most_phrases and all(map(self._phrase_ids.__contains__, act))

    def source(self, act: Act, variant: int) -> list[int]:
        return [len(_MARKERS) + variant, *map(self._phrase_ids.__getitem__, act)]

    def target(self, act: Act, variant: int) -> list[int]:
        """What the model is taught to give for `source`."""
        return self.spell([self._taught(text, place, variant) for place, text in enumerate(act)])

    def spell(self, wordings: Sequence[str]) -> list[int]:
        return [number for text in wordings for number in (*self._spelled[text], BREAK)]

    def fitting(self, phrase: str, place: int) -> dict[tuple[int, ...], str]:
        """The phrase's wordings that may stand at this place in a sentence, by their tokens."""
        wordings = self.record.wordings[phrase]
        return {self._spelled[text]: text for text in wordings if self._fits(text, place)}

    def _fits(self, wording: str, place: int) -> bool:
        return place == 0 or wording not in self._openers

    def _taught(self, phrase: str, place: int, variant: int) -> str:
        wordings = self.record.wordings[phrase]
        first = variant % len(wordings)
        rotated = wordings[first:] + wordings[:first]
        return next((it for it in rotated if self._fits(it, place)), rotated[0])


def words(text: str) -> list[str]:
    return _WORD.findall(text)


def verified(act: Act, output: Sequence[int], lexicon: Lexicon) -> list[str] | None:
    """The wording of each of the act's phrases, or None if the output is refused.

    A check for tags and key words would let through a sentence that is wrong in a way that nobody
    listed. So each part must be, word for word, a wording that was screened in training for the
    phrase at that place: for its tags, the role of each input, its operator and its other claims.
    """
    if output.count(BREAK) != len(act) or output[-1] != BREAK:
        return None
    wordings = []
    for place, (phrase, part) in enumerate(zip(act, _parts(output), strict=True)):
        wording = lexicon.fitting(phrase, place).get(part)
        if wording is None:
            return None
        wordings.append(wording)
    return wordings


def _parts(output: Sequence[int]) -> Iterator[tuple[int, ...]]:
    start = 0
    for end, token in enumerate(output):
        if token == BREAK:
            yield tuple(output[start:end])
            start = end + 1
