"""`lantern tune`: the few changes that help a whole workload."""

import os
import re
import sys

import click

from lantern import readers
from lantern.cli import scripts
from lantern.cli.connection import Server, connection_options
from lantern.cli.files import STDIN, encoding_option, naming, shown_name, text_of
from lantern.cli.printing import UNREADABLE, echo_json, format_option, wants_colour, width_option
from lantern.cli.terminal import progress_bar, show_error, show_warning
from lantern.database.client import Client
from lantern.database.script import QUERIES, split
from lantern.database.statements import with_settings
from lantern.errors import LanternError
from lantern.readers import slow_log
from lantern.render.sections import Section, as_markdown, as_text
from lantern.render.terminal import BOLD, painted
from lantern.tuning import advisor, formats, traffic, wording
from lantern.tuning.advisor import Request, Tuning
from lantern.tuning.traffic import Traffic

_SIZE = re.compile(r"(\d{1,15}(?:\.\d+)?) ?([kMGT]?)B?", re.IGNORECASE)
_BUILD_WARNING = (
    "--build builds each index in a transaction that is rolled back. Until then, every write to its"
    " table is blocked, so use this on a copy"
)


def _bytes(context: click.Context, option: click.Parameter, given: str | None) -> float | None:
    if given is None:
        return None
    if not (found := _SIZE.fullmatch(given)) or (given.isdecimal() and int(given)):
        raise click.BadParameter("give a size with its unit, such as 500MB")
    return float(found[1]) * 1024.0 ** " kmgt".index(found[2].lower() or " ")


@click.command(short_help="Find the few changes that make a database faster.")
@click.argument("source", metavar="[FILE | STATEMENT]", required=False)
@click.option("--budget", metavar="SIZE", callback=_bytes, help="Most space for indexes: 500MB.")
@click.option("--measure", is_flag=True, help="Run reads before and after a rewrite or setting.")
@click.option("--build", is_flag=True, help="Also build and time each index. This blocks writes.")
@scripts.parameter_option
@scripts.timeout_option("30s")
@format_option(("text", "sql", "json", "markdown", "html"))
@width_option
@encoding_option
@connection_options
def tune(
    source: str | None,
    budget: float | None,
    measure: bool,
    build: bool,
    parameters: dict[int, str],
    timeout: float,
    form: str,
    width: int,
    encoding: str | None,
    server: Server,
) -> None:
    """Tell where a database's time goes, and which indexes, rewrites and settings would save it.

    Reads pg_stat_statements; or else one STATEMENT, or a FILE of SQL, a slow-query log or an
    auto_explain log ("-" is standard input). Nothing is run without --measure or --build.
    """
    if parameters and source is None:
        raise click.UsageError("--param needs a statement or a file of SQL")
    if build:
        show_warning(_BUILD_WARNING)
    errors: list[LanternError] = []
    with server.connect() as database:
        client = Client(database, show_warning, timeout)
        if source is None:
            workload = traffic.of_statistics(database)
        else:
            workload = _read(source, encoding, parameters, client, errors)
        with progress_bar() as show:
            tuning = advisor.tune(workload, client, Request(budget, measure, build, timeout), show)
    if workload.source == "statement" and len(tuning.queries) == 1 and tuning.queries[0].error:
        raise tuning.queries[0].error
    click.echo(_rendered(tuning, form, width)) if form != "json" else echo_json(
        formats.document(tuning)
    )
    for error in errors:
        show_error(error, shown_name(source or ""))
    failed = workload.source in ("file", "statement") and any(it.error for it in tuning.queries)
    sys.exit(UNREADABLE if errors or failed else 0)


def _read(
    source: str,
    encoding: str | None,
    given: dict[int, str],
    client: Client,
    errors: list[LanternError],
) -> Traffic:
    script, first = "", next(split(source), None)
    if source == STDIN or os.path.exists(source) or len(source.split()) < 2 or not first:
        with naming(source), text_of(source, encoding) as stream:
            head = stream.read(scripts.HEAD)
            if scripts.is_log(head):
                return traffic.of_log(slow_log.runs(readers.lines_of(head, stream), errors.append))
            script = scripts.script_text(head, stream)
            statements = scripts.statements_in(script)
    else:
        statements = scripts.statements_in(source)
        if not any(it.keyword in QUERIES for it in statements):
            raise LanternError("this is neither a query nor the name of a file", sqlstate="42601")
    settled = with_settings(client.connection, statements, lambda _, error: errors.append(error))
    return traffic.of_script(settled, script, given)


def _rendered(tuning: Tuning, form: str, width: int) -> str:
    if form == "sql":
        return "\n".join(formats.script(tuning, width))
    sections = wording.sections(tuning)
    if form == "html":
        from lantern.render import html

        return html.sections_page(sections)
    return "\n\n".join(
        as_markdown(it) if form == "markdown" else _text(it, width) for it in sections
    )


def _text(section: Section, width: int) -> str:
    text = as_text(section, width)
    if not section.title or not wants_colour():
        return text
    return painted(section.title, BOLD) + text.removeprefix(section.title)
