"""Chooses the set of indexes.

As in Extend (Schlosser et al., 2019), each step takes what saves the most time for its size, and
may widen an index that is chosen already. The set is then trimmed of what hardly pays for its room.
"""

import heapq
from collections import defaultdict
from collections.abc import Iterable, Iterator
from math import inf

from msgspec import Struct
from msgspec.structs import replace

from lantern.tuning.candidates import Candidates
from lantern.tuning.what_if import (
    FIXED_COST,
    Candidate,
    Indexes,
    Outcome,
    Progress,
    Query,
    Sample,
    TableName,
    WhatIf,
)
from lantern.tuning.writes import Writes

_CALL_MILLISECONDS = 0.1  # To parse, plan and answer, which no index saves.
_SEARCHED = 0.0002  # No index is sought for a statement with less than this share of the time.
_LEAST_GAIN = 0.003  # Of the time that is left.
_LEAST_KEPT = 0.01
# An index has to save as large a share of the time that is left as it takes of the set's space,
# but trimming gives up no more than this share of the gain.
_MOST_FORGONE = 0.03
_WORSE = 1.5


class _Move(Struct, frozen=True):
    added: Indexes
    dropped: Indexes

    @property
    def size(self) -> float:
        return _size(self.added) - _size(self.dropped)


class Choice(Struct):
    indexes: list[Candidate]
    outcomes: dict[Query, list[Outcome]]  # With all of the indexes.
    writes: Writes
    refused: dict[Candidate, Query] = {}  # Each would have made that statement's plan worse.
    over_budget: bool = False

    def without(self, withdrawn: set[Candidate], what_if: WhatIf) -> "Choice":
        """Each statement is planned once more, with every new index of its tables."""
        kept = [it for it in self.indexes if it not in withdrawn]
        offered = {
            it: frozenset(index for index in kept if index.table in it.tables)
            for query in self.outcomes
            for it in query.samples
        }
        what_if.fetch(offered.items())
        outcomes = {
            query: [what_if.outcome(it, offered[it]) for it in query.samples]
            for query in self.outcomes
        }
        return replace(
            self, indexes=sorted(kept, key=lambda it: it.index.definition()), outcomes=outcomes
        )


def choose(queries: list[Query], what_if: WhatIf, budget: float | None, show: Progress) -> Choice:
    queries = [it for it in queries if it.samples]
    writes, groups = Writes(queries, what_if.catalog), []
    if what_if.client.trials.tries_indexes:
        total, candidates = sum(it.time for it in queries), Candidates(what_if)
        searched = [it for it in queries if it.time > _SEARCHED * total]
        for done, query in enumerate(searched):
            show("Trying indexes", done, len(searched))
            groups += candidates.for_query(query)
    selection = _Selection(queries, list(dict.fromkeys(groups)), what_if, writes, show)
    for _ in range(1 if budget is None else 2):  # Trimming may make room.
        selection.extend(inf if budget is None else budget)
        selection.trim()
    return selection.choice()


def _size(indexes: Iterable[Candidate]) -> float:
    return sum(it.burden for it in indexes)


def _covers(wide: Candidate, narrow: Candidate) -> bool:
    one, other = wide.index, narrow.index
    alike = (one.table, one.method) == (other.table, other.method)
    starts = list(one.keys[: len(other.keys)]) == list(other.keys)
    return (
        alike
        and starts
        and one.predicate in ("", other.predicate)
        and narrow.columns <= wide.columns | _tested(narrow)
    )


def _tested(candidate: Candidate) -> frozenset[str]:
    return frozenset().union(*candidate.needs) if candidate.index.predicate else frozenset()


