"""Rows with their texts, and where in its text each cell's value stands."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import NamedTuple

from lantern.extras.hybrid.pairing import splits_word
from lantern.extras.hybrid.values import NUMBER_TYPES, readings, spellings

_LONGEST_ENDING = 3  # "moderate" is in "moderately", but "art" is not in "artillery".


class Mention(NamedTuple):
    start: int
    end: int  # Of the last word, which may go on past the value.
    column: str
    value: str
    ending: str = ""  # The letters by which it does.
    spelling: str = ""  # Of a number or a date.
    conventions: tuple[str, ...] = ()  # Those by which that spelling means the value.

    @property
    def said(self) -> str:
        return self.spelling or self.value

    def overlaps(self, other: "Mention") -> bool:
        return self.start < other.end and other.start < self.end


@dataclass(frozen=True)
class Example:
    text: str
    cells: Mapping[str, Sequence[str]]  # No values for a NULL.
    mentions: Sequence[Mention]

    def written(self, column: str) -> str:
        return ", ".join(self.cells[column])

    def absent(self, column: str) -> list[str]:
        """The cell's values that are not in the text."""
        found = {mention.value for mention in self.mentions if mention.column == column}
        return [value for value in self.cells[column] if value not in found]


def example(
    text: str,
    cells: Mapping[str, Sequence[str]],
    sought: Iterable[str],
    types: Mapping[str, str] | None = None,
) -> Example:
    """Looks for the values of the `sought` columns, whatever their letter case and spacing."""
    haystack = _Haystack(text)
    places = [
        haystack.find(column, value, (types or {}).get(column, "text"))
        for column in sought
        for value in cells[column]
    ]
    everything = [mention for mentions in places for mention in mentions]
    kept = [it for mentions in places for it in _outside_longer(mentions, everything) or mentions]
    return Example(text, cells, sorted(kept))


def comparable(value: str, type: str) -> str | Decimal:
    return Decimal(value) if type in NUMBER_TYPES else " ".join(_folded(value).split())


def conventions(examples: Iterable[Example], column: str) -> tuple[str, ...]:
    """Those by which all of the column's labels are spelled."""
    mentions = [it for example in examples for it in example.mentions if it.column == column]
    followed = [set(mention.conventions) for mention in mentions]
    return tuple(sorted(set.intersection(*followed))) if followed else ()


def endings(examples: Iterable[Example], column: str) -> tuple[str, ...]:
    """Those that the column's labels leave off a word more often than they keep them."""
    mentions = [it for example in examples for it in example.mentions if it.column == column]
    cut = Counter(mention.ending for mention in mentions if mention.ending)
    whole = [mention.value.lower() for mention in mentions if not mention.ending]
    usual = [it for it in cut if cut[it] > sum(value.endswith(it) for value in whole)]
    return tuple(sorted(usual, key=len, reverse=True))


class _Haystack:
    def __init__(self, text: str) -> None:
        self._text = text
        pieces = [_folded(character) for character in text]
        self._folded = "".join(pieces)
        self._origins = [i for i, piece in enumerate(pieces) for _ in piece]

    def find(self, column: str, value: str, type: str) -> list[Mention]:
        """As whole words if it stands so anywhere, else at the start of a longer word."""
        if type == "date" or type in NUMBER_TYPES:
            return self._spelled(column, value, type)
        pattern = r"\s+".join(map(re.escape, _folded(value).split()))
        matches = re.finditer(pattern, self._folded)
        found = [it for match in matches if (it := self._mention(column, value, *match.span()))]
        return [mention for mention in found if not mention.ending] or found

    def _spelled(self, column: str, value: str, type: str) -> list[Mention]:
        mentions, wanted = [], comparable(value, type)
        for found in spellings(self._text, type, 0, len(self._text)):
            read = readings(found[0], type)
            if fitting := tuple(it for it in read if comparable(read[it], type) == wanted):
                mentions.append(Mention(*found.span(), column, value, "", found[0], fitting))
        return mentions

    def _mention(self, column: str, value: str, first: int, last: int) -> Mention | None:
        start, end = self._origins[first], self._origins[last - 1] + 1
        word_end = end
        while splits_word(self._text, word_end) and word_end - end <= _LONGEST_ENDING:
            word_end += 1
        ending = self._text[end:word_end].lower()
        if splits_word(self._text, start) or ending.isdigit() or len(ending) > _LONGEST_ENDING:
            return None
        return Mention(start, word_end, column, value, ending)


def _outside_longer(mentions: list[Mention], everything: list[Mention]) -> list[Mention]:
    """The food "Indian" is not meant where the text names "Raja Indian Cuisine"."""
    return [
        mention
        for mention in mentions
        if not any(mention.overlaps(it) and len(it.said) > len(mention.said) for it in everything)
    ]


def _folded(text: str) -> str:
    return unicodedata.normalize("NFD", text.casefold())
