"""The set of indexes, and the rewrites and settings after it."""

import pytest

from support.command import lantern

BY_PERSON = "SELECT * FROM orders WHERE person = 7;"
BY_MAIL = "SELECT * FROM people WHERE lower(mail) = 'p7@x.example';"


def calls(count, statement):
    return f"\n-- calls: {count}\n{statement}"


def test_statements_share_one_index(module_shop, tune):
    script = f"{BY_PERSON} SELECT count(*) FROM orders WHERE person = 9 AND total = 3;"
    script += "SELECT * FROM orders WHERE person = 8 ORDER BY placed DESC LIMIT 3"
    (index,) = tune(module_shop, script)["Indexes"]
    assert index["Fix"] == ["CREATE INDEX CONCURRENTLY ON public.orders (person)"]
    assert sorted(it["Statement"] for it in index["Helps"]) == [1, 2, 3] and index["Share"] > 0.9


@pytest.mark.parametrize(
    ("condition", "index"),
    [
        ("person = 7 AND gone IS NULL", "orders (person) WHERE gone IS NULL"),
        ("state = 'open' ORDER BY total LIMIT 5", "orders (total) WHERE state = 'open'"),
        ("state = $1", "orders (state) WHERE state <> 'done'"),
    ],
)
def test_a_partial_index_is_preferred(module_shop, tune, condition, index):
    assert tune(module_shop, f"SELECT * FROM orders WHERE {condition}")["new"] == [index]


@pytest.mark.parametrize("test", ["state IN ($1, $2)", "(state = $1 OR state = $2)"])
def test_a_queue_gets_no_index_that_walks_its_done_rows(db, tune, test):
    db.execute("""CREATE TABLE jobs AS SELECT g AS due, CASE WHEN g <= 59700 THEN 'sent'
        WHEN g % 2 = 0 THEN 'new' ELSE 'retry' END AS state
        FROM generate_series(1, 60000) g; ANALYZE""")
    (index,) = tune(db, f"SELECT * FROM jobs WHERE {test} ORDER BY due LIMIT 5")["new"]
    assert index.endswith(" WHERE state <> 'sent'")


def test_nulls_are_left_out_and_a_table_in_order_gets_brin(db, tune):
    db.execute("""CREATE TABLE t AS SELECT g AS at, nullif(g * (g % 4 = 0)::int, 0) AS ref
        FROM generate_series(1, 900000) g; ANALYZE""")
    assert tune(db, "SELECT * FROM t WHERE ref = $1")["new"] == ["t (ref) WHERE ref IS NOT NULL"]
    assert tune(db, "SELECT * FROM t WHERE at > 800000", "--budget", "1MB")["new"] == [
        "t USING brin (at)"
    ]


def test_an_expression_has_as_many_values_as_its_column(module_shop, tune):
    assert tune(module_shop, BY_MAIL)["Indexes"][0]["Helps"][0]["Cost After"] < 10


def test_a_lookup_is_not_taken_to_be_for_a_rare_state(module_shop, tune):
    told = tune(module_shop, "SELECT * FROM orders WHERE person = $1 AND state = $2")
    assert told["new"] == ["orders (person)"]


def test_an_or_gets_both_of_its_indexes(module_shop, tune):
    told = tune(module_shop, "SELECT * FROM orders WHERE person = 7 OR placed = '2025-01-02'")
    assert told["new"] == ["orders (person)", "orders (placed)"]


def test_a_join_gets_its_key(module_shop, tune):
    query = "SELECT * FROM people p JOIN orders o ON o.person = p.id WHERE p.id BETWEEN 5 AND 8"
    assert tune(module_shop, query)["new"] == ["orders (person)"]


def test_a_rare_statement_gets_no_index(module_shop, tune):
    assert tune(module_shop, calls(5000, BY_PERSON) + calls(1, BY_MAIL))["new"] == [
        "orders (person)"
    ]


def test_the_budget_is_kept(module_shop, tune):
    script = calls(2, BY_PERSON) + calls(3, BY_MAIL)
    both = tune(module_shop, script)["Indexes"]
    assert [it["Fix"][1:] for it in both] == [[], ["ANALYZE public.people"]]
    budget = max(it["Size"] for it in both) + 1
    told = tune(module_shop, script, "--budget", f"{budget}B")
    assert len(told["Indexes"]) == 1 and "does not fit in the budget" in told["Summary"]
    assert tune(module_shop, script, "--budget", "0")["new"] == []


@pytest.mark.parametrize(
    ("write", "is_advised"),
    [
        ("UPDATE people SET seen = now(), code = 'x' WHERE id = 5", False),
        ("UPDATE people SET (code, seen) = ('x', now()) WHERE id = 5", False),
        ("UPDATE people SET code = coalesce(seen::text, 'x') WHERE id = 5", True),
        ("INSERT INTO people SELECT g, 'x' FROM generate_series(1, 2) g", False),
    ],
)
def test_the_cost_to_writes_is_weighed(module_shop, tune, write, is_advised):
    script = calls(2000, "SELECT * FROM people WHERE seen = '2025-02-02';") + calls(400_000, write)
    assert tune(module_shop, script)["new"] == ["people (seen)"] * is_advised


