"""What the query generator knows of a database: tables, some of their values, and their keys."""

from typing import NamedTuple

from psycopg2.extensions import cursor

_MOST_TABLES = 50
_MOST_COLUMNS = 30
_SAMPLED_ROWS = 100

_TABLES = """
    SELECT c.oid, c.oid::regclass::text
    FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace
    WHERE relkind IN ('r', 'p') AND NOT relispartition
      AND nspname !~ '^(pg_|information_schema$|lantern$)'
      AND has_schema_privilege(n.oid, 'USAGE') AND has_table_privilege(c.oid, 'SELECT')
    ORDER BY reltuples DESC, 2 LIMIT %s"""
# Numbers, text, times and booleans: the types that can be compared, sorted and grouped.
_COLUMNS = """
    SELECT quote_ident(attname), typcategory,
           EXISTS (SELECT FROM pg_constraint
                   WHERE conrelid = attrelid AND contype = 'p' AND conkey = ARRAY[attnum])
    FROM pg_attribute JOIN pg_type ON pg_type.oid = atttypid
    WHERE attrelid = %s AND attnum > 0 AND typcategory IN ('N', 'S', 'D', 'B')
    ORDER BY attnum LIMIT %s"""
_FOREIGN_KEYS = """
    SELECT conrelid::regclass::text, quote_ident(own.attname),
           confrelid::regclass::text, quote_ident(other.attname)
    FROM pg_constraint
    JOIN pg_attribute own ON (own.attrelid, own.attnum) = (conrelid, conkey[1])
    JOIN pg_attribute other ON (other.attrelid, other.attnum) = (confrelid, confkey[1])
    WHERE contype = 'f' ORDER BY 1, 2, 3"""


class Column(NamedTuple):
    """Names and values are quoted for SQL."""

    table: str
    name: str
    category: str  # As in pg_type.
    is_key: bool
    values: tuple[str, ...]


class Schema(NamedTuple):
    tables: dict[str, list[Column]]
    links: list[tuple[Column, Column]]  # Columns to join on, each pair in both orders.


def read_schema(sql: cursor) -> Schema:
    sql.execute(_TABLES, [_MOST_TABLES])
    tables = {name: found for oid, name in sql.fetchall() if (found := _columns(sql, oid, name))}
    columns = {(it.table, it.name): it for each in tables.values() for it in each}
    sql.execute(_FOREIGN_KEYS)
    declared = [(columns[k[:2]], columns[k[2:]]) for k in sql if {k[:2], k[2:]} <= columns.keys()]
    links = declared or _likely_links(list(columns.values()))
    return Schema(tables, links + [(second, first) for first, second in links])


def _columns(sql: cursor, oid: int, table: str) -> list[Column]:
    sql.execute(_COLUMNS, [oid, _MOST_COLUMNS])
    found = sql.fetchall()
    values = ", ".join(f"quote_literal({name})" for name, _, _ in found)
    sql.execute(f"SELECT {values} FROM {table} LIMIT {_SAMPLED_ROWS}")
    rows = sql.fetchall()
    return [
        Column(table, name, category, is_key, tuple(row[place] for row in rows if row[place]))
        for place, (name, category, is_key) in enumerate(found)
    ]


def _likely_links(columns: list[Column]) -> list[tuple[Column, Column]]:
    """With no foreign keys, go by names: l_orderkey to o_orderkey, or movie_id to an id."""
    return [
        (column, key)
        for key in columns
        if key.is_key
        for column in columns
        if column.table != key.table
        and column.category == key.category
        and column.name.endswith(key.name.partition("_")[2] or key.name)
    ]
