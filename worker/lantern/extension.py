"""What a command asks of the extension, over a connection of its own."""

from typing import Any

from psycopg2.extensions import connection

from lantern.errors import LanternError


def has_extension(database: connection) -> bool:
    query = "SELECT EXISTS (SELECT FROM pg_catalog.pg_extension WHERE extname = 'lantern')"
    return bool(ask(database, query))


def require_extension(database: connection) -> None:
    if not has_extension(database):
        raise LanternError(
            f'database "{database.info.dbname}" does not have the extension lantern',
            sqlstate="42704",
            hint="As a superuser, run CREATE EXTENSION lantern CASCADE.",
        )


def ask(database: connection, query: str, *parameters: object) -> Any:
    """The one value that the query gives."""
    with database.cursor() as cursor:
        cursor.execute(query, parameters)
        return cursor.fetchall()[0][0]
