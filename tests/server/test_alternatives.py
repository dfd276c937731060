"""EXPLAIN (NARRATE, ALTERNATIVES)."""

import json
import re
from threading import Timer

import pytest

from support.command import lantern
from support.workers import error_of

WIDE_RANGE = "SELECT * FROM orders WHERE id > 10"
JOIN = "SELECT * FROM orders JOIN shops ON shops.id = orders.shop"
PLANNER_SETTINGS = "SELECT name, setting FROM pg_settings WHERE name ~ '^enable_|per_gather'"


@pytest.fixture(scope="module")
def tables(module_db):
    module_db.execute("""
        CREATE TABLE orders AS SELECT g AS id, g % 50 AS shop FROM generate_series(1, 20000) g;
        CREATE TABLE shops AS SELECT g AS id, 'shop ' || g AS name FROM generate_series(0, 49) g;
        ALTER TABLE orders ADD PRIMARY KEY (id);
        ANALYZE""")
    return module_db


@pytest.fixture
def db(tables):
    return tables.connect()


def alternatives(db, query, options=""):
    told = db.explain_json(f"NARRATE rule, ALTERNATIVES {options}", query)["Lantern"][
        "Alternatives"
    ]
    assert not db.notices
    return told


def cost(db, query, *settings):
    session = db.connect(options=" ".join(f"-c {setting}=off" for setting in settings))
    return f"{session.explain_json('', query)['Plan']['Total Cost']:,.0f}"


def test_why_not_my_index(db):
    (told,) = alternatives(db, WIDE_RANGE)
    assert told.startswith("Without sequential scans, the estimated cost is")
    assert f"{cost(db, WIDE_RANGE, 'enable_seqscan')} instead of {cost(db, WIDE_RANGE)}." in told
    assert "orders_pkey" in told
    assert told in db.narrate(WIDE_RANGE, "ALTERNATIVES")


def test_why_a_hash_join(db):
    join, scans = alternatives(db, JOIN)
    assert re.match("Without hash joins.*with a merge join instead of a hash join", join)
    assert cost(db, JOIN, "enable_hashjoin") in join
    assert "no other way to read orders and shops than by sequential scans" in scans


def test_a_method_without_a_rival(db):
    (told,) = alternatives(db, "SELECT * FROM generate_series(1, 9) g ORDER BY -g")
    assert "no way to do without full sorts" in told


def test_nothing_to_choose(db):
    assert "none of the methods" in alternatives(db, "SELECT 1")[0]


@pytest.mark.parametrize("ending", ["", "LIMIT 15000"])
@pytest.mark.parametrize("setting", ["enable_tidscan", "enable_seqscan"])
def test_a_penalty_is_never_shown_as_a_cost(db, setting, ending):
    db.execute(f"SET {setting} = off")
    told = " ".join(alternatives(db, f"{JOIN} WHERE orders.id > 10 {ending}"))
    assert max(int(n.replace(",", "")) for n in re.findall(r"\d[\d,]*", f"0 {told}")) < 100_000


def test_one_table_can_use_its_index_though_another_has_none(db):
    told = alternatives(db, f"{JOIN} WHERE orders.id > 10")[0]
    assert told.startswith("With as few sequential scans as possible")
    assert "orders_pkey" in told
    assert re.search(r"cost.* [\d,]+ instead of [\d,]+\.", told)


def test_costs_off_leaves_out_the_figures(db):
    (told,) = alternatives(db, WIDE_RANGE, ", COSTS off")
    assert "cost is higher." in told
    assert not re.search(r"\d", told)


@pytest.mark.parametrize(
    "statement",
    [
        "EXECUTE wide(10)",
        "CREATE TABLE copied AS EXECUTE wide(10)",
        f"CREATE TABLE copied AS {WIDE_RANGE}",
    ],
)
def test_statements_that_cannot_simply_be_explained_again(db, statement):
    db.execute("PREPARE wide(int) AS SELECT * FROM orders WHERE id > $1")
    assert alternatives(db, statement, ", ANALYZE") == alternatives(db, WIDE_RANGE)


def test_a_generic_plan_is_compared_with_generic_plans_and_stays_cached(db):
    db.execute("SET plan_cache_mode = force_generic_plan")
    db.execute("PREPARE wide(int) AS SELECT * FROM orders WHERE id > $1")
    before = db.explain("", "EXECUTE wide(1)")
    assert alternatives(db, "EXECUTE wide(1)") == alternatives(db, "EXECUTE wide(19999)")
    assert db.explain("", "EXECUTE wide(1)") == before


@pytest.fixture
def troubled(db):
    """A query that does `action` while it is planned without sequential scans."""

    def query(action):
        db.execute(f"""
            CREATE FUNCTION pg_temp.bound() RETURNS int IMMUTABLE LANGUAGE plpgsql AS $$
            BEGIN
                IF current_setting('enable_seqscan') = 'off' THEN {action}; END IF;
                RETURN 10;
            END $$""")
        return "SELECT * FROM orders WHERE id > pg_temp.bound()"

    settings = db.rows(PLANNER_SETTINGS)
    yield query
    assert db.rows(PLANNER_SETTINGS) == settings


def test_an_error_costs_only_the_alternatives(db, troubled):
    query = troubled("RAISE 'trouble'")
    db.execute("BEGIN")
    rows = db.column(f"EXPLAIN (ANALYZE, NARRATE rule, ALTERNATIVES) {query}")
    assert "19,990" in rows[0]
    assert "could not plan the alternatives: trouble" in db.notices[0]


def test_a_cancel_restores_the_settings(db, troubled):
    query = troubled("PERFORM pg_sleep(30)")
    Timer(0.3, db.connection.cancel).start()
    assert error_of(db, f"EXPLAIN (NARRATE, ALTERNATIVES) {query}").sqlstate == "57014"


@pytest.mark.parametrize(
    "query", [WIDE_RANGE, JOIN, "SELECT shop FROM orders GROUP BY 1 ORDER BY 1"]
)
def test_the_command_tells_the_same(db, query):
    told = lantern("explain", "-d", db.dsn, "--alternatives", "-f", "json", query)
    assert json.loads(told.stdout)["Alternatives"] == alternatives(db, query)
