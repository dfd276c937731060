"""What a check is given, and what it gives back."""

from collections.abc import Collection
from functools import cache, cached_property
from pathlib import Path

from msgspec import Struct

from lantern.catalog import Catalog
from lantern.catalog.tables import Settings, Table
from lantern.findings.stakes import Stakes
from lantern.narration.telling import Telling
from lantern.phrasebook import Phrasebook, load_phrases
from lantern.plan.tree import Node
from lantern.quantities import duration, in_words
from lantern.report import Report


class Suspect(Struct):
    """A finding before it is ranked."""

    code: str
    stake: float  # The milliseconds that it is thought to have cost.
    text: str
    advice: str = ""
    fix: tuple[str, ...] = ()
    rewrite: str = ""
    relation: str | None = None
    node: Node | None = None
    explains: Collection[Node] = ()  # Whatever else is wrong with these is only a symptom.
    work_mem: float = 0  # Kilobytes that would cure it. One SET serves all the findings.


class Doubt(Struct):
    """Something looks wrong, but nothing certain can be said, or shown to this caller."""

    stake: float


Verdict = Suspect | Doubt | None


class Case:
    def __init__(self, report: Report, telling: Telling, catalog: Catalog | None) -> None:
        self.report = report
        self.plan = report.plan
        self.options = telling.options
        self.telling = telling
        self.catalog = catalog
        self.phrases = _phrases()
        self.stakes = Stakes(report.plan, telling.options)

    @cached_property
    def _steps(self) -> dict[Node, int]:
        return {node: step.number for step in self.report.steps for node in step.nodes}

    def say(self, key: str, /, **values: object) -> str:
        """Counts are given as floats, and written with their thousands marked."""
        for name, value in values.items():
            if isinstance(value, float):
                values[name] = f"{value:,.0f}"
        return self.phrases[key] % values

    def step(self, node: Node) -> int:
        return self._steps[node.members[0] if node.members else node]

    def took(self, milliseconds: float) -> str:
        """A clause that gives a time, or nothing if times are not to be told."""
        return self.say("took", time=in_words(duration(milliseconds))) if self.stakes.timed else ""

    def count(self, number: float, counter: Node, unit: str = "row") -> str:
        """A number that comes from this node's counters, which a saved plan has rounded."""
        told = self.phrases.count(f"count.{unit}", number)
        return self.phrases.say("count.about", amount=told) if counter.rounded else told

    def table(self, scan: Node, sampled: Collection[str] = ()) -> Table | None:
        """The table that the query named: for a partition, its parent."""
        schema, name = named_table(scan)
        return self.catalog.table(schema, name, sampled) if self.catalog and schema else None

    def stored_table(self, scan: Node, sampled: Collection[str] = ()) -> Table | None:
        """The very table that a scan reads, even if it is a partition."""
        if self.catalog is None or not scan.schema or not scan.relation_name:
            return None
        return self.catalog.table(scan.schema, scan.relation_name, sampled)

    def is_hidden(self, scan: Node) -> bool:
        return self.catalog is not None and self.table(scan) is None

    def settings(self) -> Settings | None:
        return self.catalog.settings() if self.catalog else None

    def name(self, scan: Node) -> str:
        """A scan's table in a sentence."""
        if scan.members and not (scan.facts and scan.facts.parent):
            return self.say("alike_tables", first=self.telling.names.relation(scan))
        return self.telling.names.quote(named_table(scan)[1])

    def relation(self, scan: Node | None) -> str | None:
        """A scan's table for `Finding.relation`, if the caller may know of it."""
        if scan is None or self.is_hidden(scan):
            return None
        return ".".join(filter(None, named_table(scan)))


@cache
def _phrases() -> Phrasebook:
    here = Path(__file__).parent
    narrators = load_phrases(here.parent / "narration" / "phrases" / "plain.yaml")
    return Phrasebook(narrators | load_phrases(here / "phrases.yaml"))


def named_table(scan: Node) -> tuple[str | None, str]:
    parent = scan.facts.parent if scan.facts else None
    if parent is not None and parent.partitioned:
        return parent.schema, parent.name
    return scan.schema, scan.relation_name or ""
