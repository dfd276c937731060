"""T-SQL expressions in a sentence. They are quoted, since collations decide what they mean."""

import re
from collections.abc import Sequence
from typing import Final

from lantern.english.catalogue import Phrasebook
from lantern.narration.conditions import Conditions
from lantern.narration.sentence import Sentence

_LONGEST_CONDITION: Final = 400
_PIECE: Final = re.compile(
    r"""'[^']*'|(?<![\w.\]])((?:[\w@#$]+|\[[^\]]*\])\.)|\[[^\]]*\]| (AND|OR) """
)

_LONGEST: Final = 120
_MOST: Final = 5


class TsqlConditions(Conditions):
    def english(self, text: str) -> str:
        """Columns of the table that is being read go without its name, unless that would blur."""
        phrases, scanned = self._phrases, self._quoter.names.scanned
        own = (f"{scanned}.", f"[{scanned}].") if scanned else ()

        def piece(found: re.Match[str]) -> str:
            if found[2]:
                return phrases[f"showplan.{found[2].lower()}"]
            return "" if found[1] in own and not text.endswith("= ", 0, found.start()) else found[0]

        return shortened(_PIECE.sub(piece, text), _LONGEST_CONDITION, phrases)

    def value(self, text: str) -> str:
        return text


def shortened(text: str, most: int, phrases: Phrasebook) -> str:
    if len(text) <= most:
        return text
    return phrases.say("condition.cut_literal", start=text[: most // 2], count=f"{len(text):,}")


def values(texts: Sequence[str], s: Sentence) -> str:
    return s.phrases.series([_value(text, s) for text in texts], _MOST)


def definitions(defined: Sequence[tuple[str, str]], s: Sentence) -> str:
    say = s.phrases.say
    told = [say("showplan.defined", expression=_value(it, s), name=name) for name, it in defined]
    return s.phrases.series(told, _MOST)


def sort_keys(keys: Sequence[str], s: Sentence) -> str:
    if len(keys) > _MOST or not any(key.endswith(" DESC") for key in keys):
        return values(keys, s)
    first, *rest = [_directed(key, s) for key in keys]
    return s.phrases.say("sort.then", first=first, rest=s.phrases.series(rest)) if rest else first


def _directed(key: str, s: Sentence) -> str:
    name = _value(key.removesuffix(" DESC"), s)
    descending = key.endswith(" DESC")
    return s.phrases.say("sort.key", key=name, how=s.phrases["sort.DESC"]) if descending else name


def _value(text: str, s: Sentence) -> str:
    return s.english(text) if len(text) <= _LONGEST else shortened(text, _LONGEST, s.phrases)
