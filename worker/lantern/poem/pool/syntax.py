"""POOL's statements as trees, the programs that they are compiled to, and mistakes in them."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from difflib import get_close_matches

from msgspec import Struct

from lantern.errors import LanternError

SYNTAX_ERROR = "42601"
UNDEFINED_OBJECT = "42704"
INVALID_DEFINITION = "42P17"
LIMIT_EXCEEDED = "54000"

_EXCERPT = 35  # Characters shown on each side of a mistake.
_LONGEST_GUESSED = 100  # Longer words are near nothing, and slow to compare.


class Name(Struct, frozen=True):
    text: str
    at: int


class Literal(Struct, frozen=True):
    text: str | None
    at: int


class Attribute(Struct, frozen=True):
    table: Name | None
    name: Name


class Replace(Struct, frozen=True):
    subject: Value
    old: Value
    new: Value


class Several(Struct, frozen=True):
    values: tuple[Value, ...]


class Comparison(Struct, frozen=True):
    left: Value
    operator: str  # "=", "LIKE" or "ILIKE".
    right: Value


class Not(Struct, frozen=True):
    condition: Condition


class Junction(Struct, frozen=True):
    operator: str  # "AND" or "OR".
    conditions: tuple[Condition, ...]


class Table(Struct, frozen=True):
    source: Name
    alias: Name | None


class Column(Struct, frozen=True):
    attribute: Attribute  # Its name is "*" for all of them.
    label: Name | None = None


class SortKey(Struct, frozen=True):
    attribute: Attribute
    descending: bool


class Assignment(Struct, frozen=True):
    attribute: Attribute
    value: Value


class Select(Struct, frozen=True):
    columns: tuple[Column, ...]
    tables: tuple[Table, ...]
    where: Condition | None
    order: tuple[SortKey, ...]


class Compose(Struct, frozen=True):
    operators: tuple[Name, ...]
    source: Name
    using: Condition | None


class Create(Struct, frozen=True):
    operator: Name
    source: Name
    assignments: tuple[Assignment, ...]
    custom: bool


class Update(Struct, frozen=True):
    table: Table
    assignments: tuple[Assignment, ...]
    where: Condition | None


class Drop(Struct, frozen=True):
    operator: Name
    source: Name
    if_exists: bool


class Reset(Struct, frozen=True):
    source: Name | None = None
    operator: Name | None = None


Value = Literal | Attribute | Replace | Several | Select
Condition = Comparison | Not | Junction
Statement = Select | Compose | Create | Update | Drop | Reset


class Message(Struct):
    message: str
    code: str  # The SQLSTATE.
    detail: str
    hint: str


class Program(Struct):
    """SQL statements that share their parameters. The last one's rows are the result."""

    statements: list[str]
    parameters: list[str | None]  # All of type text. Nothing a user wrote is anywhere else.
    notices: list[Message]
    if_empty: Message | None = None  # The error, where no rows would be no answer.


class Mistake(LanternError):
    """An error at an offset into the statement."""

    def __init__(
        self, message: str, at: int, sqlstate: str, *, detail: str = "", hint: str = ""
    ) -> None:
        super().__init__(message, sqlstate=sqlstate, detail=detail, hint=hint)
        self.at = at

    def located_in(self, statement: str) -> LanternError:
        """The error for users, with the line, the column, and a caret under the place."""
        number = statement.count("\n", 0, self.at) + 1
        before = statement[: self.at].rpartition("\n")[2]
        after = statement[self.at :].partition("\n")[0].rstrip()
        lead = f"LINE {number}: {'...' * (len(before) > _EXCERPT)}{before[-_EXCERPT:]}"
        excerpt = (lead + shortened(after)).replace("\t", " ")
        expected = self.detail or "The mistake is here:"
        return LanternError(
            f"{self.message} (line {number}, column {len(before) + 1})",
            sqlstate=self.sqlstate,
            detail=f"{expected}\n{excerpt}\n{' ' * len(lead)}^",
            hint=self.hint,
        )


def shortened(text: str) -> str:
    return text[:_EXCERPT] + "..." * (len(text) > _EXCERPT)


def nearest(word: str, known: Iterable[str], cutoff: float = 0.6) -> str | None:
    matches = get_close_matches(word[:_LONGEST_GUESSED], list(known), 1, cutoff)
    return matches[0] if matches else None


def did_you_mean(word: str, known: Iterable[str], cutoff: float = 0.6) -> str:
    """A hint, or nothing. `known` may map other spellings to the one to suggest."""
    match = nearest(word, known, cutoff)
    if match is None:
        return ""
    return f'Did you mean "{known[match] if isinstance(known, Mapping) else match}"?'


def one_of(choices: Iterable[str]) -> str:
    *others, last = choices
    return f"Expected {', '.join(others)} or {last}." if others else f"Expected {last}."
