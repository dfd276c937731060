"""`lantern models`: the trained models that a database stores."""

from typing import BinaryIO

import click

from lantern.cli.connection import Server, connection_options
from lantern.cli.tables import aligned
from lantern.extension import require_extension
from lantern.models import database
from lantern.models.shelf import DEFAULT

_HEADER = ("KIND", "NAME", "TABLE", "SIZE", "INSTALLED", "ABOUT")
_LISTING = """
    SELECT kind, name, coalesce(relation::text, '-'), pg_size_pretty(size::bigint),
           to_char(installed, 'YYYY-MM-DD HH24:MI'), about::text
    FROM lantern.models ORDER BY 1, 2, 3"""


@click.group()
def models() -> None:
    """List, install and drop a database's trained models."""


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
        database.require_installer(connection)
        database.install(connection, file.read(), name)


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
