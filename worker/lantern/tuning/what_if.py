"""What each statement would take with some new indexes, by the planner's costs."""

import re
from collections.abc import Callable, Collection, Iterable, Sequence
from itertools import groupby
from math import inf

from msgspec import Struct

from lantern.advice.confirming import is_bet, is_confined
from lantern.advice.context import COST_MILLISECONDS, repeats_of
from lantern.advice.finding import CreateIndex, Fix, Rewrite
from lantern.advice.parameters import bind
from lantern.advice.planner import trial_of
from lantern.advice.traversal import ancestors
from lantern.database.catalog import Catalog
from lantern.database.client import Client
from lantern.database.placeholders import filled
from lantern.database.planner import HYPOTHETICAL, Planned, Trial
from lantern.database.script import Statement
from lantern.errors import LanternError, as_error
from lantern.plan.early_stop import LIMIT, mark_postgres_inputs
from lantern.plan.measure import measure
from lantern.plan.partitions import named_table
from lantern.plan.tree import Plan
from lantern.tuning.traffic import Entry

TableName = tuple[str | None, str | None]
Progress = Callable[[str, float, float], None]

# What any run costs besides its plan, so that a fall from 8 to 4 is not taken for a halving.
FIXED_COST = 25
_LOST_BET = 10  # How much further than the planner expects an early stop may really be.
_IN_MEMORY, _FETCH_COST = 0.2, 0.1  # The least that is left: of the cost, and for each row.
_FEW_MATCH = 0.2
_LEAST_WEIGHT = 0.2
_BATCH = 200
_SMALLEST = 256 * 1024
_PARTIAL = 1.2
_NAME = re.compile(r'(?:"[^"]*")+|[^\W\d][\w$]*')


class Candidate(Struct, eq=False):
    index: CreateIndex
    table: TableName
    columns: frozenset[str]  # All that it holds or tests.
    needs: list[frozenset[str]]  # A statement that can use it names a column of each.
    size: float = 0  # Bytes.

    @property
    def burden(self) -> float:
        """Even an empty index has to be looked after, and a partial one serves fewer queries."""
        return _SMALLEST + self.size * (_PARTIAL if self.index.predicate else 1)


Indexes = frozenset[Candidate]


class Outcome(Struct):
    cost: float
    risked: float  # With the price of its bets on an early stop, and with its pages in memory.
    used: Indexes = frozenset()


class Sample(Struct, eq=False):
    """A statement with one choice of values."""

    statement: Statement
    sql: str
    plan: Plan
    before: Outcome
    tables: frozenset[TableName]
    names: frozenset[str]  # In its conditions and keys.
    drawn_columns: frozenset[str]
    weight: float = 1
    inferred: Sequence[str] = ()

    def may_use(self, it: Candidate) -> bool:
        return it.table in self.tables and all(self.names & needed for needed in it.needs)


class Query(Struct, eq=False):
    """An entry of the workload, planned."""

    entry: Entry
    samples: list[Sample] = []
    error: LanternError | None = None
    number: int = 0  # Its rank.

    @property
    def time(self) -> float:
        """Milliseconds in all: measured, or else guessed from its cost."""
        if self.entry.time is not None:
            return self.entry.time
        cost = sum(it.weight * it.before.cost for it in self.samples)
        return self.entry.calls * cost * COST_MILLISECONDS


