"""The indexes that are worth weighing for a workload: those that help some statement by itself."""

from collections.abc import Iterable, Iterator
from itertools import product

from msgspec.structs import replace

from lantern.advice.candidates import candidates, covering, is_state, term_of, wanted_order
from lantern.advice.context import CheckContext
from lantern.advice.deparse import deparse, index_key
from lantern.advice.finding import CreateIndex
from lantern.advice.indexes import IndexAdvisor, IndexCandidate
from lantern.advice.predicates import EQUAL, LIST, RANGE, Term, condition_of
from lantern.advice.traversal import Ordering, ancestors, consumer_of
from lantern.database.script import literal
from lantern.plan.expression import Call, Column, Literal, conjuncts
from lantern.plan.expression_parser import parse
from lantern.plan.partitions import named_table
from lantern.plan.tree import Node
from lantern.report import Options
from lantern.tuning.what_if import FIXED_COST, Candidate, Indexes, Query, Sample, WhatIf

_MOST_KEYS = 4
_MOST_TERMS = 4
_MOST_STATES = 20
_USUAL, _MOST_ROWS = 0.15, 0.7  # Shares of the rows: of one usual value, and of them all.
_FEW_ROWS = 100
_IN_ORDER = 0.95
_HELPS = 0.7
_ALIKE = 1.1


class Candidates:
    def __init__(self, what_if: WhatIf) -> None:
        self._what_if = what_if
        self._known: dict[str, Candidate] = {}

    def for_query(self, query: Query) -> list[Indexes]:
        """Each alone, and those that the planner takes when it is offered all at once."""
        what_if, samples = self._what_if, query.samples
        groups = list(dict.fromkeys(it for sample in samples for it in self._proposed(sample)))
        what_if.fetch(product(samples, groups))
        accepted = frozenset(it for group in groups for it in group if it.size)
        groups += [what_if.outcome(it, accepted).used for it in samples]
        groups = [it for it in dict.fromkeys(groups) if it]
        what_if.fetch(product(samples, groups))

        def rank(group: Indexes) -> tuple[float, float]:
            outcomes = [what_if.outcome(it, group) for it in samples]
            used = frozenset().union(*(it.used for it in outcomes))
            time = what_if.time(query, outcomes) if used == group else query.time
            return sum(it.burden for it in group), time

        # Of those that help, a larger one is kept only if it helps more than all that are smaller.
        kept, best = [], _HELPS * query.time * _ALIKE
        for (_, time), group in sorted(
            zip(map(rank, groups), groups, strict=True), key=lambda it: it[0]
        ):
            is_plain = all(len(it.index.keys) == 1 and not it.index.predicate for it in group)
            if time * _ALIKE < best or (is_plain and time < _HELPS * query.time):
                kept.append(group)
                best = min(best, time)
        return kept

    def _proposed(self, sample: Sample) -> Iterator[Indexes]:
        if sample.before.risked < FIXED_COST:
            return
        ctx = CheckContext(sample.plan, Options(), None, ())
        ctx.catalog = self._what_if.catalog
        scans = {
            (
                named_table(it),
                it.facts.parent.alias if it.facts and it.facts.parent else it.alias,
            ): it
            for it in sorted(sample.plan.nodes, key=lambda it: it.total_cost or 0)
            if it.relation_name and not it.operation
        }
        for scan in scans.values():
            advisor = IndexAdvisor(scan, ctx.table(scan), ctx)
            if (
                advisor.table
                and advisor.table.kind in "rpm"
                and not advisor.forbids(condition_of(scan))
            ):
                for designs in _designs(advisor, sample):
                    if all(made := [self._candidate(it, advisor) for it in designs]):
                        yield frozenset(filter(None, made))

    def _candidate(self, design: IndexCandidate, advisor: IndexAdvisor) -> Candidate | None:
        fixes = [it for it in advisor.fixes(design) if isinstance(it, CreateIndex)]
        if design.before or len(fixes) != 1 or not fixes[0].sql().isprintable():
            return None
        if not (design.predicate or design.included) and advisor.has(design):
            return None
        table = named_table(advisor.scan)
        index = replace(fixes[0], subject=table[1] or "")
        if (definition := index.definition()) not in self._known:
            order = [parse(it.column) for it in design.order]
            keys = [it.key for it in design.terms] or [parse(it) for it in design.keys]
            columns = [frozenset(advisor.scope.columns(it)) for it in (*keys, *order)]
            tested = advisor.scope.columns(parse(design.predicate or "true"))
            needs = [frozenset([it]) for it in tested] or columns[:1]
            held = frozenset(design.included).union(tested, *columns)
            self._known[definition] = Candidate(index, table, held, needs)
        return self._known[definition]


