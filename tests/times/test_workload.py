"""`lantern workload`."""

import json
import re
import signal
import subprocess

import pytest

from lantern import pipeline
from lantern.database.client import Client
from lantern.database.script import split
from lantern.database.statements import explain
from lantern.extras import Extras
from lantern.workload import forecast
from support.command import PROGRAM

SORTED = "SELECT note FROM sales WHERE id < {} AND note <> 'x' ORDER BY note"
SLEEPING = "SELECT count(*) FROM pg_stat_activity WHERE wait_event = 'PgSleep' AND datname = %s"


@pytest.fixture
def workload(lantern):
    def workload(db, statements, *options):
        return lantern("workload", "-", "-d", db.dsn, *options, stdin=";\n".join(statements))

    return workload


def documents(result):
    first, *middle, last = map(json.loads, result.stdout.splitlines())
    return first["Forecast"], middle, last["Workload"]


def prose(result):
    return " ".join(result.stdout.split())


def jobs_of(db, statements):
    extras = Extras(Client(db.connection, pytest.fail))
    jobs = [forecast.Job(n, it) for n, it in enumerate(split(";".join(statements)), 1)]
    for job in jobs:
        job.plans = explain(db.connection, job.statement, "VERBOSE")
        forecast.predict(job, extras)
    return jobs


def order_of(jobs):
    return [[job.number for job in batch] for batch in forecast.arrange(jobs, 2).batches]


def test_the_forecast_names_the_long_ones_and_the_total(workload, trained):
    statements = ["SELECT * FROM sales WHERE id < 900", SORTED.format(2000), SORTED.format(6000)]
    expected, told, _ = documents(workload(trained, statements, "-f", "json", "-j2"))
    assert expected["Longest"] == [3, 2]
    assert expected["Total Time"] == pytest.approx(4000, rel=0.25)
    assert expected["Finishing Time"] == pytest.approx(told[2]["Predicted Time"])
    text = prose(workload(trained, statements, "--analyze", "-j2"))
    assert text.startswith("What to expect Predicted run time of 3 statements: about ")
    assert "The longest: 1. Statement 3 (line 3), likely about " in text
    assert "Statement 2 of 3, at line 2 Predicted before it ran: likely about" in text


def test_each_statement_is_predicted_from_the_best_that_there_is(workload, trained):
    statements = [
        SORTED.format(50),
        "TABLE elsewhere",
        SORTED.format("no_column"),
        "SELECT pg_sleep(9)",
    ]
    expected, _, _ = documents(workload(trained, statements, "-f", "json"))
    assert [it["Basis"] for it in expected["Statements"]] == ["plan", "cost", "text", None]
    assert 500 < expected["Statements"][2]["Predicted Time"] < 4000


def test_without_the_model_of_plans_the_text_decides(trained, shop, lessons):
    body = dict(lessons["files"])["runtime_text"]
    shop.execute("SELECT lantern.install_model('runtime_text', 'default', %s)", body)
    jobs = jobs_of(shop, ["SELECT * FROM sales WHERE id < 9 AND note <> ''", SORTED.format(9)])
    assert [job.basis for job in jobs] == ["text", "text"]
    assert order_of(jobs) == [[2], [1]]


def test_the_unknown_and_then_the_longest_start_first(trained):
    jobs = jobs_of(trained, [SORTED.format(500), SORTED.format(7000), "SELECT pg_sleep(9)"])
    assert order_of(jobs) == [[3], [2], [1]]


def test_writers_of_one_table_share_a_connection(shop):
    writes = ["DELETE FROM sales", "TABLE sales", "DELETE FROM shops", "TABLE sales FOR UPDATE"]
    assert sorted(order_of(jobs_of(shop, writes))) == [[1, 4], [2], [3]]


def test_it_works_without_the_extension(workload, shop):
    shop.execute("DROP EXTENSION lantern")
    text = prose(workload(shop, ["TABLE shops", "TABLE sales"]))
    assert "There is no prediction of run times" in text
    assert "The dearest: 1. Statement 2 (line 2), 9" in text
    assert "Planned 2 statements without running any. No statement has a finding." in text


def test_findings_are_merged_and_ranked(workload, db):
    db.execute("CREATE TABLE big AS SELECT n AS a, n AS b FROM generate_series(1, 90000) n")
    db.execute("ANALYZE big")
    statements = [f"SELECT * FROM big WHERE {test}" for test in ("a = 1", "b = 1", "b = 2")]
    result = workload(db, statements, "-f", "json", "--fail-on", "missing_index")
    ranked = documents(result)[2]["Findings"]
    assert [(it["Statements"], it["Fix"]) for it in ranked] == [
        ([2, 3], ["CREATE INDEX CONCURRENTLY ON public.big (b)"]),
        ([1], ["CREATE INDEX CONCURRENTLY ON public.big (a)"]),
    ]
    assert result.exit_code == 3
    told = prose(workload(db, statements))
    assert re.search(r"1\. Statements 2 and 3, with 6\d% of the estimated cost", told)


def test_writes_are_rolled_back_and_failures_stop_nothing(workload, shop):
    statements = [
        *("BEGIN", "DELETE FROM sales", "COMMIT", "DROP TABLE shops", "SELEC 1"),
        *("CREATE TABLE made AS TABLE shops", "SELECT 1 / (id - 7) FROM sales"),
        *("SELECT pg_terminate_backend(pg_backend_pid()), pg_sleep(9) FROM sales", "TABLE shops"),
    ]
    result = workload(shop, statements, "--analyze", "-f", "json")
    _, told, whole = documents(result)
    assert (whole["Told"], whole["Failed Lines"], whole["Skipped"]) == (3, [5, 7, 8], 3)
    assert {"Source": "-:7", "Error": "division by zero"} in told
    assert [it["Summary"][:7] for it in told if it["Source"] == "-:6"] == ["Ran in "]
    assert told[-1]["Summary"].startswith("Returned 200 rows")
    assert shop.rows("SELECT count(*), to_regclass('made') FROM sales") == [(8000, None)]
    assert result.exit_code == 1


