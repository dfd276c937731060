"""Facts about tables, fetched only when a finding needs them and only as the caller sees them.

They come from `lookup.sql`. Names of columns and `sql` names are quoted as EXPLAIN quotes them.
A new field needs a default: until it restarts, a server answers with its last release's query.
"""

from collections.abc import Callable, Collection

import msgspec
from msgspec import Struct


class TableColumn(Struct):
    type: str  # The base type of a domain.
    ordered: bool  # A B-tree index can hold it.
    not_null: bool
    bytewise: bool  # Its collation lets a plain index serve LIKE 'abc%'.
    # From ANALYZE, and None without it.
    distinct: float | None = None
    width: int | None = None
    nulls: float | None = None
    may_be_long: bool = False  # Nothing shows that every value fits in a B-tree.
    correlation: float | None = None  # Of its values with the order of the rows on disk.
    # Only for the columns that were asked to be `sampled`.
    common_values: tuple[str | None, ...] | None = None
    common_shares: tuple[float, ...] | None = None
    bounds: tuple[str | None, ...] | None = None  # Of its histogram.


class IndexKey(Struct):
    sql: str | None  # None for what the caller may not read.
    descending: bool
    nulls_first: bool
    operator_class: str


class Index(Struct):
    name: str | None  # Unquoted; None if it holds something that the caller may not read.
    sql: str | None
    method: str
    valid: bool
    partial: bool
    keys: tuple[IndexKey, ...]
    has_pending_list: bool = False  # A GIN index with fastupdate.
    is_key: bool = False  # No two rows are equal in its columns, unless one of those is null.


class PartitionKey(Struct):
    strategy: str  # r, l or h: range, list or hash.
    column: str


class Statistics(Struct):
    """An object made by CREATE STATISTICS."""

    columns: tuple[str, ...]
    built: bool


class Policy(Struct):
    """One of row security's, that applies to what the caller reads."""

    name: str
    condition: str


class Function(Struct):
    name: str
    sql: str  # With its schema and the types of its arguments.
    volatility: str  # i, s or v.
    kind: str  # pg_proc.prokind: "a" for an aggregate.
    returns_set: bool
    language: str
    is_users: bool  # It comes neither with PostgreSQL nor with an extension.


class View(Struct):
    name: str
    is_barrier: bool


class Table(Struct):
    """A table of which the caller may read at least one column."""

    schema: str
    name: str
    sql: str
    schema_sql: str
    kind: str  # pg_class.relkind.
    restricted: bool  # Row security applies to the caller.
    columns: dict[str, TableColumn | None]  # None for a column that the caller may not read.
    indexes: tuple[Index, ...]
    partition_keys: tuple[PartitionKey, ...]  # Of every level.
    statistics: tuple[Statistics, ...]
    policies: tuple[Policy, ...] = ()
    has_namesake: bool = False  # A view or a foreign table, in any schema, has its name.
    toast_pages: int = 0
    # Sizes are None unless the caller may read every row and column.
    rows: float | None = None  # At the last VACUUM or ANALYZE.
    pages_then: int | None = None
    pages: int | None = None
    row_width: float | None = None
    fillfactor: int = 100

    def is_not_null(self, name: str) -> bool:
        column = self.columns.get(name)
        return column is not None and column.not_null

    def row_keys(self) -> list[list[str]]:
        """The sets of columns that tell each row from all others, the smallest first."""
        unique = [[key.sql or "" for key in it.keys] for it in self.indexes if it.is_key]
        return [names for names in unique if all(map(self.is_not_null, names))]


class ForeignKey(Struct):
    """One that has no index that narrows the search for its referencing rows."""

    name: str
    referenced_schema: str
    referenced: str
    schema: str
    table: str
    sql: str
    kind: str
    columns: tuple[str, ...]
    rows: float


class Settings(Struct):
    work_mem: int  # Kilobytes.
    hash_mem_multiplier: float
    block_size: int
    max_parallel_workers: int
    max_worker_processes: int
    partition_pruning: bool
    hash_joins: bool
    trigram_schema: str | None  # Where pg_trgm is installed.
    join_collapse_limit: int = 8
    from_collapse_limit: int = 8
    random_page_cost: float = 4
    time_zone: str = "unknown"


class Answer(Struct):
    settings: Settings
    tables: tuple[Table, ...]
    foreign_keys: tuple[ForeignKey, ...]
    installable: bool
    functions: tuple[Function, ...] = ()
    views: tuple[View, ...] = ()


class Catalog:
    """The facts for one narration. After a failure it asks no more, and knows nothing."""

    def __init__(self, ask: Callable[[str, str], bytes]) -> None:
        self._ask_database = ask
        self._answers: dict[bytes, Answer] = {}
        self.failed = False

    def table(self, schema: str, name: str, sampled: Collection[str] = ()) -> Table | None:
        """None if the caller may not read it. `sampled` columns come with their common values."""
        answer = self._ask(tables=[{"schema": schema, "name": name}], sampled=sorted(sampled))
        return answer.tables[0] if answer and answer.tables else None

    def sampled_table(self, schema: str, name: str) -> Table | None:
        """With the values of all its columns."""
        table = self.table(schema, name)
        return self.table(schema, name, table.columns) if table else None

    def unindexed_references(self, names: Collection[str]) -> tuple[ForeignKey, ...]:
        """The foreign keys that point at tables of these names, in any schema."""
        answer = self._ask(referenced=sorted(names))
        return answer.foreign_keys if answer else ()

    def functions(self, names: Collection[str]) -> tuple[Function, ...]:
        """All of these names, whatever their schemas and arguments."""
        answer = self._ask(functions=sorted(names)) if names else None
        return answer.functions if answer else ()

    def are_steady(self, names: Collection[str]) -> bool:
        found = self.functions(names)
        known = {it.name for it in found}.issuperset(names)
        return known and all(it.volatility != "v" for it in found)

    def views(self, names: Collection[str]) -> tuple[View, ...]:
        answer = self._ask(views=sorted(names))
        return answer.views if answer else ()

    def can_install(self, extension: str) -> bool:
        answer = self._ask(extension=extension)
        return answer is not None and answer.installable

    def settings(self) -> Settings | None:
        answer = next(iter(self._answers.values()), None) or self._ask()
        return answer.settings if answer else None

    def _ask(self, **wanted: object) -> Answer | None:
        request = msgspec.json.encode(wanted)
        if request not in self._answers and not self.failed:
            if reply := self._ask_database("catalog", request.decode()):
                self._answers[request] = msgspec.json.decode(reply, type=Answer)
            self.failed = not reply
        return self._answers.get(request)