def _designs(advisor: IndexAdvisor, sample: Sample) -> Iterator[list[IndexCandidate]]:
    scan, scope = advisor.scan, advisor.scope
    tests = conjuncts(parse(condition_of(scan) or "true"))
    states = [
        it
        for it in tests
        if is_state(it, advisor) and sample.drawn_columns.isdisjoint(scope.columns(it))
    ]
    lists = {id(it.source): it for it in scope.listed(tests)}
    own = _ordered_terms(
        (lists.get(id(it)) or term_of(it, advisor) for it in tests if it not in states), advisor
    )
    joins = _ordered_terms(
        (term_of(it, advisor) for text in _join_conditions(scan) for it in conjuncts(parse(text))),
        advisor,
    )
    order = wanted_order(advisor) or _extreme(advisor)
    for predicate, settled in _predicates([deparse(it) for it in states], own, advisor, sample):
        terms = [it for it in own if it not in settled]
        for keys, ordered in _keys(terms, joins, order, advisor):
            names = list(dict.fromkeys(index_key(it.key) for it in keys))[:_MOST_KEYS]
            last = [it for it in ordered if it.column not in names]
            design = IndexCandidate(keys, names, order=last, predicate=predicate)
            # ANALYZE gives the planner nothing on the expressions of a partial index.
            if not predicate or all(it.is_plain for it in keys):
                yield from ([it] for it in (design, *_smaller(design, advisor)))
        if predicate and not terms and not order:
            name = scope.columns(parse(predicate))[0]
            yield [IndexCandidate([], [name], predicate=predicate)] * advisor.is_narrow(name)
    others = [*candidates(advisor)] if condition_of(scan) else []
    consumer = consumer_of(scan)
    if consumer and consumer.strategy and others and (wide := covering(advisor, consumer)):
        others.append([wide])
    for designs in others:
        if not any(
            it.predicate and not term.is_plain for it in designs for term in it.terms
        ) and all(
            sample.drawn_columns.isdisjoint(scope.columns(parse(it.predicate or "true")))
            for it in designs
        ):
            yield designs


def _ordered_terms(found: Iterable[Term | None], advisor: IndexAdvisor) -> list[Term]:
    """Those that a B-tree can serve: equalities first, and of those the most selective."""
    terms = [it for it in found if it and advisor.is_ordered(it)]
    kinds = (EQUAL, LIST, RANGE)
    usable = {index_key(it.key): it for it in terms if it.kind in kinds}.values()
    return sorted(usable, key=lambda it: (kinds.index(it.kind), -advisor.distinct(it)))[
        :_MOST_TERMS
    ]


def _join_conditions(scan: Node) -> Iterator[str]:
    for join in ancestors(scan):
        yield from filter(None, (join.hash_cond, join.merge_cond, join.join_filter))
        if join.node_type == "Nested Loop" and scan not in join.inputs[-1].walk():
            yield from (it.index_cond for it in join.inputs[-1].walk() if it.index_cond)


def _extreme(advisor: IndexAdvisor) -> list[Ordering]:
    consumer = consumer_of(advisor.scan)
    match (
        parse(consumer.output[0].removeprefix("PARTIAL ")) if consumer and consumer.output else None
    ):
        case Call("min" | "max", [Column() as column]) if advisor.scope.owns(column):
            return [Ordering(column.name, False, False)] * advisor.is_narrow(column.name)
    return []


def _predicates(
    states: list[str], terms: list[Term], advisor: IndexAdvisor, sample: Sample
) -> Iterator[tuple[str, list[Term]]]:
    """Conditions for a partial index, each with the terms that it makes needless as keys."""
    yield "", []
    if states:
        yield " AND ".join(states), []
    # A search for a few rows by their own value may well be for rows in the usual state.
    rows = advisor.table.rows or 0 if advisor.table else 0
    is_lookup = any(it.kind == EQUAL and advisor.distinct(it) * _FEW_ROWS >= rows for it in terms)
    for term in terms:
        if term.kind == RANGE or not 0 < advisor.distinct(term) <= _MOST_STATES:
            continue
        if term.column not in sample.drawn_columns:
            if isinstance(term.value, Literal) and not sample.statement.parameters:
                yield " AND ".join([*states, deparse(term.source)]), [term]
        elif not is_lookup and (test := _not_usual(term.column, advisor)):
            yield from ((" AND ".join([*states, test]), it) for it in ([term], []))


def _not_usual(name: str, advisor: IndexAdvisor) -> str:
    """The value is unknown, but an index is of use only for those that few rows have."""
    catalog, known = advisor.ctx.catalog, advisor.table
    table = catalog.sampled_table(known.schema, known.name) if catalog and known else None
    if not (column := table.columns.get(name) if table else None):
        return ""
    usual, covered = [], column.nulls or 0
    for value, share in zip(column.common_values or (), column.common_shares or (), strict=True):
        if value is not None and share >= _USUAL and covered < _MOST_ROWS:
            usual.append(value)
            covered += share
    if not usual or covered < _MOST_ROWS or len(usual) >= (column.distinct or 0):
        return ""
    if column.type == "boolean":
        return f"{'NOT ' * (usual == ['t'])}{name}"
    listed = ", ".join(map(literal, usual))
    return f"{name} <> {listed}" if len(usual) == 1 else f"{name} NOT IN ({listed})"


def _smaller(design: IndexCandidate, advisor: IndexAdvisor) -> Iterator[IndexCandidate]:
    """Without a column's many nulls, or as BRIN if the table is stored in its order."""
    first = design.terms[0] if design.terms else None
    column = advisor.column(first.column) if first and first.is_plain and first.value else None
    if first is None or column is None or design.predicate:
        return
    if (column.nulls or 0) >= _USUAL:
        yield replace(design, predicate=f"{first.column} IS NOT NULL")
    if first.kind == RANGE and not design.order and abs(column.correlation or 0) >= _IN_ORDER:
        yield replace(design, method="brin")


def _keys(
    terms: list[Term], joins: list[Term], order: list[Ordering], advisor: IndexAdvisor
) -> Iterator[tuple[list[Term], list[Ordering]]]:
    equal = [it for it in terms if it.kind == EQUAL]
    joins = [it for it in joins if it.kind == EQUAL]
    starts = [[it] for it in (*terms, *joins)] + [equal[:2], equal, joins]
    starts += [[it, *equal] for it in joins]
    for start in filter(None, starts):
        yield start, []
        if all(it.kind == EQUAL for it in start):
            yield from (([*start, it], []) for it in terms if it.kind != EQUAL)
            yield from [(start, order)] * bool(order)
    if order:
        yield [], order
