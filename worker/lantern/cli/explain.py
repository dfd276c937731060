"""`lantern explain`: a statement's plan from any server, with or without the extension."""

import os
import re

import click

from lantern import pipeline
from lantern.cli.connection import Server, connection_options
from lantern.cli.files import STDIN, read_statement
from lantern.cli.hybrid import as_ordinary_sql, hybrid_options, is_hybrid
from lantern.cli.printing import Printer, alternatives_option, report_options
from lantern.cli.scripts import irreversible_option, timeout_option
from lantern.cli.terminal import show_warning
from lantern.database import statements
from lantern.database.client import Client
from lantern.database.irreversible import with_hazards
from lantern.database.script import Statement
from lantern.database.statements import explain_options
from lantern.errors import LanternError
from lantern.extras import Extras
from lantern.render.intro import intro
from lantern.report import Options


@click.command()
@click.argument("query", default=STDIN)
@click.option("-a", "--analyze", is_flag=True, help="Run the statement, and roll its writes back.")
@timeout_option(None)
@irreversible_option
@hybrid_options
@alternatives_option
@report_options
@connection_options
def explain(
    query: str,
    analyze: bool,
    timeout: float | None,
    allow_irreversible: bool,
    model: str | None,
    text_column: str | None,
    server: Server,
    options: Options,
    printer: Printer,
) -> None:
    """Tell a statement's plan in English. The server does not need the extension.

    QUERY is one statement, without EXPLAIN. With no QUERY, or with "-", reads standard input.
    """
    if query == STDIN:
        query = read_statement()
    _refuse_mistakes(query)
    with server.connect() as database:
        sql = as_ordinary_sql(database, query, model, text_column) if is_hybrid(query) else query
        statement = Statement(sql, 1, ())
        if analyze and not allow_irreversible:
            (statement,) = with_hazards(database, [statement])
        asked = explain_options(analyze, options.timing)
        if not (plans := statements.explain(database, statement, asked, timeout)):
            raise LanternError("the statement has no plan", sqlstate="42809")
        client = Client(database, show_warning, timeout)
        printer.store, extras = client.store(), Extras(client)
        for number, plan in enumerate(plans, 1):
            plan.query_text = query.strip()
            report = pipeline.narrate(plan, options, extras, client)
            if printer.form != "html":  # Only the page is read far from the command line.
                plan.query_text = None
            printer.report(report, query, intro(plan, number, len(plans)))


def _refuse_mistakes(query: str) -> None:
    """The server would call each of these a syntax error, and leave the cause to be guessed."""
    if not query.strip():
        raise LanternError("the statement is empty", sqlstate="42601")
    if re.match(r"\s*explain[\s(]", query, re.IGNORECASE):
        hint = "Leave EXPLAIN out. To run the statement, add --analyze."
        raise LanternError("the statement starts with EXPLAIN", sqlstate="42601", hint=hint)
    if os.path.isfile(query):
        hint = "Give a query's file on standard input, or a plan's to `lantern narrate`."
        raise LanternError("this is a file's name, not a statement", sqlstate="42601", hint=hint)
