"""`lantern doctor`: checks an installation from the server's version up to a real narration."""

import sys
from collections.abc import Callable
from typing import Any

import click
import psycopg2
from psycopg2.extensions import connection, cursor
from psycopg2.sql import SQL, Literal

from lantern.cli.connection import Server, connection_options
from lantern.database.connection import rolled_back, server_error
from lantern.errors import LanternError
from lantern.render.wrapping import visible_lines

_SUPPORTED = range(15, 19)
_INSTALL = 'Run "sudo make install" on the server\'s machine, with PG_CONFIG naming this server.'
_SETTINGS = "SET LOCAL search_path = pg_catalog, pg_temp; SET LOCAL client_min_messages = warning"
_VERSIONS = """
SELECT coalesce((SELECT setting FROM pg_settings WHERE name = 'lantern.version'), '0.1.0'),
       default_version
FROM pg_available_extensions WHERE name = 'lantern'
"""
_PRELOADS = """
SELECT current_setting('session_preload_libraries'),
       (SELECT source IN ('global', 'database', 'user', 'database user')
        FROM pg_settings WHERE name = 'session_preload_libraries'),
       (SELECT setting ~ '\\mlantern\\M' FROM pg_file_settings
        WHERE name = 'shared_preload_libraries' ORDER BY seqno DESC LIMIT 1),
       format('ROLE %I IN DATABASE %I', session_user, current_database())
"""


def _row(session: cursor, query: str) -> tuple[Any, ...]:
    session.execute(query)
    return session.fetchone() or ()


def _server(session: cursor) -> str:
    major = session.connection.server_version // 10000
    if major not in _SUPPORTED:
        raise LanternError(
            f"PostgreSQL {major} is not supported",
            hint=f"Use PostgreSQL {_SUPPORTED[0]} to {_SUPPORTED[-1]}.",
        )
    return f"PostgreSQL {major} is supported"


def _plpython(session: cursor) -> str:
    if not _row(session, "SELECT name FROM pg_available_extensions WHERE name = 'plpython3u'"):
        major = session.connection.server_version // 10000
        raise LanternError(
            "PL/Python is not installed on the server",
            hint=f"Install it; on Debian and Ubuntu the package is postgresql-plpython3-{major}.",
        )
    return "PL/Python is installed"


def _files(session: cursor) -> str:
    found = _row(
        session,
        "SELECT default_version, comment FROM pg_available_extensions WHERE name = 'lantern'",
    )
    if not found:
        raise LanternError("Lantern is not installed on the server", hint=_INSTALL)
    if "NARRATE" not in (found[1] or ""):
        raise LanternError(
            "the server's extension called lantern belongs to another project",
            hint="Use another installation of PostgreSQL: the two have files of the same names.",
        )
    return f"Lantern {found[0]} is installed"


def _library(session: cursor) -> str:
    if not _row(session, "SELECT name FROM pg_settings WHERE name = 'lantern.wording'"):
        raise LanternError("new connections do not load the library", hint=_how_to_load(session))
    loaded, installed = _row(session, _VERSIONS)
    if loaded != installed:
        raise LanternError(
            f"connections load version {loaded} of the library, though {installed} is installed",
            hint="Restart the server, or a pooler's connections to it.",
        )
    return "new connections load the library"


def _how_to_load(session: cursor) -> str:
    """A statement that keeps the libraries already listed, at a level that is not overridden."""
    if _row(session, "SHOW is_superuser") != ("on",):
        return "Ask a superuser to add lantern to session_preload_libraries."
    listed, set_for_role, awaits_restart, role = _row(session, _PRELOADS)
    if awaits_restart:
        return "Restart the server: shared_preload_libraries has changed since it started."
    names = filter(None, (name.strip(' "') for name in (*listed.split(","), "lantern")))
    literals = SQL(", ").join(map(Literal, names)).as_string(session)
    setting = f"session_preload_libraries = {literals}"
    if set_for_role:
        return f"ALTER {role} SET {setting};"
    return f"ALTER SYSTEM SET {setting};\nSELECT pg_reload_conf();"


