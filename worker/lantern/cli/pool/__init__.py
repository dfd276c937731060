"""`lantern pool`: one POOL statement, a script, a prompt, or the wording as a file."""

import sys
from pathlib import Path

import click

from lantern.cli.connection import Server, connection_options
from lantern.cli.pool.exchange import export_wording, import_wording
from lantern.cli.pool.session import open_session, prompt, read_script
from lantern.cli.terminal import show_error
from lantern.errors import LanternError
from lantern.poem import wording_file


@click.command()
@click.argument("words", nargs=-1, metavar="[STATEMENT | export [FILE] | import FILE]")
@click.option("-c", "--command", metavar="STATEMENT", help="Run this statement.")
@click.option("-f", "--file", metavar="SCRIPT", help='Run a script; "-" is standard input.')
@click.option("--replace", is_flag=True, help="With import: undo all other edits first.")
@connection_options
def pool(
    server: Server, words: tuple[str, ...], command: str | None, file: str | None, replace: bool
) -> None:
    """Read and edit the wording of operators.

    With no statement, prompts for them, or reads a script from standard input. A script or an
    import is one transaction. export writes this database's edits as YAML.

    \b
      lantern pool "UPDATE pg SET desc = 'zip together' WHERE name = 'hashjoin'"
      lantern pool export course.yaml
    """
    if replace and words[:1] != ("import",):
        raise click.UsageError("--replace goes with import")
    match words, command, file:
        case ("export", *paths), None, None if len(paths) <= 1:
            _export(server, paths[0] if paths else "-")
        case ("import", path), None, None:
            _import(server, path, replace)
        case ((statement,), None, None) | ((), str(statement), None) if statement != "import":
            _run(server, statement, "")
        case (), None, None if sys.stdin.isatty():
            with open_session(server) as session:
                prompt(session)
        case (), None, path:
            _run(server, read_script(_content(path or "-")), path or "stdin")
        case _:
            raise click.UsageError("give one statement in quotes, or -f, export or import FILE")


def _content(path: str) -> bytes:
    """A byte more than the limit is enough for the reader to refuse the file."""
    try:
        with click.open_file(path, "rb") as file:
            content: bytes = file.read(wording_file.MAX_BYTES + 1)
    except OSError as error:
        raise LanternError(f'could not read "{path}": {error.strerror}') from None
    return content


def _run(server: Server, script: str, source: str) -> None:
    if not source and script.endswith(".pool") and Path(script).is_file():
        raise click.UsageError(f"to run a script, write: lantern pool -f {script}")
    with open_session(server) as session:
        succeeded = session.run_script(script, source)
    sys.exit(not succeeded)


def _export(server: Server, path: str) -> None:
    with open_session(server) as session:
        content = wording_file.write(export_wording(session.connection)).encode()
    try:
        with click.open_file(path, "wb", atomic=Path(path).is_file()) as file:
            file.write(content)
    except OSError as error:
        raise LanternError(f'could not write "{path}": {error.strerror}') from None


def _import(server: Server, path: str, replace: bool) -> None:
    content = _content(path)
    try:
        wording = wording_file.read(content)
    except LanternError as error:
        show_error(error, path)
        sys.exit(1)
    with open_session(server) as session:
        click.echo(f"IMPORT {import_wording(session.connection, wording, replace=replace)}")
