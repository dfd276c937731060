"""What new indexes would add to a workload's writes."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator

from msgspec import Struct

from lantern.database.catalog import Catalog
from lantern.database.script import lexemes
from lantern.plan.expression import unquoted
from lantern.plan.partitions import named_table
from lantern.tuning.what_if import Candidate, Query, TableName

# To add one entry to a B-tree, with its WAL and its later removal by VACUUM.
_ENTRY_MILLISECONDS = 0.01
_GIN_ENTRIES = 10
_AFTER_SET = frozenset({"from", "where", "returning", "when"})


class Write(Struct):
    query: Query
    rows: float  # In all of its runs.
    inserts: bool
    assigned: frozenset[str]
    indexes: int  # That its table has.
    is_hot: bool  # It updates no indexed column, so it need not touch any index.

    def loses_hot(self, indexes: Iterable[Candidate]) -> bool:
        held = {unquoted(name) for it in indexes for name in it.columns}
        return self.is_hot and not self.assigned.isdisjoint(held)


class Writes:
    def __init__(self, queries: Iterable[Query], catalog: Catalog) -> None:
        self.of: dict[TableName, list[Write]] = defaultdict(list)
        for query in queries:
            for name, write in _writes(query, catalog) if query.samples else ():
                self.of[name].append(write)

    def time(self, table: TableName, indexes: Collection[Candidate]) -> float:
        """The milliseconds that these new indexes of the table would add."""
        entries = sum(_GIN_ENTRIES if it.index.method == "gin" else 1 for it in indexes)
        added = 0.0
        for write in self.of.get(table, ()):
            if write.loses_hot(indexes):
                added += write.rows * (entries + write.indexes)
            elif write.inserts or not write.is_hot:
                added += write.rows * entries
        return added * _ENTRY_MILLISECONDS


def _writes(query: Query, catalog: Catalog) -> Iterator[tuple[TableName, Write]]:
    entry, sample = query.entry, query.samples[-1]
    for node in sample.plan.nodes:
        if node.node_type != "ModifyTable" or node.operation == "Delete" or not node.inputs:
            continue
        schema, name = named_table(node)
        table = catalog.table(schema or "", name or "")
        rows = entry.calls * (node.inputs[0].plan_rows or 1)
        if entry.rows and node is sample.plan.root:
            rows = entry.rows
        assigned = (
            _assigned(sample.statement.text)
            if node.operation != "Insert" or node.conflict_resolution
            else frozenset()
        )
        indexes = table.indexes if table else ()
        keys = [key.sql or "" for it in indexes if it.method != "brin" for key in it.keys]
        is_hot = bool(assigned) and assigned.isdisjoint(_names(" ".join(keys)))
        yield (
            (schema, name),
            Write(query, rows, node.operation != "Update", assigned, len(indexes), is_hot),
        )


def _names(text: str) -> list[str]:
    """With every other token too, as it stands."""
    tokens = (text[start:end] for _, start, end in lexemes(text))
    return [unquoted(it) if it.startswith('"') else it.lower() for it in tokens]


def _assigned(statement: str) -> frozenset[str]:
    """The names on the left of each = of a SET clause. Only the extension's plans list them."""
    assigned: set[str] = set()
    depth, clause, on_left = 0, None, False
    for word in _names(statement):
        depth += (word in ("(", "[")) - (word in (")", "]"))
        if word == "set" or (word == "," and depth == clause):
            clause, on_left = depth, True
        elif clause is not None and (depth < clause or (depth == clause and word in _AFTER_SET)):
            clause, on_left = None, False
        elif word == "=":
            on_left = False
        elif on_left:
            assigned.add(word)
    return frozenset(assigned)