class WhatIf:
    def __init__(self, client: Client, catalog: Catalog) -> None:
        self.client, self.catalog = client, catalog
        self._outcomes: dict[tuple[Sample, Indexes], Outcome | None] = {}

    def planned(self, entries: Collection[Entry], show: Progress) -> list[Query]:
        """The costliest first."""
        queries = []
        for done, entry in enumerate(entries):
            show("Planning", done, len(entries))
            try:
                queries.append(Query(entry, self._samples(entry)))
            except Exception as fault:
                if self.client.connection.closed:
                    raise
                queries.append(Query(entry, error=as_error(fault)))
        queries.sort(key=lambda it: -it.time)
        for number, query in enumerate(queries, 1):
            query.number = number
        return queries

    def _samples(self, entry: Entry) -> list[Sample]:
        samples, rows = [], entry.rows / entry.calls
        for given in entry.samples:
            binding = bind(given, self.client.trials, self.catalog, rows)
            statements = binding.statements(given)
            texts = [filled(it.text, it.parameters) for it in statements]
            answers = self.client.trials.plan_all(given.settings, [Trial(it) for it in texts])
            for place, answer in enumerate(answers):
                assert answer is not None
                if not isinstance(answer, Planned):
                    raise answer.as_error()
                samples.append(
                    self._sample(statements[place], texts[place], answer, binding.columns)
                )
                samples[-1].weight = binding.likelihoods[place]
                samples[-1].inferred = binding.inferred
            if statements[0].drawn:
                break  # The others would be given the same values.
        _weigh(samples, rows)
        return samples

    def _sample(
        self, statement: Statement, sql: str, planned: Planned, columns: frozenset[str]
    ) -> Sample:
        plan = planned.plan
        plan.query_text, plan.origin = statement.text, (statement, 0)
        if not planned.facts:
            self.client.add_facts(plan)
        before = self._outcome(planned, [])
        scans = [it for it in plan.nodes if it.relation_name and not it.operation]
        texts = [
            text
            for it in plan.nodes
            for text in (
                *it.conditions(),
                *it.sort_key,
                *it.group_key,
                it.facts.predicate if it.facts else None,
            )
        ]
        texts += [text for it in plan.nodes if it.strategy for text in it.output]
        names = frozenset(_NAME.findall(" ".join(filter(None, texts))))
        return Sample(
            statement, sql, plan, before, frozenset(map(named_table, scans)), names, columns
        )

    def fetch(self, wanted: Iterable[tuple[Sample, Indexes]]) -> None:
        """Plans many trials in each round trip."""
        missing = [it for it in dict.fromkeys(wanted) if it[1] and it not in self._outcomes]
        missing.sort(key=lambda it: it[0].statement.settings)
        for settings, group in groupby(missing, lambda it: it[0].statement.settings):
            keys = list(group)
            for start in range(0, len(keys), _BATCH):
                self._fetch(settings, keys[start : start + _BATCH])

    def _fetch(self, settings: tuple[str, ...], keys: list[tuple[Sample, Indexes]]) -> None:
        lists = [sorted(indexes, key=lambda it: it.index.definition()) for _, indexes in keys]
        trials = [
            trial_of(key[0].sql, [one.index for one in it])
            for key, it in zip(keys, lists, strict=True)
        ]
        answers = self.client.trials.plan_all(settings, trials)
        for key, indexes, answer in zip(keys, lists, answers, strict=True):
            self._outcomes[key] = (
                self._outcome(answer, indexes) if isinstance(answer, Planned) else None
            )
            for it, size in zip(
                indexes, answer.sizes if isinstance(answer, Planned) else (), strict=False
            ):
                it.size = max(it.size, size)

    def size_whole(self, candidates: Iterable[Candidate]) -> None:
        """A statement's plan shows only the size for the partitions that it reads."""
        parted = [it for it in candidates if it.index.partitioned]
        trials = [trial_of(f"SELECT FROM {it.index.table}", [it.index]) for it in parted]
        answers = self.client.trials.plan_all((), trials) if trials else []
        for it, answer in zip(parted, answers, strict=True):
            it.size = sum(answer.sizes) if isinstance(answer, Planned) else it.size

    def outcome(self, sample: Sample, indexes: Indexes) -> Outcome:
        """Where the planner gives no answer, nothing is gained."""
        if indexes and (sample, indexes) not in self._outcomes:
            self.fetch([(sample, indexes)])
        return self._outcomes.get((sample, indexes)) or sample.before

    def with_fixes(self, query: Query, fixes: list[Fix]) -> list[Outcome]:
        """For each of its samples, or for none. A rewrite of one text is judged by that text."""
        is_rewritten = any(isinstance(it, Rewrite) for it in fixes)
        if is_rewritten and len({it.statement.text for it in query.samples}) > 1:
            slowest = max(query.samples, key=lambda it: it.before.risked)
            return self.with_fixes(Query(query.entry, [slowest]), fixes) * len(query.samples)
        statements = [it.statement for it in query.samples]
        answers = [self.client.trials.plan(it, trial_of(it.text, fixes)) for it in statements]
        outcomes = [self._outcome(it, []) for it in answers if isinstance(it, Planned)]
        return outcomes if len(outcomes) == len(answers) else []

    def time(self, query: Query, outcomes: Iterable[Outcome]) -> float:
        """Its time in all, if its samples had these outcomes."""
        pairs = list(zip(query.samples, outcomes, strict=True))
        before = sum(it.weight * it.before.risked for it, _ in pairs) + FIXED_COST
        return query.time * (sum(it.weight * new.risked for it, new in pairs) + FIXED_COST) / before

    def _outcome(self, planned: Planned, indexes: list[Candidate]) -> Outcome:
        measure(planned.plan, mark_postgres_inputs)
        names = {it.index_name for it in planned.plan.nodes}
        used = frozenset(
            it for place, it in enumerate(indexes) if HYPOTHETICAL.format(place) in names
        )
        return Outcome(
            planned.cost,
            (planned.cost + _stake(planned.plan, self.catalog)) * _cached(planned.plan),
            used,
        )


