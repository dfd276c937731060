"""A long plan opens with its findings, and then an outline by the parts of the query."""

import re

import pytest

from support.command import lantern

REPORT = """WITH spent AS MATERIALIZED (
    SELECT customer_id, sum(total) AS amount FROM orders GROUP BY 1),
  bosses AS (SELECT boss_id, count(*) AS staff FROM customers GROUP BY 1)
SELECT c.name, amount, staff, given,
       (SELECT count(*) FROM orders o WHERE o.total > c.id) AS dearer
FROM customers c JOIN spent ON customer_id = c.id LEFT JOIN bosses ON bosses.boss_id = c.id
LEFT JOIN (SELECT customer_id AS id, count(*) AS given FROM coupons GROUP BY 1) AS gifts
  USING (id)"""


def test_parts_have_their_names_lines_and_all_of_the_time(shop):
    document = shop.explain_json("NARRATE rule, ANALYZE", REPORT)
    outline, steps = document["Lantern"]["Outline"], document["Lantern"]["Steps"]
    assert {part["Part"] for part in outline} == {
        "The WITH query spent (line 1)",
        "The WITH query bosses (line 3)",
        "The subquery for the column dearer (line 5), run 150 times",
        "The subquery gifts (line 7)",
        "Everything else",
    }
    times = [part["Time"] for part in outline]
    assert times[:-1] == sorted(times[:-1], reverse=True)
    assert sum(times) == pytest.approx(document["Execution Time"], abs=0.01)
    (gifts,) = [part["Steps"] for part in outline if "gifts" in part["Part"]]
    assert steps[gifts[0] - 1]["Text"].startswith(
        "The subquery gifts (line 7): Read all of coupons"
    )


def test_a_short_plan_has_none(shop):
    query = "WITH c AS MATERIALIZED (TABLE coupons) TABLE c"
    assert "Outline" not in shop.explain_json("NARRATE rule", query)["Lantern"]


def test_brief_stops_after_the_outline(shop):
    whole, brief = (shop.explain(f"NARRATE rule{more}", REPORT) for more in ("", ", BRIEF"))
    assert brief == whole[: whole.index("What would happen") - 1]
    assert "The parts of the query" in brief


@pytest.mark.parametrize("form", ["text", "markdown"])
def test_the_command_is_brief_too(shop, form):
    told = lantern("explain", "-d", shop.dsn, "--analyze", "--brief", "--format", form, REPORT)
    assert "Where the time went" in told.stdout
    assert "What happened" not in told.stdout


def test_findings_come_first_and_a_statement_has_its_row_to_itself(db):
    db.execute("CREATE TABLE t AS SELECT g AS n, g AS m FROM generate_series(1, 200000) g; ANALYZE")
    db.execute("SET max_parallel_workers_per_gather = 0")
    query = "SELECT * FROM t WHERE n = 5 UNION ALL SELECT * FROM t WHERE m = 7"
    rows = db.explain("NARRATE rule, ANALYZE", query)
    titles = [re.match(r"What (is wrong|to do|happened)", row) for row in rows]
    assert [it[1] for it in titles if it] == ["is wrong", "to do", "happened"]
    statements = [row for row in rows if "CREATE INDEX" in row]
    assert len(statements) == 2
    for row in statements:
        db.execute(row)
