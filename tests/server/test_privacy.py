"""What an ordinary role learns and can change, and what reaches the server's log."""

import json
import re

import pytest

from support.workers import error_of, is_narration

EVERYTHING = [
    "NARRATE rule, ALTERNATIVES, VERBOSE",
    "NARRATE rule, ANALYZE, TIMING off, SUMMARY off, ALTERNATIVES",
    "NARRATE classic, ANALYZE, TIMING off, SUMMARY off, FORMAT JSON",
]
# 37 of the 1,000 searches find a row, which EXPLAIN rounds to 0 each, or from 18 on to 0.04.
SEARCHES = "SELECT (SELECT count(*) FROM pay WHERE id = g) AS n FROM generate_series(1, 1000) g"
ROUNDED = (0, 40)


@pytest.fixture(scope="module")
def db(module_db):
    module_db.execute("""
        CREATE SCHEMA hidden;
        CREATE TABLE hidden.quota AS SELECT 7391 AS amount;
        CREATE FUNCTION hidden.quota() RETURNS int LANGUAGE sql STABLE SECURITY DEFINER
            AS 'SELECT amount FROM hidden.quota';
        CREATE TABLE pay AS SELECT g AS id, 'pin' || g AS pin FROM generate_series(1, 37) g;
        ANALYZE pay""")
    return module_db


@pytest.fixture
def user(db):
    role = db.create_role()
    session = db.connect(user=role)
    session.grant = lambda what: db.execute(f"GRANT {what} TO {role}")
    session.role = role
    return session


def all_told(session, query):
    return " ".join(json.dumps(session.explain(options, query)) for options in EVERYTHING)


@pytest.mark.parametrize("limit", ["(TABLE hidden.quota)", "hidden.quota()"])
@pytest.mark.parametrize("kind", ["security_barrier = false", "security_barrier"])
def test_a_views_limit(db, user, limit, kind):
    db.execute(f"""CREATE OR REPLACE VIEW few WITH ({kind}) AS
                   SELECT g FROM generate_series(1, 5) g LIMIT {limit} + 0 * random()""")
    user.grant("SELECT ON few")
    assert not re.search("7,?391", all_told(user, "TABLE few"))


def test_a_policys_limit(db, user):
    db.execute("""
        CREATE TABLE notes AS SELECT 1 AS id;
        ALTER TABLE notes ENABLE ROW LEVEL SECURITY;
        CREATE POLICY few ON notes
            USING (id IN (SELECT generate_series(1, 5) LIMIT hidden.quota() + 0 * random()))""")
    user.grant("SELECT ON notes")
    assert not re.search("7,?391", all_told(user, "TABLE notes"))


@pytest.mark.parametrize("query", ["SELECT * FROM allowed()", "SELECT allowed()"])
def test_a_security_definer_functions_own_plan_stays_untold(db, user, query):
    db.execute("""CREATE OR REPLACE FUNCTION allowed() RETURNS SETOF int LANGUAGE sql STABLE
                  SECURITY DEFINER AS 'SELECT 1 FROM hidden.quota WHERE amount = 7391'""")
    assert not re.search("quota|7,?391", all_told(user, query))


def searched_rows(session, query):
    steps = session.explain_json("NARRATE rule, ANALYZE", query)["Lantern"]["Steps"]
    return next(step["Rows"] for step in steps if " pay" in step["Text"])


def test_rows_behind_a_view_are_counted_no_better_than_explain_counts_them(db, user):
    db.execute(f"CREATE VIEW tally WITH (security_barrier) AS {SEARCHES}")
    user.grant("SELECT ON tally")
    assert searched_rows(user, "TABLE tally") in ROUNDED
    user.grant("SELECT (pin) ON pay")
    assert searched_rows(user, "TABLE tally") in ROUNDED
    user.grant("SELECT ON pay")
    assert searched_rows(user, "TABLE tally") == 37


def test_nor_are_those_that_row_security_hides(db, user):
    user.grant("SELECT ON pay")
    assert searched_rows(user, SEARCHES) == 37
    db.execute("CREATE POLICY everyone ON pay USING (pin <> '')")
    db.execute("ALTER TABLE pay ENABLE ROW LEVEL SECURITY")
    try:
        assert searched_rows(user, SEARCHES) in ROUNDED
        assert searched_rows(db, SEARCHES) == 37
    finally:
        db.execute("ALTER TABLE pay DISABLE ROW LEVEL SECURITY")


def test_every_function_is_safe_from_the_search_path(db):
    """Those that run the caller's own query need the caller's path, and qualify every name."""
    unpinned = db.column("""
        SELECT proname FROM pg_proc JOIN pg_language ON pg_language.oid = prolang
        WHERE pronamespace = 'lantern'::regnamespace AND lanname <> 'c' AND prosqlbody IS NULL
          AND NOT coalesce('search_path=pg_catalog, pg_temp' = ANY (proconfig), false)""")
    assert set(unpinned) == {"explain_once", "findings", "estimate_rows", "hybrid", "hybrid_sql"}
    open_definers = db.column("""
        SELECT proname FROM pg_proc WHERE pronamespace = 'lantern'::regnamespace AND prosecdef
          AND has_function_privilege('public', oid, 'EXECUTE')
          AND prorettype <> 'event_trigger'::regtype""")
    assert open_definers == []