def test_a_fault_in_one_narration_costs_no_other(workload, db, monkeypatch):
    def narrate(plan, *arguments, real=pipeline.narrate, **more):
        return real(plan, *arguments, **more) if "2" in plan.query_text else 1 / 0

    monkeypatch.setattr(pipeline, "narrate", narrate)
    result = workload(db, ["SELECT 1", "SELECT 2"])
    assert "standard input:1: internal error" in result.stderr
    assert "Statement 2 of 2" in result.stdout


def test_a_role_that_may_not_read_the_models_still_gets_its_report(workload, db):
    db.execute("REVOKE ALL ON SCHEMA lantern FROM PUBLIC")
    result = workload(db.connect(user=db.create_role()), ["SELECT 1"], "-aj2")
    assert (result.exit_code, "could not read the stored models" in result.stderr) == (0, True)


def test_a_piece_that_the_server_splits_otherwise_is_refused(workload, shop):
    hidden = r"SELECT 'a\''; COMMIT; DELETE FROM sales; COMMIT; --'"
    result = workload(shop, ["SET standard_conforming_strings = off", hidden], "--analyze")
    assert "more than one statement" in result.stderr
    assert shop.value("SELECT count(*) FROM sales") == 8000


def test_nothing_runs_without_analyze(workload, db):
    db.execute("CREATE SEQUENCE counter")
    assert workload(db, ["SELECT nextval('counter')"], "-j3").exit_code == 0
    assert not db.value("SELECT is_called FROM counter")


def test_settings_hold_for_what_follows_on_every_connection(workload, db):
    db.execute("CREATE SCHEMA s; CREATE TABLE s.t AS SELECT 1; CREATE TABLE t ()")
    statements = [
        *("TABLE t", "SET search_path = s", "TABLE t", "SET nonsense = 1", "TABLE t"),
        *("RESET ALL", "TABLE t", "SET LOCAL search_path = s", "TABLE t", "COMMIT", "TABLE t"),
    ]
    _, *told, whole = workload(db, statements, "-aj3", "-fjson", "--no-costs").stdout.splitlines()
    assert [json.loads(it)["Steps"][0]["Rows"] for it in told] == [0, 1, 1, 0, 1, 0]
    assert json.loads(whole)["Workload"]["Failed Lines"] == [4]


def test_statements_really_run_side_by_side(workload, db):
    db.execute("""CREATE SEQUENCE arrived;
        CREATE FUNCTION meet() RETURNS void LANGUAGE plpgsql AS $$
        BEGIN PERFORM nextval('arrived');
        WHILE (SELECT last_value FROM arrived) < 3 LOOP PERFORM pg_sleep(0.02); END LOOP; END $$""")
    assert workload(db, ["SELECT meet()"] * 3, "-aj3", "--timeout=30s").exit_code == 0


def test_a_statement_that_times_out_is_told_by_its_plan(workload, db):
    result = workload(db, ["SELECT pg_sleep(600)"], "--analyze", "--timeout=1s")
    assert "statement timeout" in result.stderr
    assert "It was cancelled before it could finish" in result.stdout
    assert "1. Compute pg_sleep(600)" in result.stdout


def test_ctrl_c_cancels_what_runs_and_tells_what_finished(shop, tmp_path):
    (file := tmp_path / "w.sql").write_text("TABLE sales; SELECT pg_sleep(600); SELECT 1")
    command = [*PROGRAM, "workload", file, "-a", "-d", shop.dsn]
    name = shop.value("SELECT current_database()")
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        while not shop.value(SLEEPING, name) and process.poll() is None:
            shop.execute("SELECT count(*) FROM sales, shops")
        process.send_signal(signal.SIGINT)
        told = " ".join(process.communicate(timeout=60)[0].split())
    assert (process.returncode, shop.value(SLEEPING, name)) == (130, 0)
    assert "Returned 8,000 rows" in told
    assert "Interrupted, with 2 statements left." in told


def test_the_users_text_stays_text_in_every_format(workload, db):
    statements = ["SELECT '\x1b[2J<script>*x*'"]
    assert "\x1b" not in workload(db, statements).stdout
    assert r"\<script>\*x\*" in workload(db, statements, "-f", "markdown").stdout.split("```")[0]
    page = workload(db, statements, "-f", "html")
    assert page.stdout.lower().startswith("<!doctype html>")
    assert "The workload as a whole" in page.stderr


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_from_windows(lantern, shop, encoding):
    clean = "TABLE shops; -- café\nSELECT note\nFROM sales WHERE note = 'é'\n"
    told = [
        lantern("workload", "-", "-d", shop.dsn, stdin=data).stdout
        for data in (clean.encode(), clean.replace("\n", "\r\n").encode(encoding))
    ]
    assert told[0] == told[1] != ""


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("", [], "the file has no statements"),
        ("12:00 LOG:  statement: TABLE t;", [], "this is a server log"),
        ("SELECT 1", ["--timeout=soon"], "give a time"),
        ("SELECT 1", ["--timeout=0"], "give a time"),
    ],
)
def test_bad_input_is_named(workload, trained, text, options, message):
    result = workload(trained, [text], *options)
    assert result.exit_code and message in result.stderr
