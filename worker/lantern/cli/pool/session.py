"""Running POOL statements over a connection, from a script or at a prompt."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import click
import psycopg2
from psycopg2.extensions import connection

from lantern.cli.connection import Server
from lantern.cli.terminal import show_error
from lantern.database.connection import require_extension, server_error
from lantern.errors import LanternError
from lantern.poem.pool.script import split
from lantern.poem.pool.syntax import LIMIT_EXCEEDED
from lantern.poem.wording_file import MAX_BYTES
from lantern.render.wrapping import visible_lines

_HELP = """\
SELECT name, desc FROM pg WHERE name LIKE '%join';
COMPOSE hash, hashjoin FROM pg;
UPDATE pg SET desc = 'zip together' WHERE name = 'hashjoin';
CREATE POPERATOR hashjoin FOR mysql (TYPE = 'binary', DESC = 'perform hash join', COND = 'true');
DROP POPERATOR hashjoin FOR mysql;
RESET POPERATOR hashjoin FOR pg;
Attributes: source, name, alias, type, defn, desc, cond, target. To leave: \\q"""
_HISTORY_LINES = 1000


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


def prompt(session: Session) -> None:
    click.echo('End each statement with a semicolon. Type "help" for examples, \\q to leave.')
    with _history(), suppress(EOFError):
        while not session.connection.closed:
            try:
                session.run_script(_next_statements())
            except KeyboardInterrupt:
                click.echo()


def _next_statements() -> str:
    text = ""
    while True:
        pieces = list(split(text))
        if pieces and pieces[-1].ended:
            return text
        line = input("pool-> " if pieces else "pool=> ")
        word = line.strip().rstrip(";").lower()
        if word == "\\q" or (word in ("quit", "exit") and not pieces):
            raise EOFError
        if word in ("help", "\\?") and not pieces:
            click.echo(_HELP)
        else:
            text += line + "\n"


@contextmanager
def _history() -> Iterator[None]:
    """A home that cannot be read or written costs only the history."""
    import readline  # Importing it is what gives input() its line editing.

    path = Path(os.environ.get("LANTERN_POOL_HISTORY", "~/.lantern_pool_history")).expanduser()
    readline.set_history_length(_HISTORY_LINES)
    with suppress(OSError):
        readline.read_history_file(path)
    try:
        yield
    finally:
        with suppress(OSError):
            readline.write_history_file(path)
