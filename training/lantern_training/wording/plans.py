"""Plans to learn from. Queries are planned in a read-only transaction, and never run."""

import json
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from random import Random

import psycopg2
from psycopg2.extensions import connection

from lantern import readers
from lantern.errors import LanternError
from lantern.plan.tree import Plan
from lantern.render.controls import visible
from lantern.statement import rolled_back, run_one
from lantern_training.fitting import CONSOLE
from lantern_training.wording.queries import QueryMaker
from lantern_training.wording.schema import read_schema

# Each is turned off now and then, so that the same tables give more kinds of plan.
_METHODS = ("hashjoin", "mergejoin", "nestloop", "hashagg", "seqscan", "indexscan", "memoize")


def plans_of_files(database: connection, files: Sequence[Path]) -> Iterator[Plan]:
    for file in files:
        try:
            content = file.read_bytes()
            yield from _planned(database, content.decode(json.detect_encoding(content)), [])
        except (psycopg2.DatabaseError, LanternError, OSError, UnicodeError) as error:
            CONSOLE.print(visible(f"skipping {file}: {str(error).splitlines()[0]}"))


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
        run_one(sql, f"EXPLAIN (VERBOSE) {query}")
        return readers.read("\n".join(line for (line,) in sql))
