"""Descriptions as templates: their placeholders, and the paper's rule for completing bare ones."""

import re

from lantern.poem.store import Operator

# As in the paper, R1 is a unary operator's input or table and a join's inner side, and R2 is a
# join's outer side. The others are Lantern's: see docs/pool.md.
PLACEHOLDERS = ("R1", "R2", "cond", "each1", "each2", "match", "index", "keys", "values")
PLACEHOLDER = re.compile(rf"\$({'|'.join(PLACEHOLDERS)})\$")

_PREPOSITIONS = ("across", "at", "between", "from", "in", "into", "of", "on", "over", "through")


def complete(description: str, operator: Operator) -> str:
    """A bare description gains its inputs and condition; one with placeholders stays as it is."""
    if PLACEHOLDER.search(description):
        return description
    phrase = description.rstrip(". ")
    words = phrase.split()
    # A lone verb takes a direct object: "hash $R1$", but "perform sequential scan on $R1$".
    direct = len(words) == 1 and operator.type == "unary"
    link = " " if direct or (words and words[-1].lower() in _PREPOSITIONS) else " on "
    inputs = "$R2$ and $R1$" if operator.type == "binary" else "$R1$"
    return phrase + link + inputs + (" on condition $cond$" if operator.cond else "")
