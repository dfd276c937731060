"""`lantern learn rows`, and how good its models are."""

import pytest
import torch

from lantern_training.rows.network import EMBEDDING, Network
from support.rows import count, estimate, learn, run_learn

ORDERS = """
    SELECT setseed(0.5);
    CREATE TABLE orders AS
    SELECT g AS id, placed, placed + (random() * 6)::int AS shipped,
           CASE WHEN placed > '2023-11-01' THEN 'open' ELSE 'done' END AS status,
           CASE WHEN g % 10 = 0 THEN 'guest' ELSE 'user' || buyer END AS buyer,
           CASE WHEN g % 10 > 0 THEN 'town' || buyer % 50 END AS town,
           '[]'::json AS extras
    FROM (SELECT g, date '2020-01-01' + g / 40 AS placed, (random() * 2999)::int AS buyer
          FROM generate_series(1, 60000) g) AS drawn"""


@pytest.fixture(scope="module")
def orders(module_db):
    module_db.execute(ORDERS)
    module_db.output = learn(module_db, "orders", "--sample", "20000", steps=300)
    return module_db


@pytest.mark.parametrize(
    ("condition", "factor"),
    [
        ("true", 1.001),
        ("id = 31234", 1.5),
        ("id IN (5000, 5001, 5002, 5003, 5004)", 1.5),
        ("id BETWEEN 1000 AND 9000", 1.1),
        ("buyer = 'guest'", 1.1),
        ("buyer = 'user1234'", 2.5),
        ("buyer IN ('user1230', 'user1231', 'user1232', 'user1233', 'user1234')", 1.6),
        ("buyer > 'user5'", 1.1),
        ("buyer = 'guest' AND town IS NULL", 1.2),
        ("buyer = 'user1234' AND town = 'town34'", 2.5),
        ("status = 'open' AND shipped > '2023-12-01'", 1.3),
        ("placed < '2020-07-01' AND shipped < '2020-07-01' AND id < 8000", 1.5),
        ("town IN ('town1', 'town2') AND placed >= '2022-01-01'", 1.3),
    ],
)
def test_a_sample_of_many_valued_columns(orders, condition, factor):
    ratio = estimate(orders, "orders", condition) / count(orders, "orders", condition)
    assert 1 / factor < ratio < factor


def test_what_never_occurs_together(orders):
    assert estimate(orders, "orders", "status = 'open' AND placed < '2022-01-01'") < 50
    assert estimate(orders, "orders", "buyer = 'user1234' AND town = 'town35'") == 0
    assert estimate(orders, "orders", "id > 70000 AND status = 'open'") == 0


def test_an_estimate_is_repeatable(orders):
    condition = "placed < '2023-01-01' AND shipped > '2021-01-01' AND id > 30000"
    assert estimate(orders, "orders", condition) == estimate(orders.connect(), "orders", condition)


def test_the_command_reports_and_stores_its_score(orders):
    about = orders.value("SELECT about FROM lantern.models WHERE relation = 'orders'::regclass")
    assert about["rows"] == 60000 and 19000 < about["sampled"] < 21000
    model, planner = (line.split()[2:] for line in orders.output.splitlines()[-2:])
    assert model == [f"{error:,.2f}" for error in about["q_error"]]
    assert planner == [f"{error:,.2f}" for error in about["planner_q_error"]]
    assert about["q_error"][0] < about["planner_q_error"][0]


def test_a_column_sees_only_those_before_it():
    network = Network([torch.ones(3)] * 4, width=24)
    for changed in range(4):
        rows = torch.zeros(2, 4, dtype=torch.long)
        rows[1, changed] = 1
        first, second = network.last(network.hidden(rows)).unflatten(1, (4, EMBEDDING))
        differs = [not torch.equal(a, b) for a, b in zip(first, second, strict=True)]
        assert differs == [column > changed for column in range(4)]


def test_one_row_of_one_long_text(orders):
    orders.execute('CREATE MATERIALIZED VIEW "One, %s" AS SELECT repeat(\'ab\', 999) AS "a,b"')
    learn(orders, '"One, %s"', "-c", '"a,b"')
    assert estimate(orders, '"One, %s"', "\"a,b\" = repeat('ab', 999)") == 1


@pytest.mark.parametrize(
    ("setup", "arguments", "message"),
    [
        ("", ["absent"], 'relation "absent" does not exist'),
        ("", ["orders; DROP TABLE orders"], "invalid name syntax"),
        ("", ["orders", "-c", "id,colour"], 'column "colour" does not exist'),
        ("", ["orders", "-c", "extras"], 'cannot hold the column "extras" of type json'),
        ("CREATE VIEW seen AS TABLE orders", ["seen"], "is not a table"),
        ("CREATE TABLE empty (n int)", ["empty"], "has no rows"),
        ("CREATE TABLE odd AS SELECT point(1, 1)", ["odd"], "1 to 40 columns, not 0"),
    ],
)
def test_the_command_refuses(orders, setup, arguments, message):
    orders.execute(setup or "SELECT")
    result = run_learn(orders, *arguments)
    assert result.exit_code == 1 and message in result.output
