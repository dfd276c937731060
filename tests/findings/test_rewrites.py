"""Each rewrite against its original, on seeded data with NULLs, duplicates and ties."""

from collections import Counter
from random import Random

import pytest

from lantern.advice.context import CheckContext
from lantern.advice.rewrites import filters, first_rows
from lantern.advice.rewrites.rules import proposals
from lantern.advice.rewrites.statement import query_of
from lantern.database.client import Client
from lantern.database.script import split
from lantern.database.statements import explain
from lantern.plan.early_stop import mark_postgres_inputs
from lantern.plan.measure import measure
from lantern.report import Options

TABLES = """
    CREATE TABLE a (id int PRIMARY KEY, k int, v int, must int NOT NULL);
    CREATE TABLE b (id int PRIMARY KEY, a_id int, v int, must int NOT NULL);
    CREATE TABLE "C c" (id int, "A id" int, v int, must int NOT NULL);
    CREATE SCHEMA api;
    CREATE TABLE api.shadow (id int PRIMARY KEY, k int, v int, must int NOT NULL);
    CREATE VIEW shadow AS SELECT id / 2 AS id, k FROM api.shadow;
    CREATE FUNCTION twice(int) RETURNS SETOF int STABLE LANGUAGE sql AS 'VALUES ($1), ($1)';
    CREATE AGGREGATE total (int) (sfunc = int4pl, stype = int)"""
JOIN = "FROM a JOIN b ON b.a_id = a.id"
LEFT = "FROM a LEFT JOIN b ON b.a_id = a.id"
THREE = f"""{LEFT} LEFT JOIN "C c" c ON c."A id" = a.id"""
RANKED = "SELECT {} FROM (SELECT *, {}() OVER (PARTITION BY k ORDER BY v DESC) n FROM a) s WHERE {}"
GROUPED = "SELECT a.id, g.n FROM a {} (SELECT a_id, count(*) n FROM b {}) g ON g.a_id = a.id"

