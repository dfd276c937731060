"""The two passes over a workload: plan every statement, and then, if asked, run them."""

from collections.abc import Generator, Iterable, Sequence
from functools import partial

from psycopg2.errors import DeadlockDetected
from psycopg2.extensions import connection

from lantern.errors import LanternError
from lantern.plan.tree import Plan
from lantern.workload.forecast import Job
from lantern.workload.pool import Pool
from lantern.workload.session import explain

_TIMED_OUT = "57014"


def explain_all(
    pool: Pool, batches: Iterable[Sequence[Job]], options: str, timeout: float | None
) -> Generator[Job, None, None]:
    """Gives each job as it ends, with its plans or its error."""
    for job, result in pool.spread(batches, partial(_explain, options=options, timeout=timeout)):
        if isinstance(result, LanternError):
            job.error = result
            job.cut_short = timeout if job.plans and result.sqlstate == _TIMED_OUT else None
        else:
            job.plans = result
            if times := [it.execution_time for it in result if it.execution_time is not None]:
                job.measured = sum(times)
        yield job


def _explain(database: connection, job: Job, options: str, timeout: float | None) -> list[Plan]:
    try:
        return explain(database, job.statement, options, timeout)
    except DeadlockDetected:  # Most likely with another of ours, by way of a trigger or a key.
        return explain(database, job.statement, options, timeout)
