"""Marks up a sentence: references to steps, literals, tables, and terms that have a definition."""

import re
from collections.abc import Collection, Mapping

from markupsafe import Markup, escape

from lantern.plan.identifiers import unquoted
from lantern.render.wrapping import visible

# Quoted text comes first, so that nothing inside a literal or a name is taken for prose.
_PARTS = re.compile(
    r"""(?P<literal>(?<!\w)'(?:[^']|'')*')
      | (?P<step>\b[Ss]tep\ (?P<number>[0-9]{1,6})\b(?![,.][0-9]))
      | (?<=\ \()(?P<label>[A-Za-z][A-Za-z -]{2,40})(?=[,)])
      | (?P<name>"(?:[^"]|"")*"|[\w$]+)""",
    re.VERBOSE,
)


class Prose:
    """`anchor` starts the ids of one plan's elements, and `steps` is how many steps it has."""

    def __init__(self, anchor: str, steps: int) -> None:
        self._anchor = anchor
        self._steps = steps

    def __call__(
        self, text: str, tables: Collection[str] = (), terms: Mapping[str, str] | None = None
    ) -> Markup:
        """`terms` gives the id of the definition of each operator that the text may name."""
        text, unmarked = visible(text), set(tables)
        pieces: list[Markup] = []
        end = 0
        for part in _PARTS.finditer(text):
            if marked := self._mark(part, unmarked, terms or {}):
                pieces += (escape(text[end : part.start()]), marked)
                end = part.end()
        return Markup("").join([*pieces, text[end:]])

    def _mark(self, part: re.Match[str], tables: set[str], terms: Mapping[str, str]) -> Markup:
        if part["literal"]:
            return Markup('<span class="literal">{}</span>').format(part[0])
        if part["step"] and 0 < (number := int(part["number"])) <= self._steps:
            return Markup('<a href="#{}-step-{}">{}</a>').format(self._anchor, number, part[0])
        if part["label"] and (term := _named(part[0], terms)):
            tag = Markup('<span class="term" tabindex="0" aria-describedby="{}">{}</span>')
            return tag.format(term, part[0])
        if part["name"] and (name := unquoted(part[0])) in tables:
            tables.remove(name)
            return Markup("<b>{}</b>").format(part[0])
        return Markup()


def _named(label: str, terms: Mapping[str, str]) -> str | None:
    """A label may add words to its operator's title: "hash right join", "top-N sort"."""
    words = set(label.split())
    fitting = [title for title in terms if words.issuperset(title.split())]
    return terms[max(fitting, key=len)] if fitting else None
