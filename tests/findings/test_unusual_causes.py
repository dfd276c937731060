"""Causes that only the catalog or a timed run shows, and that a saved plan does not."""

import json

import pytest

from lantern import saved

ROWS = """
    CREATE TABLE t WITH (autovacuum_enabled = off) AS
    SELECT g AS id, g % 500 AS tenant, 'u' || g AS mail, 'done' AS state, point(g, g) AS place
    FROM generate_series(1, 40000) g;
    CREATE INDEX ON t (tenant); CREATE INDEX ON t (lower(mail)); CREATE INDEX ids ON t (id);
    ANALYZE t;"""
DOCUMENTS = """
    CREATE TABLE t (id int, body text); ALTER TABLE t ALTER body SET STORAGE EXTERNAL;
    INSERT INTO t SELECT g, repeat(md5(g::text), 600) FROM generate_series(1, 400) g; ANALYZE t"""
JOINED = " ".join(f"JOIN small s{n} ON s{n}.id = (t.id + {n}) % 9" for n in range(2))
CASES = {
    "no_op_update": (ROWS, "UPDATE t SET state = 'done'", "IS DISTINCT FROM 'done'"),
    "non_hot_update": (ROWS, "UPDATE t SET id = -id", "If no query needs ids"),
    "large_values": (DOCUMENTS, "SELECT * FROM t", "out of line"),
    "sort_for_limit": (ROWS, "SELECT id FROM t ORDER BY place <-> '(5,5)' LIMIT 3", "would use"),
    "covering_index": (
        """CREATE TABLE t AS SELECT g % 10 AS k, g AS n, repeat('x', 400) AS pad
           FROM generate_series(1, 30000) g; CREATE INDEX ON t (k)""",
        "SELECT sum(n) FROM t WHERE k = 3",
        "would use",
    ),
    "join_order_limit": (
        f"{ROWS} CREATE TABLE small AS SELECT generate_series(0, 8) AS id; ANALYZE small;"
        " SET join_collapse_limit = 1",
        f"SELECT t.id FROM t {JOINED} JOIN t u ON u.id = t.id WHERE lower(u.mail) = 'u7'",
        "join_collapse_limit is 1",
    ),
    "expression_statistics": (
        """CREATE TABLE t AS SELECT g AS id, '{"a": "x", "b": "y"}'::jsonb AS doc
           FROM generate_series(1, 2000) g;
           CREATE TABLE u AS SELECT * FROM t WHERE id <= 150""",
        "SELECT count(*) FROM t JOIN u USING (id)"
        " WHERE t.doc ->> 'a' = 'x' AND t.doc ->> 'b' = 'y' AND u.doc ->> 'a' = 'x'",
        "no statistics for",
    ),
}


def first(session, query):
    return session.explain_json("NARRATE rule, ANALYZE, TIMING off", query)["Lantern"]["Findings"][
        0
    ]


@pytest.mark.parametrize("code", CASES)
def test_the_cause_is_named(session, code):
    setup, query, says = CASES[code]
    session.execute(setup)
    session.execute("VACUUM ANALYZE")
    found = first(session, query)
    assert found["Code"] == code and says in found["Text"]
    for fix in found["Fix"]:
        session.execute(fix)
    if found["Fix"]:
        assert f'"{code}"' not in json.dumps(session.explain_json("NARRATE rule, ANALYZE", query))


@pytest.mark.parametrize(
    ("policy", "condition", "says"),
    [
        ("id > 0", "lower(mail) = 'u7'", "only leakproof"),
        ("tenant::text = '7'", "true", "policy mine tests tenant::text"),
        ("tenant IN (SELECT 7 UNION SELECT 8)", "true", "policy mine has a subquery"),
    ],
)
def test_row_security(session, policy, condition, says):
    role = session.create_role()
    session.execute(f"""{ROWS} GRANT SELECT ON t TO {role};
        ALTER TABLE t ENABLE ROW LEVEL SECURITY; CREATE POLICY mine ON t USING ({policy});
        SET ROLE {role}""")
    found = first(session, f"SELECT * FROM t WHERE {condition}")
    session.execute("RESET ROLE; DROP TABLE t")
    assert (found["Code"], found["Fix"]) == ("row_security", []) and says in found["Text"]


def test_a_condition_that_stays_on_this_server(session):
    where = session.connection.info
    session.execute(f"""{ROWS} CREATE EXTENSION postgres_fdw;
        CREATE SERVER there FOREIGN DATA WRAPPER postgres_fdw
            OPTIONS (host '{where.host}', port '{where.port}', dbname '{where.dbname}');
        CREATE USER MAPPING FOR CURRENT_USER SERVER there;
        CREATE FOREIGN TABLE far (id int) SERVER there OPTIONS (table_name 't')""")
    found = first(session, "SELECT * FROM far WHERE id = extract(day FROM now())")
    assert found["Code"] == "not_pushed_down" and "40,000 rows" in found["Text"]


def test_statistics_get_the_target_that_they_need(session):
    session.execute("""
        CREATE TABLE t AS SELECT g AS id, g % 300 AS a, g % 300 AS b
        FROM generate_series(1, 90000) g;
        CREATE TABLE u AS SELECT generate_series(1, 3000) AS id; CREATE INDEX ON t (a); ANALYZE;
        SET enable_hashjoin = off; SET enable_mergejoin = off""")
    found = first(session, "SELECT count(*) FROM t JOIN u USING (id) WHERE a = 7 AND b = 7")
    assert found["Fix"][1] == "ALTER STATISTICS public.stats_t_a_b SET STATISTICS 500"


@pytest.mark.parametrize(
    ("setup", "condition", "fix"),
    [
        ("CREATE EXTENSION intarray", "tags @> '{7}'", "USING gin (tags gin__int_ops)"),
        ("CREATE INDEX ON t (word text_pattern_ops)", "word > 'k9998'", "(word)"),
        ('CREATE INDEX ON t (word COLLATE "POSIX")', "word = 'k7'", "(word)"),
        ("SELECT", "(doc ->> 'n')::int = 7", None),
        ("SELECT", "abs(tags[1] - 500) < 2", None),
    ],
)
def test_only_an_index_that_works_and_is_safe_is_advised(session, setup, condition, fix):
    session.execute(f"""
        CREATE TABLE t AS SELECT ARRAY[g] AS tags, 'k' || g AS word, jsonb_build_object('n', g) doc
        FROM generate_series(1, 30000) g; {setup}; ANALYZE t""")
    query = f"SELECT * FROM t WHERE {condition}"
    found = session.explain_json("NARRATE rule, ANALYZE, TIMING off", query)["Lantern"]["Findings"]
    expected = [f"CREATE INDEX CONCURRENTLY ON public.t {fix}"] if fix else []
    assert [statement for it in found for statement in it["Fix"]] == expected


def test_a_parallel_plan_keeps_its_note_on_a_wrong_estimate():
    (report,) = saved.narrate("""
Gather  (cost=0.00..9.00 rows=30 width=4) (actual time=0.1..9.0 rows=3000 loops=1)
  Workers Planned: 2
  Workers Launched: 2
  ->  Parallel Seq Scan on t  (cost=0.00..9.00 rows=10 width=4) (actual time=0..8 rows=1000 loops=3)
Execution Time: 9.1 ms""")
    assert "expected 10 rows in each process from step 1, and got 100 times" in report.notes[0]
