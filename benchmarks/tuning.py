"""How long `lantern tune` takes, as a whole process, on generated schemas and their traffic."""

import json
import subprocess
import sys
from collections.abc import Iterator
from random import Random
from time import perf_counter

from benchmarks.inputs import connect
from scripts.cluster import Cluster

DATABASE = "tuning_benchmark"
SIZES = ((12, 36), (200, 500))  # Tables and statements.
ROWS = 20_000

_TABLE = """
    CREATE TABLE {t} (id int PRIMARY KEY, parent int, owner int, code text, state text,
                      amount numeric, made timestamptz, gone timestamptz);
    INSERT INTO {t} SELECT g, g % 4000, 1000 * power(random(), 2), md5(g::text),
        CASE WHEN g % 50 = 0 THEN 'open' ELSE 'done' END, g % 977, now() - g * interval '1 min',
        CASE WHEN g % 30 = 0 THEN now() END FROM generate_series(1, {rows}) g"""
_SHAPES = (
    "SELECT * FROM {t} WHERE id = 7",
    "SELECT * FROM {t} WHERE code = 'x' AND gone IS NULL",
    "SELECT id, amount FROM {t} WHERE owner = 700 AND state = 'done' ORDER BY made DESC LIMIT 20",
    "SELECT id FROM {t} WHERE state = 'open' ORDER BY made LIMIT 10",
    "SELECT owner, sum(amount) FROM {t} WHERE made > now() - interval '1 day' GROUP BY owner",
    "SELECT a.code, b.amount FROM {t} a JOIN {u} b ON b.parent = a.id WHERE a.owner IN (900, 901)",
    "SELECT count(*) FROM {t} a JOIN {u} b ON b.parent = a.id JOIN {v} c ON c.parent = b.id"
    " WHERE lower(a.code) = 'x' AND c.gone IS NULL",
    "UPDATE {t} SET amount = amount + 1, made = now() WHERE id = 9",
)


def run(cluster: Cluster) -> None:
    print("\n| Statements | Tables | Planner | Seconds | Indexes |\n|--:|--:|---|--:|--:|")
    has_hypopg = (cluster.postgres.extensions / "hypopg.control").exists()
    for tables, statements in SIZES:
        cluster.sql(f"DROP DATABASE IF EXISTS {DATABASE}; CREATE DATABASE {DATABASE}")
        try:
            _load(cluster.dsn(DATABASE), tables, statements)
            for extension in ("lantern", *["hypopg"] * has_hypopg):
                cluster.sql(f"CREATE EXTENSION {extension} CASCADE", DATABASE)
                seconds, indexes = _tune(cluster.dsn(DATABASE))
                print(f"| {statements} | {tables} | {extension} | {seconds:.1f} | {indexes} |")
                cluster.sql(f"DROP EXTENSION {extension}", DATABASE)
        finally:
            cluster.sql(f"DROP DATABASE {DATABASE} WITH (FORCE)")


def _load(dsn: str, tables: int, statements: int) -> None:
    cursor, random = connect(dsn), Random(0)
    for table in range(tables):
        cursor.execute(_TABLE.format(t=f"t{table}", rows=ROWS))
    cursor.execute("VACUUM ANALYZE")
    cursor.execute("CREATE EXTENSION pg_stat_statements; SELECT pg_stat_statements_reset()")
    for statement in _statements(tables, statements, random):
        for _ in range(random.choice((1, 2, 5, 20))):
            cursor.execute(statement)


def _statements(tables: int, count: int, random: Random) -> Iterator[str]:
    pairs = [(shape, table) for shape in _SHAPES for table in range(tables)]
    for shape, table in random.sample(pairs, count):
        u, v = (f"t{it}" for it in random.sample(range(tables), 2))
        yield shape.format(t=f"t{table}", u=u, v=v)


def _tune(dsn: str) -> tuple[float, int]:
    start = perf_counter()
    command = [sys.executable, "-m", "lantern.cli", "tune", "--format", "json", "-d", dsn]
    told = subprocess.run(command, check=True, capture_output=True).stdout
    return perf_counter() - start, len(json.loads(told)["Indexes"])
