"""What the pipeline is asked for, and what it gives to the renderers."""

from msgspec import Struct

from lantern.plan.tree import Node, Plan


class Options(Struct, frozen=True):
    """EXPLAIN's options, as far as they bear on the narration."""

    wording: str = "rule"  # auto, rule, neural or classic.
    definitions: bool = False
    advice: bool = True
    costs: bool = True
    timing: bool = True
    buffers: bool = False
    verbose: bool = False
    annotate: bool = False  # Asked for by `lantern.annotate`, for a tool that shows only nodes.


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


class Finding(Struct):
    code: str
    text: str  # What is wrong.
    advice: str = ""  # What to do about it, and at what price.
    fix: tuple[str, ...] = ()  # Statements that run as they are.
    relation: str | None = None
    step: int | None = None
    rewrite: str = ""  # A piece of SQL that the advice ends by introducing.
    share: float = 0.0  # Of the statement's time, measured or guessed, that it is about.


class Report(Struct):
    plan: Plan
    summary: str
    steps: list[Step]
    other_time: float | None = None
    notes: tuple[str, ...] = ()  # Paragraphs after the steps: triggers, JIT, a poor estimate.
    findings: tuple[Finding, ...] = ()
    unknown_operators: tuple[str, ...] = ()
    definitions: dict[str, str] | None = None
    alternatives: tuple[str, ...] | None = None
    predicted_time: float | None = None
