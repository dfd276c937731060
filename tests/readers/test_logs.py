"""Logs that a real server wrote with auto_explain."""

import io
import time
import tracemalloc

import pytest

from lantern import saved
from lantern.readers import read, read_stream
from support.saved import psql

FORMATS = ("text", "json", "yaml", "xml")
QUICK = "SELECT * FROM t WHERE a = {0} AND b <> 'x, \"{0}\"'"
SLOW = "SELECT pg_sleep({})\nFROM u\n\tWHERE 'Result  (cost=0.00..0.01 rows=1 width=4)' <> ''"
LOGGING = {
    "logging_collector": "on",
    "log_destination": "stderr,csvlog,jsonlog",
    "log_filename": "server.log",
    "log_statement": "all",
    "session_preload_libraries": "auto_explain",
}


def written(cluster):
    """The three logs, once the collector has caught up."""
    for _ in range(500):
        paths = sorted((cluster.data / "log").glob("server.*"))
        logs = {path.suffix: path.read_text("utf-8") for path in paths}
        if len(logs) == 3 and all("the end" in log for log in logs.values()):
            return logs
        time.sleep(0.02)
    raise AssertionError("the logs were not written")


def test_every_log_with_every_format(new_cluster):
    cluster = new_cluster(LOGGING)
    db = cluster.connect()
    db.execute("CREATE TABLE t (a int, b text); CREATE TABLE u AS SELECT 1")
    db.execute("SET auto_explain.log_min_duration = 0; SET auto_explain.log_analyze = on")
    for number, name in enumerate(FORMATS):
        db.execute(f"SET auto_explain.log_format = {name}")
        for constant in range(5):
            db.execute(QUICK.format(10 * number + constant))
        db.execute(SLOW.format(0.2 if name == "text" else 0.02))
    db.execute("SET application_name = 'the end'")

    for kind, log in written(cluster).items():
        slow, quick = read_stream(io.StringIO(log))
        assert (slow.root.relation_name, slow.runs.count) == ("u", 4), kind
        assert (quick.root.relation_name, quick.runs.count) == ("t", 20), kind
        assert slow.query_text == SLOW.format(0.2)
        assert slow.runs.total > 260 and slow.execution_time == slow.runs.slowest >= 200
        assert slow.runs.share + quick.runs.share == pytest.approx(1)
        assert "pg_sleep(0.2)" in log.split("\n")[slow.runs.line - 1]

        # As `tail` or a full disk would leave it.
        errors = []
        plans = read(log[len(log) // 3 : -len(log) // 4], errors.append)
        assert 5 < sum(plan.runs.count for plan in plans) < 24
        assert len(errors) <= 1


def test_as_psql_shows_it_and_without_measurements(server, db):
    script = """LOAD 'auto_explain'; SET auto_explain.log_min_duration = 0;
        SET auto_explain.log_level = notice; SELECT 1"""
    db.execute(script)
    (report,) = saved.narrate("".join(db.notices * 2) + psql(server, db, "SELECT 1"))
    assert (report.plan.root.node_type, report.plan.runs.count) == ("Result", 2)
    assert report.summary.startswith("The log has no measurements")
    assert "log_analyze" in report.notes[0]


ENTRY = """2024-05-06 07:08:09 UTC [10] LOG:  duration: 1.500 ms  plan:
\tQuery Text: SELECT * FROM t WHERE a = {0} -- {1}
\tSeq Scan on t  (cost=0.00..1.00 rows=1 width=4)
\t  Filter: (a = {0})
"""


def test_a_bad_entry_is_reported_and_the_others_are_read():
    errors = []
    log = ENTRY.format(1, "") + ENTRY.format(2, "").replace("1.00", "one") + ENTRY.format(3, "")
    (plan,) = read(log, errors.append)
    assert plan.runs.count == 2
    assert [error.message[:8] for error in errors] == ["line 7: "]


def test_memory_does_not_grow_with_the_log(tmp_path):
    def peak(entries):
        path = tmp_path / "log"
        path.write_text("".join(ENTRY.format(n, "x" * 8000) for n in range(entries)))
        with path.open() as stream:
            tracemalloc.start()
            (plan,) = read_stream(stream)
            _, most = tracemalloc.get_traced_memory()
            tracemalloc.stop()
        assert plan.runs.count == entries
        return most

    assert peak(2000) < 1.2 * peak(200)
