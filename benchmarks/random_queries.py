"""Random analytical queries on the demo's data, from index lookups to four-table joins."""

from collections.abc import Callable
from datetime import date, timedelta
from random import Random

_JOINS = {
    ("lineitem", "orders"): "l_orderkey = o_orderkey",
    ("lineitem", "part"): "l_partkey = p_partkey",
    ("lineitem", "supplier"): "l_suppkey = s_suppkey",
    ("orders", "customer"): "o_custkey = c_custkey",
    ("partsupp", "part"): "ps_partkey = p_partkey",
    ("partsupp", "supplier"): "ps_suppkey = s_suppkey",
}
# For each table: columns to group and sort by, and columns to add up.
_COLUMNS = {
    "lineitem": ("l_shipmode l_shipdate l_suppkey l_orderkey", "l_quantity l_linenumber"),
    "orders": ("o_clerk o_orderdate o_orderpriority o_custkey", "o_totalprice"),
    "customer": ("c_name c_mktsegment c_nationkey", "c_acctbal"),
    "part": ("p_brand p_type p_partkey", "p_retailprice p_size"),
    "partsupp": ("ps_suppkey ps_partkey", "ps_supplycost ps_availqty"),
    "supplier": ("s_name s_nationkey", "s_acctbal"),
}
# Each takes the share of the rows that it should keep, as far as it can.
_FILTERS: dict[str, list[Callable[[float], str]]] = {
    "lineitem": [
        lambda share: f"l_shipdate < '{_day(share)}'",
        lambda share: f"l_orderkey <= {300_000 * share:.0f}",
        lambda share: f"l_quantity <= {1 + 49 * share:.0f} AND l_shipmode IN ('AIR', 'RAIL')",
    ],
    "orders": [
        lambda share: f"o_orderdate < '{_day(share)}'",
        lambda share: f"o_orderkey <= {300_000 * share:.0f}",
        lambda share: f"o_comment LIKE '%{'furiously'[: int(9 - 8 * share)]}%'",
    ],
    "customer": [
        lambda share: f"c_nationkey <= {24 * share:.0f}",
        lambda share: f"c_custkey <= {7500 * share:.0f}",
    ],
    "part": [
        lambda share: f"p_retailprice < {902 + 1000 * share:.2f}",
        lambda share: f"p_type LIKE '%STEEL' AND p_partkey <= {10_000 * share:.0f}",
    ],
    "partsupp": [lambda share: f"ps_supplycost < {1000 * share:.2f}"],
    "supplier": [lambda share: f"s_suppkey <= {1 + 500 * share:.0f}"],
}
_SHAPES = (
    "SELECT sum({amount}), max({key}) {rows}",
    "SELECT {key}, count(*), sum({amount}) {rows} GROUP BY 1 ORDER BY 3 DESC",
    "SELECT {key}, percentile_cont(0.5) WITHIN GROUP (ORDER BY {amount}) {rows} GROUP BY 1",
    "SELECT DISTINCT {key} {rows}",
    "SELECT {key}, {amount} {rows} ORDER BY 1, 2",
    "SELECT {key}, {amount} {rows} ORDER BY 2 DESC LIMIT 20",
    "SELECT {key}, sum({amount}) OVER (PARTITION BY {key}) {rows}",
    "SELECT * {rows} LIMIT 500",
)


def random_queries(count: int, seed: int) -> list[str]:
    """All different."""
    random, queries = Random(seed), dict[str, None]()
    while len(queries) < count:
        queries[_query(random)] = None
    return list(queries)


def _query(random: Random) -> str:
    tables, conditions = [random.choice(list(_COLUMNS))], []
    for _ in range(random.randint(0, 3)):
        pair = random.choice([it for it in _JOINS if (it[0] in tables) != (it[1] in tables)])
        if not {"lineitem", "partsupp"} <= {*tables, *pair}:  # That would multiply the rows.
            tables += [table for table in pair if table not in tables]
            conditions.append(_JOINS[pair])
    for table in random.sample(tables, random.randint(1, len(tables))):
        conditions.append(random.choice(_FILTERS[table])(random.random() ** 2))
    key, amount = (random.choice(_COLUMNS[random.choice(tables)][i].split()) for i in (0, 1))
    rows = f"FROM {', '.join(tables)} WHERE {' AND '.join(conditions)}"
    return random.choice(_SHAPES).format(key=key, amount=amount, rows=rows)


def _day(share: float) -> date:
    return date(1992, 1, 2) + timedelta(days=int(2400 * share))
