"""A database's models, for a command that has a connection of its own."""

from collections.abc import Callable, Sequence
from typing import Any

import msgspec
from psycopg2.extensions import connection

from lantern.errors import LanternError
from lantern.models.bundle import Bundle
from lantern.models.shelf import DEFAULT, Shelf

_INSTALL = "lantern.install_model(text, text, bytea, regclass, text[], jsonb, timestamptz)"


class DatabaseShelf(Shelf):
    def __init__(self, database: connection, warn: Callable[[str], object]) -> None:
        super().__init__(warn)
        self._database = database
        if has_extension(database):
            self.kinds = _value(database, "SELECT kinds FROM lantern.model_kinds")

    def _listing(self, kind: str) -> str:
        return str(_value(self._database, "SELECT lantern.model_listing(%s)::text", kind))

    def _slice(self, digest: str, start: int) -> str:
        return _value(self._database, "SELECT lantern.model_slice(%s, %s)", digest, start) or ""


def require_store(database: connection) -> None:
    if not has_extension(database):
        raise LanternError(
            "models are stored by the extension, which this database does not have",
            sqlstate="55000",
            hint="Run CREATE EXTENSION lantern CASCADE as a superuser.",
        )


def require_installer(database: connection) -> None:
    """Call this first, so that nobody waits for a training whose result they cannot store."""
    require_store(database)
    if not _value(database, "SELECT has_function_privilege(%s, 'EXECUTE')", _INSTALL):
        raise LanternError(
            "permission denied to install a model",
            sqlstate="42501",
            hint="The extension's owner can: GRANT EXECUTE ON FUNCTION lantern.install_model.",
        )
    if _value(database, "SELECT current_setting('transaction_read_only')::boolean"):
        raise LanternError("cannot install a model in a read-only session", sqlstate="25006")


def install(
    database: connection,
    content: bytes,
    name: str = DEFAULT,
    *,
    relation: str | int | None = None,
    columns: Sequence[str] = (),
    about: object = None,
) -> None:
    """Replace any model of the same kind, name and table, in one statement.

    With a `relation`, by name or OID, the model goes when that table does, and is only for roles
    that may read `columns` of it. `about` is a few figures for lantern.models to show.
    """
    _value(
        database,
        "SELECT lantern.install_model(%s, %s, %s, %s::regclass, %s::text[], %s)",
        *(Bundle(content).kind, name, content, relation, list(columns)),
        msgspec.json.encode(about or {}).decode(),
    )


def has_extension(database: connection) -> bool:
    query = "SELECT EXISTS (SELECT FROM pg_catalog.pg_extension WHERE extname = 'lantern')"
    return bool(_value(database, query))


def _value(database: connection, query: str, *parameters: object) -> Any:
    with database.cursor() as cursor:
        cursor.execute(query, parameters)
        return cursor.fetchall()[0][0]
