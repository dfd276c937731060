"""`lantern explain`: a statement's plan from any server, with or without the extension."""

import os
import re
from math import log10

import click
from msgspec.structs import replace

from lantern import pipeline
from lantern.advice.parameters import bind
from lantern.cli.connection import Server, connection_options
from lantern.cli.files import STDIN, read_statement
from lantern.cli.hybrid import as_ordinary_sql, hybrid_options, is_hybrid
from lantern.cli.printing import Printer, alternatives_option, report_options
from lantern.cli.scripts import (
    assume_rows_option,
    assuming,
    irreversible_option,
    parameter_option,
    refuse_running_assumed,
    timeout_option,
)
from lantern.cli.terminal import show_warning
from lantern.database import statements
from lantern.database.catalog import Catalog
from lantern.database.client import Client
from lantern.database.irreversible import with_hazards
from lantern.database.script import Statement, statement_of, without_explain
from lantern.database.statements import explain_options
from lantern.errors import LanternError
from lantern.extras import Extras
from lantern.narration.parameters import values_told
from lantern.render.intro import intro
from lantern.report import Options


@click.command()
@click.argument("query", default=STDIN)
@click.option("-a", "--analyze", is_flag=True, help="Run the statement, and roll its writes back.")
@parameter_option
@assume_rows_option
@timeout_option(None)
@irreversible_option
@hybrid_options
@alternatives_option
@report_options
@connection_options
def explain(
    query: str,
    analyze: bool,
    parameters: dict[int, str],
    assume_rows: int | None,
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
        query = without_explain(read_statement())
    _refuse_mistakes(query)
    refuse_running_assumed(analyze, assume_rows)
    with server.connect() as database:
        sql = as_ordinary_sql(database, query, model, text_column) if is_hybrid(query) else query
        statement = replace(statement_of(sql), parameters=parameters)
        if analyze and not allow_irreversible:
            (statement,) = with_hazards(database, [statement])
        client = Client(database, show_warning, timeout)
        (statement,) = assuming(client, [statement], assume_rows)
        printer.store, extras = client.store(), Extras(client)
        asked = explain_options(analyze, options.timing)
        for place, choice in enumerate(_differently_planned(statement, client, timeout)):
            if not (plans := statements.explain(database, choice, asked, timeout)):
                raise LanternError("the statement has no plan", sqlstate="42809")
            for number, plan in enumerate(plans, 1):
                plan.query_text = query.strip()
                report = pipeline.narrate(plan, options, extras, client)
                if printer.form != "html":  # Only the page is read far from the command line.
                    plan.query_text = None
                opening = intro(plan, number, len(plans))
                opening.about = values_told(choice.drawn, choice.parameters, place > 0)
                printer.report(report, query, opening)


def _differently_planned(
    statement: Statement, client: Client, timeout: float | None
) -> list[Statement]:
    """With common values, and with rare ones too if the plan or its findings might differ."""
    choices = bind(statement, client.trials, Catalog(client.ask)).statements(statement)
    kept: dict[object, Statement] = {}
    for it in choices if len(choices) > 1 else ():
        plans = statements.explain(client.connection, it, "COSTS", timeout)
        nodes = [node for plan in plans for node in plan.root.walk()]
        # Whether an index is missing depends on how many rows a scan keeps.
        sizes = [round(log10(max(1, node.plan_rows or 0)) / 2) for node in nodes if node.filter]
        kept.setdefault((*((node.node_type, node.index_name) for node in nodes), *sizes), it)
    return list(kept.values()) or choices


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
