"""What a server knows about a plan and its nodes beyond the properties that EXPLAIN prints."""

from typing import Any

from msgspec import Struct


class Parent(Struct, frozen=True):
    """The table that the query named, when a scan reads one of its partitions or children."""

    schema: str
    name: str
    alias: str
    partitioned: bool  # False for plain inheritance.
    members: int  # Its leaf partitions; or, for inheritance, itself and its descendants.


class Subquery(Struct):
    """How the query uses an InitPlan or a SubPlan."""

    link: str  # exists, all, any, rowcompare, expr, multiexpr, array or cte.
    correlated: bool = False  # It uses values from the row that it is run for.
    hashed: bool = False
    heeds_nulls: bool = False  # A NULL among its results makes a miss unknown, as for NOT IN.
    test: str | None = None  # Before version 17, the comparison of an ANY, ALL or row subquery.
    outputs: tuple[str, ...] = ()  # The parameters ($1) that stand for its columns in `test`.
    column: str | None = None  # The output column that it is for, if the query names that.


class Origin(Struct, frozen=True):
    """Where a value that is printed as `alias.name` comes from. Both names are quoted."""

    alias: str
    name: str
    node: int  # By its `id`.
    column: int  # Of that node, from 1.


class Part(Struct, frozen=True):
    """A subquery, view or WITH query in FROM, and the top node of its plan."""

    alias: str
    node: int


class Facts(Struct):
    """Counters are totals over all loops and processes. Expressions are as EXPLAIN prints them."""

    rows: float | None = None  # None also where the counters would tell of hidden rows.
    time: float | None = None  # Milliseconds, inputs included.
    removed_by_filter: float = 0
    removed_by_join_filter: float = 0
    removed_by_recheck: float = 0

    id: int | None = None  # Only in a plan that has origins or parts.
    origins: tuple[Origin, ...] = ()  # On the top node, as are the parts.
    parts: tuple[Part, ...] = ()
    passes: tuple[str, ...] = ()  # Parameters that it sets for a subquery, each before its value.
    parent: Parent | None = None
    subquery: Subquery | None = None  # On the top node of the subplan.

    limit: str | None = None  # None when there is no such clause, or it is LIMIT ALL.
    offset: str | None = None
    with_ties: bool = False

    keys: tuple[str, ...] = ()  # What a Unique compares, or a window is partitioned by.
    order: tuple[str, ...] = ()  # What a window is ordered by, without directions.
    # Of `order`, or of the first column of a subplan's Limit: as a sort key's ending, or "?".
    directions: tuple[str, ...] = ()
    not_null: tuple[int, ...] = ()  # The places of those, or of the sort keys, that are never NULL.
    frame: str | None = None  # A window's, as in SQL, unless it is the default.
    predicate: str | None = None  # Of the partial index that an index scan uses.
    prunes: bool = False  # An Append skips partitions by values known only as it runs.
    union_all: bool | None = None  # Of a Recursive Union.
    lock: str | None = None  # Of LockRows, as in SQL: "FOR UPDATE SKIP LOCKED".
    columns: tuple[str, ...] = ()  # Assigned by UPDATE or ON CONFLICT DO UPDATE; quoted.
    actions: tuple[str, ...] = ()  # Those of "insert", "update" and "delete" that a MERGE has.
    written: float | None = None  # Rows that the statement's own write really changed.
    returns: int | None = None  # On the top node: its first columns; the rest only serve the plan.
    parameters: int = 0  # On the top node: the most that the statement may have, from $1.
    casts: tuple[str, ...] = ()  # On the top node: types that the user converts values to.
    creates: str | None = None  # On the top node: the table or view that its rows fill; quoted.


class ShowplanWarning(Struct, frozen=True):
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


class RelOp(Struct):
    """The rest of one of SQL Server's operators. Expressions are T-SQL, with short names."""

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
    warnings: tuple[ShowplanWarning, ...] = ()


class Showplan(Struct):
    """What SQL Server says of a plan as a whole."""

    warnings: tuple[ShowplanWarning, ...] = ()
    missing_indexes: tuple[MissingIndex, ...] = ()
