"""Neural wording as a user meets it. If the shipped model is out of date, run `make model`."""

import re

import pytest
from test_golden import CASES

from lantern.extras import installing
from lantern.extras.bundle import Bundle, pack
from lantern.extras.neural.lexicon import DECODER, ENCODER, KIND
from lantern.extras.neural.model import SHIPPED, shipped
from support.command import lantern
from support.workers import eventually

SCAN = "SELECT * FROM pg_am WHERE amname <> '100%s $R1$'"
COUNT = "SELECT count(*) FROM pg_am"
# Names, literals and numbers, as far as they can be told from English.
VALUE = re.compile(r"'[^']*'|\w*[_\d]\w*|\babout\b")


def steps(db, query=SCAN, wording="neural"):
    told = db.explain_json(f"NARRATE {wording}", query)["Lantern"]["Steps"]
    return [(step["Wording"], step["Text"]) for step in told]


def wordings(*arguments, **options):
    return [wording for wording, _ in steps(*arguments, **options)]


def test_nearly_every_step_is_varied_and_keeps_its_values(shop):
    sources = []
    for case in CASES:
        if "NARRATE" not in case.script:
            rule, neural = (
                case.run(shop, "FORMAT JSON", f"NARRATE {wording}")[0][0]["Lantern"]["Steps"]
                for wording in ("rule", "neural")
            )
            for fixed, varied in zip(rule, neural, strict=True):
                assert sorted(VALUE.findall(varied["Text"])) == sorted(VALUE.findall(fixed["Text"]))
                sources.append(varied["Wording"])
    assert sources.count("neural") >= 0.98 * len(sources) > 100


def test_a_step_is_told_anew_each_time_and_its_literal_stays(db):
    texts = {steps(db)[0][1] for _ in range(8)}
    assert len(texts) == 8
    assert all("'100%s $R1$'" in text for text in texts)


def test_the_same_history_gives_the_same_text(db):
    first, second = (
        [steps(session, query) for query in (SCAN, COUNT, SCAN)] for session in (db, db.connect())
    )
    assert first == second


def test_auto_varies_an_operator_once_the_connection_has_seen_it_five_times(db):
    told = [wordings(db, f"{SCAN} AND oid > {n}", "auto") for n in range(6)]
    assert told == [["rule"]] * 5 + [["neural"]]
    assert wordings(db, COUNT, "auto") == ["neural", "rule"]
    assert wordings(db, COUNT, "rule") == ["rule", "rule"]
    assert wordings(db.connect(), wording="auto") == ["rule"]


def test_auto_keeps_the_wording_of_a_statement_that_is_explained_again(db):
    queries = [f"{SCAN} AND oid > {n}" for n in range(8)]
    first = [steps(db, query, "auto") for query in queries]
    assert {told[0][0] for told in first} == {"rule", "neural"}
    assert [steps(db, query, "auto") for query in reversed(queries)] == first[::-1]


def test_a_step_that_never_ran_gives_nothing(db):
    query = f"{SCAN} LIMIT 0"
    for _ in range(12):
        scan = db.explain_json("NARRATE neural, ANALYZE", query)["Lantern"]["Steps"][0]
        assert scan["Text"].endswith(": this step never ran.")


def test_a_users_description_wins_even_if_it_is_one_of_ours(db):
    db.execute("SELECT lantern.pool(%s)", "UPDATE pg SET desc = 'read $R1$' WHERE name = 'seqscan'")
    for _ in range(3):
        assert steps(db) == steps(db, wording="rule")
    assert wordings(db, COUNT) == ["rule", "neural"]


def shipped_with(**parts):
    bundle = Bundle(SHIPPED.read_bytes())
    graphs = {name: bundle.part(name) for name in (ENCODER, DECODER)}
    return pack(KIND, shipped().lexicon.record, graphs | parts)


@pytest.mark.parametrize(
    "damaged",
    [
        lambda: b"not a model",
        lambda: pack(KIND, {}, {}),
        lambda: shipped_with(**{DECODER: b"not a graph"}),
        lambda: shipped_with(**{DECODER: Bundle(SHIPPED.read_bytes()).part(ENCODER)}),
    ],
)
def test_a_damaged_model_gives_rule_wording_and_one_warning(db, damaged):
    db.execute("SELECT lantern.install_model('wording', 'default', %s)", damaged())
    assert [steps(db), steps(db)] == [steps(db, wording="rule")] * 2
    assert len(db.notices) == 1
    assert "WARNING:  using rule wording" in db.notices[0]
    db.execute("SELECT lantern.drop_model('wording')")
    assert wordings(db) == ["neural"]


def test_an_installed_model_serves_other_sessions_and_roles_at_once(db):
    user = db.connect(user=db.create_role())
    assert wordings(user) == ["neural"]
    record = shipped().lexicon.record
    # Its verifier knows one wording of each phrase, and the weights were taught other tokens.
    narrow = type(record)({it: [it] for it in record.wordings}, [], 12, record.most_phrases)
    graphs = {name: Bundle(SHIPPED.read_bytes()).part(name) for name in (ENCODER, DECODER)}
    installing.install(db.connection, pack(KIND, narrow, graphs))
    assert steps(user) == steps(user, wording="rule")
    assert user.notices == []


def test_status_shows_the_provider_and_an_unmet_device_warns_once(new_cluster):
    db = new_cluster({"lantern.device": "cuda"}).connect()
    db.execute("CREATE EXTENSION lantern CASCADE")
    db.notices.clear()
    assert db.value("SELECT provider FROM lantern.status()") is None
    assert wordings(db) == wordings(db) == ["neural"]
    settled = """SELECT device, provider, fallback_reason FROM lantern.status()
                 WHERE device = 'cuda' OR fallback_reason IS NOT NULL"""
    ((device, provider, reason),) = eventually(lambda: db.rows(settled), seconds=120)
    assert provider == f"{device.upper()}ExecutionProvider"
    assert wordings(db) == wordings(db) == ["neural"]
    warning = f"WARNING:  lantern.device is cuda, but a model runs on the CPU: {reason}\n"
    assert db.notices == ([warning] if reason else [])


@pytest.fixture
def narrate(tmp_path):
    (plan := tmp_path / "plan").write_text("Seq Scan on pupils  (cost=0.00..1.00 rows=9 width=4)")

    def run(wording):
        return lantern("narrate", "--wording", wording, *[str(plan)] * 7)

    return run


def test_the_command_varies_its_wording(narrate):
    assert narrate("auto").stdout.count("1. Read all of pupils. The result is about 9 rows.") == 7
    assert len(set(re.findall(r"1\. .*pupils.*about 9 rows\.", narrate("neural").stdout))) == 7


def test_a_missing_model_gives_rule_wording_and_one_warning(narrate, monkeypatch, tmp_path):
    monkeypatch.setattr("lantern.extras.neural.model.SHIPPED", tmp_path / "gone")
    shipped.cache_clear()
    result = narrate("neural")
    assert result.stdout == narrate("rule").stdout
    assert result.stderr.count("warning: using rule wording") == 1
