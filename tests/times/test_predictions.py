"""What EXPLAIN (NARRATE) says once a database has a model of run times."""

import json
import re
import subprocess
import sys
from random import Random
from statistics import mean, median

import pytest

from lantern import readers
from lantern.database.client import Client
from lantern.extras import Extras
from lantern.narration import learned
from lantern.report import Prediction
from support.times import noisy, queries, true_time

SORTED = "SELECT note FROM sales WHERE id < 4000 AND note <> 'x' ORDER BY note"
JOINED = queries(3, seed=9)[2]
LIKELY = r"likely about [\d.]+ m?s \([\d.,]+ to [\d.,]+ m?s\)"


def predicted(db, query, options="NARRATE"):
    return db.explain_json(options, query)["Lantern"]["Predicted Time"]


def test_new_queries_are_predicted_closely(trained):
    told = [trained.explain_json("NARRATE", query) for query in queries(60, seed=2)]
    ratios = [it["Lantern"]["Predicted Time"] / true_time(it["Plan"]) for it in told]
    assert median(max(ratio, 1 / ratio) for ratio in ratios) < 1.15


def test_the_score_is_printed_beside_the_baseline(trained, lessons):
    ours, cost, text = map(float, re.findall(r"from the .*?  +([\d.]+) ", lessons["output"]))
    assert ours < 1.2 < 2 < cost
    assert ours < text < cost


def test_the_range_holds_about_nine_runs_in_ten(trained):
    extras, random, held = Extras(Client(trained.connection, pytest.fail)), Random(3), []
    for query in queries(200, seed=3):
        explained = trained.explain_json("VERBOSE", query)
        guess = extras.predict(readers.read(json.dumps([explained]))[0])
        held.append(guess.low <= noisy(true_time(explained["Plan"]), random) <= guess.high)
    assert 0.82 < mean(held) < 0.98


def test_the_summary_words_it_as_a_prediction(trained):
    assert re.search(f"Predicted run time, from earlier runs: {LIKELY}", trained.narrate(SORTED))


def test_analyze_keeps_it_out_of_the_prose_and_does_not_change_it(trained):
    assert "redict" not in trained.narrate(SORTED, "ANALYZE")
    assert predicted(trained, SORTED, "NARRATE, ANALYZE") == predicted(trained, SORTED)


def test_costs_off_leaves_it_out(trained):
    assert "redict" not in trained.narrate(JOINED, "COSTS off, ALTERNATIVES")


@pytest.mark.parametrize(
    ("query", "reason"),
    [
        ("TABLE elsewhere", "none of which read elsewhere"),
        ("SELECT pg_sleep(60) FROM sales", "none of which called pg_sleep()"),
        ("SELECT * FROM sales WHERE md5(note) = 'a'", "none of which called md5()"),
        ("DELETE FROM sales", "none of which made such a write"),
        ("CREATE TABLE copy AS TABLE sales", "none of which made such a write"),
        ("SELECT * FROM sales FOR UPDATE", "none of which used its LockRows step"),
        ("SELECT * FROM sales a JOIN sales b USING (shop)", "far larger than any"),
    ],
)
def test_a_strange_plan_gets_no_prediction_and_says_why(trained, query, reason):
    told = trained.narrate(query)
    assert "There is no prediction of the run time: this plan is unlike" in told
    assert reason in told
    assert predicted(trained, query) is None


def test_a_penalty_cost_is_not_taken_for_work(trained):
    session = trained.connect()
    session.execute("SET enable_sort = off")
    assert "far larger" not in session.narrate(SORTED)


def test_alternatives_have_their_own_predictions(trained):
    query = "SELECT * FROM sales WHERE id < 7000 AND note <> 'x'"
    rival = trained.explain_json("NARRATE, ALTERNATIVES", query)["Lantern"]["Alternatives"][0]
    assert re.search(rf"Predicted run time: {LIKELY}, against about \d+ ms for the chosen", rival)
    assert "too unlike the earlier runs to predict" in trained.narrate(JOINED, "ALTERNATIVES")


def test_any_role_gets_it_and_so_does_the_command(trained, lantern):
    role = trained.create_role()
    trained.execute(f"GRANT SELECT ON sales TO {role}")
    time = predicted(trained.connect(user=role), SORTED)
    told = json.loads(lantern("explain", SORTED, "-f", "json", "-d", trained.dsn).stdout)
    assert time == told["Predicted Time"] == pytest.approx(2000, rel=0.25)


def test_a_saved_plan_gets_none_since_it_may_be_from_anywhere(trained):
    plan = "\n".join(trained.explain("", SORTED))
    assert "redict" not in " ".join(trained.column("SELECT lantern.narrate(%s)", plan))


def test_a_damaged_model_costs_one_warning_and_dropping_it_ends_that(shop):
    before = shop.narrate(JOINED, "ALTERNATIVES")
    shop.execute("SELECT lantern.install_model('runtime', 'default', 'junk')")
    assert shop.narrate(JOINED, "ALTERNATIVES") == shop.narrate(JOINED, "ALTERNATIVES") == before
    assert shop.notices == ["WARNING:  could not predict the run time: the model is damaged\n"]
    shop.execute("SELECT lantern.drop_model('runtime')")
    assert "redict" not in before
    assert predicted(shop, JOINED) is None


def test_with_no_model_nothing_heavy_is_loaded():
    code = "import sys, lantern.extras, lantern.cli.workload; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"numpy", "onnxruntime", "sqlglot", "torch"} & set(loaded)


@pytest.mark.parametrize(
    ("figures", "words"),
    [
        ((1234, 812, 1870), "likely about 1.2 s (0.8 to 1.9 s)"),
        ((996, 700, 1400), "likely about 1 s (0.7 to 1.4 s)"),
        ((867, 604, 1290), "likely about 870 ms (600 to 1,300 ms)"),
        ((0.26, 0.04, 0.97), "likely about 0.3 ms (0.04 to 0.97 ms)"),
        ((300_000, 200_000, 500_000), "likely about 5 min (3.3 to 8.3 min)"),
        ((0.02, 0.01, 0.05), "likely under 0.1 ms"),
        ((45_000, 30_000, None), "likely more than 30 s"),
    ],
)
def test_wording(figures, words):
    assert learned.likely(Prediction(*figures)) == words
