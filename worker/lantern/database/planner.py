"""What the planner is asked to try, and what it answers. extension/replan.c is the other side."""

import re
from collections.abc import Sequence

import msgspec
from msgspec import Struct

from lantern.errors import LanternError
from lantern.plan.facts import Facts
from lantern.plan.tree import Plan

HYPOTHETICAL = "<hypothetical {}>"  # The name of a trial's index, by its place.

_GAP = r"(?:\s|--[^\n]*\n|/\*(?:[^*]|\*(?!/))*\*/)*"
_LIST = r"\((?:[^()]|\([^()]*\))*\)"
_PREFIX = re.compile(
    rf"""{_GAP}(?:explain{_GAP}{_LIST}|prepare\s+(?:[\w$]+|"[^"]*"){_GAP}(?:{_LIST})?\s*as\b)""",
    re.IGNORECASE,
)


class Source(Struct):
    """The statement that a plan was made for."""

    text: str
    prepared: bool = False  # The user ran it with EXECUTE.
    generic: bool = False  # It was planned without the values of its parameters.

    def statement(self) -> str:
        """Without the EXPLAIN or PREPARE before it."""
        prefix = _PREFIX.match(self.text)
        return self.text[prefix.end() if prefix else 0 :].strip().removesuffix(";")


class Trial(Struct, frozen=True):
    statement: str
    indexes: Sequence[str] = ()  # As CREATE INDEX statements.
    settings: Sequence[str] = ()  # Names and values by turns.


class Captured(Struct):
    """A plan, and the facts of its nodes in the order that they were printed."""

    plan: Plan
    facts: list[Facts]

    def with_facts(self) -> Plan:
        for node, facts in zip(self.plan.root.walk(), self.facts, strict=True):
            node.facts = facts
        return self.plan


class Planned(Struct):
    plan: Plan
    columns: list[tuple[str, int]]  # Of the result: names, and the OIDs of their types.
    time: float  # The milliseconds that parsing and planning took.
    sizes: list[float]  # Of the trial's indexes, in bytes.
    facts: list[Facts] = []

    @property
    def cost(self) -> float:
        return self.plan.root.total_cost or 0.0


class Refused(Struct):
    """PostgreSQL's error for a trial."""

    sqlstate: str
    error: str
    position: int = 0  # In the statement's text, from 1.

    def as_error(self) -> LanternError:
        return LanternError(self.error, sqlstate=self.sqlstate)


class NestedStatement(Struct):
    """One that a function or a trigger ran, as the caller."""

    text: str
    runs: int
    time: float  # Milliseconds, in all.
    sample: Captured | None = None  # Its first slow run.


def made_up_write() -> LanternError:
    hint = "Give every parameter a value, or have the statement only planned."
    return LanternError("cannot run a write with made-up values", sqlstate="25006", hint=hint)


def decode_answer(answer: bytes) -> Planned | Refused:
    if answer.startswith(b'{"sqlstate"'):
        return msgspec.json.decode(answer, type=Refused)
    planned = msgspec.json.decode(answer, type=Planned)
    Captured(planned.plan, planned.facts).with_facts()
    return planned
