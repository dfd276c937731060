"""--measure and --build. Gains here are huge or none, so that a busy machine cannot matter."""

from lantern.tuning.measuring import Measurement
from support.command import lantern

INDEXES = "SELECT count(*) FROM pg_indexes WHERE schemaname = 'public'"
BY_PERSON = "SELECT * FROM orders WHERE person = $1"


def test_by_default_nothing_is_run(shop, tune):
    shop.execute("CREATE EXTENSION pg_stat_statements; SELECT pg_stat_statements_reset()")
    assert tune(shop, f"{BY_PERSON}; SELECT count(*) > 0 FROM orders")["Findings"]
    assert not shop.value(
        "SELECT count(*) FROM pg_stat_statements WHERE query ~ 'FROM orders' AND rows > 0"
    )


def test_a_rewrite_is_measured_and_its_rows_compared(module_shop, tune):
    told = tune(module_shop, f"SELECT count(*) > 0 FROM orders; {BY_PERSON}", "--measure")
    (found,), (index,) = told["Findings"], told["Indexes"]
    assert found["Measured"]["Same Rows"] and "Measured: " in found["Text"]
    assert "Planned, not run" not in found["Text"] and index["Measured"] is None


def test_a_fix_that_measures_no_better_is_withdrawn(shop, tune):
    shop.execute("""CREATE FUNCTION nap(int) RETURNS int STABLE COST 1 LANGUAGE plpgsql
        AS 'BEGIN PERFORM pg_sleep(0.2); RETURN 1; END'""")
    told = tune(shop, "SELECT nap(id) FROM people WHERE mail = 'P7@x.example'", "--build")
    (withdrawn,) = told["Withdrawn"]
    assert told["new"] == [] and withdrawn["Measured"]["Time After"] > 200


def test_other_rows_refute_a_gain():
    assert Measurement(100, 1, same_rows=False).refutes and not Measurement(100, 1).refutes


def test_an_index_is_built_and_rolled_back(shop):
    before = shop.value(INDEXES)
    done = lantern("tune", BY_PERSON, "-d", shop.dsn, "--build")
    assert "every write to its table is blocked" in done.stderr
    assert "Measured: " in done.stdout and shop.value(INDEXES) == before


def test_a_build_gives_up_on_a_lock(shop):
    shop.connect().execute("BEGIN; UPDATE orders SET total = 0 WHERE id = 1")
    told = lantern("tune", BY_PERSON, "-d", shop.dsn, "--build", "--width", 0).stdout
    assert (
        "(person)" in told
        and "could not be measured: canceling statement due to lock timeout" in told
    )


def test_neither_a_write_nor_a_volatile_function_is_run(shop, tune):
    shop.execute("CREATE SEQUENCE runs")
    script = """SELECT pg_advisory_lock(1), nextval('runs') FROM orders WHERE person = 7;
        UPDATE orders SET total = nextval('runs') WHERE person = 8"""
    (index,) = tune(shop, script, "--build")["Indexes"]
    assert index["Measured"] is None and not shop.value("SELECT is_called FROM runs")


def test_a_run_is_cut_short_by_the_timeout(shop, tune):
    shop.execute("""CREATE FUNCTION nap(int) RETURNS bool STABLE LANGUAGE plpgsql
        AS 'BEGIN PERFORM pg_sleep(0.001); RETURN true; END'""")
    query = "SELECT count(*) > 0 FROM orders WHERE nap(id)"
    (found,) = tune(shop, query, "--measure", "--timeout", "700ms")["Findings"]
    assert found["Measured"]["Timed Out"] and found["Measured"]["Same Rows"] is None
