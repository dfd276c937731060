"""The connection options that commands share. libpq supplies the PG* variables and .pgpass."""

import signal
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from functools import wraps
from typing import Any

import click
import psycopg2
from psycopg2.extensions import connection, parse_dsn

from lantern.database.connection import connect, server_error

_OPTIONS = (
    click.option("-d", "--dbname", help="Database name, connection string or URI."),
    click.option("-h", "--host", help="Server host or socket directory."),
    click.option("-p", "--port", help="Server port."),
    click.option("-U", "--username", help="Database user name."),
    click.option("-w", "--no-password", is_flag=True, help="Never ask for a password."),
)
_ENDING_SIGNALS = [it for it in signal.Signals if it.name in ("SIGTERM", "SIGHUP", "SIGBREAK")]


@dataclass(frozen=True)
class Server:
    """Where the user asked to connect."""

    dbname: str | None = None
    host: str | None = None
    port: str | None = None
    username: str | None = None
    no_password: bool = False

    @contextmanager
    def connect(self, timeout: float | None = None) -> Iterator[connection]:
        """A connection in autocommit mode. The server's errors leave the block as LanternError.

        `timeout` is for each statement, in milliseconds.
        """
        try:
            opened = self._open(timeout)
            with cancellable(), closing(opened):
                yield opened
        except psycopg2.Error as error:
            raise server_error(error) from error

    def _open(self, timeout: float | None) -> connection:
        parameters: dict[str, Any] = {
            "host": self.host,
            "port": self.port,
            "user": self.username,
            **self._named(),  # As in psql, a connection string wins over the other options.
            "client_encoding": "UTF8",
        }
        try:
            return connect(parameters, timeout)
        except psycopg2.OperationalError as error:
            if self.no_password or not sys.stdin.isatty() or "fe_sendauth" not in str(error):
                raise
        password = click.prompt("Password", hide_input=True, err=True)
        return connect(parameters | {"password": password}, timeout)

    def _named(self) -> dict[str, Any]:
        name = self.dbname or ""
        if "=" in name or name.startswith(("postgresql://", "postgres://")):
            return parse_dsn(name)
        return {"dbname": self.dbname}


@contextmanager
def cancellable() -> Iterator[None]:
    """SIGTERM and SIGHUP unwind the block, which cancels its statements, before they kill."""
    received: list[int] = []

    def unwind(number: int, frame: object) -> None:
        received.append(number)
        if len(received) == 1:  # A closing terminal, or `timeout`, sends its signal twice.
            raise SystemExit(128 + number)

    # One that is ignored, as under nohup, stays so. Only the main thread may set a handler.
    in_main = threading.current_thread() is threading.main_thread()
    fatal = [it for it in _ENDING_SIGNALS if in_main and signal.getsignal(it) == signal.SIG_DFL]
    try:
        for number in fatal:
            signal.signal(number, unwind)
        yield
    finally:
        for number in fatal:
            signal.signal(number, signal.SIG_DFL)
        if received:
            signal.raise_signal(received[0])


def connection_options(command: Callable[..., Any]) -> Callable[..., Any]:
    """Adds psql's connection options to a command, which receives them as `server: Server`."""

    @wraps(command)
    def with_server(*args: Any, **given: Any) -> Any:
        server = Server(**{name: given.pop(name) for name in Server.__dataclass_fields__})
        return command(*args, server=server, **given)

    decorated: Callable[..., Any] = with_server
    for option in reversed(_OPTIONS):
        decorated = option(decorated)
    return decorated
