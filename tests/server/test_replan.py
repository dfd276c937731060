"""Planning a statement again, with hypothetical indexes and other settings."""

import json
import re
from threading import Thread

import pytest

from lantern import saved
from support.command import lantern
from support.workers import eventually

TABLES = """
    CREATE EXTENSION pg_trgm;
    CREATE TABLE t AS SELECT g AS n, md5(g::text) AS s, ARRAY[g] AS tags, point(g, g) AS p,
                             g % 100 = 0 AS rare, now() AS at FROM generate_series(1, 30000) g;
    CREATE TABLE parted (k int, n int) PARTITION BY LIST (k);
    CREATE TABLE one PARTITION OF parted FOR VALUES IN (1);
    CREATE TABLE two (n int, k int); ALTER TABLE parted ATTACH PARTITION two FOR VALUES IN (2);
    INSERT INTO parted SELECT n % 2 + 1, n FROM t"""
SLOW = "SELECT * FROM t WHERE n = 7"


@pytest.fixture(scope="module")
def tables(module_db):
    module_db.execute(TABLES)
    module_db.execute("VACUUM ANALYZE")
    return module_db


@pytest.fixture
def db(tables):
    return tables.connect(options="-c jit=off -c max_parallel_workers_per_gather=0")


def replan(db, statement, *indexes, settings=()):
    indexes = [f"CREATE INDEX ON {it}" for it in indexes]
    request = {"statement": statement, "indexes": indexes, "settings": settings}
    return json.loads(db.value("SELECT lantern.replan(%s)", json.dumps(request)))


def report(db, query, options="ANALYZE"):
    return db.explain_json(f"NARRATE rule, {options}", query)["Lantern"]


@pytest.mark.parametrize(
    ("index", "query"),
    [
        ("t (n)", SLOW),
        ("t (n DESC NULLS LAST)", "SELECT * FROM t ORDER BY n DESC NULLS LAST LIMIT 1"),
        ("t (upper(s))", "SELECT * FROM t WHERE upper(s) = 'A'"),
        ("t (s) WHERE rare", "SELECT * FROM t WHERE rare"),
        ("t (n) INCLUDE (s)", "SELECT s FROM t WHERE n < 5000"),
        ("t USING hash (s)", "SELECT * FROM t WHERE s = 'a'"),
        ("t USING gin (tags)", "SELECT * FROM t WHERE tags @> '{7}'"),
        ("t USING gin (s gin_trgm_ops)", "SELECT * FROM t WHERE s LIKE '%abcde%'"),
        ("t USING gist (p)", "SELECT * FROM t ORDER BY p <-> '(1,1)' LIMIT 1"),
        ("t USING brin (n)", "SELECT * FROM t WHERE n = 7 AND length(s || s || s) > 0"),
        ("parted (n)", "SELECT * FROM parted WHERE n = 7"),
    ],
)
def test_the_plan_is_that_with_the_real_index(db, index, query):
    def scans(plan):
        return re.findall(r'"Node Type": "([^"]*)"', json.dumps(plan))

    planned = replan(db, query, index)
    assert "<hypothetical 0>" in json.dumps(planned["plan"])
    db.execute(f"BEGIN; CREATE INDEX built ON {index}; ANALYZE t")  # For an expression.
    real = db.value(f"EXPLAIN (FORMAT JSON) {query}")
    size = db.value(
        "SELECT sum(pg_relation_size(oid)) FROM pg_class "
        " WHERE relname ~ 'built|_idx$' AND relnamespace = 'public'::regnamespace"
    )
    db.execute("ROLLBACK")
    assert scans(planned["plan"]) == scans(real)
    assert 1 / 3 < planned["sizes"][0] / float(size) < 3


@pytest.mark.parametrize(
    "index",
    [
        "t ((at::date))",
        "t (n) WHERE at < now()",
        "t (p)",
        "t (absent)",
        "t (ctid)",
        "t USING hash (n, s)",
        "t USING gin (tags DESC)",
        "t (n) INCLUDE ((n + 1))",
        "t (n); DROP TABLE t",
        "pg_stats (attname)",
    ],
)
def test_what_create_index_refuses_is_refused(db, index):
    assert "error" in replan(db, SLOW, index)
    assert not db.notices


@pytest.mark.parametrize("request_text", ["", "[]", "{}", '{"statement": 1}', '{"statement": ""}'])
def test_a_malformed_request_gets_an_error(db, request_text):
    assert "error" in json.loads(db.value("SELECT lantern.replan(%s)", request_text))


@pytest.mark.parametrize("text", ["DROP TABLE t", "SELECT 1; DELETE FROM t", "SELECT 1 INTO u"])
def test_only_one_plannable_statement_is_taken(db, text):
    assert "exactly one plan" in replan(db, text)["error"]


