"""lantern.narrate(plan)."""

import psycopg2
import pytest

from lantern import saved
from lantern.render import text
from lantern.report import Options
from support.saved import JOIN, explain
from support.showplan import EVERYTHING


def narrate(db, plan):
    return db.column("SELECT lantern.narrate(%s)", plan)


@pytest.mark.parametrize("name", ["TEXT", "JSON", "YAML", "XML"])
def test_any_role_gets_what_the_library_gives(shop, name):
    plan = explain(shop, f"ANALYZE, FORMAT {name}", JOIN)
    session = shop.connect(user=shop.create_role())
    session.execute("SET lantern.width = 72; SET lantern.wording = classic")
    assert narrate(session, plan) == text.lines(saved.narrate(plan, Options("classic"))[0], 72)


def test_the_databases_wording_is_used(db):
    pool = "UPDATE sqlserver SET desc = 'trawl through $R1$' WHERE name = 'tablescan'"
    db.execute("SELECT lantern.pool(%s)", pool)
    assert any("Trawl through a" in line for line in narrate(db, EVERYTHING))


def test_400_levels(db):
    db.execute("CREATE TABLE t (a int)")
    query = "SELECT * FROM (" * 400 + "TABLE t" + " LIMIT 9) s" * 400
    for name in ("TEXT", "JSON", "YAML", "XML"):
        assert "401. " in "".join(narrate(db, explain(db, f"FORMAT {name}", query))), name


def test_no_plan(db):
    assert narrate(db, None) == []
    with pytest.raises(psycopg2.errors.InvalidTextRepresentation) as caught:
        narrate(db, "\nhello")
    assert caught.value.diag.message_primary.startswith("line 2: no plan starts")
    assert "EXPLAIN" in caught.value.diag.message_hint


def test_a_plan_past_the_limits_costs_the_worker_nothing(db):
    worker = db.value("SELECT worker_pid FROM lantern.status()")
    with pytest.raises(psycopg2.errors.StatementTooComplex):
        narrate(db, '{"Plan":' + '{"Node Type":"Limit","Plans":[' * 100_000)
    assert db.value("SELECT worker_pid FROM lantern.status()") == worker