def test_an_index_that_tempts_the_planner_is_refused(shop, tune):
    shop.execute("CREATE INDEX ON orders (total)")
    newest = "SELECT * FROM orders ORDER BY placed DESC LIMIT 1;"
    script = newest + "SELECT * FROM orders WHERE total = 5 ORDER BY placed DESC LIMIT 2"
    told = tune(shop, script, "--budget", "1500kB")
    assert told["new"] == [] and [it["Statement"] for it in told["Refused"]] == [2]


def test_a_partitioned_table_is_sized_whole(db, tune):
    db.execute("CREATE TABLE t (k int, n int) PARTITION BY HASH (k)")
    for it in range(4):
        db.execute(f"CREATE TABLE t{it} PARTITION OF t FOR VALUES WITH (MODULUS 4, REMAINDER {it})")
    db.execute("INSERT INTO t SELECT g % 40, g FROM generate_series(1, 80000) g; ANALYZE")
    (index,) = tune(db, "SELECT * FROM t WHERE k = $1 AND n = $2")["Indexes"]
    db.execute(*index["Fix"])
    real = db.value("SELECT sum(pg_indexes_size(relid)) FROM pg_partition_tree('t')")
    assert index["Fix"] == ["CREATE INDEX ON public.t (n)"] and 0.7 < index["Size"] / real < 1.4


def test_needless_indexes_are_named_and_kept(shop, tune):
    shop.execute("""
        CREATE INDEX twin ON orders (id); CREATE INDEX narrow ON people (code);
        CREATE INDEX wide ON people (code, seen); CREATE INDEX other_way ON people (code DESC, id);
        CREATE INDEX patterns ON people (code bpchar_pattern_ops);
        CREATE INDEX few ON people (code) WHERE id < 9; CREATE INDEX broken ON people (mood);
        UPDATE pg_index SET indisvalid = false WHERE indexrelid = 'broken'::regclass""")
    script = "SELECT * FROM orders WHERE state = $1 AND person > 0 ORDER BY total LIMIT 5"
    kinds = {it["Name"]: it["Kind"] for it in tune(shop, script)["Existing Indexes"]}
    assert kinds == {
        "public.twin": "duplicate",
        "public.narrow": "redundant",
        "public.broken": "invalid",
    }
    assert "DROP" not in lantern("tune", script, "-d", shop.dsn, "-f", "sql").stdout


def test_an_index_that_a_new_one_starts_with_is_named(shop, tune):
    shop.execute(
        "CREATE TABLE t AS SELECT g % 30 AS k, g % 31 AS n, g FROM generate_series(1, 90000) g"
    )
    shop.execute("CREATE INDEX old ON t (k); ANALYZE t")
    told = tune(shop, "SELECT * FROM t WHERE k = 3 ORDER BY g LIMIT 5")
    assert told["new"] == ["t (k, g)"]
    assert [(it["Name"], it["Kind"]) for it in told["Existing Indexes"]] == [
        ("public.old", "superseded")
    ]


def test_a_rewrite_keeps_the_parameters(shop, tune):
    shop.execute("CREATE INDEX ON orders (person); CREATE INDEX ON people (mail)")
    query = (
        "SELECT o.id FROM orders o JOIN people p ON p.id = o.person WHERE o.id = $1 OR p.mail = $2"
    )
    (found,) = tune(shop, query)["Findings"]
    assert found["Code"] == "or_across_tables" and found["Share"] > 0.5
    assert "p.mail = $2" in found["Rewrite"] and "example" not in found["Rewrite"]


def test_a_rewrite_that_depends_on_an_unknown_value_is_not_given(module_shop, tune):
    query = "SELECT count(*) > {} FROM orders"
    assert tune(module_shop, query.format("$1"))["Findings"] == []
    assert "EXISTS" in tune(module_shop, query.format(0))["Findings"][0]["Rewrite"]


def test_a_workloads_ranking_has_the_same_set(module_shop):
    script = f"SELECT count(*) FROM orders WHERE person = 9 AND total = 3; {BY_PERSON}"
    ranking = lantern("workload", "-", "-d", module_shop.dsn, stdin=script).stdout.partition(
        "as a whole"
    )[2]
    assert ranking.count("CREATE INDEX") == 1 and "Statements 1 and 2" in ranking


@pytest.mark.parametrize("extension", ["hypopg", None])
def test_a_server_without_the_extension(shop, server, tune, extension):
    if extension and not (server.postgres.extensions / "hypopg.control").exists():
        pytest.skip("this server has no HypoPG; conda-forge does not build it")
    shop.execute("DROP EXTENSION lantern" + "; CREATE EXTENSION hypopg" * bool(extension))
    told = tune(shop, "SELECT * FROM orders WHERE person = $1")
    assert told["new"] == ["orders (person)"] * bool(extension)
    if not extension:
        assert (
            "HypoPG" in told["Summary"]
            and "not been built or tested" in told["Findings"][0]["Text"]
        )
