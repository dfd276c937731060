"""`lantern explain`: a statement's plan from any server, with or without the extension."""

import json
import sys

import click
import psycopg2

from lantern import pipeline, readers, statement
from lantern.catalog.remote import RemoteCatalog
from lantern.cli.connection import Server, connection_options, server_error
from lantern.cli.files import STDIN
from lantern.cli.messages import show_warning
from lantern.cli.printing import Printer, report_options
from lantern.errors import LanternError
from lantern.models.shelf import Shelf
from lantern.narration.neural.listener import Listener
from lantern.render.intro import intro
from lantern.report import Options


@click.command()
@click.argument("query", default=STDIN)
@click.option("-a", "--analyze", is_flag=True, help="Run the statement, and roll its writes back.")
@report_options
@connection_options
def explain(query: str, analyze: bool, server: Server, options: Options, printer: Printer) -> None:
    """Tell a statement's plan in English. The server does not need the extension.

    QUERY is one statement, without EXPLAIN. With no QUERY, or with "-", reads standard input.
    """
    if query == STDIN:
        query = _from_stdin()
    with server.connect() as database:
        explained = statement.explain(database, _explain_options(analyze, options), query)
        if '"Plan":' not in explained:
            raise LanternError("the statement has no plan", sqlstate="42809")
        plans = readers.read(explained)
        catalog = RemoteCatalog(database, _warn)
        listener = Listener(Shelf(warn=show_warning))
        for number, plan in enumerate(plans, 1):
            catalog.name_parents(plan)
            report = pipeline.narrate(plan, options, catalog=catalog, listener=listener)
            if printer.form == "html":
                plan.query_text = query  # The page is read far from the command line.
            printer.report(report, query, intro(plan, number, len(plans)))


def _from_stdin() -> str:
    if sys.stdin.isatty():
        click.echo("Type a statement, then press Ctrl-D.", err=True)
    data = sys.stdin.buffer.read()
    try:
        return data.decode(json.detect_encoding(data))
    except UnicodeError:
        raise LanternError("the statement is not valid UTF-8 or UTF-16", sqlstate="22021") from None


def _explain_options(analyze: bool, options: Options) -> str:
    """The narrator needs VERBOSE and COSTS whatever it is to tell, and BUFFERS shows disk waits."""
    return f"VERBOSE, ANALYZE, BUFFERS, TIMING {options.timing}" if analyze else "VERBOSE"


def _warn(error: psycopg2.Error) -> None:
    show_warning(f"could not read the catalog for advice: {server_error(error).message}")
