"""Storing a model, for a command that has a connection of its own."""

from collections.abc import Sequence

import msgspec
from psycopg2.extensions import connection

from lantern.database.connection import ask, require_extension
from lantern.errors import LanternError
from lantern.extras.bundle import Bundle
from lantern.extras.store import DEFAULT

_INSTALL = "lantern.install_model(text, text, bytea, regclass, text[], jsonb, timestamptz)"


def require_installer(database: connection) -> None:
    """Call this first, so that nobody waits for a training whose result they cannot store."""
    require_extension(database)
    if not ask(database, "SELECT has_function_privilege(%s, 'EXECUTE')", _INSTALL):
        raise LanternError(
            "permission denied to install a model",
            sqlstate="42501",
            hint="The extension's owner can: GRANT EXECUTE ON FUNCTION lantern.install_model.",
        )
    if ask(database, "SELECT current_setting('transaction_read_only')::boolean"):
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
    ask(
        database,
        "SELECT lantern.install_model(%s, %s, %s, %s::regclass, %s::text[], %s)",
        *(Bundle(content).kind, name, content, relation, list(columns)),
        msgspec.json.encode(about or {}).decode(),
    )
