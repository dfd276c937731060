"""Facts about tables, fetched only when a finding needs them and only as the caller sees them.

They come from `lookup.sql`. Names of columns and `sql` names are quoted as EXPLAIN quotes them.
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
    correlation: float | None = None  # Of its values with the order of the rows on disk.
    # Only for the columns that were asked to be `sampled`.
    common_values: tuple[str | None, ...] | None = None
    common_shares: tuple[float, ...] | None = None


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


class PartitionKey(Struct):
    strategy: str  # r, l or h: range, list or hash.
    column: str


class Statistics(Struct):
    """An object made by CREATE STATISTICS."""

    columns: tuple[str, ...]
    built: bool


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
    # Sizes are None unless the caller may read every row and column.
    rows: float | None = None  # At the last VACUUM or ANALYZE.
    pages_then: int | None = None
    pages: int | None = None
    row_width: float | None = None
    fillfactor: int = 100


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


class Answer(Struct):
    settings: Settings
    tables: tuple[Table, ...]
    foreign_keys: tuple[ForeignKey, ...]
    immutable: frozenset[str]
    steady: frozenset[str]
    installable: bool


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

    def unindexed_references(self, names: Collection[str]) -> tuple[ForeignKey, ...]:
        """The foreign keys that point at tables of these names, in any schema."""
        answer = self._ask(referenced=sorted(names))
        return answer.foreign_keys if answer else ()

    def are_immutable(self, functions: Collection[str]) -> bool:
        """Is every function of these names immutable, whatever its schema and arguments?"""
        answer = self._ask(functions=sorted(functions))
        return answer is not None and answer.immutable.issuperset(functions)

    def are_steady(self, functions: Collection[str]) -> bool:
        """Is no function of these names volatile?"""
        answer = self._ask(functions=sorted(functions))
        return answer is not None and answer.steady.issuperset(functions)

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
