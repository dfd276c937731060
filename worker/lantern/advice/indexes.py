"""Designs an index for some terms, and compares it with those that the table has."""

import re
from collections.abc import Sequence

from msgspec import Struct

from lantern.advice.context import CheckContext
from lantern.advice.deparse import (
    TEXT_TYPES,
    index_key,
    is_always_immutable,
    is_fit_for_index,
    table_sql,
)
from lantern.advice.finding import Alter, CreateIndex, Fix, Maintenance, Message
from lantern.advice.predicates import CONTAINS, EQUAL, LIST, PATTERN, PREFIX, RANGE, ScanScope, Term
from lantern.advice.traversal import Ordering
from lantern.database.catalog import Index, IndexKey, Table, TableColumn
from lantern.database.planner import Planned
from lantern.plan.expression import Call, Cast, Column, Expression, Operation
from lantern.plan.expression_parser import parse
from lantern.plan.tree import Node

_MOST_KEYS = 4
# A B-tree refuses an entry of more than about 2,700 bytes, and averages hide the longest.
_WIDEST_KEY = 500
_ORDER = (EQUAL, LIST, PREFIX, RANGE)
_SCHEMA = re.compile(r'(?:\w+|"[^"]*")\.(?=(?:\w+|"[^"]*")\(|gin_trgm_ops$)')
_RANGE_TYPE = re.compile("(int4|int8|num|ts|tstz|date)(multi)?range")
_NO_OPERATOR_CLASS = "42704"
_SYSTEM = re.compile("pg_(?!temp)")


class IndexCandidate(Struct):
    terms: list[Term]  # Those that it serves, in the order of its keys.
    keys: list[str]
    method: str = "btree"
    order: Sequence[Ordering] = ()  # Keys after the terms', for the sake of a sort.
    before: Sequence[Fix] = ()
    included: Sequence[str] = ()
    predicate: str = ""


