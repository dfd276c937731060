"""From a workload to its advice: indexes first, then what they leave slow, then measuring."""

from collections import defaultdict
from collections.abc import Collection

from msgspec import Struct

from lantern.advice.finding import CreateIndex, Rewrite, Setting
from lantern.database.catalog import Catalog
from lantern.database.client import Client
from lantern.tuning.existing import Needless, needless_indexes
from lantern.tuning.measuring import Measurement, Measurer, is_harmless
from lantern.tuning.remedies import Remedy, remedies
from lantern.tuning.selection import Choice, choose
from lantern.tuning.traffic import Traffic
from lantern.tuning.what_if import Candidate, Progress, Query, WhatIf

_HELPED = 0.9  # Of its time.
_MOST_MEASURED = 3


class Help(Struct):
    """What a new index does for one statement, together with the others that it uses."""

    query: Query
    saving: float  # Milliseconds.
    costs: tuple[float, float]  # For the values that gain the most.
    partners: frozenset[Candidate]


class NewIndex(Struct, eq=False):
    candidate: Candidate
    helps: list[Help]  # The most first.
    loses_hot: list[Query]

    @property
    def saving(self) -> float:
        return sum(it.saving for it in self.helps)


class Tuning(Struct):
    traffic: Traffic
    queries: list[Query]
    choice: Choice
    indexes: list[NewIndex]
    remedies: list[Remedy]
    needless: list[Needless]
    tries_indexes: bool
    measured: dict[NewIndex | Remedy, Measurement] = {}
    withdrawn: list[NewIndex | Remedy] = []

    @property
    def total(self) -> float:
        return sum(it.time for it in self.queries) + self.traffic.other_time


class Request(Struct, frozen=True):
    budget: float | None = None  # Bytes.
    measures: bool = False
    builds: bool = False
    timeout: float = 30_000  # Milliseconds, for each run that is measured.


def tune(traffic: Traffic, client: Client, request: Request, show: Progress) -> Tuning:
    what_if = WhatIf(client, Catalog(client.ask))
    queries = what_if.planned(traffic.entries.values(), show)
    choice = choose(queries, what_if, request.budget, show)
    indexes = new_indexes(choice, what_if)
    tuning = Tuning(traffic, queries, choice, indexes, [], [], client.trials.tries_indexes)
    measurer = Measurer(client.connection, request.timeout)
    if request.builds:
        _measure_indexes(tuning, measurer, what_if, show)
    size = sum(it.candidate.size for it in tuning.indexes)
    room = None if request.budget is None else request.budget - size
    tuning.remedies = remedies(tuning.choice, what_if, room, show)
    if request.measures or request.builds:
        _measure_remedies(tuning, measurer, what_if, request.builds, show)
    tuning.needless = list(needless_indexes(client, (it.candidate.index for it in tuning.indexes)))
    return tuning


def new_indexes(choice: Choice, what_if: WhatIf) -> list[NewIndex]:
    """The one that saves the most first. Each is credited with what it adds to those before it."""
    uses = defaultdict(list)
    for query, outcomes in choice.outcomes.items():
        if what_if.time(query, outcomes) < _HELPED * query.time:
            for index in frozenset().union(*(it.used for it in outcomes)):
                uses[index].append(query)

    def time(query: Query, indexes: Collection[Candidate]) -> float:
        offered = [frozenset(filter(it.may_use, indexes)) for it in query.samples]
        return what_if.time(query, map(what_if.outcome, query.samples, offered))

    def alone(index: Candidate) -> float:
        return sum(it.time - time(it, [index]) for it in uses[index])

    indexes: list[NewIndex] = []
    earlier: list[Candidate] = []
    times = {it: it.time for it in choice.outcomes}
    for index in sorted(filter(uses.__contains__, choice.indexes), key=alone, reverse=True):
        earlier.append(index)
        helps = []
        for query in uses[index]:
            pairs = zip(query.samples, choice.outcomes[query], strict=True)
            sample, best = max(
                (it for it in pairs if index in it[1].used),
                key=lambda it: it[0].weight * (it[0].before.risked - it[1].risked),
            )
            saving = max(0, times[query] - time(query, earlier))
            times[query] -= saving
            helps.append(Help(query, saving, (sample.before.cost, best.cost), best.used - {index}))
        writes = choice.writes.of.get(index.table, ())
        losers = [it.query for it in writes if it.loses_hot([index])]
        indexes.append(NewIndex(index, sorted(helps, key=lambda it: -it.saving), losers))
    return sorted(indexes, key=lambda it: -it.saving)


def _measure_indexes(tuning: Tuning, measurer: Measurer, what_if: WhatIf, show: Progress) -> None:
    for done, index in enumerate(tuning.indexes):
        show("Building indexes", done, len(tuning.indexes))
        reads = [it for it in index.helps if is_harmless(it.query.samples[0], what_if.catalog)]
        samples = [
            sample
            for it in reads[:_MOST_MEASURED]
            for sample, outcome in zip(
                it.query.samples, tuning.choice.outcomes[it.query], strict=True
            )
            if index.candidate in outcome.used
        ]
        partners = {partner for it in reads[:_MOST_MEASURED] for partner in it.partners}
        measured = measurer.compare(samples, [index.candidate.index], [it.index for it in partners])
        tuning.measured[index] = measured
        index.candidate.size = measured.size or index.candidate.size
    if refuted := [it for it in tuning.indexes if tuning.measured[it].refutes]:
        tuning.withdrawn += refuted
        measurements = {it.candidate: tuning.measured[it] for it in tuning.indexes}
        tuning.choice = tuning.choice.without({it.candidate for it in refuted}, what_if)
        tuning.indexes = new_indexes(tuning.choice, what_if)
        tuning.measured |= {
            it: measurements[it.candidate] for it in tuning.indexes if it.candidate in measurements
        }


def _measure_remedies(
    tuning: Tuning, measurer: Measurer, what_if: WhatIf, builds: bool, show: Progress
) -> None:
    for done, remedy in enumerate(told := list(tuning.remedies)):
        show("Measuring", done, len(told))
        fixes, text = remedy.finding.fixes, remedy.sample.statement.text
        needs_build = any(isinstance(it, CreateIndex) for it in fixes)
        if any(isinstance(it, Rewrite | Setting) for it in fixes) and (builds or not needs_build):
            if is_harmless(remedy.sample, what_if.catalog):
                samples = [it for it in remedy.query.samples if it.statement.text == text]
                tuning.measured[remedy] = measurer.compare(samples, fixes)
                if tuning.measured[remedy].refutes:
                    tuning.remedies.remove(remedy)
                    tuning.withdrawn.append(remedy)
