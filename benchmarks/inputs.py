"""Queries on the demo's data, from small to very large. `{n}` makes each call's text new."""

from itertools import count
from typing import Any

import psycopg2
import psycopg2.extras

PARTITIONS = 1200

_USUAL = """SELECT n_name, sum(ps_supplycost * ps_availqty) AS stock, count(*)
FROM partsupp JOIN part ON p_partkey = ps_partkey JOIN supplier ON s_suppkey = ps_suppkey
JOIN nation ON n_nationkey = s_nationkey JOIN region ON r_regionkey = n_regionkey
WHERE r_name = 'ASIA' AND p_size = SIZE AND p_type LIKE '%STEEL' AND s_name <> 'Closed {n}'
GROUP BY n_name ORDER BY stock DESC LIMIT 3"""

QUERIES = {
    "small": "SELECT * FROM customer WHERE c_custkey = {n}",
    "usual": _USUAL.replace("SIZE", "7"),
    "10 x usual": " UNION ALL ".join(f"({_USUAL.replace('SIZE', str(n))})" for n in range(1, 11)),
    "1,200 partitions": "SELECT * FROM readings WHERE level > {n}",
}

_numbers = count(1)


def fresh(query: str) -> str:
    return query.format(n=next(_numbers))


def connect(dsn: str) -> Any:
    """A cursor that leaves JSON as text, so that decoding it is not part of what is timed."""
    connection = psycopg2.connect(dsn)
    connection.autocommit = True
    psycopg2.extras.register_default_json(connection, loads=str)
    cursor = connection.cursor()
    cursor.execute("SET jit = off; SET max_parallel_workers_per_gather = 0")
    return cursor


def value(cursor: Any, statement: str) -> Any:
    cursor.execute(statement)
    return cursor.fetchone()[0]


def create_partitions(cursor: Any) -> None:
    if value(cursor, "SELECT to_regclass('readings')") is None:
        cursor.execute("CREATE TABLE readings (gauge int, level int) PARTITION BY LIST (gauge)")
        for n in range(PARTITIONS):
            cursor.execute(f"CREATE TABLE readings_{n} PARTITION OF readings FOR VALUES IN ({n})")


def saved_plan(cursor: Any, query: str, form: str) -> str:
    cursor.execute(f"EXPLAIN (ANALYZE, FORMAT {form}) {fresh(query)}")
    return "\n".join(row[0] for row in cursor)