REWRITTEN = {
    "keyset_paging": [
        "SELECT * FROM a WHERE k > 1 OR (k = 1 AND id > 3)",
        "SELECT * FROM public.a WHERE (public.a.k = 1 AND id < 9) OR public.a.k < 1",
        "SELECT * FROM a x WHERE ((x.k < 2) OR ((x.k = 2) AND (x.v > 1))) AND must > 0",
    ],
    "or_across_tables": [
        f"SELECT a.k, b.v {JOIN} WHERE a.v = 1 OR b.v = 2",
        f"SELECT a.k {LEFT} WHERE (a.v = 1 OR b.v IS NULL OR b.must = 0) AND a.must < 3 -- why",
        f"SELECT a.k, count(*) {LEFT} WHERE a.v = 1 OR b.v = 2 GROUP BY 1",
        f"SELECT total(a.v) {JOIN} WHERE a.v = 1 OR b.v = 2",
        f"SELECT a.id, b.id {JOIN} WHERE a.v = 1 OR b.v = 2 ORDER BY 1, 2 LIMIT 3",
        "SELECT a.id, b.id FROM a RIGHT JOIN b ON b.a_id = a.id WHERE a.v=1 OR b.v=2 ORDER BY 2",
        "SELECT v FROM a WHERE k = 1 OR k NOT IN (SELECT v FROM b WHERE id < 3)",
        "DELETE FROM a WHERE k = 1 OR k IN (SELECT v FROM b) RETURNING *",
    ],
    "count_for_exists": [
        "SELECT id FROM a WHERE (SELECT count(*) FROM b WHERE a_id = a.id) > 0",
        "SELECT id, 0 = (SELECT COUNT(b.must) AS n FROM b WHERE a_id = a.id) AS none FROM a",
        "SELECT id FROM a WHERE k = 1 OR (SELECT count(*)::int FROM b WHERE a_id = a.id) > 0",
        "select case when count(x.id)>0 then true else false end from b x where x.v=3",
        "SELECT count(1) >= 1 FROM b WHERE v = 3",
    ],
    "not_in_subquery": [
        f"SELECT id FROM a WHERE {outer} NOT IN (SELECT {inner} FROM b WHERE id < 3)"
        for outer in ("k", "must", "a.id")
        for inner in ("v", "must", "max(id)")
    ]
    + [
        "SELECT id FROM a WHERE NOT (id IN (SELECT DISTINCT a_id FROM b WHERE b.v = a.v))",
        f"SELECT a.id {LEFT} WHERE b.id NOT IN (SELECT must FROM a)",
        f"SELECT id FROM a WHERE id NOT IN (SELECT b.id {LEFT} WHERE a.id < 3)",
    ],
    "long_list": [
        "SELECT id FROM a WHERE k <> ALL (ARRAY(SELECT v FROM b WHERE id < 3))",
        "SELECT id FROM a WHERE k = ANY (ARRAY(SELECT v FROM b))",
        "SELECT id FROM a WHERE (k, v) IN ((1, 1), (1, 1), (2, 0))",
    ],
    "aggregate_over_join": [
        f"SELECT a.*, count(b.id), sum(b.v) s {LEFT} GROUP BY a.id ORDER BY a.id LIMIT 5",
        f"SELECT a.id, coalesce(max(b.v) FILTER (WHERE b.must > a.v), 0) {LEFT} GROUP BY 1, a.k",
        f"SELECT a.id, count(DISTINCT b.v), min(c.v) {THREE} WHERE a.k > 0 GROUP BY a.id",
        f"SELECT a.id, count(DISTINCT b.id), count(DISTINCT c.id) {THREE} GROUP BY a.id",
        f"SELECT a.id {LEFT} AND b.v > 0 GROUP BY a.id ORDER BY count(b.v) DESC, a.id LIMIT 3",
    ],
    "distinct_over_join": [
        f"SELECT DISTINCT a.* {JOIN} WHERE b.v > 0 AND a.k > 0",
        f"SELECT DISTINCT a.k {JOIN} WHERE b.v = 1 OR a.v = 1",
        f"SELECT DISTINCT a.id, twice(a.k) {JOIN}",
        f"SELECT count(DISTINCT a.k) {LEFT} WHERE b.v > 0",
        f"SELECT DISTINCT a.id {THREE}",
        f"SELECT DISTINCT s.x, k FROM (SELECT a.v x, a.k, b.v AS y {JOIN} WHERE b.v > 0) s",
        f"SELECT DISTINCT id FROM (SELECT b.v, a.id, a.k {LEFT}) s WHERE k > 0 ORDER BY 1 LIMIT 4",
        f"""SELECT a.k {JOIN} LEFT JOIN "C c" c ON c.v = b.v WHERE c.id IS NULL GROUP BY a.k""",
    ],
    "grouped_subquery": [
        GROUPED.format("LEFT JOIN", "GROUP BY a_id"),
        GROUPED.format("JOIN", "WHERE v = 1 OR v = 2 GROUP BY 1, must HAVING count(*) > 1"),
    ],
    "pushdown_blocked": [
        "SELECT s.* FROM shadow s JOIN a ON a.id = s.k WHERE a.v = 1",
        "SELECT s.*, a.id FROM a LEFT JOIN shadow s ON s.k = a.k WHERE a.v = 1 OR a.v IS NULL",
    ],
    "cte_fence": [
        "WITH w AS MATERIALIZED (SELECT * FROM a) SELECT id FROM w WHERE k = 1",
        "WITH w AS (SELECT * FROM a) SELECT x.id FROM w x JOIN w y USING (k) WHERE y.id = 1",
    ],
    "page_total": ["SELECT id, count(*) OVER () FROM a WHERE k > 0 ORDER BY id LIMIT 3 OFFSET 1"],
    "latest_per_group": [
        "SELECT DISTINCT ON (k) * FROM a ORDER BY k, v DESC, id",
        "SELECT DISTINCT ON (x.k) k, v FROM a x WHERE v = 1 OR must = 1 ORDER BY 1, 2 NULLS FIRST",
        "SELECT k, max(v) FROM a GROUP BY k",
        "SELECT must, min(v) FROM a GROUP BY 1 HAVING min(v) > 0",
        RANKED.format("*", "rank", "n <= 2"),
        RANKED.format("k, v, n", "row_number", "s.n = 2"),
    ],
    "distinct_few_values": [
        "SELECT DISTINCT k FROM a WHERE v > 1",
        "SELECT DISTINCT a.must FROM a ORDER BY 1",
        "SELECT k FROM a GROUP BY k",
    ],
    "limit_wrong_index": [
        "SELECT * FROM a WHERE k = 1 ORDER BY id DESC LIMIT 2",
        "SELECT a.v AS x, id FROM a ORDER BY 1 NULLS FIRST, id LIMIT 2",
    ],
}

