"""`lantern compare` on real plans."""

import json
from pathlib import Path

import pytest

from lantern.compare import differences
from lantern.readers import read
from support.saved import JOIN, QUERIES, SCHEMA, explain
from support.showplan import batch, hash_join, scan, seek, statement


@pytest.fixture(scope="module")
def shop(module_db):
    module_db.execute(SCHEMA)
    return module_db


def planned(db, query, setup="", options="COSTS"):
    db.execute(f"RESET ALL; SET jit = off; {setup}")
    return explain(db, options, query)


def changes(before, after):
    return [change.text for change in differences(read(before)[0], read(after)[0])]


def test_one_plan_in_two_formats_is_the_same(shop):
    for query in QUERIES:
        other = planned(shop, query, options="VERBOSE, FORMAT JSON")
        assert changes(planned(shop, query), other) == [], query


def test_a_new_index(db, lantern):
    db.execute("CREATE TABLE t AS SELECT g AS a, g % 9 AS b FROM generate_series(1, 100000) g")
    db.execute("ANALYZE t")
    query = "SELECT * FROM t WHERE a < 4 ORDER BY a"
    Path("before").write_text(planned(db, query, options="ANALYZE"))
    after = planned(db, query, "CREATE INDEX ON t (a)", "ANALYZE, FORMAT YAML")
    result = json.loads(lantern("compare", "-f", "json", "before", "-", stdin=after).stdout)
    assert result["Summary"].startswith("The plans differ. The second took")
    assert result["Summary"].endswith("times as fast.")
    told = [(change["Kind"], change["Text"]) for change in result["Changes"]]
    assert told[:3] == [
        ("scan", "Reads t with an index scan using t_a_idx instead of a sequential scan."),
        ("order", "Does without a sort by a."),
        ("rows", "Examined 3 rows of t instead of 100,000 rows."),
    ]
    assert told[3][1].startswith("Reading t took")
    assert "\nScans\n- Reads t" in lantern("compare", "before", "-", stdin=after).stdout
    assert "### Scans" in lantern("compare", "-f", "markdown", "before", "-", stdin=after).stdout


def test_join_method(shop):
    after = planned(shop, JOIN, "SET enable_hashjoin = off; SET enable_nestloop = off")
    assert any(
        text.startswith("Joins ") and text.endswith("with a merge join instead of a hash join.")
        for text in changes(planned(shop, JOIN), after)
    )


def test_join_order():
    plan = """Hash Join
  ->  Hash Join
        ->  Seq Scan on a
        ->  Hash
              ->  Seq Scan on {}
  ->  Hash
        ->  Seq Scan on {}"""
    assert changes(plan.format("b", "c"), plan.format("c", "b")) == [
        "Joins the tables in the order a, c, b instead of a, b, c."
    ]


def test_sides_of_a_hash_join():
    plan = "Hash {} Join\n  Hash Cond: x\n  ->  Seq Scan on {}\n  ->  Hash\n     ->  Seq Scan on {}"
    assert changes(plan.format("Left", "a", "b"), plan.format("Right", "b", "a")) == [
        "Puts a in the hash table instead of b."
    ]


def test_partitions_are_told_together():
    def plan(method, count):
        scans = (f"  ->  {method.format(n)} on p{n} p_{n}" for n in range(count))
        return "\n".join(["Append", *scans])

    assert changes(plan("Seq Scan", 500), plan("Index Scan using i{}", 100)) == [
        "Reads 100 tables (p0, p1 and 98 more) with an index scan instead of a sequential scan.",
        "Does not read 400 tables (p100, p101 and 398 more).",
    ]


def test_a_spill_and_another_result(shop, lantern):
    query = "SELECT * FROM orders WHERE id > {} ORDER BY kind"
    Path("a").write_text(planned(shop, query.format(0), "SET work_mem = 64", "ANALYZE, TIMING off"))
    Path("b").write_text(planned(shop, query.format(1), options="ANALYZE, TIMING off"))
    told = lantern("compare", "a", "b").stdout
    assert told.startswith("The two plans have the same steps.")
    assert "Returned 2,999 rows instead of 3,000 rows" in told
    assert "Did not use disk for a sort" in told


def test_the_penalty_for_a_disabled_method_is_no_cost(shop, lantern):
    Path("a").write_text(planned(shop, "TABLE events_1"))
    Path("b").write_text(planned(shop, "TABLE events_1", "SET enable_seqscan = off"))
    assert "10,000,000" not in lantern("compare", "a", "b").stdout


def test_sql_server(lantern):
    before, after = (
        batch(statement(hash_join("Inner Join", first, scan("b"))))
        for first in (scan("a"), seek("a", "id", "(1)"))
    )
    assert changes(before, after) == [
        "Reads a with a clustered index seek using pk_a instead of a table scan."
    ]
    Path("a").write_text(before)
    assert "different database systems" in lantern("compare", "a", "-", stdin="Result").stderr


def test_each_file_holds_one_plan(lantern):
    Path("two").write_text("Seq Scan on a\n\nSeq Scan on b")
    result = lantern("compare", "two", "two")
    assert result.exit_code == 1
    assert "two: there are 2 plans here" in result.stderr
