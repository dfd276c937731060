"""Runs POOL scripts on a connection, and shows what they give."""

from collections.abc import Iterator
from contextlib import contextmanager

import click
import psycopg2
from psycopg2.extensions import connection

from lantern.cli.connection import Server
from lantern.cli.messages import show_error
from lantern.errors import LanternError
from lantern.extension import require_extension
from lantern.poem.pool.mistakes import LIMIT_EXCEEDED
from lantern.poem.pool.script import split
from lantern.poem.wording_file import MAX_BYTES
from lantern.render.controls import visible_lines
from lantern.statement import server_error


class Session:
    def __init__(self, opened: connection) -> None:
        self.connection = opened

    def run_script(self, script: str, source: str = "") -> bool:
        """All of it or none of it. Results wait for the commit, so that none shown is undone."""
        rows: list[str | None] = []
        where = ""
        try:
            with self.connection:
                for piece in split(script):
                    where = f"{source}:{piece.line}" if source else ""
                    rows += self._run(piece.text)
        except LanternError as error:
            show_error(error, where)
            return False
        for row in rows:
            click.echo(visible_lines(row or ""))
        return True

    def _run(self, statement: str) -> list[str | None]:
        try:
            with self.connection.cursor() as cursor:
                cursor.execute("SELECT * FROM lantern.pool(%s)", [statement])
                return [row for (row,) in cursor]
        except psycopg2.Error as error:
            raise server_error(error) from error
        except ValueError:
            raise LanternError("a statement must be text in UTF-8, without zero bytes") from None
        finally:
            while self.connection.notices:
                click.echo(visible_lines(self.connection.notices.pop(0)), err=True, nl=False)


@contextmanager
def open_session(server: Server) -> Iterator[Session]:
    with server.connect() as opened:
        require_extension(opened)
        yield Session(opened)


def read_script(content: bytes) -> str:
    if len(content) > MAX_BYTES:
        raise LanternError(f"a script cannot exceed {MAX_BYTES:,} bytes", sqlstate=LIMIT_EXCEEDED)
    try:
        return content.decode("utf-8-sig").replace("\r\n", "\n").replace("\r", "\n")
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        message = f"line {line} of the script is not in UTF-8"
        raise LanternError(message, sqlstate="22021", hint="Save it as UTF-8.") from None