def _cached(plan: Plan) -> float:
    """The share of its cost that is left if the pages that indexes lead to are in memory.

    They mostly are, for statements that run often, and the planner prices each as a disk seek.
    """
    whole = spared = 0.0
    pending = [(plan.root, 1.0)]
    for node, repeats in pending:
        times = [repeats_of(it, node, repeats) for it in node.plans]
        pending += zip(node.plans, times, strict=True)
        below = sum((it.total_cost or 0) * n for it, n in zip(node.plans, times, strict=True))
        whole += (own := max(0, (node.total_cost or 0) * repeats - below))
        if node.node_type in ("Index Scan", "Bitmap Heap Scan"):
            fetched = (node.inputs[0] if node.inputs else node).plan_rows or 0
            spared += max(0, own - max(_IN_MEMORY * own, _FETCH_COST * fetched * repeats))
    return 1 - spared / whole if whole else 1


def _stake(plan: Plan, catalog: Catalog) -> float:
    """A walk along an index is costed as though the matches were spread evenly along it."""
    stake = 0.0
    for scan in plan.nodes:
        if scan.stops_early != LIMIT or not scan.index_name or is_confined(scan):
            continue
        limit = next((it for it in ancestors(scan) if it.node_type == "Limit"), None)
        if limit is None or not limit.inputs:
            continue
        whole, expected = limit.inputs[0], limit.total_cost or 0
        # Rows of one state often lie together at one end, as a queue's open jobs do. So a
        # new index is held to the worst case.
        is_new = scan.index_name.startswith(HYPOTHETICAL[:-4])
        table = catalog.table(scan.schema or "", scan.relation_name or "")
        table_rows = table.rows or inf if table else inf
        if is_new and is_bet(scan) and (scan.plan_rows or 0) < _FEW_MATCH * table_rows:
            stake += (whole.total_cost or 0) - expected
        elif is_bet(scan) or (whole.plan_rows or 0) < _FEW_MATCH * (scan.plan_rows or 0):
            stake += min(whole.total_cost or 0, _LOST_BET * expected) - expected
    return stake


def _weigh(samples: list[Sample], rows: float) -> None:
    """The choice whose plan gives about as many rows as the real runs did is the likelier."""
    for it in samples:
        root = it.plan.root
        expected = max(
            1.0, (root.inputs[0] if root.operation and root.inputs else root).plan_rows or 0
        )
        it.weight *= max(_LEAST_WEIGHT, min(expected / rows, rows / expected)) if rows else 1
    total = sum(it.weight for it in samples)
    for it in samples:
        it.weight /= total
