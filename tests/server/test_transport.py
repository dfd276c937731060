"""What any role can do with the way to the worker, and the limits on what goes through it."""

import pytest

from lantern import __version__
from support.workers import error_of, is_narration

CALL = "SELECT lantern.call_worker(%s, %s)"


@pytest.fixture(scope="module")
def db(module_db):
    return module_db


@pytest.fixture
def user(db):
    return db.connect(user=db.create_role())


def test_status(user):
    ((version, device, narrations),) = user.rows(
        "SELECT version, device, narrations FROM lantern.status()"
    )
    assert version == __version__
    assert version == user.value("SELECT extversion FROM pg_extension WHERE extname = 'lantern'")
    assert device in ("cpu", "cuda")
    user.narrate("SELECT 1")
    assert user.value("SELECT narrations FROM lantern.status()") > narrations


@pytest.mark.parametrize("service", ["", "explain", "os:system", 'status","store":"x'])
def test_only_listed_services_can_be_called(user, service):
    error = error_of(user, CALL, service, "{}")
    assert error.sqlstate == "42704"
    assert "status" in error.message_hint


@pytest.mark.parametrize("request_text", ["", "{", "[]", "[" * 100_000, '"\\ud800"'])
def test_a_malformed_request_is_an_error_and_no_fault(user, request_text):
    before = user.rows("SELECT worker_pid, failures FROM lantern.status()")
    assert error_of(user, CALL, "pool", request_text).sqlstate == "22023"
    assert user.rows("SELECT worker_pid, failures FROM lantern.status()") == before


def test_a_services_error_arrives_whole_and_without_a_traceback(user):
    error = error_of(user, CALL, "pool", '"SELECT nmae FROM pg"')
    assert error.sqlstate.startswith("42")
    assert "name" in error.message_hint
    assert error.context is None


@pytest.mark.parametrize("setting", ["lantern.python = '/bin/sh'", "lantern.device = cpu"])
def test_the_workers_settings_belong_to_the_configuration_file(db, setting):
    assert error_of(db, f"SET {setting}").sqlstate == "55P02"


def test_the_interpreters_path_is_not_shown_to_everyone(user):
    assert error_of(user, "SHOW lantern.python").sqlstate == "42501"


@pytest.mark.parametrize("options", ["NARRATE", "NARRATE, ALTERNATIVES", "NARRATE, FORMAT JSON"])
def test_narrating_needs_the_privileges_that_explain_needs(user, options):
    assert error_of(user, f"EXPLAIN ({options}) TABLE pg_authid").sqlstate == "42501"
    assert not user.notices


def test_a_hostile_search_path_reaches_nothing_of_ours(db, user):
    user.execute("""
        CREATE TEMP TABLE poem_changes AS SELECT 'broken' AS changes;
        CREATE DOMAIN pg_temp.json AS text CHECK (false);
        CREATE DOMAIN pg_temp.text AS pg_catalog.text CHECK (false);
        SET search_path = pg_temp, pg_catalog""")
    assert is_narration(user.explain("NARRATE", "SELECT 1"))
    assert user.value("SELECT version FROM lantern.status()") == __version__
    assert user.value("SHOW search_path") == "pg_temp, pg_catalog"


def nested(levels):
    return "SELECT 1 FROM (" * levels + "SELECT 1" + " LIMIT 1) AS x" * levels


@pytest.mark.parametrize("levels", [400, 990])
def test_a_deep_plan(db, levels):
    db.execute("SET lantern.timeout = '60s'")
    assert is_narration(db.explain("ANALYZE, NARRATE rule", nested(levels)))


def test_a_deep_plan_as_json(db):
    db.execute(f"""DO $$ DECLARE plan text; BEGIN
        EXECUTE 'EXPLAIN (NARRATE rule, FORMAT JSON) {nested(400)}' INTO plan;
        ASSERT plan::json -> 0 -> 'Lantern' IS NOT NULL; END $$""")


def test_past_the_depth_limit_the_plan_is_still_given(db):
    db.notices.clear()
    assert db.explain("NARRATE", nested(1001)) == db.explain("", nested(1001))
    assert "more than 1000 levels deep" in db.notices[0]


def test_past_the_size_limit(user):
    error = error_of(user, "SELECT lantern.call_worker('pool', repeat('x', 65 * 1024 * 1024))")
    assert (error.sqlstate, "64 MB" in error.message_primary) == ("54000", True)
    assert is_narration(user.explain("NARRATE", "SELECT 1"))


def test_a_merge_into_partitions_for_which_postgresql_prints_broken_json(db):
    db.execute("""
        CREATE TABLE parted (id int) PARTITION BY LIST (id);
        CREATE TABLE part1 PARTITION OF parted FOR VALUES IN (1);
        CREATE TABLE part2 PARTITION OF parted FOR VALUES IN (2)""")
    merge = """MERGE INTO parted USING generate_series(1, 2) g ON id = g
               WHEN NOT MATCHED THEN INSERT VALUES (g)"""
    narration = db.narrate(merge, "ANALYZE")
    assert is_narration([narration])
    assert "2 rows" in narration

    pruned = "MERGE INTO parted USING generate_series(1, 2) g ON id = 7 WHEN MATCHED THEN DELETE"
    assert "no rows changed" in db.narrate(pruned, "ANALYZE")


def test_past_the_node_limit_the_plan_is_still_given(db):
    branches = "SELECT 1"
    for _ in range(6):
        branches = f"({branches}) UNION ALL ({branches})"
    query = f"SELECT ARRAY[{', '.join([f'ARRAY({branches})'] * 800)}]"
    db.notices.clear()
    assert len(db.explain("NARRATE, COSTS off", query)) > 50_000
    assert "more than 50000 nodes" in db.notices[0]