class _Selection:
    def __init__(
        self,
        queries: list[Query],
        groups: list[Indexes],
        what_if: WhatIf,
        writes: Writes,
        show: Progress,
    ) -> None:
        self._queries, self._groups, self._what_if = queries, groups, what_if
        self._writes, self._show = writes, show
        self._chosen: dict[TableName, Indexes] = defaultdict(frozenset)
        self._times = {it: it.time for it in queries}
        self._left = sum(it.time + it.entry.calls * _CALL_MILLISECONDS for it in queries)
        self._start = self._left
        self._refused: dict[Indexes, Query] = {}
        self._over_budget = False
        readers = defaultdict(list)
        for query in queries:
            for table in {table for it in query.samples for table in it.tables}:
                readers[table].append(query)
        self._users = {
            it: [query for query in readers[it.table] if any(s.may_use(it) for s in query.samples)]
            for group in groups
            for it in group
        }
        what_if.size_whole(self._users)

    def extend(self, budget: float) -> None:
        """A gain seldom grows as others are taken, so only the likeliest best is weighed again."""
        grew = True
        while grew:
            grew = False
            self._fetch(map(self._adding, self._groups))
            waiting = [(-inf, place) for place in range(len(self._groups))]
            while waiting:
                self._show("Choosing", self._start - self._left, self._start)
                place = heapq.heappop(waiting)[1]
                move = self._adding(self._groups[place])
                if (gain := self._gain(move)) < _LEAST_GAIN * self._left:
                    continue
                if sum(it.size for it in self._after(move)) > budget:
                    self._over_budget = True
                elif (worth := -gain / max(move.size, 1)) > (waiting[0][0] if waiting else inf):
                    heapq.heappush(waiting, (worth, place))
                else:
                    self._make(move, gain)
                    grew = True

    def trim(self) -> None:
        most = self._left + _MOST_FORGONE * (self._start - self._left)
        shrank = True
        while shrank:
            shrank = False
            self._fetch(moves := list(self._shrinking()))
            for move in sorted(moves, key=lambda it: self._gain(it) / it.size):
                chosen = self._all()
                if not move.dropped <= chosen or move.added & chosen:
                    continue
                loss = -self._gain(move)
                fair = max(-move.size / _size(chosen), _LEAST_KEPT * (not move.added))
                if loss <= 0 or (loss < fair * self._left and self._left + loss <= most):
                    self._make(move, -loss)
                    shrank = True

    def choice(self) -> Choice:
        refused = {
            index: query
            for group, query in self._refused.items()
            if len(group) == 1
            and self._gain(self._adding(group), heed_harm=False) > _LEAST_KEPT * self._left
            for index in group
        }
        choice = Choice(
            list(self._all()),
            {it: [] for it in self._queries},
            self._writes,
            refused,
            self._over_budget,
        )
        return choice.without(set(), self._what_if)

    def _all(self) -> Indexes:
        return frozenset().union(*self._chosen.values())

    def _after(self, move: _Move) -> Indexes:
        return self._all() - move.dropped | move.added

    def _adding(self, group: Indexes) -> _Move:
        added = frozenset(it for it in group if it not in self._chosen[it.table])
        covered = (
            old for it in added for old in self._chosen[it.table] - group if _covers(it, old)
        )
        return _Move(added, frozenset(covered))

    def _shrinking(self) -> Iterator[_Move]:
        """Dropping an index, or putting a smaller one in its place."""
        singles = defaultdict(list)
        for it in self._users:
            singles[it.table].append(it)
        for old in sorted(self._all(), key=lambda it: it.index.definition()):
            yield _Move(frozenset(), frozenset([old]))
            for new in singles[old.table]:
                if new.burden < old.burden and not new.columns.isdisjoint(old.columns):
                    yield _Move(frozenset([new]), frozenset([old]))

    def _affected(self, move: _Move) -> list[Query]:
        users = list(
            dict.fromkeys(it for index in move.added | move.dropped for it in self._users[index])
        )
        is_futile = sum(self._times[it] for it in users) < _LEAST_GAIN * self._left
        return [] if is_futile and not move.dropped else users

    def _offered(self, sample: Sample, move: _Move) -> Indexes:
        present = (it for table in sample.tables for it in self._chosen[table] - move.dropped)
        return frozenset(filter(sample.may_use, (*present, *move.added)))

    def _fetch(self, moves: Iterable[_Move]) -> None:
        self._what_if.fetch(
            (it, self._offered(it, move))
            for move in moves
            for query in self._affected(move)
            for it in query.samples
        )

    def _outcomes(self, query: Query, move: _Move) -> list[Outcome]:
        return [self._what_if.outcome(it, self._offered(it, move)) for it in query.samples]

    def _gain(self, move: _Move, heed_harm: bool = True) -> float:
        """In milliseconds, less what it adds to writes."""
        self._fetch([move])
        gain = 0.0
        for query in self._affected(move):
            outcomes = self._outcomes(query, move)
            pairs = zip(query.samples, outcomes, strict=True)
            if any(new.risked > _WORSE * it.before.risked + FIXED_COST for it, new in pairs):
                if not heed_harm:
                    continue
                self._refused[move.added] = query
                return -inf
            gain += self._times[query] - self._what_if.time(query, outcomes)
        if heed_harm:
            self._refused.pop(move.added, None)
        for table in {it.table for it in move.added | move.dropped}:
            old = self._chosen[table]
            new = old - move.dropped | {it for it in move.added if it.table == table}
            gain += self._writes.time(table, old) - self._writes.time(table, new)
        return gain

    def _make(self, move: _Move, gain: float) -> None:
        for query in self._affected(move):
            self._times[query] = self._what_if.time(query, self._outcomes(query, move))
        for it in move.dropped:
            self._chosen[it.table] -= {it}
        for it in move.added:
            self._chosen[it.table] |= {it}
        self._left -= gain
