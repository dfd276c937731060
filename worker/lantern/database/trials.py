"""Trying fixes over a connection: by Lantern's extension, or else by EXPLAIN and HypoPG."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from time import perf_counter

import msgspec
import psycopg2
from psycopg2.extensions import connection, cursor

from lantern import readers
from lantern.database.connection import OURS, rolled_back, server_error
from lantern.database.placeholders import filled
from lantern.database.planner import HYPOTHETICAL, Planned, Refused, Trial, decode_answer
from lantern.database.script import Statement
from lantern.database.statements import apply_settings, explain_in

_TIMEOUT = 5000  # Milliseconds, as lantern.timeout is by default.
_LONGEST_TIMEOUT = 2**31 - 1
_MEANS = f"""
    SELECT {OURS} EXISTS (
               SELECT FROM pg_catalog.pg_proc WHERE proname = 'replan' AND pronamespace = (
                   SELECT oid FROM pg_catalog.pg_namespace WHERE nspname = 'lantern'
                   AND pg_catalog.has_schema_privilege(oid, 'USAGE'))),
           (SELECT extnamespace::pg_catalog.regnamespace::text FROM pg_catalog.pg_extension
            WHERE extname = 'hypopg')"""
_REPLAN = f"SELECT {OURS} lantern.replan(it) FROM pg_catalog.unnest(%s::pg_catalog.text[]) AS it"
_TYPES = f"""
    SET LOCAL search_path = pg_catalog, pg_temp;
    SELECT {OURS} ARRAY(SELECT format_type(it, -1) FROM unnest(parameter_types) AS it)
    FROM pg_prepared_statements WHERE name = 'lantern parameters'"""
_CREATE = f"""SELECT {OURS} indexrelid, indexname, {{0}}.hypopg_relation_size(indexrelid)
    FROM {{0}}.hypopg_create_index(%s)"""
_PREPARE = 'PREPARE "lantern parameters" AS '

Answer = Planned | Refused | None


class Trials:
    """Each is planned under the settings of its `origin`, and with its parameters' values."""

    def __init__(self, database: connection, timeout: float | None) -> None:
        self._database, self._timeout = database, timeout or _TIMEOUT

    @cached_property
    def _means(self) -> tuple[bool, str | None]:
        with rolled_back(self._database) as session:
            session.execute(_MEANS)
            has_replan, hypopg = session.fetchall()[0]
        return has_replan, hypopg

    @property
    def tries_indexes(self) -> bool:
        return any(self._means)

    def plan(self, origin: Statement, trial: Trial) -> Answer:
        statement = filled(trial.statement, origin.parameters)
        trial = Trial(statement, trial.indexes, trial.settings)
        return self.plan_all(origin.settings, [trial], with_columns=True)[0]

    def plan_all(
        self, settings: Sequence[str], trials: Sequence[Trial], with_columns: bool = False
    ) -> list[Answer]:
        """Of statements that have no parameters. The extension answers in one round trip."""
        try:
            has_replan, hypopg = self._means
            with self._planning(settings, len(trials) if has_replan else 1) as session:
                if not has_replan:
                    return [_explained(session, it, hypopg, with_columns) for it in trials]
                session.execute(_REPLAN, [[msgspec.json.encode(it).decode() for it in trials]])
                return [decode_answer(answer.encode()) for (answer,) in session.fetchall()]
        except psycopg2.Error as error:
            return [_refused(error)] * len(trials)

    def parameter_types(self, origin: Statement, text: str) -> list[str] | Refused:
        """A semicolon can only be in a literal or a comment, and without one no text can be two."""
        try:
            with self._planning(origin.settings, 1) as session:
                session.execute(f"SAVEPOINT trial; {_PREPARE}{text.replace(';', ',')}")
                try:
                    session.execute(_TYPES)
                    types: list[str] = session.fetchall()[0][0]
                finally:
                    session.execute('ROLLBACK TO trial; DEALLOCATE "lantern parameters"')
                return types
        except psycopg2.Error as error:
            return _refused(error, len(f"SAVEPOINT trial; {_PREPARE}"))

    @contextmanager
    def _planning(self, settings: Sequence[str], trials: int) -> Iterator[cursor]:
        with rolled_back(self._database) as session:
            apply_settings(session, settings)
            session.execute(
                "SET TRANSACTION READ ONLY; SET LOCAL jit = off; SET LOCAL statement_timeout = %s",
                [min(max(1, round(self._timeout * trials)), _LONGEST_TIMEOUT)],
            )
            yield session


def _refused(error: psycopg2.Error, prefix: int = 0) -> Refused:
    told, position = server_error(error), int(error.diag.statement_position or prefix)
    return Refused(told.sqlstate, told.message, position - prefix)


def _explained(session: cursor, trial: Trial, hypopg: str | None, with_columns: bool) -> Answer:
    is_beyond = any(" USING gin " in it or " USING gist " in it for it in trial.indexes)
    if trial.indexes and (not hypopg or is_beyond):
        return None
    try:
        with _hypothetical(session, trial.indexes, hypopg or "") as made:
            for setting in zip(trial.settings[::2], trial.settings[1::2], strict=True):
                session.execute("SELECT pg_catalog.set_config(%s, %s, true)", setting)
            start = perf_counter()
            explained = explain_in(session, "VERBOSE", trial.statement)
            time = (perf_counter() - start) * 1000
            columns = _columns(session, trial.statement) if with_columns else []
    except psycopg2.Error as error:
        return _refused(error)
    if '"Plan":' not in explained or len(plans := readers.read(explained)) != 1:
        return Refused("0A000", "the text does not have exactly one plan")
    for node in plans[0].root.walk():
        if node.index_name in made:
            node.index_name = HYPOTHETICAL.format(list(made).index(node.index_name))
    return Planned(plans[0], columns, time, list(made.values()))


@contextmanager
def _hypothetical(
    session: cursor, indexes: Sequence[str], schema: str
) -> Iterator[dict[str, float]]:
    """Their names and sizes. HypoPG's indexes outlive a rollback, so each is dropped."""
    made: dict[str, float] = {}
    ending = "ROLLBACK TO trial; RELEASE trial"
    session.execute("SAVEPOINT trial")
    try:
        for index in indexes:
            session.execute(_CREATE.format(schema.replace("%", "%%")), [index])
            for oid, name, size in session.fetchall():
                ending += f"; SELECT {OURS} {schema}.hypopg_drop_index({int(oid)})"
                made[name] = size
        yield made
    finally:
        if not session.connection.closed:
            session.execute(ending)


def _columns(session: cursor, statement: str) -> list[tuple[str, int]]:
    """LIMIT 0 starts no node. A write, which cannot stand in FROM, is taken to have none."""
    try:
        session.execute(f"SELECT {OURS} * FROM (\n{statement}\n) AS trial LIMIT 0")
    except (psycopg2.ProgrammingError, psycopg2.NotSupportedError):
        return []
    return [(it.name, it.type_code) for it in session.description or ()]
