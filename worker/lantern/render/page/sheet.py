"""One plan's part of the page, worked out for the template."""

import re
from collections.abc import Collection, Iterator, Mapping

from markupsafe import Markup, escape
from msgspec import Struct

from lantern.engines import engine_of
from lantern.english.catalogue import PHRASES
from lantern.english.quantities import duration, share
from lantern.plan.expression import unquoted
from lantern.plan.operators import operator_of
from lantern.plan.tree import Node
from lantern.poem.store import Store
from lantern.render.intro import Intro
from lantern.render.page import figures
from lantern.render.page.figures import Property
from lantern.render.page.outline import LANES, Line, outline, subject
from lantern.render.text import known_time, outside, total_time
from lantern.render.wrapping import visible
from lantern.report import Options, Report, Step

# Quoted text comes first, so that nothing inside a literal or a name is taken for prose.
_PARTS = re.compile(
    r"""(?P<literal>(?<!\w)'(?:[^']|'')*')
      | (?P<step>\b[Ss]tep\ (?P<number>[0-9]{1,6})\b(?![,.][0-9]))
      | (?<=\ \()(?P<label>[A-Za-z][A-Za-z -]{2,40})(?=[,)])
      | (?P<name>"(?:[^"]|"")*"|[\w$]+)""",
    re.VERBOSE,
)

_NARROWEST_SEGMENT = 0.025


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


class Term(Struct):
    anchor: str
    title: str
    meaning: str


class Timing(Struct):
    time: str
    share: str
    percent: str  # For the width of a bar.


class Segment(Struct):
    """A part of the bar that stands for the whole run."""

    name: str
    timing: Timing
    step: int | None = None


class Row(Struct):
    """A line of the tree, in words."""

    line: Line
    step: int
    leads: bool  # It is the node that its step is mainly about.
    operator: str
    subject: str
    term: Term | None
    rows: str
    runs: str
    time: str
    properties: list[Property]
    expressions: list[Property]


class Sheet:
    def __init__(
        self, report: Report, intro: Intro, anchor: str, options: Options, store: Store
    ) -> None:
        self.report, self.intro, self.anchor = report, intro, anchor
        self._plan = plan = report.plan
        self._options = options
        self.prose = Prose(anchor, len(report.steps))
        self.query = (plan.query_text or "").replace("\r\n", "\n").lstrip("\n").rstrip()
        self.timed = report.other_time is not None
        self.total = total_time(report)
        self.outside = outside(report)
        self.flagged = {finding.step for finding in report.findings}
        self.terms = self._terms(store)
        self._step_of = {node: step for step in report.steps for node in step.nodes}
        self.rows = [self._row(line) for line in outline(plan.root)]
        self.lanes = min(LANES, max(row.line.lane for row in self.rows))

    def timing(self, time: float) -> Timing:
        percent = 100 * time / self.total if self.total else 0
        return Timing(duration(time), share(time, self.total), f"{percent:.3g}%")

    def time_of(self, step: Step) -> float | None:
        return known_time(step, self.report)

    def segments(self) -> Iterator[Segment]:
        rest = 0.0
        for step in self.report.steps:
            if (time := step.time or 0) >= _NARROWEST_SEGMENT * self.total:
                yield Segment(
                    PHRASES.say("page.step", number=step.number), self.timing(time), step.number
                )
            else:
                rest += time
        for key, time in (
            ("page.strip.rest", rest),
            ("page.strip.outside", self.report.other_time or 0),
        ):
            if time:
                yield Segment(PHRASES[key], self.timing(time))

    def told(self, step: Step, text: str) -> Markup:
        """A step's text, or one of its headings."""
        tables = {name for node in step.nodes if (name := _table(node))}
        return self.prose(text, tables, {it.title: it.anchor for it in self.terms.values()})

    @property
    def rows_title(self) -> str:
        if self._plan.analyzed:
            return PHRASES["page.tree.rows"]
        return PHRASES["page.tree.estimate"] if any(row.rows for row in self.rows) else ""

    @property
    def in_log(self) -> str:
        if not (runs := self._plan.runs):
            return ""
        count = PHRASES.count("page.node.run", runs.count)
        return PHRASES.say("page.in_log", runs=count, time=duration(runs.total))

    def legend(self) -> str:
        nodes = self._plan.nodes
        applies = {
            "steps": True,
            "measured": self._plan.analyzed,
            "estimated": not self._plan.analyzed and self.rows_title,
            "bars": self.timed,
            "parallel": self.timed and any(node.processes > 1 for node in nodes),
            "rounded": any(node.rounded for node in nodes),
        }
        return " ".join(PHRASES[f"page.tree.{key}"] for key, holds in applies.items() if holds)

    def _terms(self, store: Store) -> dict[str, Term]:
        operators = store.operators(self._plan.source)
        names = dict.fromkeys(operator_of(node) for it in self.report.steps for node in it.nodes)
        return {
            name: Term(f"{self.anchor}-term-{number}", it.alias or name, it.defn)
            for number, name in enumerate(names, 1)
            if (it := operators.get(name)) and it.defn
        }

    def _row(self, line: Line) -> Row:
        node, costs = line.node, self._options.costs
        properties = [
            *figures.measurements(node),
            *(figures.estimates(node) if costs else ()),
            *(figures.times(line, self.total, self.report.plan.resolution) if self.timed else ()),
            *figures.resources(node),
        ]
        first = node.members[0] if node.members else node
        estimated = costs and not self._plan.analyzed
        return Row(
            line,
            self._step_of[first].number,
            self._step_of[first].nodes[0] is first,
            engine_of(self.report.plan).label(node),
            subject(node),
            self.terms.get(operator_of(node)),
            figures.estimate(node) if estimated else figures.rows(node),
            figures.runs(node),
            figures.own_time(line, self.report.plan.resolution) if self.timed else "",
            properties,
            figures.expressions(node, self._options.verbose),
        )


def _table(node: Node) -> str | None:
    parent = node.facts.parent if node.facts else None
    return parent.name if parent else node.relation_name
