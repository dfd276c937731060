"""`lantern learn text`."""

import random
import re

import pytest

from lantern.extras.bundle import Bundle
from lantern.extras.hybrid.extractor import Extractor
from lantern_training.fitting import Schedule, prepare
from lantern_training.text.curriculum import Roles, Task, read_examples, read_pairs
from lantern_training.text.examples import conventions
from lantern_training.text.learner import Learner
from lantern_training.text.scoring import score, total
from lantern_training.text.tables import Table

USUAL = "--examples labelled --text body"
SERVICES = ["billing", "search", "checkout", "login"]


def about(session, name):
    return session.column("SELECT about FROM lantern.models WHERE name = %s", name)


def f1_of(session, learn, table, options=""):
    """On held-out rows. Single answers differ between CPUs, so tests ask only for a score."""
    result = learn(session, f"{table} --examples {table} --text body --held-out 0.25 {options}", 40)
    assert result.exit_code == 0, result.output
    return about(session, table)[0]["f1"]


def test_it_reports_missing_labels_and_held_out_scores(shared, learn):
    shared.execute("""
        CREATE TABLE untidy AS
        SELECT 1000 + row_number() OVER () AS id, *, NULL AS "Empty" FROM labelled;
        INSERT INTO untidy
        VALUES (1, 'Login FAILED.', 'LOGIN', E'gremlins\\033[2J', ''), (2, NULL, 'x', 'y', 'z')""")
    result = learn(shared, "untidy --examples untidy --text BODY --held-out 0.25")
    assert '"id": 25 of 25 labels are not in their texts. The column is left out.' in result.stderr
    assert re.search(r'"cause": 1 of \d+ labels are not in their texts', result.stderr)
    assert re.search(r'"gremlins.*" is not in "Login FAILED."', result.stderr)
    assert "\033" not in result.output
    assert '"Empty" is always NULL' in result.stderr
    lines = result.stdout.splitlines()
    assert lines[0] == "On 6 held-out examples:"
    assert [line.split()[0] for line in lines[2:-1]] == [
        "service",
        "cause",
        "downtime",
        "Empty",
        "(all)",
    ]
    assert about(shared, "untidy")[0]["examples"] == 19


def test_labels_that_are_not_in_their_texts_lower_the_score(shared, learn):
    shared.execute("""
        CREATE TABLE halved AS
        SELECT n || ' hours' AS body, CASE WHEN n % 2 = 0 THEN 'hours' ELSE 'h.' END AS unit
        FROM generate_series(1, 40) n""")
    result = learn(shared, "halved --examples halved --text body --held-out 0.5")
    assert '"unit": 20 of 40 labels are not in their texts' in result.stderr
    _, labels, _, _, f1 = result.stdout.splitlines()[2].split()
    assert (labels, float(f1) < 0.9) == ("20", True)


def test_known_cells_choose_between_answers(shared, learn):
    """A model that ignored them would be right half of the time."""
    shared.execute("CREATE TABLE pairs (body text, service text, cause text)")
    for number in range(40):
        body = f"billing deadlock and search fault for {number}"
        for row in (("billing", "deadlock"), ("search", "fault")):
            shared.execute("INSERT INTO pairs VALUES (%s, %s, %s)", body, *row)
    assert f1_of(shared, learn, "pairs", "--known service") > 0.75


def test_an_array_or_the_option_gives_several_answers(shared, learn):
    shared.execute("CREATE TABLE lists (body text, services text[], cause text)")
    rng = random.Random(0)
    for number in range(120):
        services = rng.sample(SERVICES, rng.choice([0, 3, 4]))
        body = f"we lost {' and '.join(services) or 'nothing'} after deadlock {number}"
        shared.execute("INSERT INTO lists VALUES (%s, %s, 'deadlock')", body, services)
    assert f1_of(shared, learn, "lists", "--several cause") > 0.8
    assert about(shared, "lists")[0]["several"] == ["services", "cause"]


def test_numbers_and_dates_are_learned_however_they_are_spelled(shared, learn):
    shared.execute("""
        CREATE DOMAIN price AS numeric(8, 2);
        CREATE TABLE bills AS
        SELECT format('We lost $%s on %s.',
                      to_char(amount, (ARRAY['FM9,999', 'FM9,999.00'])[n % 2 + 1]),
                      to_char(due, (ARRAY['FMMonth FMDD, YYYY', 'DD/MM/YYYY'])[n % 4 / 2 + 1])
               ) AS body, amount::price, due
        FROM generate_series(1, 120) n,
             LATERAL (SELECT n * 37 AS amount, date '2024-01-01' + n * 11 AS due) AS bill""")
    task, examples = read_examples(Table.named(shared.connection, "bills"), Roles("body"), print)
    assert not [it for it in examples if it.absent("amount") or it.absent("due")]
    assert [conventions(examples, it) for it in task.types] == [("decimal point",), ("day first",)]
    assert f1_of(shared, learn, "bills") > 0.7
    query = "SELECT pg_typeof(amount) a, pg_typeof(due) d FROM incidents HYBRID JOIN"
    found = shared.value(f"SELECT lantern.hybrid($${query} (SELECT '' body) bills ON true$$)")
    assert found == {"a": "numeric", "d": "date"}


