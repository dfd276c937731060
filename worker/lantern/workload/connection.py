"""The connection that every command uses: no statement waits long for a lock, or outlives it.

Nothing is set for the session, because behind a pooler the session is other clients' too.
"""

import socket
from concurrent.futures import Future, wait
from contextlib import suppress
from threading import Thread
from typing import Any

import psycopg2
from psycopg2.errors import InvalidParameterValue
from psycopg2.extensions import TRANSACTION_STATUS_IDLE, connection, cursor
from psycopg2.sql import Composable

from lantern.errors import LanternError
from lantern.statement import LOCK_TIMEOUT

_CHECK_CLIENT = "client_connection_check_interval"
_DEFAULTS = {
    "lock_timeout": LOCK_TIMEOUT,
    _CHECK_CLIENT: "1s",
    # That check sees only a closed socket. It takes keepalives to close one whose network is lost.
    "tcp_keepalives_idle": "30s",
    "tcp_keepalives_interval": "10s",
}
_SET_UNLESS_CHOSEN = """
    SELECT name, pg_catalog.set_config(name, value, true)
    FROM pg_catalog.pg_settings JOIN pg_catalog.json_each_text(
        pg_catalog.json_object(%s::text[], %s::text[])) ON key = name
    WHERE source = 'default' OR source = 'configuration file' AND setting = '0'"""
_POLL_SECONDS = 0.1
_CANCEL_SECONDS = 5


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