class IndexAdvisor:
    """For one scan's table. `table` is None for a saved plan."""

    def __init__(self, scan: Node, table: Table | None, ctx: CheckContext) -> None:
        self.scan = scan
        self.table = table
        self.ctx = ctx
        self.scope = ScanScope(scan, table, ctx.catalog)
        self.indexes = table.indexes if table else ()

    def column(self, name: str) -> TableColumn | None:
        return self.table.columns.get(name) if self.table else None

    def forbids(self, condition: str | None) -> bool:
        """Is this a system catalog, or a table or column that the caller may not read?"""
        scan = self.scan
        if _SYSTEM.match(scan.schema or scan.relation_name or "") or self.ctx.is_hidden(scan):
            return True
        if self.table is None or not condition:
            return False
        columns = self.table.columns
        return any(it in columns and not columns[it] for it in self.scope.columns(parse(condition)))

    def distinct(self, term: Term) -> float:
        column = self.column(term.column)
        return column.distinct or 0 if column and term.is_plain else 0

    def candidate(
        self, terms: list[Term], order: Sequence[Ordering] = (), kept: Sequence[Term] = ()
    ) -> IndexCandidate | None:
        """Equalities first, then the sort or the ranges. `kept` are served by an index already."""
        usable = [term for term in terms if self._fits_btree(term)]
        if not usable:
            return next(filter(None, map(self._special, terms)), None)
        usable.sort(key=lambda term: -self.distinct(term))
        kept = [term for term in kept if self._fits_btree(term)]
        ranked = [term for term in kept if term.kind == EQUAL] + usable + list(kept)
        ranked.sort(key=lambda term: _ORDER.index(term.kind))
        keys: dict[str, Term] = {}
        for term in ranked:
            if len(keys) < _MOST_KEYS:
                keys.setdefault(self._key(term), term)
        candidate = IndexCandidate(list(keys.values()), list(keys))
        if all(term.kind == EQUAL for term in candidate.terms) and self.can_order(order):
            candidate.order = [key for key in order if key.column not in keys]
        return candidate

    def can_order(self, order: Sequence[Ordering]) -> bool:
        return len(order) <= _MOST_KEYS and all(map(self._is_sort_key, order))

    def _is_sort_key(self, key: Ordering) -> bool:
        expression = parse(key.column)
        if isinstance(expression, Column):
            return self.is_narrow(key.column)
        terms = [
            Term(RANGE, it, expression, None, expression) for it in self.scope.columns(expression)
        ]
        widths = [column.width or 0 for it in terms if (column := self.column(it.column))]
        return bool(terms) and all(map(self._is_key, terms)) and sum(widths) <= _WIDEST_KEY

    def order_of(self, index: Index) -> list[Ordering]:
        return [Ordering(self._spelled(it), it.descending, it.nulls_first) for it in index.keys]

    def _spelled(self, key: IndexKey) -> str:
        return index_key(self.scope.bare(parse(key.sql))) if key.sql else ""

    def is_narrow(self, name: str) -> bool:
        column = self.column(name)
        if column is None:
            return self.table is None and name not in ("ctid", "xmin", "xmax", "tableoid")
        return column.ordered and (column.width or 0) <= _WIDEST_KEY and not column.may_be_long

    def is_ordered(self, term: Term) -> bool:
        """Does the key fit in a B-tree? A document's field that is compared whole is taken to."""
        parts = term.key.walk()
        is_field = any(isinstance(it, Operation) and it.operator in ("->>", "#>>") for it in parts)
        return is_field or all(map(self.is_narrow, self.scope.columns(term.key)))

    def _fits_btree(self, term: Term) -> bool:
        if term.kind not in _ORDER or not self._is_key(term):
            return False
        column = self.column(term.column)
        if term.kind == PREFIX and column and term.is_plain and column.type not in TEXT_TYPES:
            return False
        return not term.is_plain or self.is_narrow(term.column)

    def _is_key(self, term: Term) -> bool:
        column = self.column(term.column)
        if self.table and column is None:
            return False
        return term.is_plain or (self.is_fit(term.key) and self._can_be_built(term.key))

    def _can_be_built(self, key: Expression) -> bool:
        """Where the planner cannot be asked, only a few familiar functions are taken on trust."""
        table, answer = self.table, None
        if table is not None:
            index = CreateIndex(table.sql, [index_key(key)], self.scan)
            answer = self.ctx.planner.plan([index], f"SELECT FROM {table.sql}")
        if answer is None:
            return is_always_immutable(key) and not (table and table.restricted)
        # A key that no B-tree takes may do for another kind of index.
        return isinstance(answer, Planned) or answer.sqlstate == _NO_OPERATOR_CLASS

    def is_fit(self, key: Expression) -> bool:
        casts = [it for it in key.walk() if isinstance(it, Cast) and it.type not in TEXT_TYPES]
        columns = [self.column(it.operand.name) for it in casts if isinstance(it.operand, Column)]
        parsed = any(it and it.type in (*TEXT_TYPES, "json", "jsonb") for it in columns)
        return is_fit_for_index(key) and not parsed

    def _key(self, term: Term) -> str:
        column = self.column(term.column)
        if term.kind != PREFIX or (column and column.bytewise):
            return index_key(term.key)
        padded = column is not None and term.is_plain and column.type == "character"
        return f"{index_key(term.key)} {'bpchar' if padded else 'text'}_pattern_ops"

    def _special(self, term: Term) -> IndexCandidate | None:
        column, key = self.column(term.column), index_key(term.key)
        if column is None or not self._is_key(term):
            return None
        if term.kind == PATTERN and column.type in TEXT_TYPES - {"character"}:
            return self.trigrams(term, key)
        if term.kind == EQUAL and column.type in TEXT_TYPES:
            return IndexCandidate([term], [key], "hash")
        searchable = column.type in ("jsonb", "tsvector") or column.type.endswith("[]")
        document = isinstance(term.key, Call) and term.key.name == "to_tsvector"
        if term.kind == CONTAINS and (document or (searchable and term.is_plain)):
            return IndexCandidate([term], [key], "gin")
        if term.kind == CONTAINS and term.is_plain and _RANGE_TYPE.fullmatch(column.type):
            return IndexCandidate([term], [key], "gist")
        return None

    def trigrams(self, term: Term, key: str) -> IndexCandidate | None:
        settings, catalog = self.ctx.settings(), self.ctx.catalog
        if settings and settings.trigram_schema:
            return IndexCandidate([term], [f"{key} {settings.trigram_schema}.gin_trgm_ops"], "gin")
        if catalog and catalog.can_install("pg_trgm"):
            install = [Alter("CREATE EXTENSION IF NOT EXISTS pg_trgm")]
            return IndexCandidate([term], [f"{key} gin_trgm_ops"], "gin", before=install)
        return None

    def starts_with(self, index: Index, term: Term, position: int = 0) -> bool:
        """Could this key of the index serve the term?"""
        key = index.keys[position]
        if _same(self._spelled(key)) != _same(index_key(term.key)):
            return False
        column, operators = self.column(term.column), key.operator_class
        if term.kind == PATTERN or operators.endswith("trgm_ops"):
            return term.kind in (PATTERN, PREFIX) and operators.endswith("trgm_ops")
        if term.kind == PREFIX:
            return operators.endswith("pattern_ops") or bool(column and column.bytewise)
        if term.kind == RANGE:
            return index.method != "hash" and not operators.endswith("pattern_ops")
        return term.kind != CONTAINS or index.method in ("gin", "gist")

    def used(self) -> Index | None:
        """The index that the scan goes through."""
        scan, table = self.scan, self.ctx.stored_table(self.scan)
        name = scan.index_name or (scan.inputs[0].index_name if scan.inputs else None)
        return (
            next((it for it in table.indexes if it.name == name), None) if table and name else None
        )

    def leading(self, term: Term) -> list[Index]:
        return [index for index in self.indexes if self.starts_with(index, term)]

    def has(self, candidate: IndexCandidate) -> bool:
        """Does an index start with these very keys? Whether another would do is for the planner."""
        keys = [*candidate.keys, *(key.sql() for key in candidate.order)]
        return any(
            it.method == candidate.method and is_usable(it) and self._starts(it, keys)
            for it in self.indexes
        )

    def _starts(self, index: Index, keys: list[str]) -> bool:
        wanted, order = [_SCHEMA.sub("", it) for it in keys], self.order_of(index)
        for direction in (order, [it.reversed() for it in order]):
            spelled = [
                _SCHEMA.sub(
                    "", f"{it.column} {key.operator_class}" if _is_special(key) else it.sql()
                )
                for it, key in zip(direction, index.keys, strict=True)
            ]
            if spelled[: len(wanted)] == wanted:
                return True
        return False

    def fixes(self, candidate: IndexCandidate) -> list[Fix]:
        """Empty when there is no one table that the index could be put on."""
        scan, table = self.scan, self.table
        targets = [table.sql if table else table_sql(scan)]
        partitioned = table is not None and table.kind == "p"
        if scan.members and not partitioned:
            few = len(scan.members) <= _MOST_KEYS and table is not None
            targets = [table_sql(member) for member in scan.members] if few else []
        keys = [*candidate.keys, *(key.sql() for key in candidate.order)]
        made: list[Fix] = [
            CreateIndex(
                it,
                keys,
                scan,
                candidate.method,
                partitioned,
                table is None,
                candidate.included,
                candidate.predicate,
            )
            for it in targets
        ]
        # The planner learns about an expression only from the next ANALYZE.
        if candidate.method == "btree" and not all(term.is_plain for term in candidate.terms):
            made += [Maintenance("ANALYZE", [target]) for target in targets]
        return [*candidate.before, *made] if made else []


def is_usable(index: Index) -> bool:
    return index.valid and not index.partial


def _same(key: str) -> str:
    """The catalog names a function's schema, and a plan may not."""
    return _SCHEMA.sub("", key)


def _is_special(key: IndexKey) -> bool:
    return key.operator_class.endswith(("pattern_ops", "trgm_ops"))


def purpose(candidate: IndexCandidate) -> list[Message]:
    """Why the index is as it is, when that is not obvious."""
    first, last = candidate.terms[0], candidate.terms[-1]
    if candidate.method == "gist":
        return [Message("index.overlaps")]
    if candidate.method != "btree":
        return [Message(f"index.for_{first.kind}")]
    if any(key.endswith("_pattern_ops") for key in candidate.keys):
        return [Message("index.prefix")]
    ranged = last.kind == RANGE and last.value is not None and first.kind != RANGE
    return [Message("index.equalities_first")] if ranged else []
