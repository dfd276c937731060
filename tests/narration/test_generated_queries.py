"""Random queries get a narration with no unknown name and no impossible count."""

import random
import re

import pytest
from test_values import PARALLEL, TABLES

SETTINGS = [
    "jit = off",
    PARALLEL,
    "enable_partitionwise_aggregate = on; SET enable_partitionwise_join = on",
    f"{PARALLEL}; SET enable_partitionwise_aggregate = on",
    "enable_hashjoin = off; SET enable_hashagg = off",
]
LEAVES = ["SELECT k AS x, v AS y FROM a WHERE id < 60", "SELECT a_id AS x, w AS y FROM b"]
LEAVES += ["SELECT x, count(*)::int AS y FROM p GROUP BY x"]
# Each gives the columns x and y.
SHAPES = [
    "SELECT {s}.x, {t}.y FROM ({q}) {s} {join} JOIN ({r}) {t} ON {s}.x = {t}.x"
    " WHERE {t}.y IS DISTINCT FROM 2",
    "({q}) {operation} ({r})",
    "SELECT x, (rank() OVER (ORDER BY y DESC))::int AS y FROM ({q}) {s}",
    "SELECT y AS x, count(*)::int AS y FROM ({q}) {s} GROUP BY 1",
    "SELECT x, coalesce(y, 0) + 1 AS y FROM ({q}) {s} ORDER BY 2 DESC LIMIT 30",
    "SELECT * FROM ({q}) {s} WHERE x {maybe} IN (SELECT y FROM ({r}) {t})",
    "SELECT x, (SELECT max(y) FROM ({r}) {t} WHERE {t}.x = {s}.x) AS y FROM ({q} LIMIT 5) {s}",
    "(WITH {s} AS MATERIALIZED ({q}) SELECT x, y FROM {s} WHERE y > x)",
]


def generate(rng, depth, names):
    if not depth:
        return rng.choice(LEAVES)
    return rng.choice(SHAPES).format(
        q=f"SELECT * FROM ({generate(rng, depth - 1, names)}) q{next(names)}",
        r=generate(rng, rng.randrange(depth), names),
        s=f"s{next(names)}",
        t=f"t{next(names)}",
        join=rng.choice(["", "LEFT", "RIGHT", "FULL"]),
        operation=rng.choice(["UNION", "UNION ALL", "EXCEPT", "INTERSECT ALL"]),
        maybe=rng.choice(["", "NOT"]),
    )


def number(text):
    return int(text.replace(",", ""))


def faults(steps):
    text = " ".join(step["Text"] for step in steps)
    yield from re.findall(
        r'\$\d|"\*|ANY_subquery|unnamed_subquery|#\d|SubPlan|InitPlan|shown as', text
    )
    for alias, column in set(re.findall(r"\b([a-z]\w*)\.([a-z]\w*)", text)):
        name = re.escape(f"{alias}.{column}")
        if not re.search(rf"\b{alias}\b(?!\.)|In other steps, [^:]*{name}\b", text):
            yield f"{alias}.{column} is never introduced"
    for part, whole in re.findall(r"([\d,]+) of ([\d,]+) (?:rows|groups)", text):
        if number(part) > number(whole):
            yield f"{part} of {whole}"
    yield from (it for it in re.findall(r"([\d,]+) processes", text) if number(it) > 3)
    yield from (it for it in re.findall(r"step (\d+)", text) if int(it) > len(steps))


@pytest.fixture(scope="module")
def tables(module_db):
    module_db.execute(TABLES)
    return module_db


@pytest.mark.parametrize("seed", range(len(SETTINGS)))
def test_generated_queries(tables, seed):
    db, rng = tables.connect(options="-c jit=off"), random.Random(seed)
    db.execute(f"SET {SETTINGS[seed]}")
    for _ in range(40):
        query = generate(rng, rng.randint(1, 3), iter(range(1000)))
        document = db.explain_json(f"NARRATE rule, ANALYZE {rng.random() < 0.7}", query)
        assert db.notices == [], query
        steps = document["Lantern"]["Steps"]
        assert list(faults(steps)) == [], "\n".join([query, *(step["Text"] for step in steps)])
