"""A workload: its statements, how often each runs, and for how long."""

import re
from collections.abc import Iterable, Mapping
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace
from psycopg2.errors import ObjectNotInPrerequisiteState
from psycopg2.extensions import connection

from lantern.database.connection import OURS, ask, rolled_back
from lantern.database.placeholders import masked
from lantern.database.script import QUERIES, Statement, literal, split, statement_of
from lantern.errors import LanternError
from lantern.readers.slow_log import LoggedRun

_CALLS = re.compile(r"\s*--\s*calls:\s*(\d{1,15})\s*", re.IGNORECASE)
_SET_PATH = "SELECT pg_catalog.set_config('search_path', {}, true)"
_SCHEMA = """SELECT (SELECT extnamespace::pg_catalog.regnamespace::text
    FROM pg_catalog.pg_extension WHERE extname = 'pg_stat_statements')"""


class Entry(Struct, eq=False):
    """The statements that differ only in their values."""

    samples: list[Statement]  # The slowest first. Their `parameters` are the user's literals.
    calls: float = 0
    time: float | None = None  # Milliseconds, in all.
    rows: float = 0  # In all.
    compiling: float = 0  # Milliseconds of JIT, in all.
    slowest: float = 0

    @property
    def text(self) -> str:
        return self.samples[0].text


class Traffic:
    """`source` is statistics, log, file or statement."""

    def __init__(self, source: str) -> None:
        self.source = source
        self.entries: dict[object, Entry] = {}
        self.other_time = 0.0  # Of the statements that have no plan, such as COPY.
        self.hidden = 0  # Other roles' statements, whose text the caller may not see.

    def add(self, statement: Statement, calls: float, time: float | None) -> Entry | None:
        if statement.keyword not in QUERIES and (time is not None or not statement.has_plan):
            self.other_time += time or 0
            return None
        entry = self.entries.setdefault((masked(statement.text), statement.settings), Entry([]))
        entry.calls += calls
        if time is not None:
            entry.time = (entry.time or 0) + time
        # The slowest run, and another with other values, stand for them all.
        same = [(it.text, it.parameters) for it in entry.samples]
        if (time or 0) / calls > entry.slowest or not same:
            entry.slowest = (time or 0) / calls
            others = [
                it for it in entry.samples[:1] if same[0] != (statement.text, statement.parameters)
            ]
            entry.samples = [statement, *(others or entry.samples[1:])]
        elif len(same) == 1 and same[0] != (statement.text, statement.parameters):
            entry.samples.append(statement)
        return entry


def of_script(statements: Iterable[Statement], script: str, given: Mapping[int, str]) -> Traffic:
    """A statement counts once, or as often as a line `-- calls: N` just above it says."""
    traffic, lines = Traffic("file" if script else "statement"), ["", "", *script.split("\n")]
    for it in statements:
        calls = _CALLS.fullmatch(lines[it.line])
        traffic.add(
            replace(it, parameters=dict(given)), max(1, int(calls[1])) if calls else 1, None
        )
    return traffic


def of_log(runs: Iterable[LoggedRun]) -> Traffic:
    """A run that both kinds of logging saw is in the log twice, so the fuller kind is taken."""
    kinds = Traffic("log"), Traffic("log")
    for run in runs:
        parts = list(split(run.text))
        parts = [it for it in parts if it.keyword in QUERIES] or parts[:1]
        for it in parts:
            statement = replace(it, line=run.line, parameters=run.parameters)
            kinds[run.has_plan].add(statement, 1, run.duration / len(parts))
    traffic = max(kinds, key=lambda it: sum(entry.calls for entry in it.entries.values()))
    if not traffic.entries:
        hint = "Set log_min_duration_statement, or load auto_explain."
        raise LanternError("the log has no queries with durations", sqlstate="22P02", hint=hint)
    return traffic


class _Row(Struct):
    query: str | None
    is_hidden: bool
    role: str | None  # To plan it as, quoted.
    search_path: str | None
    calls: float
    time: float
    rows: float
    compiling: float


def of_statistics(database: connection) -> Traffic:
    traffic = Traffic("statistics")
    for row in _statistics(database):
        if row.is_hidden:
            traffic.hidden += 1
        elif row.query and OURS not in row.query:
            path = _SET_PATH.format(literal(row.search_path or ""))
            settings = (path,) * bool(row.search_path) + (f"SET ROLE {row.role}",) * bool(row.role)
            statement = replace(statement_of(row.query, 0), settings=settings)
            if entry := traffic.add(statement, row.calls, row.time):
                entry.rows += row.rows
                entry.compiling += row.compiling
    return traffic


def _statistics(database: connection) -> list[_Row]:
    if (schema := ask(database, _SCHEMA)) is None:
        raise _no_statistics("is not installed in this database")
    query = Path(__file__).with_name("statistics.sql").read_text("utf-8")
    try:
        with rolled_back(database) as session:
            session.execute("SET LOCAL search_path = pg_catalog, pg_temp; SET LOCAL jit = off")
            session.execute(f"{query.replace('{schema}', schema)} {OURS}")
            return [_Row(*it) for it in session]
    except ObjectNotInPrerequisiteState:
        raise _no_statistics("is not loaded") from None


def _no_statistics(problem: str) -> LanternError:
    return LanternError(
        f"pg_stat_statements {problem}",
        sqlstate="55000",
        hint="Add pg_stat_statements to shared_preload_libraries and restart, unless it is there."
        " Then run CREATE EXTENSION pg_stat_statements, and let the application work for a while."
        " Or give `lantern tune` a statement, a file of SQL or a log.",
    )
