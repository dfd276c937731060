"""The connection that every command uses: no statement waits long for a lock, or outlives it.

Nothing is set for the session, because behind a pooler the session is other clients' too.
"""

import socket
from collections.abc import Iterator
from concurrent.futures import Future, wait
from contextlib import contextmanager, suppress
from threading import Thread
from typing import Any

import psycopg2
from psycopg2 import Error, errors
from psycopg2.errors import InvalidParameterValue
from psycopg2.extensions import TRANSACTION_STATUS_IDLE, connection, cursor
from psycopg2.sql import Composable

from lantern.errors import LanternError

OURS = "/* Lantern */"  # In our own queries, by which `lantern tune` leaves them out.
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

_CHECK_CLIENT = "client_connection_check_interval"
_DEFAULTS = {
    "lock_timeout": LOCK_TIMEOUT,
    _CHECK_CLIENT: "1s",
    # That check sees only a closed socket. It takes keepalives to close one whose network is lost.
    "tcp_keepalives_idle": "30s",
    "tcp_keepalives_interval": "10s",
}
_SET_UNLESS_CHOSEN = f"""
    SELECT {OURS} name, pg_catalog.set_config(name, value, true)
    FROM pg_catalog.pg_settings JOIN pg_catalog.json_each_text(
        pg_catalog.json_object(%s::text[], %s::text[])) ON key = name
    WHERE source = 'default' OR source = 'configuration file' AND setting = '0'"""
_POLL_SECONDS = 0.1
_CANCEL_SECONDS = 5


@contextmanager
def rolled_back(
    database: connection, *, clean_up: bool = False, snapshot: bool = False
) -> Iterator[cursor]:
    """A transaction on a connection that is in autocommit mode.

    `clean_up` is for running a user's statement. It also undoes what a rollback leaves in the
    session: advisory locks, prepared statements and the values that currval remembers.
    With `snapshot`, all of its statements see the same rows.
    """
    with database.cursor() as session:
        ending = b"ROLLBACK"
        try:
            session.execute("BEGIN" + " ISOLATION LEVEL REPEATABLE READ" * snapshot)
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


class Connection(connection):
    defaults: dict[str, str]  # Set at the start of each transaction.
    stop_asked = False  # Another thread sets this to cancel the statement.


class _Cursor(cursor):
    connection: Connection

    def execute(self, query: str | bytes | Composable, vars: Any = None) -> None:
        """libpq waits in a thread, because Python handles no signal during a call to C."""
        text, database = self.mogrify(query, vars), self.connection
        if database.info.transaction_status == TRANSACTION_STATUS_IDLE:
            # The statements of one message share a transaction, even in autocommit mode.
            settings = (f"SET LOCAL {name} = '{it}'; " for name, it in database.defaults.items())
            text = "".join(settings).encode() + text
        outcome: Future[None] = Future()
        try:
            Thread(target=self._send, args=[text, outcome], daemon=True).start()
            while not wait([outcome], _POLL_SECONDS).done:
                if database.stop_asked:
                    database.stop_asked = False
                    raise LanternError("the statement was cancelled", sqlstate="57014")
        except BaseException:
            _stop(database, outcome)
            raise
        outcome.result()

    def _send(self, text: bytes, outcome: "Future[None]") -> None:
        try:
            super().execute(text)
        except Exception as error:
            outcome.set_exception(error)
        else:
            outcome.set_result(None)


def connect(parameters: dict[str, Any], timeout: float | None = None) -> Connection:
    """In autocommit mode. `timeout` is for each statement, in milliseconds."""
    database: Connection = psycopg2.connect(
        connection_factory=Connection, cursor_factory=_Cursor, **parameters
    )
    database.autocommit = True
    database.defaults = {"search_path": "pg_catalog"}  # Only for the query that follows.
    with database.cursor() as session:
        try:
            database.defaults = set_unless_chosen(session, _DEFAULTS)
        except InvalidParameterValue:  # The server's operating system cannot check.
            database.defaults = set_unless_chosen(session, _DEFAULTS | {_CHECK_CLIENT: "0"})
    if "application_name" not in database.info.dsn_parameters:
        # Given at login, it would stick to those of PgBouncer's clients that give no name.
        database.defaults["application_name"] = "lantern"
    if timeout is not None:
        database.defaults["statement_timeout"] = str(round(timeout))
    return database


def set_unless_chosen(session: cursor, settings: dict[str, str]) -> dict[str, str]:
    """Set, for this transaction, those that the server has and nobody has chosen. Returns them."""
    session.execute(_SET_UNLESS_CHOSEN, [list(settings), list(settings.values())])
    return {name: settings[name] for name, _ in session}


def _stop(database: connection, outcome: "Future[None]") -> None:
    """Hang up if cancelling does not work soon, or if the user will not wait for it."""

    def cancel() -> None:
        with suppress(psycopg2.Error):
            while not outcome.done():  # A request that overtakes its statement is lost.
                database.cancel()
                wait([outcome], _POLL_SECONDS)

    cancelling = Thread(target=cancel, daemon=True)
    try:
        cancelling.start()
        cancelling.join(_CANCEL_SECONDS)
    finally:
        if not outcome.done():
            with (
                suppress(OSError, psycopg2.Error),
                socket.socket(fileno=socket.dup(database.fileno())) as line,
            ):
                line.shutdown(socket.SHUT_RDWR)
            wait([outcome], _CANCEL_SECONDS)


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
        cursor.execute(f"{query} {OURS}", parameters)
        return cursor.fetchall()[0][0]
