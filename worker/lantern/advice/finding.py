"""Findings and fixes as data. `narration/findings.py` puts them into words, last of all."""

from collections.abc import Collection, Sequence

from msgspec import Struct

from lantern.plan.tree import Node


class Message:
    """A phrase of english/findings.yaml by its id, and the facts that fill it.

    A fact's name says what it is. `step` and `join` are nodes, told by their steps. `table` is a
    scan, told by the table that the query named, and `relation` one told by the very table that
    it reads. `name` and `index` are unquoted identifiers. `time` is in milliseconds, `size` in
    kilobytes, and `share` a fraction. Any other is a number, SQL, a list, a Count or a Message.
    """

    def __init__(self, phrase: str, /, **facts: object) -> None:
        self.phrase = phrase
        self.facts = facts


class Count(Struct):
    number: float
    unit: str = "count.row"  # The id of its singular.
    rounded: bool = False  # It comes from a saved plan's averages.


class CreateIndex(Struct):
    table: str  # This and the keys are SQL.
    keys: Sequence[str]
    subject: Node | str  # The scan or table that the reader knows it by.
    method: str = "btree"
    partitioned: bool = False
    may_exist: bool = False  # A saved plan does not list a table's indexes.

    def sql(self) -> str:
        concurrently = "" if self.partitioned else " CONCURRENTLY"
        using = "" if self.method == "btree" else f" USING {self.method}"
        return f"CREATE INDEX{concurrently} ON {self.table}{using} ({', '.join(self.keys)})"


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
    """Conditions that select the same rows as some of the query's."""

    conditions: Sequence[str]
    is_whole: bool  # They stand for all of its WHERE clause.
    reason: Message


Fix = CreateIndex | Setting | Maintenance | Alter | Rewrite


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

    def statements(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(it.sql() for it in self.fixes if not isinstance(it, Rewrite)))


class Inconclusive(Struct):
    """Something looks wrong, but nothing certain can be said, or shown to this caller."""

    impact: float


CheckResult = Finding | Inconclusive | None


class Diagnosis(Struct):
    findings: list[Finding]  # The costliest first, each with the name of its table.
    total: float  # The milliseconds of which their impacts are parts.
    is_healthy: bool = False  # It ran, its time is accounted for, and no check had a doubt.
