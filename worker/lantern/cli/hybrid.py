"""`lantern hybrid`: run a query that has HYBRID JOIN or HYBRID UNION."""

import csv
import sys
from collections.abc import Callable
from typing import Any

import click
from psycopg2.extensions import connection, new_type, register_type, string_types

from lantern.cli.connection import Server, connection_options
from lantern.cli.files import STDIN, read_statement
from lantern.cli.printing import format_option, is_terminal
from lantern.cli.scripts import timeout_option
from lantern.cli.terminal import Row, aligned
from lantern.database.connection import ask, refuse_zero_bytes, require_extension, rolled_back
from lantern.render.wrapping import visible_lines


def hybrid_options(command: Callable[..., Any]) -> Callable[..., Any]:
    """The command receives `model` and `text_column`."""
    model = click.option(
        "--model", help="A hybrid query's text model, if not the table's namesake."
    )
    text = click.option("--text", "text_column", metavar="COLUMN", help="Its column of documents.")
    return model(text(command))


@click.command()
@click.argument("query")
@hybrid_options
@timeout_option(None)
@format_option(("text", "csv", "json", "sql"))
@connection_options
def hybrid(
    query: str,
    model: str | None,
    text_column: str | None,
    timeout: float | None,
    form: str,
    server: Server,
) -> None:
    """Query texts as if they were tables.

    QUERY is a SELECT with HYBRID JOIN or HYBRID UNION, or - for standard input. The format json
    prints an object to a line; sql prints the query as ordinary SQL, and does not run it.
    """
    query = read_statement() if query == STDIN else query
    with server.connect(timeout) as opened, rolled_back(opened, clean_up=True) as result:
        sql = as_ordinary_sql(opened, query, model, text_column)
        if form == "sql":
            click.echo(_safe(sql))
        elif form == "json":
            result.execute("SELECT lantern.hybrid(%s)::text", (sql,))
            for (line,) in result:
                click.echo(_safe(line))
        else:
            register_type(new_type(tuple(string_types), "AS_WRITTEN", lambda text, _: text), result)
            result.execute(sql)
            header = [column.name for column in result.description or ()]
            (_print_csv if form == "csv" else _print_table)(header, list(result))
        for warning in opened.notices:
            click.echo(visible_lines(warning), err=True, nl=False)


def is_hybrid(query: str) -> bool:
    if "hybrid" not in query.lower():  # Other queries need not wait for sqlglot to load.
        return False
    from lantern.extras.hybrid import rewriting

    return rewriting.is_hybrid(query)


def as_ordinary_sql(opened: connection, query: str, model: str | None, column: str | None) -> str:
    require_extension(opened)
    refuse_zero_bytes(query)
    return str(ask(opened, "SELECT lantern.hybrid_sql(%s, %s, %s)", query, model, column))


def _print_csv(header: Row, rows: list[Row]) -> None:
    writer = csv.writer(sys.stdout, lineterminator="\n")
    writer.writerows([_safe(value or "") for value in row] for row in (header, *rows))


def _print_table(header: Row, rows: list[Row]) -> None:
    click.echo("\n".join(aligned((header, *rows), ruled=True)))
    click.echo(f"({len(rows)} row{'s' * (len(rows) != 1)})")


def _safe(text: str) -> str:
    """What goes to a file or a pipe stays as it is."""
    return visible_lines(text) if is_terminal() else text