def test_nothing_runs_and_nothing_is_left(db):
    db.execute("BEGIN READ ONLY")
    assert "plan" in replan(db, "DELETE FROM t", "t (n)", settings=["enable_seqscan", "off"])
    assert db.value("SHOW enable_seqscan") == "on"
    assert not db.rows(
        "SELECT FROM pg_locks WHERE relation = 't'::regclass AND pid = pg_backend_pid()"
    )
    assert db.value(f"EXPLAIN {SLOW}").startswith("Seq Scan")
    assert db.value("SELECT count(*) FROM t") == 30000


def test_it_has_the_callers_rights(db):
    stranger = db.connect(user=db.create_role("LOGIN"))
    assert "permission denied" in replan(stranger, SLOW)["error"]
    assert (
        "permission denied"
        in replan(stranger, "SELECT 1", settings=["log_statement", "none"])["error"]
    )


def test_a_function_that_the_planner_runs_sees_no_hypothetical_index(db):
    db.execute(
        "CREATE FUNCTION pg_temp.seven() RETURNS int IMMUTABLE LANGUAGE plpgsql"
        " AS 'BEGIN RETURN (SELECT n FROM t WHERE n = 7); END'"
    )
    assert "plan" in replan(db, "SELECT * FROM t WHERE n = pg_temp.seven()", "t (n)")
    assert db.value("SELECT pg_temp.seven()") == 7


def test_slow_planning_costs_only_the_test(db):
    db.execute("""
        CREATE FUNCTION pg_temp.slow() RETURNS int IMMUTABLE LANGUAGE plpgsql AS $$ BEGIN
            PERFORM pg_sleep(600 * (nextval('calls') > 1)::int); RETURN 7;
        END $$;
        CREATE TEMP SEQUENCE calls; SET lantern.timeout = '4s'""")
    (found,) = report(db, "SELECT * FROM t WHERE n = pg_temp.slow()")["Findings"]
    assert found["Tested"] is None and "has not been built or tested" in found["Text"]
    assert not db.notices


def test_a_tested_index_is_told_with_its_costs(db):
    told = report(db, f"/* a; */ {SLOW}")
    (found,) = told["Findings"]
    assert told["Verdict"] == "fixable"
    assert found["Tested"]["Cost Before"] == db.explain_json("", SLOW)["Plan"]["Total Cost"]
    assert found["Tested"]["Cost After"] < 10
    assert "Planned, not built: the planner would use this index" in found["Text"]
    assert db.value("SELECT tested FROM lantern.findings(%s, true)", SLOW) == found["Tested"]


def test_the_explain_may_be_one_of_several_statements_or_have_variables(db):
    db.execute(f"SELECT 'é'; EXPLAIN (NARRATE rule, ANALYZE, FORMAT JSON) {SLOW};")
    assert db.cursor.fetchone()[0][0]["Lantern"]["Findings"][0]["Tested"]
    db.execute("""
        CREATE FUNCTION pg_temp.told(wanted int, OUT told json) LANGUAGE plpgsql AS $$ BEGIN
            EXPLAIN (NARRATE, ANALYZE, FORMAT JSON) SELECT * FROM t WHERE n = wanted INTO told;
        END $$""")
    assert db.value("SELECT pg_temp.told(7)")[0]["Lantern"]["Findings"][0]["Tested"]


def test_a_generic_plan(db):
    db.execute("""
        BEGIN; CREATE INDEX ON t (n); SET LOCAL plan_cache_mode = force_generic_plan;
        PREPARE q (int) AS SELECT * FROM t WHERE $1 IS NULL OR n = $1""")
    found = db.value("EXPLAIN (NARRATE rule, ANALYZE, FORMAT JSON) EXECUTE q(7)")[0]["Lantern"][
        "Findings"
    ][0]
    db.execute("ROLLBACK")
    assert (found["Code"], found["Fix"]) == (
        "generic_plan",
        ["SET plan_cache_mode = force_custom_plan"],
    )


@pytest.mark.parametrize(
    ("query", "options", "verdict"),
    [
        ("SELECT count(*) FROM t", "ANALYZE, TIMING off", "healthy"),
        ("SELECT * FROM t WHERE n < length(s)", "ANALYZE, TIMING off", "unexplained"),
        ("SELECT pg_sleep(0.05)", "ANALYZE", "unexplained"),
        ("SELECT count(*) FROM t", "COSTS", None),
    ],
)
def test_the_verdict(db, query, options, verdict):
    told = report(db, query, options)
    assert told["Verdict"] == verdict
    remarked = "something stands out" in told["Summary"] or "was waiting" in told["Summary"]
    assert remarked == (verdict == "unexplained")


