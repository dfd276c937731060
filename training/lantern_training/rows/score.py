"""How far off the model and the planner are, on random filters that the model has never seen."""

import random
from collections.abc import Sequence

import numpy as np
from psycopg2.extensions import cursor, quote_ident

from lantern.extras.rows.record import LONGEST_TEXT
from lantern_training.rows.coding import Sampled
from lantern_training.rows.table import Table, part, select

_MOST_TESTS = 5
_AT_ONCE = 200  # Filters that are counted in one scan.


def random_filters(
    session: cursor, columns: Sequence[Sampled], count: int, seed: int, most: int = _MOST_TESTS
) -> list[str]:
    """Each is drawn around one row: ranges for numbers and dates, and equality for the rest."""
    rng, filters = random.Random(seed), []
    for _ in range(count):
        row = rng.randrange(len(columns[0].ranks))
        tested = rng.sample(columns, min(rng.randint(2, most), len(columns)))
        filters.append(" AND ".join(_test(session, it, int(it.ranks[row]), rng) for it in tested))
    return filters


def true_counts(
    session: cursor, table: Table, filters: Sequence[str], share: float = 1, seed: int = 0
) -> list[float]:
    """Counted on a share of the table, and scaled up."""
    counts: list[float] = []
    for start in range(0, len(filters), _AT_ONCE):
        listed = ", ".join(f"count(*) FILTER (WHERE {it})" for it in filters[start:][:_AT_ONCE])
        counts += select(session, f"SELECT {listed} FROM {part(table, share, seed)}")[0]
    return [count / min(share, 1) for count in counts]


def planned_counts(session: cursor, table: Table, filters: Sequence[str]) -> list[float]:
    queries = (f"EXPLAIN (FORMAT JSON) SELECT FROM {table.sql} WHERE {it}" for it in filters)
    return [select(session, query)[0][0][0]["Plan"]["Plan Rows"] for query in queries]


def learned_counts(session: cursor, table: Table, filters: Sequence[str]) -> list[float]:
    query = "SELECT round(lantern.estimate_rows(%s::regclass, %s))"
    return [select(session, query, table.oid, it)[0][0] for it in filters]


def q_errors(guesses: Sequence[float], truths: Sequence[float], floor: float = 1) -> list[float]:
    """How many times off the guesses are: at the median, and the 95th and 99th percentiles."""
    ratios = np.maximum(guesses, floor) / np.maximum(truths, floor)
    return [
        round(float(it), 2) for it in np.percentile(np.maximum(ratios, 1 / ratios), [50, 95, 99])
    ]


def _test(session: cursor, column: Sampled, rank: int, rng: random.Random) -> str:
    name, values = quote_ident(column.type.name, session), column.values
    if rank == len(values):
        return f"{name} IS NULL"
    if column.type.kind in ("number", "time"):
        reach = int(len(values) * rng.random() ** 2 / 2)
        low, high = values[max(rank - reach, 0)], values[min(rank + reach, len(values) - 1)]
        return f"{name} BETWEEN {_sql(session, column, low)} AND {_sql(session, column, high)}"
    if len(values[rank]) == LONGEST_TEXT:
        return f"{name} IS NOT NULL"
    return f"{name} = {_sql(session, column, values[rank])}"


def _sql(session: cursor, column: Sampled, value: str) -> str:
    literal = session.mogrify("%s", [value]).decode()
    if column.type.kind != "time":
        return literal
    if column.type.type == "timestamp with time zone":
        return f"to_timestamp({literal})"
    return f"(to_timestamp({literal}) AT TIME ZONE 'UTC')::{column.type.type}"
