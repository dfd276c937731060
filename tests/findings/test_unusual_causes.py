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


def test_a_pattern_on_several_columns_gets_trigrams(session):
    session.execute(f"{ROWS} CREATE EXTENSION pg_trgm")
    (fix,) = first(session, "SELECT * FROM t WHERE state || ' ' || mail ILIKE '%u7777%'")["Fix"]
    assert fix.endswith("USING gin (((state || ' ') || mail) public.gin_trgm_ops)")


def test_no_index_is_advised_where_a_policy_s_function_takes_the_time(session):
    role = session.create_role()
    session.execute(f"""{ROWS} GRANT SELECT ON t TO {role};
        CREATE FUNCTION mine(int) RETURNS bool STABLE SECURITY DEFINER LANGUAGE plpgsql
            AS 'BEGIN RETURN EXISTS (SELECT FROM t WHERE id = $1 AND id < 99); END';
        UPDATE t SET state = 'open' WHERE id % 5 = 0; ANALYZE t;
        ALTER TABLE t ENABLE ROW LEVEL SECURITY; CREATE POLICY own ON t USING (mine(id));
        SET ROLE {role}""")
    told = session.explain_json("NARRATE rule, ANALYZE", "SELECT * FROM t WHERE state = 'open'")
    session.execute("RESET ROLE; DROP TABLE t")
    (found,) = told["Lantern"]["Findings"]
    assert (found["Code"], found["Fix"]) == ("slow_function", []) and "own" in found["Text"]


def test_a_join_of_two_foreign_servers(session):
    where = session.connection.info
    session.execute(f"{ROWS} CREATE EXTENSION postgres_fdw")
    for name in ("one", "other"):
        session.execute(f"""CREATE SERVER {name} FOREIGN DATA WRAPPER postgres_fdw
                OPTIONS (host '{where.host}', port '{where.port}', dbname '{where.dbname}');
            CREATE USER MAPPING FOR CURRENT_USER SERVER {name};
            CREATE FOREIGN TABLE {name} (id int) SERVER {name} OPTIONS (table_name 't')""")
    found = first(session, "SELECT * FROM one JOIN other ON one.id = other.id + 39990")
    assert found["Code"] == "not_pushed_down" and "both tables" in found["Text"]


def extension(session, name):
    if not session.value("SELECT count(*) FROM pg_available_extensions WHERE name = %s", name):
        pytest.skip(f"this server has no {name}")
    session.execute(f"CREATE EXTENSION {name}")


def test_pgvector_s_approximate_index_is_only_suggested(session):
    extension(session, "vector")
    session.execute("""CREATE TABLE t AS SELECT g, ARRAY[g, g % 7, 1]::vector(3) AS v
        FROM generate_series(1, 30000) g; ANALYZE t""")
    found = first(session, "SELECT g FROM t ORDER BY v <=> '[1,2,3]' LIMIT 5")
    assert found["Fix"] == [] and "hnsw" in found["Text"] and "vector_cosine_ops" in found["Text"]


@pytest.mark.parametrize(
    "rest",
    [
        "WHERE ST_DWithin(place, ST_MakePoint(5, 5), 2)",
        "ORDER BY place <-> 'POINT(5 5)'::geometry LIMIT 3",
    ],
)
def test_postgis_gets_gist(session, rest):
    extension(session, "postgis")
    session.execute("""CREATE TABLE t AS SELECT g, ST_MakePoint(g % 200, g / 200) AS place
        FROM generate_series(1, 30000) g; ANALYZE t""")
    found = first(session, f"SELECT g FROM t {rest}")
    assert found["Fix"] == ["CREATE INDEX CONCURRENTLY ON public.t USING gist (place)"]
    assert found["Tested"]


SHAPES = {
    "keyset_paging": "SELECT * FROM t WHERE id > 39000 OR (id = 39000 AND tenant > 3)"
    " ORDER BY id LIMIT 5",
    "or_across_tables": "SELECT * FROM t JOIN t u USING (id) WHERE t.mail = 'u7' OR u.tenant = -1",
    "count_for_exists": "SELECT count(*) > 0 FROM t",
    "distinct_few_values": "SELECT DISTINCT state FROM t",
    "latest_per_group": "SELECT DISTINCT ON (state) * FROM t ORDER BY state, id DESC",
    "page_total": "SELECT *, count(*) OVER () FROM t LIMIT 5",
    "cte_fence": "WITH w AS MATERIALIZED (TABLE t) SELECT * FROM w WHERE id = 7",
    "distinct_over_join": "SELECT DISTINCT t.tenant FROM t JOIN t u ON u.id = t.id",
    "aggregate_over_join": "SELECT t.mail, count(u.id) FROM t LEFT JOIN t u ON u.id = t.id"
    " GROUP BY 1 ORDER BY 1 LIMIT 5",
    "grouped_subquery": "SELECT * FROM t JOIN (SELECT mail, count(*) FROM t GROUP BY 1) g"
    " USING (mail) WHERE id = 7",
}


@pytest.mark.parametrize("code", SHAPES)
def test_a_saved_plan_shows_the_shape(session, code):
    session.execute(ROWS)
    (report,) = saved.narrate(
        "\n".join(session.explain("ANALYZE, VERBOSE, TIMING off", SHAPES[code]))
    )
    assert [(it.fix, it.rewrite) for it in report.findings if it.code == code] == [((), "")]
