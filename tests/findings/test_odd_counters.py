"""No counters, however odd, make a check fail: that would cost the user the whole narration."""

import json
import random

import pytest

from lantern import pipeline, readers
from lantern.database.client import Client
from lantern.render import text
from lantern.report import Options

SETUP = """
    CREATE TABLE a (id int PRIMARY KEY, k int, s varchar(9), at timestamp);
    CREATE TABLE b (id int REFERENCES a, k int, "S s" text) PARTITION BY HASH (id);
    CREATE TABLE b0 PARTITION OF b FOR VALUES WITH (MODULUS 3, REMAINDER 0);
    CREATE TABLE b1 PARTITION OF b FOR VALUES WITH (MODULUS 3, REMAINDER 1);
    CREATE TABLE b2 PARTITION OF b FOR VALUES WITH (MODULUS 3, REMAINDER 2);
    INSERT INTO a SELECT g, g % 9, g, now() FROM generate_series(1, 3000) g;
    INSERT INTO b SELECT id, k, s FROM a; CREATE INDEX ON b (k); ANALYZE a, b"""
QUERIES = (
    "SELECT * FROM a JOIN b USING (id) WHERE lower(s) = '1' ORDER BY a.k, at DESC LIMIT 3 OFFSET 9",
    "SELECT DISTINCT a.k FROM a, b WHERE b.id + 1 = 4 AND (s LIKE '1%' OR at::date = '2024-01-01')",
    "SELECT (SELECT max(k) FROM b WHERE b.id < a.id) FROM a WHERE k NOT IN (SELECT k FROM b)",
    "WITH c AS MATERIALIZED (TABLE a) SELECT * FROM c x FULL JOIN c y USING (k) WHERE x.id = y.id",
    'SELECT "S s", count(*) FROM b WHERE k = 1 AND id > 7 GROUP BY 1 UNION SELECT s, 1 FROM a',
    "DELETE FROM a USING b WHERE b.k = a.id OR b.id = a.k",
    "WITH RECURSIVE r AS (SELECT 1 AS n UNION SELECT id FROM r JOIN a ON k = n) TABLE r",
)
SWITCHES = ("hashjoin", "mergejoin", "seqscan", "indexscan", "hashagg", "material")
NUMBERS = (0, 0, 1, 1, 3, 40, 2000, 90_000, 5_000_000, 10**15)
COUNTERS = (
    *("Actual Rows", "Actual Loops", "Actual Total Time", "Plan Rows", "Total Cost"),
    *("Rows Removed by Filter", "Rows Removed by Join Filter", "Rows Removed by Index Recheck"),
    *("Heap Fetches", "Lossy Heap Blocks", "Hash Batches", "Peak Memory Usage", "Disk Usage"),
)


def scramble(node, rng, analyzed):
    for key in COUNTERS if analyzed else ("Plan Rows", "Total Cost"):
        node[key] = rng.choice(NUMBERS)
    for child in node.get("Plans", ()):
        scramble(child, rng, analyzed)


def test_scrambled_counters(session):
    session.execute(SETUP)
    rng, codes = random.Random(4), set()
    client = Client(session.connection, pytest.fail)
    for query in QUERIES * 6:
        for switch in SWITCHES:
            session.execute(f"SET enable_{switch} = {rng.random() < 0.6}")
        explained = session.explain_json(rng.choice(("VERBOSE", "COSTS")), query)
        for analyzed in (False, *[True] * 20):
            scramble(explained["Plan"], rng, analyzed)
            (plan,) = readers.read(json.dumps([explained]))
            options = Options(timing=rng.random() < 0.7, costs=rng.random() < 0.7)
            report = pipeline.narrate(plan, options, database=rng.choice((client, None)))
            assert text.lines(report, 100)
            codes.update(finding.code for finding in report.findings)
    assert len(codes) >= 10
