"""What SQL Server's showplan says that EXPLAIN has no property for."""

from typing import Any

from msgspec import Struct


class Caution(Struct, frozen=True):
    """One of showplan's warnings, under its own names: "SpillToTempDb" with "SpillLevel"."""

    kind: str
    values: tuple[tuple[str, str], ...] = ()
    subjects: tuple[tuple[str, ...], ...] = ()  # Columns or indexes, as (schema, table, name).


class MissingIndex(Struct, frozen=True):
    """An index that the optimizer wished for. Names are unquoted."""

    database: str
    schema: str
    table: str
    equality: tuple[str, ...]
    inequality: tuple[str, ...]
    included: tuple[str, ...]
    impact: float  # The optimizer's guess at the percentage of the cost that it would save.


class Operation(Struct):
    """The rest of a RelOp. Expressions are T-SQL, with short names."""

    logical: str
    threads: int = 0  # Those that ran it; 0 if the plan is estimated.
    finished: bool = False  # Every run was read to its end.
    lookup: bool = False  # A clustered index seek that fetches the row behind an index entry.
    ordered: bool = False
    columnstore: bool = False
    other_indexes: tuple[str, ...] = ()  # Written by the same operator.
    defined: tuple[tuple[str, str], ...] = ()  # Names, and the expressions that they stand for.
    assignments: str | None = None
    constants: tuple[str, ...] = ()  # The rows of a Constant Scan.
    pass_through: str | None = None  # Outer rows for which a loop skips its inner side.
    probe: str | None = None  # The column in which a semi join notes a match, keeping every row.
    top: str | None = None
    offset: str | None = None
    percent: bool = False
    with_ties: bool = False
    partitioning: str | None = None
    chosen_join: str | None = None  # By an adaptive join.
    threshold: float | None = None  # Of an adaptive join, in rows.
    spool: Any = None  # The Node of the spool whose rows this one reads.
    cautions: tuple[Caution, ...] = ()


class Statement(Struct):
    """Where a plan stands in its batch, and what is said of it as a whole."""

    kind: str = ""  # Such as "SELECT".
    # From the outside in: ("procedure", name), ("then", test), ("else", test) or ("cursor", role).
    context: tuple[tuple[str, str], ...] = ()
    cautions: tuple[Caution, ...] = ()
    missing_indexes: tuple[MissingIndex, ...] = ()