@pytest.mark.parametrize("security", ["INVOKER", "DEFINER"])
def test_inside_a_function_only_the_callers_own_statements_are_seen(db, security):
    role = db.create_role("LOGIN")
    db.execute(f"""
        CREATE OR REPLACE FUNCTION find(int) RETURNS text SECURITY {security} LANGUAGE plpgsql AS
            'BEGIN RETURN (SELECT max(s) FROM t WHERE n = $1); END';
        GRANT SELECT ON t TO {role}""")
    told = report(db.connect(user=role), "SELECT find(g) FROM generate_series(1, 40) g")
    db.execute(f"REVOKE ALL ON t FROM {role}")
    if security == "DEFINER":
        assert "max(s)" not in json.dumps(told) and told["Verdict"] != "healthy"
    else:
        found = told["Findings"][0]
        assert (found["Code"], found["Relation"]) == ("slow_function", "public.t")
        assert found["Fix"] == ["CREATE INDEX CONCURRENTLY ON public.t (n)"] and found["Tested"]
        assert "WHERE n = $1" in found["Text"] and "40 times" in found["Text"]


@pytest.mark.parametrize("extension", ["lantern CASCADE", "hypopg", None])
def test_the_command_uses_what_the_server_has(db, server, extension):
    if extension == "hypopg" and not (server.postgres.extensions / "hypopg.control").exists():
        pytest.skip("this server has no HypoPG; conda-forge does not build it")
    db.execute("DROP EXTENSION lantern")
    try:
        db.execute(f"CREATE EXTENSION {extension}" if extension else "SELECT")
        told = lantern("explain", "-d", db.dsn, "-a", "-f", "json", SLOW)
    finally:
        db.execute("DROP EXTENSION IF EXISTS hypopg; CREATE EXTENSION IF NOT EXISTS lantern")
    (found,) = json.loads(told.stdout)["Findings"]
    assert bool(found["Tested"]) == bool(extension)
    assert ("has not been built or tested" in found["Text"]) != bool(extension)


def test_waiting_for_a_lock_is_called_that(db):
    holder = db.connect()
    holder.execute("BEGIN; SELECT FROM one WHERE n = 2 FOR UPDATE")
    blocked = "SELECT count(*) FROM pg_locks WHERE NOT granted"

    def release():
        eventually(lambda: holder.value(blocked))
        holder.execute("SELECT pg_sleep(0.3); ROLLBACK")

    (releasing := Thread(target=release)).start()
    told = report(db, "SELECT * FROM (SELECT * FROM one LIMIT 1 FOR UPDATE) s")
    releasing.join()
    assert told["Verdict"] == "unexplained" and "of that was waiting" in told["Summary"]
    assert "step" not in told["Summary"].partition(" No cure")[0]


@pytest.mark.parametrize("form", ["text", "json"])
def test_serialising_is_called_that(db, form):
    if db.major < 17:
        pytest.skip("SERIALIZE came with version 17")
    db.execute(
        "CREATE TEMP TABLE wide AS SELECT repeat(md5(g::text), 30000)"
        " FROM generate_series(1, 200) g"
    )
    options = f"ANALYZE, SERIALIZE, FORMAT {form}"
    told = str(db.explain(f"NARRATE rule, {options}", "TABLE wide"))
    plan = db.explain(options, "TABLE wide")
    (pasted,) = saved.narrate("\n".join(plan) if form == "text" else json.dumps(plan[0]))
    assert all("of that was turning the rows into" in it for it in (told, pasted.summary))


def test_the_costliest_nested_statement_is_told_under_its_step(db):
    db.execute("""CREATE FUNCTION pg_temp.pick(int) RETURNS text LANGUAGE plpgsql AS
        'BEGIN RETURN (SELECT s FROM t WHERE n > $1 ORDER BY random() LIMIT 1); END'""")
    told = report(db, "SELECT pg_temp.pick(g) FROM generate_series(1, 20) g")
    (step,), found = told["Steps"], told["Findings"][0]
    assert "20 times" in step["Text"] and "(1) Read all of t" in step["Text"]
    assert (found["Code"], found["Step"]) == ("slow_function", 1) and "TABLESAMPLE" in found["Text"]


@pytest.mark.parametrize("query", ["SELECT count(*) > 0 FROM t", "SELECT max(n) FROM t"])
def test_needless_work_in_parallel_workers_is_not_healthy(db, query):
    db.execute("""
        SET max_parallel_workers_per_gather = 2; SET min_parallel_table_scan_size = 0;
        SET parallel_setup_cost = 0""")
    told = db.explain_json("NARRATE rule, ANALYZE, TIMING off", query)
    assert told["Plan"]["Partial Mode"] == "Finalize"
    assert told["Lantern"]["Verdict"] != "healthy"


def test_a_trigger_with_a_slow_statement_is_told_once(db):
    db.execute("""
        CREATE TEMP TABLE events (n int);
        CREATE FUNCTION pg_temp.look() RETURNS trigger LANGUAGE plpgsql AS
            'BEGIN PERFORM FROM t WHERE t.n = NEW.n; RETURN NEW; END';
        CREATE TRIGGER look AFTER INSERT ON events FOR EACH ROW EXECUTE FUNCTION pg_temp.look()""")
    (found,) = report(db, "INSERT INTO events SELECT generate_series(1, 60)")["Findings"]
    assert found["Code"] == "slow_trigger"
    assert found["Fix"] == ["CREATE INDEX CONCURRENTLY ON public.t (n)"]
