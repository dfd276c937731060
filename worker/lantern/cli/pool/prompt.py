"""The interactive prompt. A statement runs, and commits, when a semicolon ends it."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import click

from lantern.cli.pool.session import Session
from lantern.poem.pool.script import split

_HELP = """\
SELECT name, desc FROM pg WHERE name LIKE '%join';
COMPOSE hash, hashjoin FROM pg;
UPDATE pg SET desc = 'zip together' WHERE name = 'hashjoin';
CREATE POPERATOR hashjoin FOR mysql (TYPE = 'binary', DESC = 'perform hash join', COND = 'true');
DROP POPERATOR hashjoin FOR mysql;
RESET POPERATOR hashjoin FOR pg;
Attributes: source, name, alias, type, defn, desc, cond, target. To leave: \\q"""
_HISTORY_LINES = 1000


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
