"""How findings read, and what the options leave out."""

import pytest

from lantern import saved
from lantern.report import Options

EVENTS = """
    CREATE TABLE events (at timestamp NOT NULL, kind int) PARTITION BY RANGE (at);
    DO $$ BEGIN FOR i IN 1..20 LOOP
      EXECUTE format('CREATE TABLE events_%s PARTITION OF events FOR VALUES FROM (%L) TO (%L)',
                     i, date '2024-02-29' + i, date '2024-03-01' + i);
    END LOOP; END $$;
    INSERT INTO events SELECT timestamp '2024-03-01' + g * interval '1 minute', g % 7
      FROM generate_series(0, 28799) g;
    ANALYZE events"""
ONE_DAY = "SELECT count(*) FROM events WHERE at::date = '2024-03-15'"

OVERESTIMATE = """
Sort  (cost=100.00..110.00 rows=15000 width=4) (actual time=9.400..9.500 rows=1500 loops=1)
  Sort Key: a
  Sort Method: quicksort  Memory: 90kB
  ->  Seq Scan on t  (cost=0.00..90.00 rows=15000 width=4) (actual time=0.0..8.9 rows=1500 loops=1)
        Filter: (a < b)
        Rows Removed by Filter: 13500
Planning Time: 0.100 ms
Execution Time: 9.600 ms"""


def test_one_finding_on_the_parent_with_its_rewrite(session):
    session.execute(EVENTS)
    lines = session.explain("ANALYZE, TIMING off, NARRATE rule, COSTS off", ONE_DAY)
    assert lines[lines.index("What is wrong") : lines.index("What happened") - 1] == [
        "What is wrong",
        "19 of the 20 partitions had nothing to give. events is partitioned by at, but the"
        " condition is on",
        "at::date, and the cast stops PostgreSQL from ruling partitions out.",
        "",
        "What to do",
        "Compare the column itself; this selects the same rows:",
        "  SELECT count(*) FROM events WHERE at >= '2024-03-15' AND at < '2024-03-16';",
        "Planned, not run: the estimated cost falls.",
    ]
    assert "AND at < '2024-03-16' AND kind = 1;" in session.narrate(
        f"{ONE_DAY} AND kind = 1", "ANALYZE"
    )


def test_advice_off_gives_neither_findings_nor_a_verdict(session):
    session.execute(EVENTS)
    assert "What is wrong" not in session.narrate(ONE_DAY, "ANALYZE, ADVICE off")
    assert "fixing" not in session.narrate("SELECT 1", "ANALYZE, ADVICE off")
    assert "fixing" not in session.narrate("SELECT 1")
    assert "Nothing worth fixing." in session.narrate("SELECT 1", "ANALYZE, TIMING off")


def test_a_scan_that_no_index_would_help_is_not_called_fine(session):
    session.execute("CREATE TABLE t AS SELECT g AS a, g AS b FROM generate_series(1, 30000) g")
    told = session.narrate("SELECT * FROM t WHERE a < b", "ANALYZE, TIMING off")
    assert "What is wrong" not in told
    assert "fixing" not in told


@pytest.mark.parametrize(
    ("options", "ending"),
    [
        (Options(), " The steps after it took 0.6 ms in all."),
        (Options(timing=False), ""),
    ],
)
def test_a_harmless_wrong_estimate_is_noted_once(options, ending):
    (report,) = saved.narrate(OVERESTIMATE, options)
    start = "Note: the planner expected 15,000 rows from step 1, 10 times too many."
    assert report.notes == (start + ending,)
    assert report.summary.endswith("Nothing worth fixing.")


def test_no_estimate_is_noted_without_costs_or_after_an_early_stop(session):
    assert saved.narrate(OVERESTIMATE, Options(costs=False))[0].notes == ()
    session.execute("CREATE TABLE t AS SELECT generate_series(1, 30000) AS a; ANALYZE t")
    assert "Note" not in session.narrate("SELECT * FROM t LIMIT 5", "ANALYZE")


def test_two_spills_get_one_value_of_work_mem(session):
    session.execute("""
        CREATE TABLE t AS SELECT g AS a, g * 31 % 10007 AS b FROM generate_series(1, 60000) g;
        ANALYZE t; SET work_mem = '64kB'""")
    query = "SELECT rank() OVER (ORDER BY b), rank() OVER (ORDER BY -a) FROM t"
    explained = session.explain_json("ANALYZE, TIMING off, NARRATE rule", query)
    first, second = explained["Lantern"]["Findings"]
    assert first["Fix"] == second["Fix"] != []


def scan(buffers, planning, execution):
    return f"""
Seq Scan on t  (cost=0.00..90.00 rows=10 width=4) (actual time=0.1..{execution} rows=10 loops=1)
  {buffers}
Planning Time: {planning} ms
Execution Time: {execution} ms"""


