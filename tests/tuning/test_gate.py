"""Baselines, and planning as though a fixture were large."""

import json

import pytest

from support.command import lantern

SCRIPT = "SELECT * FROM t WHERE owner = $1;\nSELECT count(*) FROM t WHERE is_done"
LARGE = ("--assume-rows", 1_000_000)


@pytest.fixture
def small(db):
    db.execute("""CREATE TABLE t WITH (autovacuum_enabled = off) AS
        SELECT g AS id, g % 20 AS owner, g % 2 = 0 AS is_done, g % 3 AS state
        FROM generate_series(1, 200) g""")
    return db


def workload(db, *options, script=SCRIPT):
    return lantern("workload", "-", "-d", db.dsn, *options, stdin=script)


@pytest.mark.parametrize("is_analyzed", [True, False])
def test_a_missing_index_shows_on_a_fixture(small, is_analyzed):
    small.execute("ANALYZE t" if is_analyzed else "SELECT")
    gate = ("--fail-on", "missing_index")
    assert workload(small, *gate).exit_code == 0
    assert workload(small, *gate, *LARGE).exit_code == 3
    assert (
        lantern("explain", "-d", small.dsn, *gate, *LARGE, "SELECT * FROM t WHERE id = 7").exit_code
        == 3
    )
    small.execute("CREATE INDEX ON t (owner)")
    assert workload(small, *gate, *LARGE).exit_code == 0


def test_a_state_does_not_become_rare(small):
    small.execute("ANALYZE t; SET lantern.assume_rows = 900000")
    assert small.explain_json("", "SELECT * FROM t WHERE state = 1")["Plan"]["Plan Rows"] > 250_000
    assert small.explain_json("", "TABLE pg_am")["Plan"]["Plan Rows"] < 100


def test_assuming_needs_the_library(new_cluster):
    session = new_cluster({"shared_preload_libraries": ""}).connect()
    session.execute("CREATE TABLE t (id int, owner int, is_done bool)")
    assert "does not have the extension" in workload(session, *LARGE).stderr
    session.execute("CREATE EXTENSION lantern CASCADE")
    assert workload(session, *LARGE, "--fail-on", "missing_index").exit_code == 3


def test_a_plan_that_got_worse_fails_and_a_better_one_does_not(small, tmp_path):
    saved, again = tmp_path / "plans.json", tmp_path / "again.json"
    small.execute("CREATE INDEX owners ON t (owner); ANALYZE t")
    assert workload(small, *LARGE, "--save", saved).exit_code == 0
    edited = SCRIPT.lower().replace(" from", " /* why */\n FROM") + "; TABLE t"
    same = workload(small, *LARGE, "--baseline", saved, script=edited)
    assert same.exit_code == 0 and "2 plans are the same. 1 statement is new." in same.stdout
    workload(small, *LARGE, "--save", again)
    assert again.read_text() == saved.read_text()

    small.execute("DROP INDEX owners")
    worse = workload(small, *LARGE, "--baseline", saved, "--save", saved, "-f", "json")
    (changed,) = json.loads(worse.stdout.splitlines()[-1])["Baseline"]["Changed"]
    assert worse.exit_code == 3 and changed["Worse"] and "owners" in " ".join(changed["Changes"])

    small.execute("CREATE INDEX owners ON t (owner)")
    better = workload(small, *LARGE, "--baseline", saved)
    assert better.exit_code == 0 and "1 plan changed, and is no worse." in better.stdout


def test_a_baseline_is_not_lost_to_a_failure(small, tmp_path):
    workload(small, "--save", saved := tmp_path / "plans.json")
    before = saved.read_text()
    done = workload(small, "--save", saved, script="TABLE nowhere")
    assert done.exit_code == 1 and "was not saved" in done.stderr and saved.read_text() == before
    assert "without --assume-rows" in workload(small, *LARGE, "--baseline", saved).stderr
    saved.write_bytes(before.replace("\n", "\r\n").encode("utf-16"))
    assert workload(small, "--baseline", saved).exit_code == 0
    for text, says in (
        ("{", "not a baseline"),
        ('{"Format": 2}', "format 2"),
        ("[" * 10**5, "not a"),
    ):
        saved.write_text(text)
        assert says in workload(small, "--baseline", saved).stderr


def test_compare_fails_on_request(shop, tmp_path):
    query, fast, slow = "SELECT * FROM orders WHERE id = 7", tmp_path / "fast", tmp_path / "slow"
    fast.write_text("\n".join(shop.explain("", query)))
    shop.execute("ALTER TABLE orders DROP CONSTRAINT orders_pkey")
    slow.write_text("\n".join(shop.explain("", query)))
    assert lantern("compare", fast, slow).exit_code == 0
    assert lantern("compare", fast, slow, "--fail-if-worse").exit_code == 3
    assert lantern("compare", slow, fast, "--fail-if-worse").exit_code == 0
