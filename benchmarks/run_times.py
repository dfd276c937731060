"""python -m benchmarks.run_times: how well run times are predicted, and workloads scheduled."""

import heapq
import subprocess
import sys
from collections.abc import Callable, Sequence
from contextlib import closing
from math import exp, log
from random import Random
from statistics import mean, median, quantiles
from time import perf_counter

from psycopg2.extensions import connection

from benchmarks.random_queries import random_queries
from lantern.cli.connection import Server
from lantern.database.client import Client
from lantern.database.script import split
from lantern.extras import Extras
from lantern.extras.runtime import PLAN_KIND, TEXT_KIND
from lantern.extras.runtime.plan_model import PlanModel
from lantern.extras.runtime.text_model import TextModel
from lantern.extras.store import ModelStore
from lantern.workload import forecast
from lantern.workload.forecast import Job
from lantern.workload.running import Pool, explain_all
from scripts.demo import DATABASE, load_demo
from scripts.private import PrivateServer
from scripts.versions import chosen

COPY = "run_times"
LEARNED, TESTED = 600, 200
WORKLOADS, REAL_WORKLOADS, STATEMENTS = 200, 6, 30
_RUN = "ANALYZE, TIMING off"

Batches = list[list[Job]]


def _cut(jobs: Sequence[Job], sizes: Sequence[int], connections: int) -> Batches:
    """Consecutive stretches of the file, of about equal size."""
    batches: Batches = [[] for _ in range(connections)]
    done = 0
    for job, size in zip(jobs, sizes, strict=True):
        batches[(2 * done + size) * connections // (2 * sum(sizes))].append(job)
        done += size
    return batches


def _without_model(jobs: Sequence[Job], connections: int) -> Batches:
    bare = {Job(job.number, job.statement, job.plans): job for job in jobs}
    return [
        [bare[it] for it in batch] for batch in forecast.arrange(list(bare), connections).batches
    ]


STRATEGIES: dict[str, Callable[[Sequence[Job], int], Batches]] = {
    "Lantern": lambda jobs, n: forecast.arrange(jobs, n).batches,
    "Lantern with no model": _without_model,
    "work queue": lambda jobs, n: [[job] for job in jobs],
    "split by count": lambda jobs, n: _cut(jobs, [1] * len(jobs), n),
    "split by length": lambda jobs, n: _cut(jobs, [len(j.statement.text.split()) for j in jobs], n),
    "serial": lambda jobs, n: [list(jobs)],
}


def accuracy(times: dict[Job, float], models: ModelStore) -> None:
    by_plan, by_text = models.default(PLAN_KIND, PlanModel), models.default(TEXT_KIND, TextModel)
    assert by_plan and by_text
    ranges = {job: it for job in times if (it := job.prediction)}
    guesses = {
        "plan": [it.time for it in ranges.values()],
        "cost": [by_plan.record.cost_fit.time(job.cost) for job in ranges],
        "text": [by_text.predict(job.statement.text) or 0.0 for job in ranges],
    }
    print(f"\nPredicted {len(ranges)} of {len(times)} new queries. Times off, p50 / p95:")
    for name, guessed in guesses.items():
        pairs = zip(guessed, ranges, strict=True)
        errors = [exp(abs(log(max(it, 0.1) / max(times[job], 0.1)))) for it, job in pairs]
        print(f"  from the {name}  {median(errors):.2f} / {quantiles(errors, n=20)[-1]:.2f}")
    held = mean(it.low <= times[job] <= (it.high or 1e9) for job, it in ranges.items())
    width = median((it.high or 1e9) / it.low for it in ranges.values())
    print(f"The range held {held:.0%}; its top is typically {width:.2f} times its bottom.")
    start = perf_counter()
    for job in times:
        by_plan.predict(job.plans[0])
    print(f"A prediction takes {1000 * (perf_counter() - start) / len(times):.2f} ms.")


def scheduling(times: dict[Job, float], database: connection) -> None:
    random = Random(0)
    workloads = [random.sample(list(times), STATEMENTS) for _ in range(WORKLOADS)]
    skew = median(
        max(times[job] for job in it) / median(times[job] for job in it) for it in workloads
    )
    print(f"\nThe longest of {STATEMENTS} statements is typically {skew:.0f} times the median.")
    print("Mean finishing time over a bound that no schedule can beat:")
    print(f"  {'':22} run on 2   replayed on 2, 4, 6, 8")
    with closing(Pool(database, 2)) as pool:
        real = [
            {name: _run(pool, arrange(it, 2)) for name, arrange in STRATEGIES.items()}
            for it in workloads[:REAL_WORKLOADS]
        ]
    for name, arrange in STRATEGIES.items():
        replayed = [
            mean(_replay(arrange(it, n), times, n) for it in workloads) for n in (2, 4, 6, 8)
        ]
        figures = "  ".join(f"{it:.2f}" for it in replayed)
        print(f"  {name:22} {mean(it[name] for it in real):8.2f}   {figures}")


def _bound(times: Sequence[float], connections: int) -> float:
    return max(sum(times) / connections, *times)


def _run(pool: Pool, batches: Batches) -> float:
    """The bound is from the times of this very run, so that a change of speed cancels out."""
    start = perf_counter()
    times = [job.measured or 0.0 for job in explain_all(pool, batches, _RUN, None)]
    return 1000 * (perf_counter() - start) / _bound(times, len(pool))


def _replay(batches: Batches, times: dict[Job, float], connections: int) -> float:
    ends = [0.0] * connections
    for batch in batches:
        heapq.heapreplace(ends, ends[0] + sum(times[job] for job in batch))
    return max(ends) / _bound([times[job] for batch in batches for job in batch], connections)


def measure(dsn: str) -> None:
    queries = random_queries(LEARNED + TESTED, seed=2)
    learn = [sys.executable, "-m", "lantern.cli", "learn", "runtime", "-", "-d", dsn]
    start = perf_counter()
    subprocess.run(learn, input=";\n".join(queries[:LEARNED]), text=True, check=True)
    print(f"Learned in {perf_counter() - start:.0f} s.")
    jobs = [Job(n, it) for n, it in enumerate(split(";".join(queries[LEARNED:])))]
    with Server(dsn).connect() as database:
        extras = Extras(Client(database, print))
        with closing(Pool(database, 1)) as pool:
            times = {job: job.measured or 0.0 for job in explain_all(pool, [jobs], _RUN, None)}
            for job in list(explain_all(pool, [jobs], "VERBOSE", None)):
                forecast.predict(job, extras)
        accuracy(times, extras.models)
        scheduling(times, database)


if __name__ == "__main__":
    cluster = load_demo(PrivateServer(chosen()))
    cluster.sql(f"DROP DATABASE IF EXISTS {COPY}; CREATE DATABASE {COPY} TEMPLATE {DATABASE}")
    for setting in ("jit = off", "max_parallel_workers_per_gather = 0"):
        cluster.sql(f"ALTER DATABASE {COPY} SET {setting}")
    try:
        measure(cluster.dsn(COPY))
    finally:
        cluster.sql(f"DROP DATABASE {COPY} WITH (FORCE)")