# The well-known rewrite would give other rows.
LEFT_ALONE = [
    f"SELECT DISTINCT s.id FROM (SELECT a.id, b.v {JOIN}) s WHERE v = 1",
    f"SELECT DISTINCT s FROM (SELECT a.id, b.v {JOIN}) s",
    f"SELECT DISTINCT id, count(*) OVER () FROM (SELECT a.id, b.v {JOIN}) s",
    f"SELECT DISTINCT id FROM (SELECT a.id, b.v {JOIN} ORDER BY 1, 2 LIMIT 3) s",
    "SELECT * FROM a WHERE k > 1 OR (k = 2 AND id > 3) OR v = 0",
    "SELECT * FROM a WHERE k > v OR (k = v AND id > 3)",
    f"SELECT a.k {JOIN} WHERE a.v = 1 OR b.v = (random() * 3)::int",
    "SELECT id FROM a WHERE (SELECT count(v) FROM b WHERE a_id = a.id) > 0",
    "SELECT id FROM a WHERE (SELECT count(*) FROM b WHERE a_id = a.id HAVING false) = 0",
    "SELECT a.k FROM a, b TABLESAMPLE SYSTEM (9) WHERE a.v = 1 OR b.v = 2",
    "SELECT DISTINCT ON (k) k, 'two\nlines' FROM a",
    "SELECT count(*) > 0, max(v) FROM a",
    "SELECT s.* FROM shadow s LEFT JOIN a ON a.id = s.k WHERE a.v IS NULL",
    "SELECT id, k NOT IN (SELECT v FROM b) FROM a",
    f"SELECT a.id, count(*) {LEFT} GROUP BY a.id",
    f"SELECT a.k, count(b.id) {LEFT} GROUP BY a.k",
    f"SELECT a.id, count(b.id), count(c.id) {THREE} GROUP BY a.id",
    f"SELECT a.id, array_agg(b.id) {LEFT} GROUP BY a.id",
    f"SELECT a.id, total(b.v), sum(b.v) {LEFT} GROUP BY a.id",
    f"SELECT a.id, count(b.id) {JOIN} GROUP BY a.id",
    f"SELECT a.id, count(b.id) {LEFT} WHERE b.v = 1 GROUP BY a.id",
    "SELECT s.id, count(b.id) FROM shadow s LEFT JOIN b ON a_id = s.id GROUP BY s.id",
    f"SELECT DISTINCT a.id {LEFT} WHERE b.id IS NULL",
    f"SELECT DISTINCT a.id, a_id {JOIN}",
    f"SELECT DISTINCT a.id, count(*) OVER () {JOIN}",
    GROUPED.format("LEFT JOIN", "GROUP BY ROLLUP (a_id)"),
    GROUPED.format("FULL JOIN", "GROUP BY a_id"),
    GROUPED.format("JOIN", "GROUP BY a_id ORDER BY 1 LIMIT 2"),
    "WITH w AS MATERIALIZED (SELECT * FROM a WHERE v <> 0) SELECT id FROM w WHERE 4 / v = 2",
    "WITH w AS (SELECT * FROM a LIMIT 3) SELECT count(*) FROM w x JOIN w y USING (id)",
    "SELECT k, min(v), max(v) FROM a GROUP BY k",
    "SELECT DISTINCT ON (k) k, count(*) OVER () FROM a",
    RANKED.format("*", "dense_rank", "n = 2"),
    RANKED.format("*", "rank", "n = 1 OR v = 0"),
]


