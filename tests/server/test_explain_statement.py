"""EXPLAIN (NARRATE) as a statement: its options, its output, and how often it runs."""

import json
import re

import pytest

from support.workers import error_of, is_narration


@pytest.fixture(scope="module")
def db(module_db):
    module_db.execute("CREATE TABLE items AS SELECT g AS id FROM generate_series(1, 100) g")
    module_db.execute("CREATE TABLE ledger (id int); CREATE SEQUENCE runs; ANALYZE")
    return module_db


def without_ours(value):
    if isinstance(value, list):
        return [without_ours(item) for item in value]
    if isinstance(value, dict):
        return {k: without_ours(v) for k, v in value.items() if k not in ("Narration", "Lantern")}
    return value


@pytest.mark.parametrize(
    ("options", "message", "hint"),
    [
        ("NARRATE loudly", 'option NARRATE: "loudly"', "rule, neural or classic"),
        ("NARRATE, PLAN maybe", 'option PLAN: "maybe"', "on or off"),
        ("PLAN", "PLAN requires NARRATE", "(NARRATE, PLAN)"),
        ("ADVICE off", "ADVICE requires NARRATE", "NARRATE"),
        ("NARRATE off, DEFINITIONS", "DEFINITIONS requires NARRATE", "NARRATE"),
        ("ALTERNATIVES", "ALTERNATIVES requires NARRATE", "NARRATE"),
        ("NARRATE, FORMAT YAML", 'format "yaml"', "FORMAT JSON"),
        ("FORMAT XML, NARRATE", 'format "xml"', "FORMAT JSON"),
        ("NARATE", 'unrecognized EXPLAIN option "narate"', "meant NARRATE"),
        ("NARRATE, ALTERNATIVE", 'option "alternative"', "meant ALTERNATIVES"),
        ("NARRATE, NONSENSE", 'unrecognized EXPLAIN option "nonsense"', ""),
    ],
)
def test_a_bad_option_is_refused_before_anything_runs(db, options, message, hint):
    before = db.value("SELECT nextval('runs')")
    error = error_of(db, f"EXPLAIN (ANALYZE, {options}) SELECT nextval('runs')")
    assert message in error.message_primary
    assert hint in (error.message_hint or "")
    assert error.statement_position
    assert db.value("SELECT nextval('runs')") == before + 1


@pytest.mark.parametrize("value", ["", "on", "true", "1", "auto", "rule", "neural", "'RULE'"])
def test_ways_to_ask(db, value):
    assert is_narration(db.explain(f"NARRATE {value}", "TABLE items"))


@pytest.mark.parametrize("value", ["off", "false", "0"])
def test_narrate_off_is_plain_explain(db, value):
    assert db.explain(f"NARRATE {value}", "TABLE items") == db.explain("", "TABLE items")


def test_the_wording_setting_is_the_default(db):
    session = db.connect(options="-c lantern.wording=classic")
    classic = db.explain("NARRATE classic", "TABLE items")
    assert session.explain("NARRATE", "TABLE items") == classic
    assert session.explain("NARRATE rule", "TABLE items") != classic


def test_width(db):
    session = db.connect(options="-c lantern.width=40")
    assert max(map(len, session.explain("NARRATE", "TABLE items"))) <= 40


def test_plan_appends_the_plain_plan(db):
    narration, plain = db.explain("NARRATE rule", "TABLE items"), db.explain("", "TABLE items")
    assert db.explain("NARRATE rule, PLAN", "TABLE items") == [*narration, "", *plain]


@pytest.mark.parametrize(
    "options",
    ["COSTS off", "VERBOSE, SETTINGS", "ANALYZE, TIMING off, SUMMARY off, BUFFERS off"],
)
def test_json_is_postgresqls_own_document(db, options):
    query = "SELECT id, 'a\"\n  }' FROM items WHERE id IN (SELECT 1) ORDER BY 1"
    narrated = db.explain_json(f"NARRATE, {options}", query)
    assert list(narrated["Plan"])[:2] == ["Node Type", "Narration"]
    assert narrated["Lantern"]["Steps"]
    assert without_ours(narrated) == db.explain_json(options, query)


