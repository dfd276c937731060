"""The four formats of one plan give the same tree and the same narration."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lantern import pipeline
from lantern.readers import read
from lantern.render import text
from lantern.report import Options
from support.saved import QUERIES, contents, explain

FORMATS = ("JSON", "TEXT", "YAML", "XML")
METHODS = ("seqscan", "indexscan", "bitmapscan", "hashjoin", "mergejoin", "hashagg", "material")
PARALLEL = """SET parallel_setup_cost = 0; SET parallel_tuple_cost = 0;
    SET min_parallel_table_scan_size = 0; SET min_parallel_index_scan_size = 0"""


def in_each_format(db, options, query):
    plans = []
    for name in FORMATS:
        plans += read(explain(db, f"{options}, FORMAT {name}", query))
        if "ANALYZE" in options and not query.startswith(("SELECT", "WITH")):
            db.execute("VACUUM FULL orders, events")  # Dead rows would change the next plan.
    return plans


def told(plan):
    return text.lines(pipeline.narrate(plan, Options(timing=False)), 0)


def assert_alike(plans):
    expected, *others = (contents(plan) for plan in plans)
    for other in others:
        assert other == expected
    expected, *others = map(told, plans)
    for other in others:
        assert other == expected


@pytest.mark.parametrize("query", QUERIES)
def test_measured_plans(shop, query):
    shop.execute("RESET ALL; SET jit = off")
    options = "ANALYZE, VERBOSE, TIMING off, SUMMARY off, BUFFERS off, COSTS off"
    assert_alike(in_each_format(shop, options, query))


@settings(max_examples=120, derandomize=True, deadline=None)
@given(
    query=st.sampled_from(QUERIES),
    discouraged=st.sets(st.sampled_from(METHODS)),
    parallel=st.booleans(),
    verbose=st.booleans(),
    costs=st.booleans(),
)
def test_any_plan(shop, query, discouraged, parallel, verbose, costs):
    shop.execute("RESET ALL; SET jit = off")
    for method in discouraged:
        shop.execute(f"SET enable_{method} = off")
    if parallel:
        shop.execute(PARALLEL)
    plans = in_each_format(shop, f"VERBOSE {verbose}, COSTS {costs}", query)
    if not verbose:  # The one thing that the text format then leaves out.
        assert not any(node.inner_unique for node in plans[1].root.walk())
        for node in (node for plan in plans for node in plan.root.walk()):
            node.inner_unique = False
    assert_alike(plans)


@pytest.mark.parametrize("name", FORMATS)
def test_times_buffers_triggers_and_jit(shop, name):
    shop.execute("RESET ALL; SET jit_above_cost = 0")
    query = "INSERT INTO orders SELECT -id, customer_id, 1 FROM orders WHERE kind = 2"
    (plan,) = read(explain(shop, f"ANALYZE, BUFFERS, VERBOSE, WAL, FORMAT {name}", query))
    scan, (trigger,) = plan.root.plans[0], plan.triggers
    assert (scan.actual_rows, scan.rows_removed_by_filter) == (429, 2571)
    assert 0 < scan.actual_total_time <= plan.root.actual_total_time <= plan.execution_time
    assert 0 < scan.shared_hit_blocks < plan.root.shared_hit_blocks
    assert (trigger.constraint_name, trigger.calls) == ("orders_customer_id_fkey", 429)
    assert trigger.time > 0
    assert plan.planning_time > 0
    if shop.value("SELECT pg_jit_available()"):
        assert plan.jit.functions > 0
        assert float(plan.jit.timing["Total"]) > 0


@pytest.mark.parametrize("name", FORMATS)
def test_each_workers_sort(shop, name):
    shop.execute(f"RESET ALL; {PARALLEL}; SET parallel_leader_participation = off")
    query = "SELECT * FROM orders ORDER BY kind + 1"
    (plan,) = read(explain(shop, f"ANALYZE, VERBOSE, BUFFERS, FORMAT {name}", query))
    sort = next(node for node in plan.root.walk() if node.node_type == "Sort")
    assert [it.sort_method for it in sort.workers] == ["quicksort"] * plan.root.workers_launched
    assert sort.shared_hit_blocks >= sort.plans[0].shared_hit_blocks > 0


@pytest.mark.parametrize("name", FORMATS)
def test_a_rule_gives_several_plans(db, name):
    db.execute("CREATE TABLE a (n int); CREATE TABLE b (n int)")
    db.execute("CREATE RULE also AS ON INSERT TO a DO ALSO (DELETE FROM b; NOTIFY someone)")
    plans = read(explain(db, f"FORMAT {name}", "INSERT INTO a VALUES (1)"))
    assert [plan.root.operation for plan in plans] == ["Insert", "Delete"]
