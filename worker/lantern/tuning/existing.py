"""Indexes that are there already, and are invalid, duplicates, or served by a wider one."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

import msgspec
from msgspec import Struct

from lantern.advice.finding import CreateIndex
from lantern.database import Database


class ExistingIndex(Struct):
    name: str  # This and the table are SQL.
    table: str
    method: str
    keys: Sequence[str]
    included: Sequence[str]
    predicate: str
    is_valid: bool = True
    is_constraint: bool = False  # It enforces something, so nothing stands in for it.
    size: float = 0  # Bytes, at the last VACUUM or ANALYZE.


class Needless(Struct):
    index: ExistingIndex
    reason: str  # invalid, duplicate, redundant, or superseded by one that is advised.
    other: str = ""  # The name of the one that serves instead, or a new one's definition.


def needless_indexes(database: Database, advised: Iterable[CreateIndex]) -> Iterator[Needless]:
    tables: dict[str, list[ExistingIndex]] = defaultdict(list)
    for it in msgspec.json.decode(database.ask("indexes") or "[]", type=list[ExistingIndex]):
        tables[it.table].append(it)
    new = [
        ExistingIndex(it.definition(), it.table, it.method, it.keys, it.included, it.predicate)
        for it in advised
    ]
    for table, indexes in tables.items():
        # Of two that are the same, a constraint's stays, or else the older.
        kept = sorted(
            indexes, key=lambda it: (not it.is_constraint, -len(it.keys), -len(it.included))
        )
        for place, it in enumerate(kept):
            others = [other for other in kept[:place] if other.is_valid and _serves(other, it)]
            coming = [other for other in new if other.table == table and _serves(other, it)]
            if not it.is_valid:
                yield Needless(it, "invalid")
            elif others and not it.is_constraint:
                same = (others[0].keys, others[0].included) == (it.keys, it.included)
                yield Needless(it, "duplicate" if same else "redundant", others[0].name)
            elif coming and not it.is_constraint:
                yield Needless(it, "superseded", coming[0].name)


def _serves(wide: ExistingIndex, narrow: ExistingIndex) -> bool:
    keys = wide.keys[: len(narrow.keys)] if wide.method == "btree" else wide.keys
    alike = (wide.method, wide.predicate) == (narrow.method, narrow.predicate)
    return (
        alike
        and list(keys) == list(narrow.keys)
        and set(narrow.included) <= {*wide.keys, *wide.included}
    )
