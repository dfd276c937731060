"""`lantern learn text`."""

import random
import re

import pytest

from lantern.models.bundle import Bundle
from lantern.models.text.extractor import Extractor
from lantern_training.fitting import Schedule, prepare
from lantern_training.text.curriculum import Task, read_pairs
from lantern_training.text.learner import Learner
from lantern_training.text.scoring import score, total
from lantern_training.text.tables import Table

USUAL = "--examples labelled --text body"
SERVICES = ["billing", "search", "checkout", "login"]


def about(session, name):
    return session.column("SELECT about FROM lantern.models WHERE name = %s", name)


def test_it_reports_missing_labels_and_held_out_scores(shared, learn):
    shared.execute("""
        CREATE TABLE untidy AS
        SELECT 1000 + row_number() OVER () AS id, *, NULL AS "Empty" FROM labelled;
        INSERT INTO untidy
        VALUES (1, 'Login FAILED.', 'LOGIN', E'gremlins\\033[2J', ''), (2, NULL, 'x', 'y', 'z')""")
    result = learn(shared, "untidy --examples untidy --text BODY --held-out 0.25")
    assert '"id": 33 of 33 labels are not in their texts. The column is left out.' in result.stderr
    assert re.search(r'"cause": 1 of \d+ labels are not in their texts', result.stderr)
    assert re.search(r'"gremlins.*" is not in "Login FAILED."', result.stderr)
    assert "\033" not in result.output
    assert '"Empty" is always NULL' in result.stderr
    lines = result.stdout.splitlines()
    assert lines[0] == "On 8 held-out examples:"
    assert [line.split()[0] for line in lines[2:-1]] == [
        "service",
        "cause",
        "downtime",
        "Empty",
        "(all)",
    ]
    assert about(shared, "untidy")[0]["examples"] == 25


def test_known_cells_choose_between_answers(shared, learn):
    shared.execute("CREATE TABLE pairs (body text, service text, cause text)")
    body, causes = "billing deadlock and search fault", {"billing": "deadlock", "search": "fault"}
    for row in causes.items():
        shared.execute("INSERT INTO pairs VALUES (%s, %s, %s)", body, *row)
    result = learn(shared, "pairs --examples pairs --text body --known service --held-out 0", 15)
    assert result.exit_code == 0, result.output
    told = "SELECT lantern.extract('pairs', %s, jsonb_build_object('service', %s))"
    assert shared.value(told, body, "search") == {"cause": "fault"}
    query = f"""SELECT service, cause FROM incidents
                HYBRID JOIN (SELECT '{body}' AS body) pairs ON true WHERE id < 3 ORDER BY id"""
    assert shared.column("SELECT lantern.hybrid(%s)", query) == [
        {"service": service, "cause": cause} for service, cause in causes.items()
    ]


def test_an_array_or_the_option_gives_several_answers(shared, learn):
    shared.execute("CREATE TABLE lists (body text, services text[], cause text)")
    rng = random.Random(0)
    for _ in range(40):
        services = rng.sample(SERVICES, rng.randrange(4))
        body = f"we lost {' and '.join(services) or 'nothing'} after a deadlock"
        shared.execute("INSERT INTO lists VALUES (%s, %s, 'deadlock')", body, services)
    learn(shared, "lists --examples lists --text body --several cause", 15)
    body = "we lost login and search and login after a deadlock"
    assert shared.value("SELECT lantern.extract('lists', %s)", body) == {
        "services": ["login", "search"],
        "cause": ["deadlock"],
    }
    query = f"""SELECT services[2] FROM (VALUES ('{body}'), ('')) v (text)
                HYBRID JOIN LATERAL (SELECT text AS body) lists ON true"""
    found = shared.column("SELECT lantern.hybrid(%s)", query)
    assert found == [{"services": "search"}, {"services": None}]


def test_pretraining_alone_teaches_to_recover_masked_cells(shared, encoder):
    pairs = read_pairs(Table.named(shared.connection, "labelled"), "body")
    learner = Learner(encoder, prepare(0))
    learner.pretrain(pairs, Schedule(epochs=15, learning_rate=0.005))
    extractor = Extractor(Bundle(learner.export(Task("body", ("service", "downtime")), pairs)))
    assert total(score(extractor, pairs).values()).f1 > 0.6


def test_pretraining_leaves_out_the_texts_that_are_scored(shared, learn):
    result = learn(shared, f"both {USUAL} --pretrain labelled body --held-out 0.5")
    assert re.search(r"Pre-training on 1[56] rows.*Learning from 16 ex", result.stderr, re.S)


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
