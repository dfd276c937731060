"""The connection options that commands share. libpq supplies the PG* variables and .pgpass."""

import sys
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from functools import wraps
from typing import Any

import click
import psycopg2
from psycopg2.extensions import connection, parse_dsn, set_wait_callback
from psycopg2.extras import wait_select

from lantern.statement import server_error

_OPTIONS = (
    click.option("-d", "--dbname", help="Database name, connection string or URI."),
    click.option("-h", "--host", help="Server host or socket directory."),
    click.option("-p", "--port", help="Server port."),
    click.option("-U", "--username", help="Database user name."),
    click.option("-w", "--no-password", is_flag=True, help="Never ask for a password."),
)


@dataclass(frozen=True)
class Server:
    """Where the user asked to connect."""

    dbname: str | None = None
    host: str | None = None
    port: str | None = None
    username: str | None = None
    no_password: bool = False

    @contextmanager
    def connect(self) -> Iterator[connection]:
        """A connection in autocommit mode. The server's errors leave the block as LanternError."""
        try:
            with closing(self._open()) as opened:
                opened.autocommit = True
                yield opened
        except psycopg2.Error as error:
            raise server_error(error) from error

    def _open(self) -> connection:
        try:
            return self._open_with()
        except psycopg2.OperationalError as error:
            if self.no_password or not sys.stdin.isatty() or "fe_sendauth" not in str(error):
                raise
        return self._open_with(password=click.prompt("Password", hide_input=True, err=True))

    def _open_with(self, **password: str) -> connection:
        parameters: dict[str, Any] = {
            "fallback_application_name": "lantern",
            "host": self.host,
            "port": self.port,
            "user": self.username,
            **self._named(),  # As in psql, a connection string wins over the other options.
            **password,
            "client_encoding": "UTF8",
        }
        opened: connection = psycopg2.connect(**parameters)
        return opened

    def _named(self) -> dict[str, Any]:
        name = self.dbname or ""
        if "=" in name or name.startswith(("postgresql://", "postgres://")):
            return parse_dsn(name)
        return {"dbname": self.dbname}


@contextmanager
def cancellable() -> Iterator[None]:
    """Ctrl-C cancels the query, instead of waiting for its end."""
    set_wait_callback(wait_select)
    try:
        yield
    finally:
        set_wait_callback(None)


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
