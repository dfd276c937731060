"""Timed executions to learn from: those of a log, or those of statements that are run now."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from random import Random
from statistics import median
from time import monotonic

from msgspec import Struct
from msgspec.structs import replace
from psycopg2.errors import QueryCanceled
from psycopg2.extensions import connection

from lantern import readers
from lantern.compare.alternatives import settings_against
from lantern.database.script import Statement
from lantern.database.statements import OnError, explain
from lantern.errors import LanternError
from lantern.plan.tree import Plan
from lantern.workload.running import Pool

# Timing each node would slow the statement down, and so teach the wrong times.
_MEASURE = "VERBOSE, ANALYZE, TIMING off"
_QUICK = 1000  # Milliseconds. A longer run is steady enough, and too dear to repeat.
_WORST_ALTERNATIVE = 10  # Times the chosen plan's cost, and its time.


class Run(Struct):
    statement: int  # The same for all runs of one statement.
    plan: Plan
    time: float  # Milliseconds.
    timed_out: bool = False  # So it takes longer than `time`.
    chosen: bool = True  # By the planner, with no method discouraged.

    @property
    def cost(self) -> float:
        return self.plan.root.total_cost or 0.0


def logged_runs(lines: Iterable[str], on_error: readers.OnError) -> Iterator[Run]:
    for plan, entry in readers.log_entries(lines, on_error):
        # The parameters of a prepared statement show only in its plan.
        yield Run(hash((plan.query_text, plan.root.total_cost)), plan, entry.duration)


class Stopwatch(Struct):
    """Runs statements one at a time, so that none slows another."""

    pool: Pool
    timeout: float  # Milliseconds.
    on_error: OnError
    on_progress: Callable[[str, int, int], None]  # A pass's name, what is done, and its length.

    def runs(
        self, statements: Sequence[Statement], repeats: int, random: Random | None
    ) -> Iterator[Run]:
        """With `random`, each quick statement is also run under one other plan."""
        quick: dict[Statement, Run] = {}
        for statement, run in self._pass("first", statements, partial(_time, timeout=self.timeout)):
            if run.time < _QUICK and not run.timed_out:
                quick[statement] = run
            yield run
        if random and quick:
            rival = _Rivals(quick, self.timeout, random)
            yield from (run for _, run in self._pass("other", list(quick), rival.time))
        for _ in range(repeats - 1):
            again = self._pass("again", list(quick), partial(_time, timeout=self.timeout))
            yield from (run for _, run in again)

    def _pass(
        self,
        name: str,
        statements: Sequence[Statement],
        work: Callable[[connection, Statement], Run | None],
    ) -> Iterator[tuple[Statement, Run]]:
        """The results are held back to the end: working on them would disturb the timing."""
        runs = []
        for done, (statement, run) in enumerate(self.pool.spread([statements], work), 1):
            self.on_progress(name, done, len(statements))
            if isinstance(run, Run):
                runs.append((statement, run))
            elif isinstance(run, LanternError) and name == "first":
                self.on_error(statement, run)
        return iter(runs)


class _Rivals:
    """Plans that the planner passed over, which ALTERNATIVES will ask the model about."""

    def __init__(self, chosen: dict[Statement, Run], timeout: float, random: Random) -> None:
        self._chosen, self._timeout, self._random = chosen, timeout, random
        self._usual_cost = median(run.cost for run in chosen.values())
        self._usual_time = median(run.time for run in chosen.values())

    def time(self, database: connection, statement: Statement) -> Run | None:
        chosen = self._chosen[statement]
        dearest = _WORST_ALTERNATIVE * max(chosen.cost, self._usual_cost)
        longest = min(_WORST_ALTERNATIVE * max(chosen.time, self._usual_time, 10), self._timeout)
        settings = settings_against(chosen.plan)
        for setting in self._random.sample(settings, len(settings)):
            other = replace(statement, settings=(*statement.settings, f"SET {setting} = 0"))
            cost = explain(database, other, "COSTS", self._timeout)[0].root.total_cost or 0.0
            if cost != chosen.cost and cost < dearest and (run := _time(database, other, longest)):
                return replace(run, statement=chosen.statement, chosen=False)
        return None


def _time(database: connection, statement: Statement, timeout: float) -> Run | None:
    """None for a statement that rules turn into several, or into nothing."""
    start, identity = monotonic(), hash((statement.text, statement.settings))
    try:
        plans, timed_out = explain(database, statement, _MEASURE, timeout), False
    except QueryCanceled:
        if 1000 * (monotonic() - start) < timeout - 1:  # Someone cancelled it.
            raise
        plans, timed_out = explain(database, statement, "VERBOSE", timeout), True
    if len(plans) != 1:
        return None
    time = timeout if timed_out else plans[0].execution_time or 0.0
    return Run(identity, plans[0], time, timed_out)
