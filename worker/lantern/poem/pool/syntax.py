"""What a POOL statement says. Each `at` is an offset into its text, for error messages."""

from __future__ import annotations

from msgspec import Struct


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
