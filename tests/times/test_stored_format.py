"""Models that the first release stored. A change of features must not change what they predict."""

from pathlib import Path

import pytest
from msgspec.structs import astuple

from lantern import readers
from lantern.extras.bundle import Bundle
from lantern.extras.runtime.plan_model import PlanModel
from lantern.extras.runtime.text_model import TextModel

QUERY = """SELECT town, count(*) FROM sales JOIN shops ON shops.id = shop
           WHERE sales.id < 3158 AND note <> 'x' GROUP BY town"""
PLAN = """
HashAggregate  (cost=158.17..158.37 rows=20 width=15)
  Output: shops.town, count(*)
  Group Key: shops.town
  ->  Hash Join  (cost=6.78..142.39 rows=3157 width=7)
        Output: shops.town
        Hash Cond: (sales.shop = shops.id)
        ->  Index Scan using sales_pkey on public.sales  (cost=0.28..127.42 rows=3157 width=4)
              Output: sales.id, sales.shop, sales.note
              Index Cond: (sales.id < 3158)
              Filter: (sales.note <> 'x'::text)
        ->  Hash  (cost=4.00..4.00 rows=200 width=11)
              Output: shops.town, shops.id
              ->  Seq Scan on public.shops  (cost=0.00..4.00 rows=200 width=11)
                    Output: shops.town, shops.id
"""


def stored(kind):
    return Bundle(Path(__file__).with_name(f"format-1.{kind}.model").read_bytes())


def test_the_model_of_plans():
    predicted = PlanModel(stored("runtime")).predict(readers.read(PLAN)[0])
    assert astuple(predicted) == pytest.approx((332.2, 237.7, 408.0), rel=1e-3)


def test_the_model_of_texts():
    assert TextModel(stored("runtime_text")).predict(QUERY) == pytest.approx(509.6, rel=0.05)
