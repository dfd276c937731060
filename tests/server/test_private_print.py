"""The print for the worker stays in proportion, and sees just the statement's own plans."""

import pytest

from support.command import lantern
from support.workers import is_narration, peak_memory

FILLED = "CASE WHEN v IS NULL THEN lag(v) OVER (ORDER BY id) ELSE v END"
LINKS = {
    "windows": f"SELECT id, {FILLED} AS v FROM #",
    "groups": "SELECT id, max(v) + min(v) + sum(v) AS v FROM # GROUP BY id HAVING max(v) > 0",
    "loops": "SELECT id, w.v FROM # AS o, LATERAL (SELECT o.v + o.v * o.v AS v OFFSET 0) AS w",
    "subqueries": "SELECT id, (SELECT o.v + o.v) + v + v AS v FROM # AS o OFFSET 0",
    "unions": "SELECT id, v + v + v AS v FROM (SELECT * FROM # OFFSET 0) o UNION ALL TABLE c0",
}


@pytest.fixture(scope="module")
def db(module_db):
    module_db.execute("CREATE TABLE c0 (id int, v int)")
    return module_db


def chain(link, length):
    links = (f"c{n + 1} AS ({LINKS[link].replace('#', f'c{n}')})" for n in range(length))
    return f"WITH {', '.join(links)} SELECT * FROM c{length}"


@pytest.mark.parametrize("options", ["NARRATE rule", "NARRATE rule, ANALYZE, ALTERNATIVES"])
@pytest.mark.parametrize("link", LINKS)
def test_a_chain_of_computed_columns_costs_little_more_than_its_plan(db, link, options):
    query = chain(link, 11 if link == "loops" else 13)
    plain, narrated = db.connect(options="-c jit=off"), db.connect(options="-c jit=off")
    plain.explain("", query)
    assert is_narration(narrated.explain(options, query))
    assert not narrated.notices
    before, after = (peak_memory(it.connection.info.backend_pid) for it in (plain, narrated))
    assert after < 1.5 * before + 20 * 2**20


def test_the_command_does_not_ask_for_such_a_print(db):
    told = lantern("explain", "-d", db.dsn, "--timeout", "10s", chain("windows", 16))
    assert told.exit_code == 0 and "17. " in told.output


def test_a_long_column_is_told_by_its_name_and_a_cached_plan_stays_whole(db):
    session = db.connect()
    session.execute("INSERT INTO c0 VALUES (1, 5), (2, NULL), (3, NULL)")
    session.execute(f"PREPARE filled AS {chain('windows', 6)}")
    printed = session.explain("VERBOSE", "EXECUTE filled")
    assert "lag(c4.v)" in session.narrate("EXECUTE filled")
    assert session.explain("VERBOSE", "EXECUTE filled") == printed
    assert session.rows("EXECUTE filled") == [(1, 5), (2, 5), (3, 5)]
    session.execute("TRUNCATE c0")


def test_a_print_that_would_be_too_large_is_not_begun(db):
    session = db.connect()
    query = " UNION ALL ".join(["SELECT repeat('x', 1048576) FROM c0"] * 70)
    assert session.explain("NARRATE", query) == session.explain("", query)
    assert "limit of 64 MB" in session.notices[0]


def test_a_recursive_sql_function_that_narrates(db):
    db.execute("""
        SET check_function_bodies = off;
        CREATE FUNCTION deeper(depth int) RETURNS SETOF text LANGUAGE sql AS $$
            SELECT count(*)::text FROM c0;
            EXPLAIN (ANALYZE, NARRATE rule) SELECT deeper(depth - 1) WHERE depth > 0;
            SELECT 'done'
        $$""")
    db.notices.clear()
    assert db.column("SELECT deeper(3)") == ["done"]
    assert not db.notices