def test_annotate_narrates_json_only(db):
    session = db.connect(options="-c lantern.annotate=on")
    assert "Lantern" in session.explain_json("COSTS off", "TABLE items")
    assert "Lantern" not in session.explain_json("NARRATE off", "TABLE items")
    assert session.explain("", "TABLE items") == db.explain("", "TABLE items")


def test_summary_off_hides_the_times_only_from_the_plan(db):
    options = "ANALYZE, TIMING off, SUMMARY off, BUFFERS off"
    plain = db.explain(options, "TABLE items")
    assert db.explain(f"NARRATE, PLAN, {options}", "TABLE items")[-len(plain) - 1 :] == ["", *plain]
    assert "planning" in db.narrate("TABLE items", "ANALYZE, SUMMARY off")


def test_a_literal_that_looks_like_a_summary_line_is_left_alone(db):
    query = "SELECT 1 FROM items WHERE id::text = 'x\nExecution Time: 5.000 ms\ny'"
    assert "Execution Time: 5.000 ms" in db.explain("ANALYZE, NARRATE, PLAN, SUMMARY off", query)


def test_our_own_time_is_not_execution_time(db):
    """Planning the alternatives folds this function again, inside EXPLAIN's stopwatch."""
    db.execute("""CREATE FUNCTION slow() RETURNS int IMMUTABLE LANGUAGE plpgsql
                  AS 'BEGIN PERFORM pg_sleep(0.3); RETURN 1; END'""")
    options, query = "ANALYZE, NARRATE, ALTERNATIVES", "SELECT slow() FROM items"
    document = db.explain_json(options, query)
    told = document["Lantern"]["Other Time"] + sum(s["Time"] for s in document["Lantern"]["Steps"])
    assert document["Execution Time"] < 300 <= document["Planning Time"]
    assert told == pytest.approx(document["Execution Time"], abs=0.002)
    last = db.explain(f"{options}, PLAN", query)[-1]
    assert float(re.fullmatch(r"Execution Time: ([\d.]+) ms", last)[1]) < 300


@pytest.mark.parametrize("extra", ["", ", PLAN", ", FORMAT JSON", ", ALTERNATIVES"])
@pytest.mark.parametrize(
    ("analyze", "statement", "runs"),
    [
        ("off", "SELECT nextval('runs')", 0),
        ("on", "SELECT nextval('runs')", 1),
        ("on", "SELECT * FROM items LIMIT nextval('runs')", 1),
        ("on", "INSERT INTO ledger SELECT nextval('runs')", 1),
        ("on", "CREATE TABLE copied AS SELECT nextval('runs')", 1),
        ("on", "DECLARE c CURSOR FOR SELECT nextval('runs')", 1),
        ("off", "EXECUTE by_id(nextval('runs'))", 1),
        ("on", "CREATE TABLE copied AS EXECUTE by_id(nextval('runs'))", 1),
    ],
)
def test_the_statement_runs_as_often_as_under_plain_explain(db, analyze, statement, runs, extra):
    db.execute("DEALLOCATE ALL; PREPARE by_id(bigint) AS SELECT * FROM items WHERE id = $1")
    db.notices.clear()
    before = db.value("SELECT nextval('runs')")
    rows = db.explain(f"ANALYZE {analyze}, NARRATE rule{extra}", statement)
    assert db.value("SELECT nextval('runs')") == before + runs + 1
    assert "1. " in json.dumps(rows)
    assert not db.notices


