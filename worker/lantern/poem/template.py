"""Descriptions as templates: their placeholders, and the paper's rule for completing bare ones."""

import re

from lantern.poem.store import Operator

# As in the paper, R1 is a unary operator's input or table and a join's inner side, and R2 is a
# join's outer side. The others are Lantern's: see docs/pool.md.
PLACEHOLDERS = ("R1", "R2", "cond", "each1", "each2", "match", "index", "keys", "values")
PLACEHOLDER = re.compile(rf"\$({'|'.join(PLACEHOLDERS)})\$")


def complete(description: str, operator: Operator) -> str:
    """A bare description gains its inputs and condition; one with placeholders stays as it is."""
    if PLACEHOLDER.search(description):
        return description
    if operator.type == "binary":
        inputs = " on $R2$ and $R1$"
    else:
        # A lone verb takes a direct object: "hash $R1$", but "perform sequential scan on $R1$".
        inputs = " on $R1$" if " " in description.strip() else " $R1$"
    return description + inputs + (" on condition $cond$" if operator.cond else "")
