"""The POEM store as the narrator sees it: operators by source and name."""

from collections.abc import Iterable
from functools import cache
from pathlib import Path

import msgspec
from msgspec import Struct

from lantern.plan.operators import operator_name as operator_name

BUILTIN_FOLDER = Path(__file__).parent / "builtin"


class Operator(Struct, frozen=True, forbid_unknown_fields=True):
    """One POEM object. Descriptions are kept by voice; a user's own serve both voices."""

    type: str  # "unary" or "binary".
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
    if source not in builtin_sources():
        return {}
    text = (BUILTIN_FOLDER / f"{source}.yaml").read_bytes()
    return msgspec.yaml.decode(text, type=dict[str, Operator])


BUILTIN = Store()
