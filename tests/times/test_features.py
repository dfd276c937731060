"""What the two models read of a plan and of a text."""

import numpy as np
import pytest

from lantern import readers
from lantern.extras.runtime import text_model
from lantern.extras.runtime.features import binary_tree, features_of
from lantern.extras.runtime.work import expected_work
from support.times import SCHEMA


@pytest.fixture(scope="module")
def plan_of(module_db):
    module_db.execute(SCHEMA)

    def plan_of(query, options="VERBOSE"):
        return readers.read("\n".join(module_db.explain(options, query)))[0]

    return plan_of


def work_of(plan, node_type):
    return next(it for it in expected_work(plan.root) if it.node.node_type == node_type)


def test_missing_children_are_the_null_row():
    assert binary_tree([range(1, 2), range(2, 4), range(0), range(0)]) == [
        *((0, 0, 0), (1, 2, 0), (2, 3, 4), (3, 0, 0), (4, 0, 0))
    ]


@pytest.mark.parametrize("count", [3, 4, 7, 100])
def test_forks_make_a_wide_node_binary(count):
    triangles = binary_tree([range(1, count + 1), *[range(0)] * count])
    assert [row for row, _, _ in triangles] == list(range(2 * count))
    children = sorted(child for _, *pair in triangles for child in pair if child)
    assert children == list(range(2, 2 * count))


def test_a_limit_leaves_its_input_unfinished_unless_that_sorts(plan_of):
    assert work_of(plan_of("TABLE sales LIMIT 80"), "Seq Scan").rows == pytest.approx(80, rel=0.05)
    assert work_of(plan_of("TABLE sales ORDER BY note LIMIT 80"), "Seq Scan").rows == 8000


def test_a_subplan_counts_once_for_each_row(plan_of):
    plan = plan_of("SELECT (SELECT count(*) FROM sales WHERE shop = shops.id) FROM shops")
    assert work_of(plan, "Aggregate").runs == pytest.approx(200, rel=0.05)
    assert sum(it.own_cost for it in expected_work(plan.root)) == pytest.approx(
        plan.root.total_cost
    )


def test_a_stored_inner_side_is_read_once(plan_of):
    works = expected_work(plan_of("SELECT * FROM sales, shops").root)
    rows = {it.node.relation_name or it.node.node_type: it.rows for it in works}
    assert (rows["shops"], rows["Materialize"]) == (pytest.approx(200), 8000 * 200)


def test_a_log_without_verbose_looks_the_same_as_the_servers_own_print(plan_of):
    query = """SELECT town, count(*) FROM sales s JOIN shops ON shops.id = shop
               WHERE note LIKE 'a.b(%' GROUP BY 1 ORDER BY 2"""
    bare, full = (features_of(plan_of(query, it), False) for it in ("COSTS", "VERBOSE, ANALYZE"))
    assert bare.traits == full.traits
    assert np.array_equal(bare.figures, full.figures)


def test_constants_leave_no_trace(plan_of):
    query = "SELECT note || {0}, {1} FROM sales WHERE note <> {0} AND shop + 1 > {1}"
    texts = [query.format("'it''s f(x)'", 7), query.format("'a \" or two'", 123456)]
    first, second = (features_of(plan_of(text), True) for text in texts)
    assert (first.traits, first.essentials) == (second.traits, {})
    assert text_model.read(texts[0]) == text_model.read(texts[1] + "; -- a comment")


def test_the_features_of_a_text():
    reading = text_model.read("SELECT unit_price FROM t WHERE a = 'x'")
    expected = {
        "words": 8,
        "length 1": 4,
        "length 10": 1,
        "upper case": 3,
        "compound": 1,
        "stop word": 3,
        "token VAR": 3,
        "token literal": 1,
        "height": 5,
        "relation where": 1,
        "triple where this eq": 1,
        "triple eq expression literal": 1,
    }
    assert {name: reading.counts[name] for name in expected} == expected
    corpus = {reading.words[0]: 0.5, reading.words[1]: 0.25}
    assert reading.features(corpus)["entropy"] == 1.0


@pytest.mark.parametrize(
    "text", ["", "SELECT 'open", "VACUUM t", "SELECT 1; SELECT 2", "SELECT " + "(" * 5000]
)
def test_a_text_that_is_not_one_query_is_not_read(text):
    assert text_model.read(text) is None
