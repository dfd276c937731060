"""What is expected of each statement before any is run, and the order that follows from it."""

import heapq
from collections.abc import Iterator, Sequence
from itertools import accumulate
from statistics import median

from msgspec import Struct

from lantern.database.script import Statement
from lantern.errors import LanternError
from lantern.extras import Extras
from lantern.extras.runtime import PLAN_KIND, TEXT_KIND
from lantern.extras.runtime.work import is_priced
from lantern.plan.tree import Plan
from lantern.report import Outcome, Prediction, Unfamiliar

_GOOD_ENOUGH = 1.005  # Times a bound that no schedule can beat.
_MOST_EXCHANGES = 100
_EXCHANGED = 40  # Of the shortest jobs of a lane, and of the longest.

_UNPRICED = frozenset({"function", "write"})  # Their time is not in the planner's cost.


def divide(times: Sequence[float], connections: int) -> list[list[int]]:
    """The places of each connection's jobs, longest first.

    The longest job goes to the least loaded connection, and so on down; then the busiest connection
    exchanges jobs with the others for as long as that helps.
    """
    lanes: list[list[int]] = [[] for _ in range(connections)]
    loads = [(0.0, lane) for lane in range(connections)]
    for job in sorted(range(len(times)), key=lambda job: -times[job]):
        load, lane = loads[0]
        heapq.heapreplace(loads, (load + times[job], lane))
        lanes[lane].append(job)
    bound = max([sum(times) / connections, *times])
    for _ in range(_MOST_EXCHANGES):
        if finishing_time(lanes, times) <= bound * _GOOD_ENOUGH or not _exchange(lanes, times):
            break
    return lanes


def finishing_time(lanes: Sequence[Sequence[int]], times: Sequence[float]) -> float:
    return max(_load(lane, times) for lane in lanes)


def queue_order(lanes: Sequence[Sequence[int]], times: Sequence[float]) -> list[int]:
    """By planned start.

    If the times are right, idle connections that take jobs in this order keep to the plan. If they
    are wrong, no connection idles while a job waits.
    """
    starts = [
        (start, -times[job], job)
        for lane in lanes
        for job, start in zip(
            lane, accumulate((times[it] for it in lane), initial=0.0), strict=False
        )
    ]
    return [job for *_, job in sorted(starts)]


def _load(lane: Sequence[int], times: Sequence[float]) -> float:
    return sum(times[job] for job in lane)


def _exchange(lanes: list[list[int]], times: Sequence[float]) -> bool:
    """Make the best move or swap between the busiest lane and another; False if none helps."""
    busiest = max(lanes, key=lambda lane: _load(lane, times))
    trades = (trade for lane in lanes for trade in _trades(busiest, lane, times))
    gain, other, given, taken = max(trades, key=lambda it: it[0], default=(0, busiest, 0, []))
    if gain <= 1e-9:
        return False
    for lane, out, into in ((busiest, [given], taken), (other, taken, [given])):
        lane[:] = sorted({*lane, *into} - {*out}, key=lambda job: (-times[job], job))
    return True


def _trades(
    busiest: list[int], other: list[int], times: Sequence[float]
) -> Iterator[tuple[float, list[int], int, list[int]]]:
    gap = _load(busiest, times) - _load(other, times)
    for taken in ([], *([job] for job in _ends(other))) if gap else ():
        back = _load(taken, times)
        for given in _ends(busiest):
            moved = times[given] - back
            yield min(moved, gap - moved), other, given, taken


def _ends(lane: list[int]) -> list[int]:
    return lane if len(lane) <= 2 * _EXCHANGED else lane[:_EXCHANGED] + lane[-_EXCHANGED:]


