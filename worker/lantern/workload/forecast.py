"""What is expected of each statement before any is run, and the order that follows from it."""

from collections.abc import Sequence
from statistics import median

from msgspec import Struct

from lantern import prediction
from lantern.errors import LanternError
from lantern.models.shelf import Shelf
from lantern.models.times import TEXT_KIND
from lantern.models.times.outcomes import Outcome, Prediction, Unfamiliar
from lantern.models.times.work import is_priced
from lantern.plan.tree import Plan
from lantern.workload import schedule
from lantern.workload.script import Statement

_UNPRICED = frozenset({"function", "write"})  # Their time is not in the planner's cost.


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


def predict(job: Job, shelf: Shelf) -> None:
    """A strange plan's cost still says more than its text does, so the text comes last."""
    job.outcomes = [_outcome(job, plan, shelf) for plan in job.plans]
    times = [it.time for it in job.outcomes if isinstance(it, Prediction)]
    reasons = {it.reason for it in job.outcomes if isinstance(it, Unfamiliar)}
    if reasons:
        if (
            _UNPRICED.isdisjoint(reasons)
            and _has_costs(job)
            and (model := prediction.plan_model(shelf))
        ):
            job.predicted, job.basis = model.record.cost_fit.time(job.cost), "cost"
    elif times:
        job.predicted, job.basis = sum(times), "plan"
    elif (time := _from_text(job.statement.text, shelf)) is not None:
        job.predicted, job.basis = time, "text"


def arrange(jobs: Sequence[Job], connections: int) -> Forecast:
    """Of the jobs that can be run."""
    weights = weigh(jobs)
    batches = _batches(jobs)
    times = [sum(weights[job] for job in batch) for batch in batches]
    lanes = schedule.divide(times, connections)
    queue = [batches[place] for place in schedule.queue_order(lanes, times)]
    if all(job.predicted is None for job in jobs):
        return Forecast(queue, weights, None)
    # What has no prediction may be the longest of all, so it starts first.
    queue.sort(key=lambda batch: all(job.predicted is not None for job in batch))
    return Forecast(queue, weights, schedule.finishing_time(lanes, times))


def weigh(jobs: Sequence[Job]) -> dict[Job, float]:
    known = [job.predicted for job in jobs if job.predicted is not None]
    if not known:
        return {job: job.cost for job in jobs}
    usual = median(known)
    return {job: usual if job.predicted is None else job.predicted for job in jobs}


def _outcome(job: Job, plan: Plan, shelf: Shelf) -> Outcome | None:
    outcome = prediction.predict(plan, shelf)
    # The plan of CREATE TABLE AS shows the query and not the writing.
    return Unfamiliar("write") if outcome and job.statement.keyword == "create" else outcome


def _has_costs(job: Job) -> bool:
    return all(is_priced(plan.root.walk()) for plan in job.plans)


def _from_text(text: str, shelf: Shelf) -> float | None:
    if TEXT_KIND not in shelf.kinds:
        return None
    from lantern.models.times.text_model import TextModel

    try:
        model = shelf.default(TEXT_KIND, TextModel)
        return model.predict(text) if model else None
    except LanternError as error:
        prediction.warn(shelf, error)
        return None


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