@pytest.mark.parametrize(
    ("plan", "codes"),
    [
        (scan("I/O Timings: shared read=900.0", 1, 1000), ["disk_wait"]),
        (scan("I/O Timings: read=900.0", 1, 1000), ["disk_wait"]),
        (scan("I/O Timings: shared read=200.0", 1, 1000), []),
        (scan("Buffers: shared hit=1", 900, 2), ["slow_planning"]),
        (scan("Buffers: shared hit=1", 40, 2), []),
        (scan("Buffers: shared hit=1", 900, 5000), []),
    ],
)
def test_time_lost_to_the_disk_or_the_planner(plan, codes):
    assert [finding.code for finding in saved.narrate(plan)[0].findings] == codes
    assert saved.narrate(plan, Options(timing=False))[0].findings == ()


@pytest.mark.parametrize(("table", "advised"), [("pg_depend", False), ("depend", True)])
def test_no_index_is_advised_on_a_system_catalog(table, advised):
    filtered = "Filter: (objsubid = 1)\n  Rows Removed by Filter: 90000"
    (report,) = saved.narrate(scan(filtered, 1, 20).replace(" on t ", f" on {table} "))
    assert bool(report.findings) == advised


def test_time_that_the_rows_do_not_account_for_is_not_called_fine(session):
    assert "fixing" not in session.narrate("SELECT pg_sleep(0.06)", "ANALYZE")


def test_waiting_for_the_disk_on_a_real_server(session, monkeypatch):
    """A large CREATE TABLE AS leaves little in the cache. Any wait is made to count."""
    monkeypatch.setattr("lantern.advice.checks.overheads._SLOW_DISK", 0.001)
    monkeypatch.setattr("lantern.advice.checks.overheads._DISK_SHARE", 0)
    monkeypatch.setattr("lantern.advice.context.LEAST_SHARE", 0)
    session.execute("""
        CREATE TABLE t WITH (fillfactor = 10) AS
          SELECT repeat('x', 900) FROM generate_series(1, 3000);
        SET track_io_timing = on""")
    (report,) = saved.narrate("\n".join(session.explain("ANALYZE, BUFFERS", "TABLE t")))
    assert [(it.code, it.relation) for it in report.findings] == [("disk_wait", "t")]


@pytest.mark.parametrize(
    "query", ["SELECT * FROM jobs ORDER BY id LIMIT 1", "SELECT min(id) FROM jobs"]
)
def test_dead_entries_at_the_head_of_a_queue(session, query):
    session.execute("""
        CREATE TABLE jobs (id int PRIMARY KEY, body text) WITH (autovacuum_enabled = false);
        INSERT INTO jobs SELECT g, repeat('x', 900) FROM generate_series(1, 6000) g;
        ANALYZE jobs""")

    def findings():
        options = "ANALYZE, BUFFERS, TIMING off, NARRATE rule"
        return session.explain_json(options, query)["Lantern"]["Findings"]

    assert findings() == []
    session.execute("DELETE FROM jobs WHERE id < 5900")
    (found,) = findings()
    assert (found["Code"], found["Fix"]) == ("table_bloat", ["VACUUM public.jobs"])
    session.execute(found["Fix"][0])
    assert findings() == []


def test_the_pages_of_a_subquery_are_not_taken_for_dead_entries(session):
    session.execute("""
        CREATE TABLE jobs AS SELECT g AS id, g AS n, repeat('x', 900)
          FROM generate_series(1, 6000) g;
        CREATE INDEX ON jobs (id); ANALYZE jobs""")
    query = "SELECT * FROM jobs WHERE id = (SELECT max(n) FROM jobs) LIMIT 1"
    assert "dead" not in session.narrate(query, "ANALYZE, BUFFERS")


def test_a_subquery_that_is_not_run_counts_once_for_each_row(db):
    db.execute(
        """CREATE TABLE pupils AS SELECT g AS id FROM generate_series(1, 50) g;
        CREATE TABLE marks AS SELECT g % 9000 AS pupil_id, g AS mark, repeat('x', 80) AS remark
          FROM generate_series(1, 60000) g;
        ANALYZE pupils, marks; SET jit = off"""
    )
    query = "SELECT (SELECT max(mark) FROM marks WHERE pupil_id = id) FROM pupils"
    [finding] = db.explain_json("NARRATE", query)["Lantern"]["Findings"]
    assert finding["Fix"][0].startswith("CREATE INDEX CONCURRENTLY ON public.marks (pupil_id")


def test_a_count_that_runs_for_each_row_is_not_blamed_for_giving_one_row(session):
    session.execute("CREATE TABLE t AS SELECT g AS pay FROM generate_series(1, 300) g; ANALYZE t")
    query = "SELECT * FROM t e WHERE 2 = (SELECT count(DISTINCT pay) FROM t WHERE pay > e.pay)"
    told = session.narrate(query, "ANALYZE, TIMING off")
    assert "reduced" not in told
    assert "Nothing worth fixing" not in told
