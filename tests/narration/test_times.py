"""Each step's time is its own: never negative, and with the rest it adds up to the run's."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lantern.pipeline import narrate
from lantern.plan.tree import Node, Plan
from lantern.report import Options

MILLISECONDS = st.integers(0, 200_000).map(lambda microseconds: microseconds / 1000)
NAP = "pg_sleep(0.05)::text"


def report(db, query):
    document = db.explain_json("ANALYZE, NARRATE rule", query)
    ours = document["Lantern"]
    times = [step["Time"] for step in ours["Steps"]] + [ours["Other Time"]]
    assert min(times) >= 0
    assert sum(times) == pytest.approx(document["Execution Time"], abs=0.01)
    return ours


@pytest.mark.parametrize(
    "query",
    [
        f"WITH slow AS MATERIALIZED (SELECT {NAP} s) SELECT * FROM slow a, slow b",
        f"SELECT * FROM coupons WHERE code > (SELECT {NAP}) ORDER BY percent",
        f"SELECT * FROM coupons WHERE code NOT IN (SELECT {NAP})",
        f"WITH a AS MATERIALIZED (SELECT {NAP} s), b AS MATERIALIZED (TABLE a) TABLE b",
        f"WITH unread AS (INSERT INTO coupons SELECT {NAP}) SELECT 1",
    ],
)
def test_a_subplans_time_is_counted_once_and_in_its_own_step(shop, query):
    steps = report(shop, query)["Steps"]
    [sleeper] = [step for step in steps if "pg_sleep" in step["Text"]]
    assert sleeper["Time"] >= 50


def test_parallel_processes_do_not_multiply_the_time(shop):
    session = shop.connect()
    session.execute("SET parallel_setup_cost = 0; SET min_parallel_table_scan_size = 0")
    steps = report(session, "SELECT count(*) FROM orders WHERE total > 250")["Steps"]
    assert "2,988 of 6,000 rows" in steps[0]["Text"]


@st.composite
def trees(draw, depth=3):
    children = draw(st.lists(trees(depth - 1), max_size=3)) if depth else []
    for number, child in enumerate(children):
        child.parent_relationship = draw(st.sampled_from(["Outer", "InitPlan", "SubPlan"]))
        if child.parent_relationship != "Outer":
            child.subplan_name = draw(st.sampled_from([f"CTE c{number}", f"SubPlan {number}"]))
    return Node(
        draw(st.sampled_from(["Nested Loop", "Gather", "Append", "Sort", "Hash Join", "Mystery"])),
        plans=children,
        actual_loops=draw(st.integers(0, 9)),
        actual_rows=draw(st.integers(0, 9)),
        actual_total_time=draw(MILLISECONDS),
    )


@settings(max_examples=150, derandomize=True, deadline=None, database=None)
@given(trees(), MILLISECONDS)
def test_even_contradictory_timings_add_up(root, total):
    told = narrate(Plan(root, execution_time=total), Options())
    times = [step.time for step in told.steps] + [told.other_time]
    assert min(times) >= 0
    assert sum(times) == pytest.approx(total, abs=1e-6)
    assert sorted(id(n) for step in told.steps for n in step.nodes) == sorted(map(id, root.walk()))