@pytest.fixture(scope="module")
def db(module_db):
    module_db.execute(TABLES)
    return module_db


def fill(db, seed, most=14):
    random = Random(seed)
    values = [None, 0, 1, 1, 2, 3][random.randrange(2) :]
    for table in ("a", "b", '"C c"', "api.shadow"):
        db.execute(f"DELETE FROM {table}")
        ids = range(random.randint(most // 2 if most > 14 else 0, most))
        if rows := [(it, *random.choices(values, k=2), random.randrange(4)) for it in ids]:
            db.execute(f"INSERT INTO {table} VALUES {', '.join(['%s'] * len(rows))}", *rows)


def rewrites(db, text):
    fill(db, 0, most=400)
    db.execute("ANALYZE")
    (plan,) = explain(db.connection, next(split(text)), "VERBOSE")
    measure(plan, mark_postgres_inputs)
    query = query_of(CheckContext(plan, Options(), Client(db.connection, pytest.fail), ()))
    return [(it.code, query.edited(it.edits)) for it in proposals(query)] if query else []


def result(db, query):
    db.execute("BEGIN")
    try:
        return Counter(db.rows(query)), [it[:2] for it in db.cursor.description]
    finally:
        db.execute("ROLLBACK")


@pytest.mark.parametrize(("code", "query"), [(k, it) for k in REWRITTEN for it in REWRITTEN[k]])
def test_a_rewrite_gives_the_same_rows(db, monkeypatch, code, query):
    monkeypatch.setattr(filters, "_MANY_ROWS_LISTED", 2)
    monkeypatch.setattr(first_rows, "lost_bet", lambda ctx: (ctx.plan.nodes[-1], 1.0))
    found = rewrites(db, query)
    assert code in dict(found)
    rows_seen = 0
    for seed in range(25):
        fill(db, seed)
        expected = result(db, query)
        rows_seen += len(expected[0])
        for _, rewritten in found:
            assert result(db, rewritten) == expected, rewritten
    assert rows_seen


@pytest.mark.parametrize("query", LEFT_ALONE)
def test_no_rewrite_without_proof(db, query):
    assert rewrites(db, query) == []


def test_not_null_that_is_not_valid_proves_nothing(db):
    if db.connection.server_version < 180000:
        pytest.skip("NOT NULL is always valid before version 18")
    db.execute("""
        CREATE TABLE lax AS SELECT NULL::int AS id;
        ALTER TABLE lax ADD CONSTRAINT present NOT NULL id NOT VALID""")
    query = "SELECT id FROM a WHERE id NOT IN (SELECT id FROM lax)"
    ((_, rewritten),) = rewrites(db, query)
    assert db.rows(rewritten) == db.rows(query) == []


def test_mangled_statements_never_raise(db):
    random, queries = Random(1), [*LEFT_ALONE, *(it for k in REWRITTEN.values() for it in k)]
    (plan,) = explain(db.connection, next(split(f"SELECT * {THREE}")), "VERBOSE")
    measure(plan, mark_postgres_inputs)
    ctx, made = CheckContext(plan, Options(), Client(db.connection, pytest.fail), ()), 0
    for _ in range(1500):
        words = random.choice(queries).replace("(", " ( ").replace(")", " ) ").split()
        words[random.randrange(len(words))] = random.choice(["", *words])
        ctx.planner.statement = " ".join(words)
        made += len(list(rewrites_of(ctx)))
    assert made


def rewrites_of(ctx):
    query = query_of(ctx)
    return proposals(query) if query else ()
