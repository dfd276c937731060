"""T-SQL expressions in a sentence. They are quoted, since collations decide what they mean."""

import re
from collections.abc import Sequence

from lantern.narration.conditions import Conditions
from lantern.phrasebook import Phrasebook

_LONGEST_CONDITION = 400
_LONGEST_VALUE = 120
_MOST_VALUES = 5
_PIECE = re.compile(r"""'[^']*'|(?<![\w.\]])((?:[\w@#$]+|\[[^\]]*\])\.)|\[[^\]]*\]| (AND|OR) """)


class TsqlConditions(Conditions):
    def english(self, text: str) -> str:
        """Columns of the table that is being read go without its name, unless that would blur."""
        phrases, scanned = self._phrases, self._quoter.scanned
        own = (f"{scanned}.", f"[{scanned}].") if scanned else ()

        def piece(found: re.Match[str]) -> str:
            if found[2]:
                return phrases[f"showplan.{found[2].lower()}"]
            return "" if found[1] in own and not text.endswith("= ", 0, found.start()) else found[0]

        return shortened(_PIECE.sub(piece, text), _LONGEST_CONDITION, phrases)


def shortened(text: str, most: int, phrases: Phrasebook) -> str:
    if len(text) <= most:
        return text
    return phrases.say("condition.cut_literal", start=text[: most // 2], count=f"{len(text):,}")


def values(texts: Sequence[str], phrases: Phrasebook) -> str:
    return phrases.series([shortened(it, _LONGEST_VALUE, phrases) for it in texts], _MOST_VALUES)


def definitions(defined: Sequence[tuple[str, str]], phrases: Phrasebook) -> str:
    told = [
        phrases.say(
            "showplan.defined", expression=shortened(text, _LONGEST_VALUE, phrases), name=name
        )
        for name, text in defined
    ]
    return phrases.series(told, _MOST_VALUES)


def sort_keys(keys: Sequence[str], phrases: Phrasebook) -> str:
    told = [
        phrases.say("sort.key", key=key.removesuffix(" DESC"), how=phrases["sort.DESC"])
        if key.endswith(" DESC")
        else key
        for key in keys
    ]
    if len(keys) > _MOST_VALUES or told == list(keys):
        return phrases.series(told, _MOST_VALUES + 1)
    return phrases["sort.then"].join(told)
