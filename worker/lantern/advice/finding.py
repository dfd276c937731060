"""Findings and fixes as data. `narration/findings.py` puts them into words, last of all."""

from collections.abc import Collection, Sequence

from msgspec import Struct

from lantern.plan.expression import Expression
from lantern.plan.tree import Node, Plan

COLUMN = "\0"  # Stands for a column in SQL, which can hold no such character.


class Message:
    """A phrase of english/findings.yaml by its id, and the facts that fill it.

    A fact's name says what it is. `step` and `join` are nodes, told by their steps. `table` is a
    scan, told by the table that the query named, and `relation` one told by the very table that
    it reads. `name` and `index` are unquoted identifiers. `time` is in milliseconds, `size` in
    kilobytes, and `share` a fraction. Any other is a number, SQL, a list, a Count, a Message or
    a Within.
    """

    def __init__(self, phrase: str, /, **facts: object) -> None:
        self.phrase = phrase
        self.facts = facts


class Count(Struct):
    number: float
    unit: str = "count.row"  # The id of its singular.
    rounded: bool = False  # It comes from a saved plan's averages.


class Within(Struct):
    """Messages about the plan of a nested statement, whose steps have numbers of their own."""

    plan: Plan
    messages: Sequence[Message]


class NestedRun(Struct):
    """A statement that a function or a trigger ran."""

    plan: Plan  # Of its first slow run.
    place: Message  # What ran it.
    caller: Node | None
    facts: dict[str, object]  # Its text, runs and time.


class CreateIndex(Struct):
    table: str  # This and the keys are SQL.
    keys: Sequence[str]
    subject: Node | str  # The scan or table that the reader knows it by.
    method: str = "btree"
    partitioned: bool = False
    may_exist: bool = False  # A saved plan does not list a table's indexes.
    included: Sequence[str] = ()
    predicate: str = ""

    @property
    def has_expression(self) -> bool:
        return any("(" in it and not it.startswith('"') for it in self.keys)

    def sql(self) -> str:
        return f"CREATE INDEX{'' if self.partitioned else ' CONCURRENTLY'} {self.definition()}"

    def definition(self) -> str:
        using = "" if self.method == "btree" else f" USING {self.method}"
        included = f" INCLUDE ({', '.join(self.included)})" if self.included else ""
        where = f" WHERE {self.predicate}" if self.predicate else ""
        return f"ON {self.table}{using} ({', '.join(self.keys)}){included}{where}"


class Setting(Struct):
    name: str
    value: str  # As SET takes it.

    def sql(self) -> str:
        return f"SET {self.name} = {self.value}"


class Maintenance(Struct):
    command: str  # Such as ANALYZE or VACUUM, with its options.
    targets: Sequence[str]

    def sql(self) -> str:
        return f"{self.command} {', '.join(self.targets)}"


class Alter(Struct):
    """Any other change of the schema."""

    statement: str

    def sql(self) -> str:
        return self.statement


class Rewrite(Struct):
    """The user's whole statement, edited so that it gives the same rows."""

    statement: str
    reason: Message


class NewConditions(Struct):
    """Conditions for one scan that select the same rows as some of its own.

    They become a Rewrite if the statement is at hand, and are otherwise shown as they are.
    """

    scan: Node
    column: str  # The only one that they test.
    replaced: Sequence[Expression]
    conditions: Sequence[str]  # One for each of `replaced`, with COLUMN for the column.
    is_whole: bool  # They stand for all of its WHERE clause.
    reason: Message


Fix = CreateIndex | Setting | Maintenance | Alter | Rewrite | NewConditions


class Confirmation(Struct):
    """What the planner made of a finding's fixes."""

    before: float  # The estimated costs of the statement.
    after: float
    sizes: Sequence[float] = ()  # Of the new indexes, in bytes.
    # False where the old plan rested on a wrong belief, so that the costs do not show the gain.
    by_cost: bool = True

    @property
    def gain(self) -> float:
        return 1 - self.after / self.before if self.by_cost else 1.0


class Finding(Struct):
    code: str  # Users' scripts depend on it, so a code is never renamed.
    node: Node | None
    impact: float  # The milliseconds that it is thought to have cost.
    evidence: list[Message]
    advice: list[Message] = []  # Beyond what its fixes say of themselves.
    fixes: list[Fix] = []
    table: Node | str | None = None  # A scan of it, or its name.
    explains: Collection[Node] = ()  # The checks that its own supersedes find only symptoms there.
    work_mem: float = 0  # Kilobytes that would cure it. One Setting serves all the findings.
    tested: Confirmation | None = None

    def statements(self) -> tuple[str, ...]:
        runnable = [it for it in self.fixes if not isinstance(it, Rewrite | NewConditions)]
        return tuple(dict.fromkeys(it.sql() for it in runnable))


class Inconclusive(Struct):
    """Something looks wrong, but nothing certain can be said, or shown to this caller."""

    impact: float


CheckResult = Finding | Inconclusive | None


class Diagnosis(Struct):
    findings: list[Finding]  # The costliest first, each with the name of its table.
    total: float  # The milliseconds of which their impacts are parts.
    is_healthy: bool = False  # It ran, its time is accounted for, and no check had a doubt.
    remark: Message | None = None  # What stands out, if it is not healthy and has no finding.
    nested: NestedRun | None = None