def test_statements_inside_the_statement_are_not_mistaken_for_it(db):
    db.execute("""
        CREATE FUNCTION busy() RETURNS int IMMUTABLE LANGUAGE plpgsql
        AS 'BEGIN RETURN (SELECT count(*) FROM ledger); END';
        CREATE FUNCTION explains(options text) RETURNS text LANGUAGE plpgsql AS $$
        DECLARE line text; told text := '';
        BEGIN
            FOR line IN EXECUTE format('EXPLAIN (%s) TABLE ledger', options) LOOP
                told := told || line;
            END LOOP;
            RAISE NOTICE '%', told;
            RETURN told;
        END $$""")
    db.notices.clear()
    query = "SELECT busy(), explains('ANALYZE'), explains('NARRATE rule') FROM items LIMIT 1"
    narration = db.narrate(query, "ANALYZE")
    assert "items" in narration
    assert "ledger" not in narration
    plain, narrated = db.notices
    assert "Seq Scan on ledger" in plain
    assert is_narration([narrated])
    assert "items" not in narrated


def test_a_cached_explain_keeps_its_options(db):
    db.execute("""
        CREATE FUNCTION first_line() RETURNS text LANGUAGE plpgsql AS $$
        DECLARE line text;
        BEGIN FOR line IN EXPLAIN (NARRATE rule) TABLE items LOOP RETURN line; END LOOP; END $$""")
    expected = db.explain("NARRATE rule", "TABLE items")[0]
    assert db.column("SELECT first_line() FROM generate_series(1, 8)") == [expected] * 8


def test_rules_that_make_several_plans_or_none(db):
    db.execute("""
        CREATE TABLE watched (id int);
        CREATE RULE log AS ON INSERT TO watched
            DO ALSO (NOTIFY news; INSERT INTO ledger VALUES (1));
        CREATE RULE keep AS ON DELETE TO watched DO INSTEAD NOTHING""")
    insert = "INSERT INTO watched VALUES (1)"
    for options in ("", "ANALYZE"):
        narration = db.narrate(insert, options)
        assert re.search("Statement 1 of the 2.*watched.*Statement 2.*ledger.*NOTIFY", narration)
    first, notify, second = db.explain("ANALYZE, NARRATE, FORMAT JSON", insert)[0]
    assert notify == "Notify"
    assert "watched" in first["Plan"]["Narration"]
    assert "ledger" in second["Plan"]["Narration"]
    assert "does no work" in db.narrate("DELETE FROM watched")
    assert db.explain("NARRATE, FORMAT JSON", "DELETE FROM watched") == [[]]


def test_statements_without_a_plan(db):
    existing = "CREATE TABLE IF NOT EXISTS items AS SELECT 1"
    assert "already exists" in db.narrate(existing, "ANALYZE")
    assert db.explain("NARRATE, FORMAT JSON", existing) == [["CREATE TABLE AS"]]
    db.execute("CREATE MATERIALIZED VIEW snapshot AS TABLE items")
    assert "no plan" in db.narrate("REFRESH MATERIALIZED VIEW snapshot")


def test_the_statements_own_errors_are_unchanged(db):
    assert (
        error_of(db, "EXPLAIN (ANALYZE, NARRATE) SELECT 1 / (id - 1) FROM items").sqlstate
        == "22012"
    )
    assert error_of(db, "EXPLAIN (NARRATE) EXECUTE missing").sqlstate == "26000"
    assert is_narration(db.explain("NARRATE", "TABLE items"))


def test_options_of_later_versions(db):
    queries = {
        16: ("GENERIC_PLAN, ALTERNATIVES", "SELECT * FROM items WHERE id = $1 LIMIT $2"),
        17: ("ANALYZE, SERIALIZE, MEMORY", "TABLE items"),
    }
    for since, (options, query) in queries.items():
        if db.major >= since:
            assert is_narration(db.explain(f"NARRATE, {options}", query))
        else:
            assert error_of(db, f"EXPLAIN (NARRATE, {options}) {query}").sqlstate.startswith("42")


def test_an_astronomical_estimate(db):
    series = ", ".join(f"generate_series(1, 1000000000) g{n}" for n in range(7))
    assert is_narration(db.explain("NARRATE", f"SELECT 1 FROM {series}"))
