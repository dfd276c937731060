"""Rows and their texts, read from a table."""

from collections.abc import Sequence
from dataclasses import dataclass

from psycopg2 import sql
from psycopg2.extensions import connection

from lantern.errors import LanternError
from lantern.extras.hybrid.record import quoted_list

MOST_ROWS = 20_000  # Training draws fewer than these.

# The type of one value, beneath domains and arrays. A model can outlive a type that a user made, so
# it keeps only built-in ones: booleans, dates and times, addresses, numbers, intervals and uuid.
_COLUMNS = """
    WITH RECURSIVE layers (attnum, name, type, is_array) AS (
        SELECT attnum, attname, atttypid, false FROM pg_attribute
        WHERE attrelid = %s AND attnum > 0 AND NOT attisdropped
        UNION ALL
        SELECT attnum, name, CASE typtype WHEN 'd' THEN typbasetype ELSE typelem END,
               is_array OR typcategory = 'A'
        FROM layers JOIN pg_type ON oid = type WHERE typtype = 'd' OR typcategory = 'A')
    SELECT name, is_array,
           CASE WHEN typnamespace = 'pg_catalog'::regnamespace
                 AND (typcategory IN ('B', 'D', 'I', 'N', 'T') OR typname = 'uuid')
                THEN type::regtype::text END
    FROM layers JOIN pg_type ON oid = type
    WHERE typtype <> 'd' AND typcategory <> 'A' ORDER BY attnum"""

# Of the roles that could use the model, one that may not read what it was pre-trained on.
_OUTSIDER = """
    SELECT min(rolname) FROM pg_roles
    WHERE rolname !~ '^pg_' AND has_any_column_privilege(oid, %(examples)s::oid, 'SELECT')
      AND NOT (has_table_privilege(oid, %(other)s::oid, 'SELECT')
               AND (rolsuper OR rolbypassrls
                    OR (SELECT NOT relrowsecurity OR relowner = pg_roles.oid
                        FROM pg_class WHERE oid = %(other)s::oid)))"""

Cells = dict[str, list[str]]


@dataclass
class Table:
    database: connection
    oid: int
    name: str  # As SQL writes it.
    columns: list[str]
    arrays: list[str]
    types: dict[str, str]  # Of the columns that are not read as text.

    @classmethod
    def named(cls, database: connection, name: str) -> "Table":
        with database.cursor() as cursor:
            cursor.execute("SELECT it::oid, it::text FROM CAST(%s AS regclass) AS it", (name,))
            oid, written = cursor.fetchall()[0]
            cursor.execute(_COLUMNS, (oid,))
            columns = cursor.fetchall()
        arrays = [column for column, is_array, _ in columns if is_array]
        types = {column: type for column, _, type in columns if type}
        return cls(database, oid, written, [column for column, *_ in columns], arrays, types)

    def column(self, name: str) -> str:
        """Spelled exactly, or else as SQL would fold it."""
        for spelling in (name, name.lower()):
            if spelling in self.columns:
                return spelling
        raise LanternError(
            f'{self.name} has no column "{name}"',
            sqlstate="42703",
            hint=f"It has {quoted_list(self.columns)}.",
        )

    def rows(self, text: str, columns: Sequence[str]) -> list[tuple[str, Cells]]:
        """Those that have a text, in an order that depends on nothing but their content."""
        query = sql.SQL(
            r"SELECT * FROM (SELECT {text}::text AS text, {cells} FROM {table}) AS example"
            r" WHERE text ~ '\S' ORDER BY md5(example::text) LIMIT {most}"
        ).format(
            text=sql.Identifier(text),
            cells=sql.SQL(", ").join(self._values(i, it) for i, it in enumerate(columns)),
            table=sql.SQL(self.name),
            most=sql.Literal(MOST_ROWS),
        )
        with self.database.cursor() as cursor:
            cursor.execute(query)
            rows = [
                (text, dict(zip(columns, map(_given, cells), strict=True)))
                for text, *cells in cursor
            ]
        if not rows:
            raise LanternError(f'{self.name} has no row with a text in "{text}"', sqlstate="02000")
        return rows

    def outsider_to(self, other: "Table") -> str | None:
        """A role that may read this table and not the other."""
        with self.database.cursor() as cursor:
            cursor.execute(_OUTSIDER, {"examples": self.oid, "other": other.oid})
            role: str | None = cursor.fetchall()[0][0]
        return role

    def _values(self, number: int, column: str) -> sql.Composed:
        form = "ARRAY(SELECT unnest({})::text)" if column in self.arrays else "ARRAY[{}::text]"
        return sql.SQL(f"{form} AS cell{number}").format(sql.Identifier(column))


def _given(values: list[str | None]) -> list[str]:
    return [value.strip() for value in values if value and value.strip()]