def test_only_built_in_types_are_kept(db):
    db.execute("""
        CREATE TYPE mood AS ENUM ('calm'); CREATE DOMAIN days AS date[];
        CREATE TABLE mixed (a varchar(9), b mood, c days, d integer[], e interval, f name)""")
    table = Table.named(db.connection, "mixed")
    assert table.types == {"c": "date", "d": "integer", "e": "interval"}
    assert (table.columns, table.arrays) == (list("abcdef"), ["c", "d"])


def test_pretraining_alone_teaches_to_recover_masked_cells(shared, encoder):
    pairs = read_pairs(Table.named(shared.connection, "labelled"), "body")
    learner = Learner(encoder, prepare(0))
    learner.pretrain(pairs, Schedule(epochs=15, learning_rate=0.005))
    extractor = Extractor(Bundle(learner.export(Task("body", ("service", "downtime")), pairs)))
    assert total(score(extractor, pairs).values()).f1 > 0.6


def test_pretraining_leaves_out_the_texts_that_are_scored(shared, learn):
    result = learn(shared, f"both {USUAL} --pretrain labelled body --held-out 0.5")
    assert re.search(r"Pre-training on 1[12] rows.*Learning from 12 ex", result.stderr, re.S)


def test_another_architecture_exports_too(shared, learn, encoder, tmp_path):
    from transformers import AutoTokenizer, DistilBertConfig, DistilBertModel

    tokenizer = AutoTokenizer.from_pretrained(encoder)
    tokenizer.save_pretrained(tmp_path)
    config = DistilBertConfig(vocab_size=len(tokenizer), dim=24, n_layers=1, hidden_dim=24)
    DistilBertModel(config).save_pretrained(tmp_path)
    assert learn(shared, f"distilled {USUAL} --encoder {tmp_path}").exit_code == 0
    assert shared.value("SELECT lantern.extract('distilled', 'A fault.') ? 'cause'")


def test_pretraining_gives_no_role_a_view_of_a_table_that_it_may_not_read(shared, learn):
    role = shared.create_role()
    shared.execute(f"CREATE TABLE open AS TABLE labelled; GRANT SELECT ON open TO {role}")
    result = learn(shared, "open --examples open --text body --pretrain labelled body")
    assert f'role "{role}" could use the model, but may not read labelled' in result.stderr
    assert not about(shared, "open")


def test_a_public_model_replaces_its_namesake_and_outlives_its_examples(shared, learn):
    shared.execute("CREATE TABLE passing AS TABLE labelled")
    learn(shared, f"twice {USUAL}")
    learn(shared, "twice --examples passing --text body --ignore downtime --public")
    shared.execute("DROP TABLE passing")
    stranger = shared.connect(user=shared.create_role())
    assert len(about(shared, "twice")) == 1
    assert stranger.value("SELECT lantern.extract('twice', '')") == {"service": None, "cause": None}


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("--examples nothing --text body", 'relation "nothing" does not exist'),
        ("--examples labelled --text story", 'It has "body", "service", "cause", "downtime".'),
        (f"{USUAL} --known cause --several cause", "named by two options"),
        ("--examples mails --text body", "no column of mails has values"),
        ("--examples incidents --text service", "no column of incidents has values"),
        (f"{USUAL} --pretrain mails body", "no column of mails has values"),
        (f"{USUAL} --encoder ./nowhere", 'there is no folder "./nowhere"'),
        (f"{USUAL} --encoder /", "could not load the pretrained model"),
    ],
)
def test_a_mistake_is_named_and_keeps_the_old_model(shared, learn, arguments, words):
    before = about(shared, "reports")
    result = learn(shared, f"reports {arguments}")
    assert (result.exit_code, words in result.stderr) == (1, True), result.output
    assert about(shared, "reports") == before


def test_the_right_to_install_is_enough_to_learn_but_not_to_drop_a_namesake(shared, learn):
    role = shared.create_role()
    shared.execute(f"""GRANT EXECUTE ON FUNCTION lantern.install_model TO {role};
                       GRANT SELECT ON labelled TO {role}""")
    session = shared.connect(user=role)
    assert learn(session, f"granted {USUAL}").exit_code == 0
    refused = learn(session, f"granted {USUAL} --public")
    assert "permission denied for function drop_model" in refused.stderr
    assert "epoch" not in refused.stderr
