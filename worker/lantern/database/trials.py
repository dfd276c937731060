"""Trying a fix over a connection: by Lantern's extension, or else by EXPLAIN and HypoPG."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from time import perf_counter

import msgspec
import psycopg2
from psycopg2.extensions import connection, cursor

from lantern import readers
from lantern.database.connection import rolled_back
from lantern.database.planner import HYPOTHETICAL, Planned, Refused, Trial, decode_answer
from lantern.database.script import Statement
from lantern.database.statements import apply_settings, explain_in

_TIMEOUT = 5000  # Milliseconds, as lantern.timeout is by default.
_MEANS = """
    SELECT EXISTS (SELECT FROM pg_catalog.pg_proc WHERE proname = 'replan' AND pronamespace = (
                       SELECT oid FROM pg_catalog.pg_namespace WHERE nspname = 'lantern'
                       AND pg_catalog.has_schema_privilege(oid, 'USAGE'))),
           (SELECT extnamespace::pg_catalog.regnamespace::text FROM pg_catalog.pg_extension
            WHERE extname = 'hypopg')"""


def try_plan(
    database: connection, origin: Statement, trial: Trial, timeout: float | None
) -> Planned | Refused | None:
    """Under the settings of `origin`."""
    try:
        with rolled_back(database) as session:
            apply_settings(session, origin.settings)
            session.execute(
                "SET TRANSACTION READ ONLY; SET LOCAL jit = off; SET LOCAL statement_timeout = %s",
                [max(1, round(timeout or _TIMEOUT))],
            )
            session.execute(_MEANS)
            has_replan, hypopg = session.fetchall()[0]
            if has_replan:
                session.execute("SELECT lantern.replan(%s)", [msgspec.json.encode(trial).decode()])
                return decode_answer(session.fetchall()[0][0].encode())
            if trial.indexes and (not hypopg or any(map(_is_beyond_hypopg, trial.indexes))):
                return None
            return _explained(session, trial, hypopg)
    except psycopg2.Error as error:
        return Refused(error.pgcode or "08006", str(error))


def _is_beyond_hypopg(index: str) -> bool:
    return " USING gin " in index or " USING gist " in index


def _explained(session: cursor, trial: Trial, hypopg: str) -> Planned:
    for setting in zip(trial.settings[::2], trial.settings[1::2], strict=True):
        session.execute("SELECT pg_catalog.set_config(%s, %s, true)", setting)
    with _hypothetical(session, trial.indexes, hypopg) as made:
        start = perf_counter()
        plan = readers.read(explain_in(session, "VERBOSE", trial.statement))[0]
        time = (perf_counter() - start) * 1000
    for node in plan.root.walk():
        if node.index_name in made:
            node.index_name = HYPOTHETICAL.format(list(made).index(node.index_name))
    return Planned(plan, _columns(session, trial.statement), time, list(made.values()))


@contextmanager
def _hypothetical(
    session: cursor, indexes: Sequence[str], schema: str
) -> Iterator[dict[str, float]]:
    """Their names and sizes. HypoPG's indexes outlive a rollback, so each is dropped."""
    made: dict[str, float] = {}
    oids = []
    session.execute("SAVEPOINT trial")
    try:
        for index in indexes:
            session.execute(
                f"SELECT * FROM {schema.replace('%', '%%')}.hypopg_create_index(%s)", [index]
            )
            for oid, name in session.fetchall():
                oids.append(oid)
                session.execute(f"SELECT {schema}.hypopg_relation_size({int(oid)})")
                made[name] = session.fetchall()[0][0]
        yield made
    finally:
        if not session.connection.closed:
            session.execute("ROLLBACK TO trial")
            for oid in oids:
                session.execute(f"SELECT {schema}.hypopg_drop_index({int(oid)})")


def _columns(session: cursor, statement: str) -> list[tuple[str, int]]:
    """LIMIT 0 starts no node. A write, which cannot stand in FROM, is taken to have none."""
    try:
        session.execute(f"SELECT * FROM (\n{statement}\n) AS trial LIMIT 0")
    except (psycopg2.ProgrammingError, psycopg2.NotSupportedError):
        return []
    return [(it.name, it.type_code) for it in session.description or ()]