def _narration(session: cursor) -> str:
    """A failed narration is only a warning, which carries its own cause and remedy."""
    warnings = session.connection.notices
    warnings.clear()
    session.execute("EXPLAIN (NARRATE rule) SELECT 1")
    if warnings:
        raise LanternError("EXPLAIN (NARRATE) falls back to the plain plan", hint="".join(warnings))
    return "the worker narrates"


def _extension(session: cursor) -> str:
    created, available = _row(
        session,
        "SELECT installed_version, default_version FROM pg_available_extensions"
        " WHERE name = 'lantern'",
    )
    if created is None:
        raise LanternError(
            "this database lacks the extension, so it has no functions or editable wording",
            hint="CREATE EXTENSION lantern CASCADE;",
        )
    if created != available:
        raise LanternError(
            f"this database has version {created} of the extension, not {available}",
            hint="ALTER EXTENSION lantern UPDATE;",
        )
    return "this database has the extension"


def _functions(session: cursor) -> str:
    session.execute("SELECT lantern.pool(%s)", ["SELECT name FROM pg WHERE name = 'hashjoin'"])
    return "the functions work"


def _models(session: cursor) -> str:
    (tried,) = _row(session, "SELECT lantern.call_worker('models', '')::json")
    problems = [
        f'{it["kind"]} model "{it["name"]}"{f" of {table}" if (table := it["table"]) else ""}: '
        + it["problem"]
        for it in tried
        if it["problem"]
    ]
    if problems:
        raise LanternError(
            "\n".join(["a stored model does not run", *problems]),
            hint='If it is damaged, train it again. If a library fails, run "sudo make install".',
        )
    if not tried:
        return "there is no stored model that this role may use"
    return f"the stored models that this role may use run ({len(tried)})"


_Check = Callable[[cursor], str]

# Each check, and those that it makes no sense without.
_CHECKS: dict[_Check, set[_Check]] = {
    _server: set(),
    _plpython: {_server},
    _files: {_server},
    _library: {_files},
    _narration: {_library},
    _extension: {_files},
    _functions: {_plpython, _narration, _extension},
    _models: {_narration, _extension},
}


def _passes(check: _Check, database: connection) -> bool:
    try:
        with rolled_back(database) as session:
            session.execute(_SETTINGS)
            verdict = check(session)
        click.echo(f"{click.style('ok', fg='green')}       {visible_lines(verdict)}")
    except psycopg2.Error as error:
        _report(server_error(error))
    except LanternError as problem:
        _report(problem)
    else:
        return True
    return False


def _report(problem: LanternError) -> None:
    remedy = problem.hint or "The server's log may name the cause."
    lines = "\n".join(filter(None, [problem.message.strip(), problem.detail, remedy.strip()]))
    label = click.style("problem", fg="red", bold=True)
    click.echo(f"{label}  {visible_lines(lines)}".replace("\n", "\n         "))


def _examine(database: connection) -> bool:
    passed: set[_Check] = set()
    for check, needed in _CHECKS.items():
        if needed <= passed and _passes(check, database):
            passed.add(check)
    return len(passed) == len(_CHECKS)


def _how_to_connect(refusal: LanternError) -> str:
    if '"lantern"' in refusal.message and "could not access file" in refusal.message:
        return f"The server is told to load Lantern, whose library is gone.\n{_INSTALL}"
    return "Start the server, or name it with -d, -h, -p and -U, as for psql."


@click.command()
@connection_options
def doctor(server: Server) -> None:
    """Check an installation, and print the remedy for each problem."""
    try:
        with server.connect() as database:
            healthy = _examine(database)
    except LanternError as refusal:
        _report(LanternError(refusal.message, hint=_how_to_connect(refusal)))
        sys.exit(1)
    if not healthy:
        sys.exit(1)
    click.echo("No problems found.")
