"""`lantern compare`: what changed between two saved plans."""

import sys

import click

from lantern import pipeline
from lantern.cli.files import STDIN, encoding_option, naming, read_file, shown_name
from lantern.cli.printing import (
    FORMATS,
    FOUND,
    echo_json,
    format_option,
    wants_colour,
    width_option,
)
from lantern.compare import Comparison
from lantern.compare import compare as compare_plans
from lantern.engines import engine_of
from lantern.english.catalogue import PHRASES
from lantern.errors import LanternError
from lantern.plan.measure import measure
from lantern.plan.tree import Plan
from lantern.render import comparison as render
from lantern.render.intro import intro
from lantern.report import Options


@click.command()
@click.argument("before")
@click.argument("after")
@click.option("--fail-if-worse", is_flag=True, help="Exit with status 3 if AFTER is worse.")
@format_option(FORMATS)
@width_option
@encoding_option
def compare(
    before: str, after: str, fail_if_worse: bool, form: str, width: int, encoding: str | None
) -> None:
    """Tell what changed between two saved plans.

    BEFORE and AFTER hold one plan each, in any format that `lantern narrate` reads. One of them
    may be "-", for standard input.
    """
    if before == after == STDIN:
        raise click.UsageError("only one of the plans can come from standard input")
    old, new = _only_plan(before, encoding), _only_plan(after, encoding)
    if old.source != new.source:
        raise LanternError("the plans are from different database systems")
    result = compare_plans(old, new)
    if form == "json":
        names = {"Before": click.format_filename(before), "After": click.format_filename(after)}
        echo_json(names | render.document(result))
    elif form == "markdown":
        click.echo(render.as_markdown(result))
    elif form == "html":
        click.echo(_page(result, {"before": (old, before), "after": (new, after)}))
    else:
        click.echo("\n".join(render.lines(result, width, colour=wants_colour())))
    sys.exit(FOUND if fail_if_worse and result.is_worse else 0)


def _page(result: Comparison, sides: dict[str, tuple[Plan, str]]) -> str:
    from lantern.render import html

    reports = []
    for side, (plan, path) in sides.items():
        title = PHRASES.say(f"intro.{side}", source=shown_name(path))
        reports.append((pipeline.narrate(plan, Options()), intro(plan, 1, 1, title)))
    return html.page(reports, Options(), comparison=result)


def _only_plan(path: str, encoding: str | None) -> Plan:
    with naming(path):
        plan, *others = read_file(path, encoding)
        if others:
            hint = "Save the plan to compare in a file of its own."
            raise LanternError(f"there are {len(others) + 1} plans here, not one", hint=hint)
    measure(plan, engine_of(plan).mark_early_stops)
    return plan
