"""Finds the statements that may destroy something which a rollback does not bring back.

The server offers no way to forbid a function to a superuser or an owner, so this goes by names.
"""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace
from psycopg2.extensions import connection

from lantern.database.connection import rolled_back
from lantern.database.script import Hazard, Statement
from lantern.errors import LanternError

_FUNCTIONS = (
    "setval",
    "lo_export",
    "pg_stat_(statements_)?reset.*",
    "pg_drop_replication_slot",
    "pg_replication_(slot|origin)_advance",
    "pg_logical_slot_get_(binary_)?changes",
)
_PATTERN = f"^({'|'.join(_FUNCTIONS)})$"


class _Object(NamedTuple):
    name: str
    source: str | None  # None for a relation.
    callers: list[tuple[int, bool]]  # Each one's OID, and whether it takes a write.

    def is_named_in(self, text: str) -> bool:
        """`text` is in lower case."""
        name = self.name.lower().replace('"', '""')
        after = r"(?!\w)" if self.source is None else r'"?\s*(\(|/\*|--)'
        return name in text and bool(re.search(rf"(?<!\w){re.escape(name)}{after}", text))


def with_hazards(database: connection, statements: Iterable[Statement]) -> list[Statement]:
    with rolled_back(database) as session:
        session.execute("SET LOCAL search_path = pg_catalog, pg_temp; SET LOCAL jit = off")
        session.execute(Path(__file__).with_name("irreversible.sql").read_text("utf-8"), [_PATTERN])
        objects = {oid: _Object(*rest) for oid, *rest in session}
    # Those that need no write come first, because read-only does not stop them.
    hazards = sorted(_hazards(objects), key=lambda it: it[1].by_write)

    def first_in(text: str) -> Hazard | None:
        return next((hazard for it, hazard in hazards if it.is_named_in(text)), None)

    return [replace(it, hazard=first_in(it.text.lower())) for it in statements]


def refusal(hazard: Hazard) -> LanternError:
    through = f'It names "{hazard.name}", which leads to that function.'
    return LanternError(
        f"the statement may call {hazard.function}(), which a rollback does not undo",
        sqlstate="25006",
        detail=through if hazard.name != hazard.function else "",
        hint="To run it all the same, add --allow-irreversible.",
    )


def _hazards(objects: dict[int, _Object]) -> Iterator[tuple[_Object, Hazard]]:
    """From the functions themselves, back through whatever leads to them."""
    sources = {oid: it.source.lower() for oid, it in objects.items() if it.source}
    waiting = [(oid, it.name, False) for oid, it in objects.items() if re.match(_PATTERN, it.name)]
    seen = set()
    while waiting:
        oid, function, by_write = waiting.pop()
        if (oid, by_write) in seen or not (found := objects.get(oid)):
            continue
        seen.add((oid, by_write))
        yield found, Hazard(found.name, function, by_write)
        waiting += [(caller, function, by_write or writes) for caller, writes in found.callers]
        waiting += [(it, function, by_write) for it in sources if found.is_named_in(sources[it])]
