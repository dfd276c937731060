"""What the pipeline is asked for, what the extras add, and what it gives to the renderers."""

from msgspec import Struct

from lantern.plan.tree import Node, Plan


class Options(Struct, frozen=True):
    """EXPLAIN's options, as far as they bear on the narration."""

    wording: str = "rule"  # auto, rule, neural or classic.
    definitions: bool = False
    brief: bool = False  # The text stops before the steps.
    advice: bool = True
    alternatives: bool = False
    costs: bool = True
    timing: bool = True
    buffers: bool = False
    verbose: bool = False
    is_slow: bool = False  # It is known to be, so cures are tried though it was not run.
    annotate: bool = False  # Asked for by `lantern.annotate`, for a tool that shows only nodes.


class LearnedEstimate(Struct):
    """A model's count of the rows that a scan keeps, where it is far from the planner's."""

    table: str
    scans: list[Node]  # One, or those of a table's partitions.
    node: Node  # That has the planner's estimate for all of them.
    expected: float  # By the planner; for one process, if the processes share the rows.
    rows: float
    correlated: tuple[str, ...]  # The columns, if taking them to be independent is the cause.


class Prediction(Struct, frozen=True):
    """Milliseconds. About nine runs in ten end between `low` and `high`."""

    time: float
    low: float
    high: float | None  # None if runs that long were cut short, so that nobody saw them end.


class Unfamiliar(Struct, frozen=True):
    """Why there is no prediction."""

    reason: str  # large, small, operator, table, function, write or shape.
    name: str = ""


Outcome = Prediction | Unfamiliar


class Heading(Struct):
    """A line that opens a loop or a subquery. The steps under it are one level deeper."""

    text: str
    depth: int


class Step(Struct, eq=False):
    number: int
    text: str
    nodes: list[Node]  # Each node of the plan is in exactly one step.
    rows: float | None = None
    time: float | None = None  # Milliseconds, without its inputs.
    wording: str = "rule"
    depth: int = 0
    headings: tuple[Heading, ...] = ()  # Shown just before the step.
    headed: tuple[Node, ...] = ()  # Those of its nodes that only a heading tells.


class Part(Struct):
    """A row of a long plan's outline: a part of the user's own query, or all the rest."""

    title: str
    subject: str  # What a sentence calls it; empty for the rest.
    steps: tuple[int, ...]
    time: float | None


class ReportedFinding(Struct):
    """A finding in words."""

    code: str
    text: str  # What is wrong.
    advice: str = ""  # What to do about it, and at what price.
    fix: tuple[str, ...] = ()  # Statements that run as they are.
    relation: str | None = None
    step: int | None = None
    rewrite: str = ""  # SQL that the advice ends by introducing.
    share: float = 0.0  # Of the statement's time, measured or guessed, that it is about.
    is_whole: bool = False  # `rewrite` is the whole statement, and gives the same rows.
    afterword: str = ""  # How far `rewrite` was tested.
    costs: tuple[float, float] | None = None  # The planner's, without the fixes and with them.

    def remedy(self) -> str:
        """As one paragraph."""
        return " ".join(filter(None, (self.advice, self.rewrite, self.afterword)))


class Report(Struct):
    plan: Plan
    summary: str
    steps: list[Step]
    other_time: float | None = None
    notes: tuple[str, ...] = ()  # Paragraphs after the steps: triggers, JIT, a poor estimate.
    findings: tuple[ReportedFinding, ...] = ()
    unknown_operators: tuple[str, ...] = ()
    definitions: dict[str, str] | None = None
    alternatives: tuple[str, ...] | None = None
    predicted_time: float | None = None
    verdict: str | None = None  # fixable, healthy or unexplained.
    outline: tuple[Part, ...] = ()  # The slowest part first, and the rest last.
    brief: bool = False
