"""The library and the command, from a plan's text to its narration with findings.

This runs under the interpreter being measured: python -m benchmarks.in_process DSN TITLE
"""

import json
import subprocess
import sys
from functools import partial

from benchmarks.inputs import QUERIES, connect, saved_plan
from benchmarks.timing import show, side_by_side
from lantern import pipeline, readers
from lantern.render import html, text
from lantern.render.intro import intro
from lantern.report import Options, Report

FORMATS = ("JSON", "TEXT", "YAML", "XML")


def report(plan: str) -> Report:
    return pipeline.narrate(readers.read(plan)[0], Options())


def as_text(plan: str) -> list[str]:
    return text.lines(report(plan), 100)


def as_page(plan: str) -> str:
    told = report(plan)
    return html.page([(told, intro(told.plan, 1, 1))], Options())


def library(plans: dict[str, str]) -> dict[str, float]:
    # The quickest are timed apart, or the slow readers would leave them a cold cache.
    quick = side_by_side(
        {"json.loads": partial(json.loads, plans["JSON"]), "JSON": partial(as_text, plans["JSON"])}
    )
    others = {form: partial(as_text, plans[form]) for form in FORMATS[1:]}
    return quick | side_by_side(others | {"JSON to the page": partial(as_page, plans["JSON"])})


def command(plan: str) -> dict[str, float]:
    def python(*arguments: str) -> None:
        words = [sys.executable, *arguments]
        subprocess.run(words, input=plan.encode(), capture_output=True, check=True)

    narrate = partial(python, "-m", "lantern.cli", "narrate")
    return side_by_side({"an empty Python": partial(python, "-c", ""), "lantern narrate": narrate})


def main(dsn: str, title: str) -> None:
    cursor = connect(dsn)
    plans = {
        size: {form: saved_plan(cursor, query, form) for form in FORMATS}
        for size, query in QUERIES.items()
    }
    show(f"Library, {title}", {size: library(forms) for size, forms in plans.items()})
    show(f"Command, {title}", {size: command(forms["TEXT"]) for size, forms in plans.items()})


if __name__ == "__main__":
    main(*sys.argv[1:])
