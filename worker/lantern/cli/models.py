"""`lantern models`: the trained models that a database stores."""

from typing import BinaryIO

import click

from lantern.cli.connection import Server, connection_options
from lantern.cli.terminal import aligned
from lantern.database.connection import require_extension, rolled_back
from lantern.errors import LanternError
from lantern.extras import installing
from lantern.extras.store import DEFAULT

_HEADER = ("KIND", "NAME", "TABLE", "SIZE", "INSTALLED", "ABOUT")
_LISTING = """
    SELECT kind, name, coalesce(relation::text, '-'), pg_size_pretty(size::bigint),
           to_char(installed, 'YYYY-MM-DD HH24:MI'), about::text
    FROM lantern.models ORDER BY 1, 2, 3"""
_UNREADABLE = """
    SELECT relation::text FROM lantern.models
    EXCEPT SELECT relation::text FROM lantern.model_files"""
_EXPORT = """
    SELECT format('SELECT lantern.install_model(%L, %L, decode(%L, ''hex''), %L, %L, %L, %L);',
                  kind, name, encode(body, 'hex'), relation, columns, about,
                  to_json(installed) #>> '{}')
    FROM lantern.model_files ORDER BY kind, name, relation::text"""


@click.group()
def models() -> None:
    """List, install, export and drop a database's trained models."""


@models.command("list")
@connection_options
def list_models(server: Server) -> None:
    """List the models that you may use."""
    with server.connect() as connection, connection.cursor() as cursor:
        require_extension(connection)
        cursor.execute(_LISTING)
        click.echo("\n".join(aligned((_HEADER, *cursor))))


@models.command(short_help="Store a model from a file.")
@click.argument("file", type=click.File("rb"))
@click.argument("name", default=DEFAULT)
@connection_options
def install(file: BinaryIO, name: str, server: Server) -> None:
    """Store a model's FILE for every role to use, in place of any of the same kind and NAME."""
    with server.connect() as connection:
        installing.require_installer(connection)
        installing.install(connection, file.read(), name)


@models.command(short_help="Print the models as SQL, for a backup.")
@connection_options
def export(server: Server) -> None:
    """Print SQL that installs the models again. Run it with psql, once their tables exist.

    pg_dump leaves out a model that is tied to a table, because it holds some of the table's values.
    So does this output: keep it as you would keep a dump.
    """
    with server.connect() as connection, rolled_back(connection) as cursor:
        require_extension(connection)
        cursor.execute("SET LOCAL search_path = pg_catalog, pg_temp")  # Tables get their schemas.
        cursor.execute(_UNREADABLE)
        if unreadable := cursor.fetchone():
            raise LanternError(
                f"permission denied to read the model of {unreadable[0]}",
                sqlstate="42501",
                hint="Export as a role that may install models.",
            )
        cursor.execute(_EXPORT)
        click.echo("SET client_encoding = 'UTF8';")
        for (statement,) in cursor:
            click.echo(statement.encode())


@models.command()
@click.argument("kind")
@click.argument("name", default=DEFAULT)
@click.option("--table", help="The table that the model was trained on.")
@connection_options
def drop(kind: str, name: str, table: str | None, server: Server) -> None:
    """Remove a model."""
    with server.connect() as connection, connection.cursor() as cursor:
        require_extension(connection)
        cursor.execute("SELECT lantern.drop_model(%s, %s, %s)", (kind, name, table))
