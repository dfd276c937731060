"""Plans to learn from. Queries are planned in a read-only transaction, and never run."""

from collections.abc import Iterator
from contextlib import suppress
from random import Random

import psycopg2
from psycopg2.extensions import connection

from lantern import readers
from lantern.database.connection import rolled_back
from lantern.database.script import Statement
from lantern.database.statements import explain_in
from lantern.errors import LanternError
from lantern.plan.tree import Plan
from lantern.render.wrapping import visible_lines
from lantern_training.fitting import CONSOLE
from lantern_training.wording.queries import QueryMaker
from lantern_training.wording.schema import read_schema

# Each is turned off now and then, so that the same tables give more kinds of plan.
_METHODS = ("hashjoin", "mergejoin", "nestloop", "hashagg", "seqscan", "indexscan", "memoize")


def plans_of_script(database: connection, script: list[Statement], source: str) -> Iterator[Plan]:
    """A statement that has no plan is passed over, and one that is wrong is reported."""
    for statement in script:
        try:
            yield from _planned(database, statement.text, []) if statement.has_plan else ()
        except (psycopg2.DatabaseError, LanternError) as error:
            cause = str(error).partition("\n")[0]
            CONSOLE.print(visible_lines(f"skipping {source}:{statement.line}: {cause}"))


def random_plans(database: connection, count: int, rng: Random) -> Iterator[Plan]:
    with database.cursor() as sql:
        schema = read_schema(sql)
    maker = QueryMaker(schema, rng)
    for _ in range(count if schema.tables else 0):
        avoided = [method for method in _METHODS if rng.random() < 0.15]
        # A query may well be wrong, as when it compares money with a number.
        with suppress(psycopg2.ProgrammingError, psycopg2.DataError, psycopg2.NotSupportedError):
            yield from _planned(database, maker.query(), avoided)


def _planned(database: connection, query: str, avoided: list[str]) -> list[Plan]:
    settings = "".join(f"SET LOCAL enable_{method} = off;" for method in avoided)
    with rolled_back(database) as sql:
        sql.execute(f"SET TRANSACTION READ ONLY; SET LOCAL jit = off; {settings}")
        return readers.read(explain_in(sql, "VERBOSE", query))
