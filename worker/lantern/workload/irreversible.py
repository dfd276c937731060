"""Finds the statements that may destroy something which a rollback does not bring back.

The server offers no way to forbid a function to a superuser or an owner, so this goes by names.
"""

import re
from collections.abc import Iterable
from pathlib import Path

from msgspec.structs import replace
from psycopg2.extensions import connection

from lantern.errors import LanternError
from lantern.statement import rolled_back
from lantern.workload.script import Hazard, Statement

_FUNCTIONS = (
    "setval",
    "lo_export",
    "pg_stat_(statements_)?reset.*",
    "pg_drop_replication_slot",
    "pg_replication_(slot|origin)_advance",
    "pg_logical_slot_get_(binary_)?changes",
)


def with_hazards(database: connection, statements: Iterable[Statement]) -> list[Statement]:
    with rolled_back(database) as session:
        session.execute("SET LOCAL search_path = pg_catalog, pg_temp")
        query = Path(__file__).with_name("irreversible.sql").read_text("utf-8")
        session.execute(query, [f"^({'|'.join(_FUNCTIONS)})$"])
        hazards = [(_mention(name, called), Hazard(name, *rest)) for name, called, *rest in session]
    return [
        replace(it, hazard=next((hazard for name, hazard in hazards if name.search(it.text)), None))
        for it in statements
    ]


def refusal(hazard: Hazard) -> LanternError:
    through = f'It names "{hazard.name}", which leads to that function.'
    return LanternError(
        f"the statement may call {hazard.function}(), which a rollback does not undo",
        sqlstate="25006",
        detail=through if hazard.name != hazard.function else "",
        hint="To run it all the same, add --allow-irreversible.",
    )


def _mention(name: str, is_function: bool) -> re.Pattern[str]:
    after = r'"?\s*(\(|/\*|--)' if is_function else r"(?!\w)"
    return re.compile(r"(?<!\w)" + re.escape(name).replace('"', '""') + after, re.IGNORECASE)
