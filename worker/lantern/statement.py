"""SQL text from a user, over psycopg2: exactly one statement, and nothing that it writes is kept.

`lantern.explain_once` in sql/findings.sql does the same inside the server.
"""

import json
import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from psycopg2 import Error, errors
from psycopg2.extensions import connection, cursor
from psycopg2.extras import register_default_json

from lantern.errors import LanternError

# psycopg2 would send several statements and the server would run them all. A cursor takes exactly
# one, by the server's own parser, and never transaction control.
_OPEN = "DECLARE c pg_catalog.refcursor := 'lantern'; BEGIN OPEN c NO SCROLL FOR EXECUTE %s; END"

_SUBQUERY = re.compile(r"\bselect\b", re.IGNORECASE)
_LONGEST_CHAIN = 8

LOCK_TIMEOUT = "3s"  # Longer than the usual deadlock_timeout, so that a deadlock is told as one.

_LOCKS = """(
    SELECT *, pg_catalog.concat_ws(' ', classid, objid, objsubid, mode) AS key,
           classid::int8 << 32 | objid::int8 AS big, mode = 'ShareLock' AS shared
    FROM pg_catalog.pg_locks WHERE locktype = 'advisory' AND pid = pg_catalog.pg_backend_pid()
) AS locks"""
_HELD = f"""
    SELECT ARRAY(SELECT key FROM {_LOCKS}),
           ARRAY(SELECT name FROM pg_catalog.pg_prepared_statements)"""
# What the session had before belongs to a pooler's other clients. Unlocking one by one is only for
# their sake, since it ends in a warning in the server's log.
_RELEASE = f"""
    DECLARE kept text[] := %s; prepared text[] := %s; it record;
    BEGIN
        IF kept = '{{}}' THEN
            PERFORM pg_advisory_unlock_all();
        ELSE
            FOR it IN SELECT * FROM {_LOCKS} WHERE key <> ALL (kept) LOOP
                WHILE CASE WHEN it.objsubid = 1 AND it.shared THEN pg_advisory_unlock_shared(it.big)
                    WHEN it.objsubid = 1 THEN pg_advisory_unlock(it.big)
                    WHEN it.shared THEN pg_advisory_unlock_shared(it.classid::int4, it.objid::int4)
                    ELSE pg_advisory_unlock(it.classid::int4, it.objid::int4) END LOOP END LOOP;
            END LOOP;
        END IF;
        FOR it IN SELECT name FROM pg_prepared_statements WHERE name <> ALL (prepared) LOOP
            EXECUTE format('DEALLOCATE %%I', it.name);
        END LOOP;
    END"""
# One message, so that a pooler cannot lend the session in between. If it fails, it leaves a
# transaction open, and a pooler then closes the session when we go.
_CLEAN_UP = (
    "ROLLBACK; BEGIN; SET LOCAL search_path = pg_catalog, pg_temp; SET LOCAL statement_timeout = 0;"
    " DO %s; DISCARD SEQUENCES; ROLLBACK"
)


@contextmanager
def rolled_back(database: connection, *, clean_up: bool = False) -> Iterator[cursor]:
    """A transaction on a connection that is in autocommit mode.

    `clean_up` is for running a user's statement. It also undoes what a rollback leaves in the
    session: advisory locks, prepared statements and the values that currval remembers.
    """
    with database.cursor() as session:
        ending = b"ROLLBACK"
        try:
            session.execute("BEGIN")
            if clean_up:
                session.execute(_HELD)
                release = session.mogrify(_RELEASE, session.fetchone()).decode()
                ending = session.mogrify(_CLEAN_UP, [release])
            yield session
        finally:
            try:
                if not database.closed:
                    session.execute(ending)
            except BaseException:
                database.close()
                raise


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


def explain_in(session: cursor, options: str, statement: str) -> str:
    """EXPLAIN's JSON, as text, inside `rolled_back`. `options` are ours, never the user's.

    VERBOSE spells a computed column out at each use, which can triple a backend's memory with each
    subquery in a chain. So a long chain goes without it, and its narration claims less.
    """
    if len(_SUBQUERY.findall(statement)) > _LONGEST_CHAIN:
        plans = json.loads(_explained(session, "COSTS off", statement))
        if any(_chain(it["Plan"]) > _LONGEST_CHAIN for it in plans if "Plan" in it):
            options = options.replace("VERBOSE", "COSTS")
    return _explained(session, options, statement)


def _chain(node: dict[str, Any]) -> int:
    """The most nodes on one path that compute columns from those of their input."""
    below = max(map(_chain, node.get("Plans", ())), default=0)
    return below + (node["Node Type"] in ("WindowAgg", "Aggregate", "ProjectSet", "Result"))


def _explained(session: cursor, options: str, statement: str) -> str:
    register_default_json(session, loads=str)
    run_one(session, f"EXPLAIN ({options}, FORMAT JSON) {statement}")
    explained = str(session.fetchall()[0][0])
    session.execute("CLOSE lantern")
    return explained


def explain_options(analyze: bool, timing: bool) -> str:
    """The narrator needs VERBOSE and COSTS whatever it is to tell, and BUFFERS shows disk waits."""
    return f"VERBOSE, ANALYZE, BUFFERS, TIMING {timing}" if analyze else "VERBOSE"


def server_error(error: Error) -> LanternError:
    """The server's or libpq's error, with its own detail and hint."""
    waited = isinstance(error, errors.LockNotAvailable)
    hint = f"Lantern waits {LOCK_TIMEOUT} for a lock, unless lock_timeout is set." if waited else ""
    return LanternError(
        error.diag.message_primary or str(error).strip(),
        sqlstate=error.pgcode or "08006",
        detail=error.diag.message_detail or "",
        hint=error.diag.message_hint or hint,
    )
