"""The POEM store as the narrator sees it: operators, and their descriptions as templates."""

import re
from collections.abc import Iterable
from functools import cache
from pathlib import Path

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from lantern.plan.operators import operator_name as operator_name

BUILTIN_FOLDER = Path(__file__).parent / "builtin"

# As in the paper, R1 is a unary operator's input or table and a join's inner side, and R2 is a
# join's outer side. The others are Lantern's: see docs/pool.md.
PLACEHOLDERS = ("R1", "R2", "cond", "each1", "each2", "match", "index", "keys", "values")
PLACEHOLDER = re.compile(rf"\$({'|'.join(PLACEHOLDERS)})\$")

_PREPOSITIONS = ("across", "at", "between", "from", "in", "into", "of", "on", "over", "through")


class Operator(Struct, frozen=True, forbid_unknown_fields=True):
    """One POEM object. Descriptions are kept by voice; a user's own serve both voices."""

    type: str = "unary"  # Or "binary".
    alias: str | None = None
    defn: str | None = None
    cond: bool = False
    targets: tuple[str, ...] = ()  # The critical operators to which this one is auxiliary.
    plain: tuple[str, ...] = ()
    classic: tuple[str, ...] = ()
    user: tuple[str, ...] = ()


class Store:
    """The built-in operators with a database's changes on top; None marks a dropped operator."""

    def __init__(self, changes: Iterable[tuple[str, str, Operator | None]] = ()) -> None:
        self._changes = tuple(changes)
        self._sources: dict[str, dict[str, Operator]] = {}

    def operators(self, source: str) -> dict[str, Operator]:
        if source not in self._sources:
            changed = {name: new for owner, name, new in self._changes if owner == source}
            merged = {**builtin_operators(source), **changed}
            self._sources[source] = {name: it for name, it in merged.items() if it is not None}
        return self._sources[source]

    def sources(self) -> list[str]:
        added = (source for source, _, new in self._changes if new is not None)
        return sorted({*builtin_sources(), *added})


def decode_store(changes: str | bytes) -> Store:
    """From the JSON of the view lantern.poem_changes."""
    return Store(msgspec.json.decode(changes, type=list[tuple[str, str, Operator | None]]))


def builtin_sources() -> list[str]:
    return sorted(path.stem for path in BUILTIN_FOLDER.glob("*.yaml"))


@cache
def builtin_operators(source: str) -> dict[str, Operator]:
    """Unless its file says otherwise, an operator is unary and the paper's voice "performs" it."""
    if source not in builtin_sources():
        return {}
    text = (BUILTIN_FOLDER / f"{source}.yaml").read_bytes()
    return {
        name: replace(it, classic=it.classic or (f"perform {it.alias or name}",))
        for name, it in msgspec.yaml.decode(text, type=dict[str, Operator]).items()
    }


BUILTIN = Store()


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
