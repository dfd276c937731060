"""lantern.extract(), and the worker while it runs."""

import random
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from time import sleep

import psycopg2
import pytest
from psycopg2.extras import Json

TEXT = "A full disk took billing down for 25 minutes."
NOTHING = {"service": None, "cause": None, "downtime": None}
ENDLESS = """SELECT lantern.hybrid($$
    SELECT count(r.cause) FROM generate_series(1, 20000) n
    HYBRID JOIN LATERAL (SELECT n || repeat(' billing', 5000) AS body) r ON true $$, 'reports')"""


def extract(session, text, known=None):
    return session.value("SELECT lantern.extract('reports', %s, %s)", text, Json(known))


def test_it_gives_each_attribute_as_the_text_spells_it(shared):
    assert shared.value("SELECT lantern.extract('reports', %s)", TEXT.upper()) == {
        "service": "BILLING",
        "cause": "FULL DISK",
        "downtime": "25 MINUTES",
    }


@pytest.mark.parametrize("text", [None, "", " \n\t", "\u200b"])
def test_no_text_gives_nulls(shared, text):
    assert extract(shared, text) == NOTHING


def test_every_value_is_a_span_of_its_text(shared):
    rng = random.Random(0)
    pieces = [
        *TEXT.split(),
        *["é", "İ", "ß", "故障", "🙂", '"', "\\", "[MASK]", "[SEP]", "é", "�"],
        " ",
        "\r\n",
        "\x07",
    ]
    found = 0
    for _ in range(60):
        text = rng.choice(["", " "]).join(rng.choices(pieces, k=rng.randrange(1, 120)))
        values = list(filter(None, extract(shared, text).values()))
        assert all(value in text for value in values)
        found += len(values)
    assert found


def test_a_value_is_found_far_into_a_long_document(shared):
    text = "Nothing was wrong. " * 1000 + TEXT
    assert extract(shared, text)["cause"] == "full disk"


def test_a_known_cell_is_not_extracted(shared):
    assert extract(shared, TEXT, {"service": "billing", "cause": None}).keys() == {
        "cause",
        "downtime",
    }
    assert extract(shared, TEXT, {"service": ["a", None], "cause": 1.5, "downtime": True}) == {}


@pytest.mark.parametrize(
    ("arguments", "code", "words"),
    [
        ("'places', 'text'", "42704", 'The text models are "reports".'),
        ("'places', NULL", "42704", '"places" does not exist'),
        ("NULL, 'text'", "22004", "null"),
        ("'reports', 'text', '{\"colour\": 1}'", "42703", 'It has "service", "cause", "downtime".'),
        ("'reports', 'text', '[1]'", "22023", "a JSON object"),
        ("'reports', repeat('x', 2000000)", "54000", "longer than 1,048,576"),
    ],
)
def test_a_mistake_is_named(shared, arguments, code, words):
    with pytest.raises(psycopg2.Error) as raised:
        shared.value(f"SELECT lantern.extract({arguments})")
    assert (raised.value.pgcode, words in str(raised.value)) == (code, True), str(raised.value)


def test_the_model_is_only_for_those_who_may_read_its_examples(shared):
    role = shared.create_role()
    session = shared.connect(user=role)
    assert extract(shared, TEXT)["cause"]
    with pytest.raises(psycopg2.errors.UndefinedObject, match="none that you may use"):
        extract(session, TEXT)
    shared.execute(f"GRANT SELECT ON labelled TO {role}")
    assert extract(session, TEXT) == extract(shared, TEXT)
    shared.execute(f"REVOKE SELECT ON labelled FROM {role}")
    with pytest.raises(psycopg2.errors.UndefinedObject):
        extract(session, TEXT)


def test_a_long_extraction_outlasts_the_timeout_lets_others_narrate_and_can_be_cancelled(shared):
    busy = shared.connect()
    busy.execute("SET lantern.timeout = '500ms'")
    with ThreadPoolExecutor() as pool:
        running = pool.submit(busy.execute, ENDLESS)
        sleep(1.5)
        assert "Read all of incidents" in shared.narrate("TABLE incidents")
        assert not running.done()
        busy.connection.cancel()
        assert isinstance(running.exception(10), psycopg2.errors.QueryCanceled)
    assert extract(busy, TEXT)["cause"] == "full disk"


def test_one_long_document_outlasts_the_timeout(shared):
    session = shared.connect()
    extract(session, TEXT)
    session.execute("SET lantern.timeout = '400ms'")
    assert extract(session, "nothing was wrong. " * 55_000).keys() == NOTHING.keys()


def test_narration_loads_none_of_this(new_cluster):
    session = new_cluster().connect()
    session.execute("CREATE EXTENSION lantern CASCADE")
    session.narrate("SELECT rank() OVER () FROM pg_am")
    libraries = Path(f"/proc/{session.value('SELECT worker_pid FROM lantern.status()')}/maps")
    assert not [it for it in ("tokenizers", "onnxruntime", "numpy") if it in libraries.read_text()]
