"""What goes above a saved plan's narration: which plan it is, and the query that it is for."""

from collections.abc import Iterator
from itertools import islice
from textwrap import dedent

from msgspec import Struct

from lantern.english.catalogue import PHRASES
from lantern.english.quantities import duration, in_words, share
from lantern.plan.tree import Plan, Runs
from lantern.render.wrapping import wrap

_QUERY_LINES = 8
_QUERY_CHARACTERS = 600


class Intro(Struct):
    title: str
    about: str
    query: list[str]  # Its first lines.

    def lines(self, width: int) -> list[str]:
        told = [line for text in (self.title, self.about) if text for line in wrap(text, width)]
        told += [line for text in self.query for line in wrap(text, width, "    ", "      ")]
        return [*told, ""] if told else []


def intro(plan: Plan, number: int, count: int, source: str = "") -> Intro:
    """Of plan `number` among `count`. `source` is given when there are several files."""
    key = "intro.shape" if plan.runs else "intro.plan"
    title = PHRASES.say(key, number=number, count=count) if count > 1 else ""
    if source:
        title = (
            PHRASES.say("intro.in_file", source=source, title=title.lower()) if title else source
        )
    return Intro(title, " ".join(about(plan)), _first_lines(plan.query_text or ""))


def about(plan: Plan) -> Iterator[str]:
    """Sentences on a plan's place in a log or a batch."""
    if plan.runs:
        yield _runs(plan.runs)
    for kind, name in plan.context:
        if kind != "cursor":
            yield PHRASES.say(f"intro.{kind}", name=" ".join(_first_lines(name)))
        elif role := PHRASES.get(f"intro.cursor.{name}"):
            yield role


def _runs(runs: Runs) -> str:
    return PHRASES.say(
        "intro.runs" if runs.count > 1 else "intro.run",
        count=f"{runs.count:,}",
        total=in_words(duration(runs.total)),
        share=in_words(share(runs.share, 1)),
        mean=in_words(duration(runs.total / runs.count)),
        slowest=in_words(duration(runs.slowest)),
        line=f"{runs.line:,}",
    )


def _first_lines(query: str) -> list[str]:
    text = dedent(query[:_QUERY_CHARACTERS].expandtabs(4))
    lines = list(islice(filter(None, map(str.rstrip, text.splitlines())), _QUERY_LINES + 1))
    is_cut = len(lines) > _QUERY_LINES or len(query) > _QUERY_CHARACTERS
    return [*lines[:_QUERY_LINES], PHRASES["intro.cut"]] if is_cut else lines
