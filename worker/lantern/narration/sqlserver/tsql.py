"""T-SQL expressions in a sentence. They are quoted, since collations decide what they mean."""

import re
from typing import Final

from lantern.narration.conditions import Conditions
from lantern.phrasebook import Phrasebook

_LONGEST_CONDITION: Final = 400
_PIECE: Final = re.compile(
    r"""'[^']*'|(?<![\w.\]])((?:[\w@#$]+|\[[^\]]*\])\.)|\[[^\]]*\]| (AND|OR) """
)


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


def shortened(text: str, most: int, phrases: Phrasebook) -> str:
    if len(text) <= most:
        return text
    return phrases.say("condition.cut_literal", start=text[: most // 2], count=f"{len(text):,}")
