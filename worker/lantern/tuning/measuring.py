"""Runs reads before and after a change, read-only, in a transaction that is rolled back."""

import json
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import psycopg2
from msgspec import Struct
from psycopg2.errors import QueryCanceled
from psycopg2.extensions import connection, cursor

from lantern.advice.finding import CreateIndex, Fix
from lantern.advice.planner import trial_of
from lantern.advice.predicates import calls_of
from lantern.database.catalog import Catalog
from lantern.database.connection import OURS, rolled_back, server_error
from lantern.database.placeholders import filled
from lantern.database.planner import Trial
from lantern.database.statements import apply_settings, explain_in
from lantern.tuning.what_if import Sample

LOCK_TIMEOUT = "500ms"  # A build that waits for its lock holds up every write behind it.
_RUNS = 3  # The quickest counts.
_LONG_MILLISECONDS = 1000  # A longer run is repeated only once, for the cache's sake.
_BETTER = 0.8
_NEW_INDEXES = f"""
    SELECT {OURS} coalesce(sum(pg_catalog.pg_relation_size(indexrelid)), 0)::float8,
           coalesce(bool_or(indcheckxmin), false)
    FROM pg_catalog.pg_index WHERE indexrelid <> ALL (%s::oid[])"""
_ALL_INDEXES = f"SELECT {OURS} array_agg(indexrelid) FROM pg_catalog.pg_index"


class Measurement(Struct):
    """Times are the milliseconds of one run, averaged over the samples."""

    before: float = 0
    after: float = 0
    size: float = 0  # Of the indexes that were built, in bytes.
    timed_out: bool = False  # Before the change, so `before` is only a least.
    same_rows: bool | None = None  # None if they were not compared.
    problem: str = ""  # Why there are no times: "unused", "writes", or the server's error.

    @property
    def refutes(self) -> bool:
        is_better = self.after <= _BETTER * self.before
        return not self.problem and (not is_better or self.same_rows is False)


def is_harmless(sample: Sample, catalog: Catalog) -> bool:
    """A read-only transaction would still let a volatile function end a session or take a lock."""
    nodes = sample.plan.nodes
    if any(it.node_type in ("ModifyTable", "LockRows") for it in nodes):
        return False
    called = catalog.functions({name for it in nodes for name in calls_of(it)})
    return not catalog.failed and all(it.volatility != "v" for it in called)


class Measurer:
    def __init__(self, database: connection, timeout: float) -> None:
        self._database, self._timeout = database, timeout

    def compare(
        self, samples: Sequence[Sample], fixes: Sequence[Fix], present: Sequence[CreateIndex] = ()
    ) -> Measurement:
        """`present` are built first, and serve both sides."""
        try:
            with rolled_back(self._database, clean_up=True, snapshot=True) as session:
                session.execute(f"SET LOCAL lock_timeout = '{LOCK_TIMEOUT}'")
                return self._compare(session, samples, fixes, present)
        except psycopg2.Error as error:
            if self._database.closed:
                raise
            return Measurement(problem=server_error(error).message)

    def _compare(
        self,
        session: cursor,
        samples: Sequence[Sample],
        fixes: Sequence[Fix],
        present: Sequence[CreateIndex],
    ) -> Measurement:
        indexes = [it for it in fixes if isinstance(it, CreateIndex)]
        compares = len(indexes) < len(fixes)
        _build(session, present)
        before = [self._run(session, it, Trial(it.statement.text), compares) for it in samples]
        size, is_usable = _build(session, indexes)
        if not samples or not is_usable:
            return Measurement(size=size, problem="unused" if samples else "writes")
        after = [
            self._run(session, it, trial_of(it.statement.text, fixes), compares) for it in samples
        ]
        rows = [(old[1], new[1]) for old, new in zip(before, after, strict=True)]
        known = all(old and new for old, new in rows)
        return Measurement(
            sum(it[0] for it in before) / len(samples),
            sum(it[0] for it in after) / len(samples),
            size,
            any(it[0] >= self._timeout for it in before),
            all(old == new for old, new in rows) if known else None,
        )

    def _run(
        self, session: cursor, sample: Sample, trial: Trial, digests: bool
    ) -> tuple[float, object]:
        """Its time, and a digest of its rows that does not depend on their order."""
        sql = filled(trial.statement, sample.statement.parameters)
        times: list[float] = []
        try:
            with self._reading(session, sample, trial):
                while len(times) < (2 if times and times[0] > _LONG_MILLISECONDS else _RUNS):
                    (run,) = json.loads(explain_in(session, "ANALYZE, TIMING off, SUMMARY", sql))
                    times.append(run["Planning Time"] + run["Execution Time"])
                if not digests:
                    return min(times), None
                session.execute(
                    f"SELECT {OURS} pg_catalog.count(*), pg_catalog.sum("
                    "pg_catalog.hashtextextended(ROW(result.*)::pg_catalog.text, 0))"
                    f" FROM (\n{sql}\n) AS result"
                )
                return min(times), session.fetchall()
        except QueryCanceled:
            return min(times, default=self._timeout), None

    @contextmanager
    def _reading(self, session: cursor, sample: Sample, trial: Trial) -> Iterator[None]:
        session.execute("SAVEPOINT reading")
        try:
            apply_settings(session, sample.statement.settings)
            timeout = "statement_timeout", str(round(self._timeout))
            for setting in (*zip(trial.settings[::2], trial.settings[1::2], strict=True), timeout):
                session.execute(f"SELECT {OURS} pg_catalog.set_config(%s, %s, true)", setting)
            session.execute("SET TRANSACTION READ ONLY")
            yield
        finally:
            if not session.connection.closed:
                session.execute("ROLLBACK TO reading; RELEASE reading")


def _build(session: cursor, indexes: Sequence[CreateIndex]) -> tuple[float, bool]:
    """Their size, and whether the transaction that built them may use them."""
    if not indexes:
        return 0, True
    session.execute(_ALL_INDEXES)
    old = session.fetchall()[0][0]
    for it in indexes:
        session.execute(f"CREATE INDEX {it.definition()}")
    for table in {it.table for it in indexes if it.has_expression}:
        session.execute(f"ANALYZE {table}")
    session.execute(_NEW_INDEXES, [old])
    size, waits_for_older = session.fetchall()[0]
    return size, not waits_for_older
