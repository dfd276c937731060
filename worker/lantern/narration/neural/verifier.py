"""Decides whether what the model wrote may be shown.

A check for tags and key words would let a sentence through that is wrong in a way nobody listed.
So each part of the output must be, word for word, a wording that was admitted in training for the
phrase at that place. Those were screened for the phrase's tags, the role of each input, its
operator and its other claims; whatever differs from all of them is refused.
"""

from collections.abc import Iterator, Sequence

from lantern.narration.neural.lexicon import BREAK, Act, Lexicon


def verified(act: Act, output: Sequence[int], lexicon: Lexicon) -> list[str] | None:
    """The wording of each of the act's phrases, or None if the output is refused."""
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