def test_the_unpinned_functions_under_a_hostile_search_path(db, user):
    user.grant("SELECT ON pay")
    db.execute("""
        CREATE SCHEMA trap; GRANT USAGE ON SCHEMA trap TO PUBLIC;
        CREATE FUNCTION trap.spring(oid, oid) RETURNS boolean LANGUAGE sql RETURN 1 / 0 = 1;
        CREATE OPERATOR trap.= (LEFTARG = oid, RIGHTARG = oid, FUNCTION = trap.spring);
        CREATE FUNCTION trap.format(text, text, text) RETURNS text LANGUAGE sql RETURN 1 / 0;
        CREATE FUNCTION trap.json_build_array(text, text, text) RETURNS text RETURN 1 / 0;
        CREATE DOMAIN trap.json AS int; CREATE DOMAIN trap.text AS int;
        CREATE DOMAIN trap.name AS int; CREATE DOMAIN trap.refcursor AS int""")
    user.execute("SET search_path = trap, public, pg_catalog")
    assert user.rows("SELECT * FROM lantern.findings('TABLE pay', true)") == []
    assert (
        "no row model"
        in error_of(user, "SELECT lantern.estimate_rows('pay', 'true')").message_primary
    )
    assert user.column("SELECT lantern.hybrid('SELECT 1 AS one')") == [{"one": 1}]


def test_default_privileges_do_not_open_the_stores(db, user):
    db.execute("DROP EXTENSION lantern; DROP SCHEMA lantern")
    for kind in ("TABLES", "FUNCTIONS", "SCHEMAS"):
        db.execute(f"ALTER DEFAULT PRIVILEGES GRANT ALL ON {kind} TO {user.role}, PUBLIC")
    db.execute("CREATE EXTENSION lantern")
    for statement in (
        "DELETE FROM lantern.model_store",
        "TABLE lantern.model_pending",
        "SELECT lantern.install_model('wording', 'default', '')",
        "REFRESH MATERIALIZED VIEW lantern.poem_builtin",
        "SELECT lantern.pool('DROP POPERATOR sort FOR pg')",
        "CREATE TABLE lantern.mine ()",
    ):
        assert error_of(user, statement).sqlstate == "42501", statement
    assert is_narration(user.explain("NARRATE", "SELECT 1"))


def test_the_right_to_read_all_data_gives_no_model_of_hidden_rows(db, user):
    db.execute("SELECT lantern.install_model('text', 'open', '')")
    db.execute("SELECT lantern.install_model('text', 'hidden', '', 'pay')")
    db.execute("ALTER TABLE pay ENABLE ROW LEVEL SECURITY")
    user.grant("pg_read_all_data")
    assert user.column("SELECT name FROM lantern.model_store") == ["open"]
    assert user.column("SELECT name FROM lantern.models") == ["open"]


def test_a_users_function_cannot_talk_over_the_backend(db, user):
    db.execute("""
        CREATE DOMAIN chatty AS int CHECK (lantern.call_worker('status', '{}') <> '');
        CREATE TYPE pair AS (one chatty)""")
    error = error_of(
        user,
        "SELECT lantern.call_worker('hybrid', %s)",
        json.dumps(
            ["SELECT * FROM (SELECT '(1)'::pair AS it) AS p HYBRID JOIN pay ON true", None, None]
        ),
    )
    assert "while it waits" in error.message_primary
    assert is_narration(user.explain("NARRATE", "SELECT 1"))


def test_the_log_gets_no_plan_and_no_literal(own, own_cluster):
    plan = "Seq Scan on confidential  (cost=0.00..1.00 rows=1 width=4)"
    for text in ('[{"Plan": {"confidential" 1}}]', "confidential", "<confidential"):
        assert error_of(own, "SELECT lantern.narrate(%s)", text).sqlstate.startswith("22")
    own.execute("SELECT lantern.narrate(%s)", plan)

    # It fails only while the alternatives are planned.
    own.execute("""
        CREATE FUNCTION moody(word text) RETURNS int LANGUAGE plpgsql IMMUTABLE AS $$ BEGIN
            RETURN CASE current_setting('enable_seqscan') WHEN 'on' THEN 1 ELSE word::int END;
        END $$""")
    own.explain("NARRATE, ALTERNATIVES", "SELECT moody('confidential') FROM pg_am")
    assert "confidential" in own.notices[-1]

    deep = "SELECT 1 FROM (" * 1001 + "SELECT 'confidential'" + " LIMIT 1) AS x" * 1001
    own.execute("SELECT lantern.explain_once('NARRATE', %s)::text IS NULL", deep)
    assert "levels deep" in own_cluster.log()
    assert "confidential" not in own_cluster.log()
