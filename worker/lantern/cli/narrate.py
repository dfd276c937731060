"""`lantern narrate`: saved plans and logs, with no server."""

import sys
from functools import partial

import click

from lantern import pipeline
from lantern.cli.files import STDIN, encoding_option, read_file, shown_name
from lantern.cli.printing import Printer, report_options
from lantern.cli.terminal import show_warning
from lantern.errors import as_error
from lantern.extras import Extras
from lantern.render.intro import intro
from lantern.report import Options


@click.command()
@click.argument("files", metavar="[FILE]...", nargs=-1)
@report_options
@click.option(
    "--top", type=click.IntRange(min=1), metavar="N", help="Tell only each file's first N plans."
)
@encoding_option
def narrate(
    files: tuple[str, ...],
    top: int | None,
    encoding: str | None,
    options: Options,
    printer: Printer,
) -> None:
    """Tell saved plans in English.

    A FILE may hold EXPLAIN's output in any format, as it was pasted; a log with auto_explain's
    plans, which are grouped by shape and ranked by total time; or SQL Server's showplan XML.
    With no FILE, or with "-", reads standard input.
    """
    if not files and sys.stdin.isatty():
        click.echo("Paste a plan, then press Ctrl-D.", err=True)
    extras = Extras(warn=show_warning)
    for path in files or (STDIN,):
        source, name = click.format_filename(path), shown_name(path)
        complain = partial(printer.error, source=source, title=name)
        try:
            plans = read_file(path, encoding, complain)
            for number, plan in enumerate(plans, 1):
                if top is None or number <= top:
                    opening = intro(plan, number, len(plans), name if len(files) > 1 else "")
                    report = pipeline.narrate(plan, options, extras)
                    printer.report(report, source, opening)
                elif printer.fail_on:
                    printer.check(pipeline.narrate(plan, options, Extras()))
        except (OSError, UnicodeEncodeError):  # Of the output, so the next file would fail too.
            raise
        except Exception as fault:
            complain(as_error(fault))
