"""Queries whose "true" times follow a rule that the planner's cost does not."""

import json
from random import Random

SCHEMA = """
    CREATE TABLE sales (id int PRIMARY KEY, shop int, note text);
    CREATE TABLE shops (id int PRIMARY KEY, town text);
    CREATE TABLE elsewhere AS SELECT generate_series(1, 5000) AS n;
    INSERT INTO sales SELECT n, mod(n, 200), 'note ' || n FROM generate_series(1, 8000) AS n;
    INSERT INTO shops SELECT n, 'town ' || mod(n, 20) FROM generate_series(0, 199) AS n;
    ANALYZE sales, shops, elsewhere"""

_SHAPES = (
    "SELECT * FROM sales WHERE id < {n} AND note <> '{secret}'",
    "SELECT note FROM sales WHERE id < {n} AND note <> '{secret}' ORDER BY note",
    "SELECT town, count(*) FROM sales JOIN shops ON shops.id = shop"
    " WHERE sales.id < {n} AND note <> '{secret}' GROUP BY town",
)
_MILLISECONDS_A_ROW = {"Sort": 0.5, "Hash Join": 0.1}


def queries(count, seed, secret="hunter2"):
    random = Random(seed)
    sizes = random.sample(range(100, 8000), count)
    return [_SHAPES[i % 3].format(n=n, secret=secret) for i, n in enumerate(sizes)]


def true_time(node):
    own = node["Plan Rows"] * _MILLISECONDS_A_ROW.get(node["Node Type"], 0.002)
    return own + sum(map(true_time, node.get("Plans", ())))


def noisy(time, random):
    return time * random.lognormvariate(0, 0.1)


def log_of(db, statements, options="VERBOSE"):
    """As auto_explain writes it."""
    random, entries = Random(0), []
    for statement in statements:
        plan = db.explain_json(options, statement)["Plan"]
        body = json.dumps({"Query Text": statement, "Plan": plan}, indent=2).replace("\n", "\n\t")
        time = noisy(true_time(plan), random)
        entries.append(
            f"2026-01-01 10:00:00 UTC [7] LOG:  duration: {time:.3f} ms  plan:\n\t{body}\n"
        )
    return "".join(entries)