class Job(Struct, eq=False):
    """A statement on its way through a workload. Times are in milliseconds."""

    number: int
    statement: Statement
    plans: list[Plan] = []
    error: LanternError | None = None
    outcomes: list[Outcome | None] = []  # The model's word on each plan.
    predicted: float | None = None
    basis: str | None = None  # What the prediction goes by: plan, cost or text.
    measured: float | None = None
    cut_short: float | None = None  # The timeout, if it ran into it.

    @property
    def cost(self) -> float:
        return sum(plan.root.total_cost or 0.0 for plan in self.plans)

    def share_of(self, plan: Plan) -> float:
        """Rules can make several plans of one statement."""
        if self.measured:
            return (plan.execution_time or 0.0) / self.measured
        return (plan.root.total_cost or 0.0) / self.cost if self.cost else 1.0

    @property
    def prediction(self) -> Prediction | None:
        only = self.outcomes[0] if len(self.outcomes) == 1 else None
        return only if isinstance(only, Prediction) else None

    @property
    def is_open_ended(self) -> bool:
        return self.prediction is not None and self.prediction.high is None


class Forecast(Struct):
    batches: list[list[Job]]  # In the order in which they are to be started.
    weights: dict[Job, float]  # Predicted times; or, with no model, the planner's costs.
    finish: float | None  # When the last connection should be done.


def predict(job: Job, extras: Extras) -> None:
    """A strange plan's cost still says more than its text does, so the text comes last."""
    job.outcomes = [_outcome(job, plan, extras) for plan in job.plans]
    times = [it.time for it in job.outcomes if isinstance(it, Prediction)]
    reasons = {it.reason for it in job.outcomes if isinstance(it, Unfamiliar)}
    if reasons:
        if _UNPRICED.isdisjoint(reasons) and _has_costs(job):
            job.predicted = extras.with_model(
                PLAN_KIND, lambda it: it.record.cost_fit.time(job.cost)
            )
            job.basis = "cost"
    elif times:
        job.predicted, job.basis = sum(times), "plan"
    elif time := extras.with_model(TEXT_KIND, lambda it: it.predict(job.statement.text)):
        job.predicted, job.basis = time, "text"


def arrange(jobs: Sequence[Job], connections: int) -> Forecast:
    """Of the jobs that can be run."""
    weights = weigh(jobs)
    batches = _batches(jobs)
    times = [sum(weights[job] for job in batch) for batch in batches]
    lanes = divide(times, connections)
    queue = [batches[place] for place in queue_order(lanes, times)]
    if all(job.predicted is None for job in jobs):
        return Forecast(queue, weights, None)
    # What has no prediction may be the longest of all, so it starts first.
    queue.sort(key=lambda batch: all(job.predicted is not None for job in batch))
    return Forecast(queue, weights, finishing_time(lanes, times))


def weigh(jobs: Sequence[Job]) -> dict[Job, float]:
    known = [job.predicted for job in jobs if job.predicted is not None]
    if not known:
        return {job: job.cost for job in jobs}
    usual = median(known)
    return {job: usual if job.predicted is None else job.predicted for job in jobs}


def _outcome(job: Job, plan: Plan, extras: Extras) -> Outcome | None:
    outcome = extras.predict(plan)
    # The plan of CREATE TABLE AS shows the query and not the writing.
    return Unfamiliar("write") if outcome and job.statement.keyword == "create" else outcome


def _has_costs(job: Job) -> bool:
    return all(is_priced(plan.root.walk()) for plan in job.plans)


def _batches(jobs: Sequence[Job]) -> list[list[Job]]:
    """Those that lock rows of one table share a connection, or they would wait for each other."""
    batches: list[list[Job]] = []
    writers: list[tuple[set[str], list[Job]]] = []
    for job in jobs:
        if not (tables := _locked_tables(job)):
            batches.append([job])
            continue
        joined = [it for it in writers if it[0] & tables]
        writers = [it for it in writers if not it[0] & tables]
        members = [member for _, batch in joined for member in batch]
        writers.append((tables.union(*(names for names, _ in joined)), [*members, job]))
    return batches + [batch for _, batch in writers]


def _locked_tables(job: Job) -> set[str]:
    nodes = [node for plan in job.plans for node in plan.root.walk()]
    locking = [it for node in nodes if node.node_type == "LockRows" for it in node.walk()]
    written = [node for node in nodes if node.node_type == "ModifyTable"]
    return {node.relation_name for node in locking + written if node.relation_name}
