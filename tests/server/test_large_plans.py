"""Large plans work, cost in proportion to their size, and are dropped once nobody waits."""

import json
import resource
import subprocess
import sys

import pytest

from lantern import saved
from lantern.render import text
from lantern.report import Options
from support.command import PROGRAM
from support.workers import error_of, eventually, is_narration, worker_pid


def many(count, template, separator):
    return separator.join(template.replace("#", str(n)) for n in range(count))


def ctes(count, body):
    return "WITH " + many(count, f"c# AS MATERIALIZED ({body})", ", ")


SHAPES = {
    "init plans": lambda n: f"SELECT ARRAY[{many(n, '(SELECT a + # FROM t LIMIT 1)', ', ')}]",
    "subplans": lambda n: "SELECT FROM t WHERE " + many(n, "a IN (SELECT -# FROM t)", " OR "),
    "ctes": lambda n: ctes(n, "TABLE t") + many(n, "TABLE c#", " UNION ALL "),
    "writing ctes": lambda n: ctes(n, "DELETE FROM t WHERE a = -#") + "SELECT 1",
    "branches": lambda n: many(n, "SELECT FROM t WHERE a = (SELECT #)", " UNION ALL "),
    "lists": lambda n: many(n, "SELECT FROM (VALUES (1), (#)) v, t WHERE a > column1", " UNION "),
    "conditions": lambda n: "SELECT FROM t WHERE " + many(4 * n, "(a + # = 1 AND a < #)", " OR "),
}


@pytest.fixture(scope="module")
def db(module_db):
    module_db.execute("CREATE TABLE t AS SELECT 1 AS a; ANALYZE t")
    module_db.execute("SET jit = off; SET lantern.timeout = '60s'")
    return module_db


def lines_run(plan):
    """A measure of work that does not depend on how busy the machine is."""
    count = 0

    def trace(frame, event, argument):
        nonlocal count
        count += 1
        return trace

    before = sys.gettrace()
    sys.settrace(trace)
    try:
        text.lines(saved.narrate(plan, Options("rule"))[0], 100)
    finally:
        sys.settrace(before)
    return count


@pytest.mark.parametrize("shape", SHAPES)
def test_work_grows_in_proportion(db, shape):
    plans = [db.explain_json("ANALYZE, VERBOSE", SHAPES[shape](n)) for n in (1, 30, 240)]
    _, small, large = [lines_run(json.dumps(plan)) for plan in plans]
    assert large < 9 * small


def test_ten_thousand_partitions(new_cluster):
    settings = {"max_locks_per_transaction": "400", "lantern.timeout": "60s", "jit": "off"}
    db = new_cluster(settings).connect()
    db.execute("""
        CREATE EXTENSION lantern CASCADE;
        CREATE TABLE days (day int) PARTITION BY RANGE (day);
        DO $$ BEGIN FOR top IN 0 .. 99 LOOP
            EXECUTE format('CREATE TABLE d%s PARTITION OF days FOR VALUES FROM (%s) TO (%s)
                            PARTITION BY LIST (day)', top, 100 * top, 100 * top + 100);
            FOR day IN 100 * top .. 100 * top + 99 LOOP
                EXECUTE format('CREATE TABLE p%s PARTITION OF d%s FOR VALUES IN (%1$s)', day, top);
            END LOOP;
        END LOOP; END $$""")
    query = "SELECT * FROM days WHERE day % 2 = 1"
    assert "all 10,000 partitions of days" in db.narrate(query, "ANALYZE")
    plan = "\n".join(db.explain("", query))
    assert "10,000" in " ".join(db.column("SELECT lantern.narrate(%s)", plan))
    assert "10,000" in capped_command(plan).stdout


def capped_command(plan):
    def cap():
        resource.setrlimit(resource.RLIMIT_AS, (2**30, 2**30))
        resource.setrlimit(resource.RLIMIT_CPU, (10, 10))

    command = [*PROGRAM, "narrate", "--wording=rule", "-"]
    return subprocess.run(command, input=plan, text=True, capture_output=True, preexec_fn=cap)


def test_the_command_tells_400_levels(db):
    plan = db.explain("", "SELECT * FROM (" * 400 + "TABLE t" + " LIMIT 9) s" * 400)
    assert "401. " in capped_command("\n".join(plan)).stdout


@pytest.mark.parametrize(
    ("start", "piece"), [("Append\n", "  ->  Result\n"), ('{"Plan":', '{"Plans":[')]
)
def test_the_command_refuses_more_within_a_cap(start, piece):
    ran = capped_command(start + piece * 1_000_000)
    assert (ran.returncode, "The limit is" in ran.stderr) == (1, True)


def test_work_stops_once_its_backend_has_given_up(own, run_worker):
    run_worker("""
        from lantern.narration import steps
        check = steps.stop_if_cancelled
        steps.stop_if_cancelled = lambda: time.sleep(0.1) or check()""")
    try:
        worker = worker_pid(own)
        impatient = own.connect()
        impatient.execute("SET lantern.wording = rule; SET statement_timeout = 300")
        plan = "Append\n" + "  ->  Result\n" * 250
        assert error_of(impatient, "SELECT lantern.narrate(%s)", plan).sqlstate == "57014"
        eventually(lambda: own.value("SELECT connections FROM lantern.status()") == 1, seconds=5)
        assert is_narration(own.explain("NARRATE rule", "SELECT 1"))
        assert worker_pid(own) == worker
    finally:
        run_worker()
