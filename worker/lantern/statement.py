"""SQL text from a user, over psycopg2: exactly one statement, and nothing that it writes is kept.

`lantern.explain_once` in sql/findings.sql does the same inside the server.
"""

from collections.abc import Iterator
from contextlib import contextmanager

from psycopg2 import Error, errors
from psycopg2.extensions import connection, cursor
from psycopg2.extras import register_default_json

from lantern.errors import LanternError

# psycopg2 would send several statements and the server would run them all. A cursor takes exactly
# one, by the server's own parser, and never transaction control.
_OPEN = "DECLARE c pg_catalog.refcursor := 'lantern'; BEGIN OPEN c NO SCROLL FOR EXECUTE %s; END"


@contextmanager
def rolled_back(database: connection) -> Iterator[cursor]:
    """A transaction on a connection that is in autocommit mode."""
    with database.cursor() as session:
        session.execute("BEGIN")
        try:
            yield session
        finally:
            if not database.closed:
                session.execute("ROLLBACK")


def refuse_zero_bytes(statement: str) -> None:
    if "\0" in statement:
        raise LanternError("the statement contains a zero byte", sqlstate="22021")


def run_one(session: cursor, statement: str) -> None:
    """Run a statement that gives rows, inside `rolled_back`. Fetch them from `session`."""
    refuse_zero_bytes(statement)
    try:
        session.execute("DO %s", [session.mogrify(_OPEN, [statement]).decode()])
    except errors.InvalidCursorDefinition as error:
        raise LanternError(
            "the text is not a single query",
            sqlstate="42601",
            hint="Give one statement at a time.",
        ) from error
    session.execute("FETCH ALL FROM lantern")


def explain(database: connection, options: str, statement: str) -> str:
    """EXPLAIN's JSON, as text. `options` are ours, never the user's."""
    with rolled_back(database) as session:
        return explain_in(session, options, statement)


def explain_in(session: cursor, options: str, statement: str) -> str:
    """As `explain`, inside `rolled_back`."""
    register_default_json(session, loads=str)
    run_one(session, f"EXPLAIN ({options}, FORMAT JSON) {statement}")
    return str(session.fetchall()[0][0])


def explain_options(analyze: bool, timing: bool) -> str:
    """The narrator needs VERBOSE and COSTS whatever it is to tell, and BUFFERS shows disk waits."""
    return f"VERBOSE, ANALYZE, BUFFERS, TIMING {timing}" if analyze else "VERBOSE"


def server_error(error: Error) -> LanternError:
    """The server's or libpq's error, with its own detail and hint."""
    return LanternError(
        error.diag.message_primary or str(error).strip(),
        sqlstate=error.pgcode or "08006",
        detail=error.diag.message_detail or "",
        hint=error.diag.message_hint or "",
    )
