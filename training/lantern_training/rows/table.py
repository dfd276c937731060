"""Reading a sample of a table, with each column's values in the server's own order."""

from array import array
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import msgspec
import numpy as np
from psycopg2.extensions import cursor, quote_ident

from lantern.errors import LanternError
from lantern.extras.rows.record import LONGEST_TEXT, ColumnType, number
from lantern_training.rows.coding import Sampled

MOST_COLUMNS = 40
# With row security off, a policy that would hide rows is an error, not a model of the rest.
SETTINGS = (
    "SET LOCAL search_path = pg_catalog, pg_temp; SET LOCAL row_security = off;"
    " SET LOCAL extra_float_digits = 1; SET LOCAL synchronize_seqscans = off; SET LOCAL jit = off"
)
_FIND = """
    SELECT c.oid, pg_catalog.format('%%I.%%I', nspname, relname), relkind, relpersistence
    FROM pg_catalog.pg_class c JOIN pg_catalog.pg_namespace n ON n.oid = relnamespace
    WHERE c.oid = %s::pg_catalog.regclass"""
_LISTED_NAMES = """
    SELECT (pg_catalog.parse_ident(name[1]))[1]
    FROM pg_catalog.regexp_matches(%s, '(?:[^,"]|"[^"]*")+', 'g') AS name"""


@dataclass
class Table:
    oid: int
    sql: str
    columns: list[ColumnType]  # Those to learn.
    left_out: list[str]


def find(session: cursor, name: str, wanted: str) -> Table:
    """`wanted` is a list of columns as in SQL, or empty for all that a model can hold."""
    oid, sql, kind, persistence = select(session, _FIND, name)[0]
    if kind not in "rpm" or persistence == "t":
        raise LanternError(f"{sql} is not a table or a materialized view", sqlstate="42809")
    described = select(session, "SELECT description FROM lantern.row_model_columns(%s)", oid)
    columns = [msgspec.convert(description, ColumnType) for (description,) in described]
    if wanted:
        names = dict.fromkeys(name for (name,) in select(session, _LISTED_NAMES, wanted))
        columns = [_named(name, columns) for name in names]
    usable = [column for column in columns if column.kind]
    if not 0 < len(usable) <= MOST_COLUMNS:
        raise LanternError(
            f"a model holds 1 to {MOST_COLUMNS} columns, not {len(usable)}",
            sqlstate="54011",
            hint="With --columns, name the numbers, dates, texts and booleans that you filter on.",
        )
    return Table(oid, sql, usable, [column.name for column in columns if not column.kind])


def require_existing(session: cursor, table: Table) -> None:
    """Find the table again, under any new name, and keep it until the transaction ends."""
    found = select(session, _FIND, table.oid)
    if not found:
        raise LanternError(f"{table.sql} was dropped during the training", sqlstate="42P01")
    table.sql = found[0][1]
    session.execute(f"SELECT FROM {table.sql} LIMIT 0")


def sample(session: cursor, table: Table, size: int, seed: int) -> tuple[int, list[Sampled]]:
    """The table's row count, and about `size` of its rows. Call this in a transaction."""
    session.execute(SETTINGS)
    rows = select(session, f"SELECT count(*) FROM {table.sql}")[0][0]
    if not rows:
        raise LanternError(f"{table.sql} has no rows to learn from", sqlstate="55000")
    values = ", ".join(_as_text(column, session) for column in table.columns)
    session.execute(
        f"DECLARE sample NO SCROLL CURSOR FOR SELECT {values} FROM {part(table, size / rows, seed)}"
    )
    # Each text is kept once, and a row as small numbers.
    numbers: list[dict[str | None, int]] = [{} for _ in table.columns]
    cells = [array("i") for _ in table.columns]
    while batch := select(session, "FETCH 10000 FROM sample"):
        for known, column, texts in zip(numbers, cells, zip(*batch, strict=True), strict=True):
            column.extend([known.setdefault(text, len(known)) for text in texts])
    columns = zip(table.columns, numbers, cells, strict=True)
    return rows, [_sorted(session, column, list(known), held) for column, known, held in columns]


def part(table: Table, share: float, seed: int) -> str:
    """Rows are drawn one by one, because those on one page are often alike."""
    if share >= 1:
        return table.sql
    return f"{table.sql} TABLESAMPLE BERNOULLI ({100 * share}) REPEATABLE ({seed})"


def select(session: cursor, query: str, *parameters: object) -> list[tuple[Any, ...]]:
    session.execute(query, parameters or None)
    return session.fetchall()


def _named(name: str, columns: Sequence[ColumnType]) -> ColumnType:
    column = next((column for column in columns if column.name == name), None)
    if column is None:
        raise LanternError(f'column "{name}" does not exist', sqlstate="42703")
    if column.kind is None:
        raise LanternError(
            f'a model cannot hold the column "{name}" of type {column.type}', sqlstate="0A000"
        )
    return column


def _as_text(column: ColumnType, session: cursor) -> str:
    name = quote_ident(column.name, session)
    if column.kind == "time":
        return f"extract(epoch FROM {name})::text"
    if column.kind == "number":
        return f"{name}::float8::text" if column.type == "real" else f"{name}::text"
    return f"left({name}::text, {LONGEST_TEXT})"


def _sorted(
    session: cursor, column: ColumnType, texts: list[str | None], cells: "array[int]"
) -> Sampled:
    """Texts that the server takes to be equal, such as 1.0 and 1.00, become one value."""
    present = [text for text in texts if text is not None]
    ranks = dict(zip(present, _ranks(session, column, present), strict=True))
    values = {rank: text for text, rank in ranks.items()}
    by_number = np.array([len(values) if text is None else ranks[text] for text in texts], np.int64)
    return Sampled(column, [values[rank] for rank in range(len(values))], by_number[cells])


def _ranks(session: cursor, column: ColumnType, texts: list[str]) -> list[int]:
    if column.kind in ("number", "time"):
        numbers = [number(text) for text in texts]
        ranks = {value: rank for rank, value in enumerate(sorted(set(numbers)))}
        return [ranks[value] for value in numbers]
    value = f"text::{column.type}" + (f" COLLATE {column.collation}" if column.collation else "")
    query = f"""
        SELECT dense_rank() OVER (ORDER BY {value.replace("%", "%%")}) - 1
        FROM json_array_elements_text(%s) WITH ORDINALITY AS given (text, place) ORDER BY place"""
    return [rank for (rank,) in select(session, query, msgspec.json.encode(texts).decode())]
