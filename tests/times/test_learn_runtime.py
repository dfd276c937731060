"""`lantern learn runtime`: where its runs come from, and what it stores."""

import re
from contextlib import closing
from random import Random

import pytest
import torch

from lantern import readers
from lantern.database.script import split
from lantern.extras.bundle import Bundle
from lantern.extras.runtime.plan_model import PlanModel
from lantern.narration import learned
from lantern.workload.running import Pool
from lantern_training import fitting
from lantern_training.times import examples, plans, texts
from lantern_training.times.runs import Stopwatch, logged_runs
from support.times import SCHEMA, log_of, queries

MODELS = "SELECT kind, hash FROM lantern.models ORDER BY 1"


def learn(lantern, db, text, *options):
    return lantern("learn", "runtime", "-", "--epochs=1", *options, "-d", db.dsn, stdin=text)


def runs_of(log):
    return list(logged_runs(log.splitlines(keepends=True), readers.fail))


def test_statements_are_run_and_rolled_back_and_failures_left_out(lantern, shop):
    script = [
        "DELETE FROM sales WHERE id < 50",
        "COMMIT",
        "SELECT 1 / (id - 7) FROM sales",
        "DROP TABLE shops",
        "SELECT pg_sleep(600)",
        *queries(21, seed=1),
    ]
    result = learn(lantern, shop, ";\n".join(script), "--timeout=2s")
    assert "standard input:3: left out: division by zero" in result.stderr
    assert "reached the timeout" in result.stderr
    assert shop.rows("SELECT count(*), (SELECT count(*) FROM shops) FROM sales") == [(8000, 200)]
    assert [kind for kind, _ in shop.rows(MODELS)] == ["runtime", "runtime_text"]
    assert "none of which" not in shop.narrate("DELETE FROM sales WHERE id < 60")


def test_each_quick_statement_is_repeated_and_tried_under_another_plan(shop):
    statements = list(split("SELECT * FROM sales WHERE id < 3000; SELECT 1"))
    with closing(Pool(shop.connection, 1)) as pool:
        watch = Stopwatch(pool, 60_000, pytest.fail, lambda *progress: None)
        runs = list(watch.runs(statements, 2, Random(0)))
    assert [run.chosen for run in runs] == [True, True, False, True, True]
    assert runs[2].statement == runs[0].statement != runs[1].statement
    assert runs[2].plan.root.node_type != runs[0].plan.root.node_type


@pytest.mark.parametrize("destination", ["stderr", "csvlog", "jsonlog"])
def test_a_real_log_teaches_too(lantern, new_cluster, destination):
    settings = {"logging_collector": "on", "log_destination": destination}
    db = new_cluster(settings).connect()
    db.execute(f"CREATE EXTENSION lantern CASCADE; {SCHEMA}")
    logged = db.connect()
    logged.execute("LOAD 'auto_explain'; SET auto_explain.log_min_duration = 0")
    for query in queries(30, seed=1):
        logged.execute(query)
    while (log := db.value("SELECT pg_read_file(pg_current_logfile())")).count(" plan:") < 30:
        db.execute("SELECT pg_sleep(0.05)")
    assert "Learning from 30 runs of 30 statements" in learn(lantern, db, log).stderr
    assert "Predicted run time" in db.narrate(queries(30, seed=1)[4])


def test_the_models_do_not_depend_on_the_constants(shop):
    def files(secret):
        lessons = examples.sample(runs_of(log_of(shop, queries(25, 1, secret))), 0)
        return plans.train(lessons, 1, fitting.prepare(0, "cpu")).content, texts.train(lessons)[0]

    assert files("4111 1111 1111 1111") == files("x(y)")


def test_runs_that_were_cut_short_give_an_open_range(shop):
    runs = runs_of(log_of(shop, queries(60, seed=1)))
    for run in runs:
        run.time, run.timed_out = min(run.time, 1500), run.time > 1500
    trained = plans.train(examples.sample(runs, 0), 6, fitting.prepare(0, "cpu"))
    longest = max((run for run in runs if run.timed_out), key=lambda run: run.cost)
    guess = PlanModel(Bundle(trained.content)).predict(longest.plan)
    assert guess.time > 1500
    assert learned.likely(guess) == "likely more than 1.5 s"


def test_repeats_of_a_statement_are_capped_and_share_a_fold(shop):
    lessons = examples.sample(runs_of(log_of(shop, queries(20, seed=1))) * 50, 0)
    assert len(lessons) == 20 * 8
    assert len({(it.statement, it.fold) for it in lessons}) == 20


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("SELECT 1; SELECT 2", "too few different statements"),
        ("-- nothing\n", "standard input: the file has no statements"),
        ("2026-01-01 [1] LOG:  statement: DELETE FROM sales;\n", "the log has no plans"),
        (b"SELECT 'caf\xe9'", "not valid UTF-8"),
    ],
)
def test_a_failed_training_leaves_the_old_models(lantern, trained, text, message):
    before = trained.rows(MODELS)
    result = learn(lantern, trained, text)
    assert (result.exit_code, trained.rows(MODELS)) == (1, before)
    assert message in result.stderr


def test_an_interrupted_training_leaves_the_old_models(lantern, trained, monkeypatch):
    def interrupt(*arguments):
        raise KeyboardInterrupt

    before = trained.rows(MODELS)
    monkeypatch.setattr(torch.autograd, "backward", interrupt)
    assert learn(lantern, trained, log_of(trained, queries(20, seed=5))).exit_code == 1
    assert trained.rows(MODELS) == before


def test_a_log_without_texts_drops_the_old_model_of_texts(lantern, shop):
    shop.execute("SELECT lantern.install_model('runtime_text', 'default', 'old')")
    log = re.sub(r'.*"Query Text".*\n', "", log_of(shop, queries(25, seed=1)))
    assert "Too few runs came with a text" in learn(lantern, shop, log).output
    assert [kind for kind, _ in shop.rows(MODELS)] == ["runtime"]


def test_nothing_runs_for_a_role_that_could_not_store_the_result(lantern, shop):
    result = learn(lantern, shop.connect(user=shop.create_role()), "SELECT pg_sleep(600)")
    assert "permission denied to install a model" in result.stderr
