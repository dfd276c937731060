"""The options and the output that the commands which narrate share."""

import os
import shutil
import sys
from collections.abc import Callable, Sequence
from functools import wraps
from json import dumps
from typing import Any

import click

from lantern.cli.terminal import show_error
from lantern.engines import finding_codes
from lantern.errors import LanternError
from lantern.poem.store import BUILTIN
from lantern.render import json, text
from lantern.render.intro import Intro, about
from lantern.report import Options, Report

UNREADABLE, FOUND = 1, 3  # Exit statuses. click gives 2 for a mistake in the options.
FORMATS = ("text", "json", "markdown", "html")
_WIDTH = 100

width_option = click.option(
    "--width",
    type=click.IntRange(min=0),
    metavar="COLUMNS",
    default=lambda: min(_WIDTH, shutil.get_terminal_size().columns) if is_terminal() else _WIDTH,
    help="Where to wrap text; 0 does not wrap.  [default: 100, or a narrower terminal's]",
)
alternatives_option = click.option(
    "--alternatives", is_flag=True, help="Say what else the planner could have done."
)


def format_option(formats: Sequence[str]) -> Callable[[Any], Any]:
    choice = click.Choice(formats, case_sensitive=False)
    return click.option("-f", "--format", "form", type=choice, default="text", show_default=True)


def _known_codes(context: click.Context, option: click.Parameter, given: list[str]) -> list[str]:
    """A misspelt code would let a script pass for ever."""
    codes = [code.strip() for listed in given for code in listed.split(",")]
    if unknown := [code for code in codes if code not in ("any", *finding_codes())]:
        raise click.BadParameter(f'"{unknown[0]}" is not one of any, {", ".join(finding_codes())}')
    return codes


_OPTIONS = (
    format_option(FORMATS),
    click.option(
        "--wording",
        type=click.Choice(("rule", "classic", "neural", "auto"), case_sensitive=False),
        default="rule",
        show_default=True,
        help="As EXPLAIN's NARRATE.",
    ),
    click.option("--definitions", is_flag=True, help="Add a glossary of the plan's operators."),
    click.option("--brief", is_flag=True, help="Stop before the steps."),
    click.option("--advice/--no-advice", default=True, help="Say what is wrong and what to do."),
    click.option("--costs/--no-costs", default=True, help="Tell the planner's estimates."),
    click.option("--timing/--no-timing", default=True, help="Tell times."),
    click.option("--buffers", is_flag=True, help="Tell how many pages were read."),
    click.option("--verbose", is_flag=True, help="Add schemas, output columns and estimates."),
    width_option,
    click.option(
        "--fail-on",
        metavar="CODE",
        multiple=True,
        callback=_known_codes,
        help='Exit with status 3 if there is a finding with this code, or with "any". Repeatable.',
    ),
)


def is_terminal() -> bool:
    return sys.stdout.isatty()


def wants_colour() -> bool:
    return is_terminal() and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"


def echo_json(document: dict[str, object]) -> None:
    """In ASCII, so that neither the terminal nor its encoding can mistake any of it."""
    click.echo(dumps(document))


class Printer:
    """Prints reports and errors as they come, and keeps the exit status."""

    def __init__(self, form: str, width: int, fail_on: Sequence[str]) -> None:
        self.form = form
        self.width = width
        self.fail_on = set(fail_on)
        self.status = 0
        self.store = BUILTIN  # The page takes its definitions from it.
        self._has_printed = False
        self._for_page: list[tuple[Report, Intro]] = []

    def report(self, report: Report, source: str, opening: Intro) -> None:
        self.check(report)
        if self.form == "json":
            origin = report.plan.origin[0] if report.plan.origin else None
            values = {"Parameters": origin.parameters} if origin and origin.parameters else {}
            echo_json({"Source": source, **_origin(report), **values, **json.document(report)})
            return
        if self.form == "html":
            self._for_page.append((report, opening))
            return
        self.paragraphs(_RENDERERS[self.form](report, opening, self.width))

    def paragraphs(self, told: str) -> None:
        """Standard output is the page's alone, if there is one."""
        click.echo("\n" * self._has_printed + told, err=self.form == "html")
        self._has_printed = True

    def finish(self, options: Options) -> None:
        """One page holds all of the plans, so it comes last."""
        if self._for_page:
            from lantern.render import html

            click.echo(html.page(self._for_page, options, self.store))

    def check(self, report: Report) -> None:
        if any(not self.fail_on.isdisjoint(("any", it.code)) for it in report.findings):
            self.status = self.status or FOUND

    def error(self, error: LanternError, source: str, title: str) -> None:
        self.status = UNREADABLE
        if self.form == "json":
            echo_json({"Source": source, "Error": error.message})
        show_error(error, title)


def _origin(report: Report) -> dict[str, object]:
    plan = report.plan
    origin: dict[str, object] = {"Query": plan.query_text, "Cut Off": plan.cut_off}
    if runs := plan.runs:
        times = {"Total Time": round(runs.total, 3), "Slowest Time": runs.slowest}
        origin["Log"] = {"Runs": runs.count, **times, "Slowest Line": runs.line}
    elif context := " ".join(about(plan)):
        origin["Context"] = context
    return origin


def _text(report: Report, opening: Intro, width: int) -> str:
    if not wants_colour():
        return "\n".join([*opening.lines(width), *text.lines(report, width)])
    from lantern.render import terminal

    above = [terminal.painted(line, terminal.CYAN) for line in opening.lines(width)]
    return "\n".join([*above, *terminal.lines(report, width)])


def _markdown(report: Report, opening: Intro, width: int) -> str:
    from lantern.render import markdown

    return markdown.document(report, opening)


_RENDERERS = {"text": _text, "markdown": _markdown}


def report_options(command: Callable[..., Any]) -> Callable[..., Any]:
    """Adds options that mirror EXPLAIN's. The command receives `options` and `printer`."""

    @wraps(command)
    def with_printer(*args: Any, form: str, width: int, fail_on: list[str], **given: Any) -> None:
        options = Options(**{it: given.pop(it) for it in Options.__struct_fields__ if it in given})
        if fail_on and not options.advice:
            raise click.UsageError("--fail-on needs the findings that --no-advice leaves out")
        printer = Printer(form, width, fail_on)
        command(*args, options=options, printer=printer, **given)
        printer.finish(options)
        sys.exit(printer.status)

    decorated: Callable[..., Any] = with_printer
    for option in reversed(_OPTIONS):
        decorated = option(decorated)
    return decorated
