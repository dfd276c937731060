"""A workload keeps to its file's read-only, and does nothing that a rollback cannot undo."""

import json

import pytest

from support.times import queries

WRITE = "UPDATE t SET n = 1"
ON = "SET default_transaction_read_only = on"
SCHEMA = """
    CREATE SEQUENCE ids START 100; SELECT nextval('ids');
    CREATE TABLE t (n int PRIMARY KEY); INSERT INTO t VALUES (1);
    CREATE FUNCTION "Start (over)"() RETURNS int8 LANGUAGE plpgsql AS $$
    BEGIN UPDATE t SET n = n; EXECUTE 'SELECT setval(''ids'', 1)'; RETURN 1; END $$;
    CREATE FUNCTION wrapped() RETURNS int8 LANGUAGE sql AS 'SELECT "Start (over)"()';
    CREATE FUNCTION parsed() RETURNS int8 RETURN setval('ids', 1);
    CREATE VIEW beneath AS SELECT parsed(), 1 AS " :funcid x";
    CREATE VIEW seen AS TABLE beneath;
    CREATE FUNCTION fired() RETURNS trigger LANGUAGE plpgsql AS $$
    BEGIN PERFORM wrapped(); RETURN NULL; END $$;
    CREATE TABLE owners (n int PRIMARY KEY); INSERT INTO owners VALUES (1);
    CREATE TABLE parts (n int REFERENCES owners ON DELETE CASCADE) PARTITION BY LIST (n);
    CREATE TABLE part PARTITION OF parts DEFAULT; INSERT INTO parts VALUES (1);
    CREATE TRIGGER fires AFTER DELETE ON part FOR EACH ROW EXECUTE FUNCTION fired();
    CREATE TABLE defaulted (n int8 DEFAULT setval('ids', 1))"""
REWINDS = (
    "SELECT setval('ids', 1)",
    "WITH u AS (UPDATE t SET n = 2) SELECT pg_catalog.\"setval\" ('ids', 1, false)",
    'SELECT "Start (over)"()',
    "SELECT WRAPPED()",
    "TABLE seen",
    "DELETE FROM parts",
    "DELETE FROM owners",
    "INSERT INTO defaulted DEFAULT VALUES",
)


@pytest.fixture(scope="module")
def ids(module_db):
    module_db.execute(SCHEMA)
    return module_db


def errors(lantern, ids, script, *options):
    result = lantern("workload", "-", "-aj2", "-fjson", *options, "-d", ids.dsn, stdin=script)
    lines = map(json.loads, result.stdout.splitlines())
    return [it.get("Error", "") for it in lines if "Source" in it]


@pytest.mark.parametrize(
    ("start", "is_read_only"),
    [
        (ON, True),
        ("set session \"default_transaction_read_only\" /* ! */ TO 'YES'", True),
        (
            "SET SESSION CHARACTERISTICS AS TRANSACTION ISOLATION LEVEL SERIALIZABLE, READ ONLY",
            True,
        ),
        ("SELECT pg_catalog.set_config('default_transaction_read_only', 'on', false)", True),
        ("BEGIN READ ONLY", True),
        ("START TRANSACTION READ ONLY, DEFERRABLE", True),
        ("BEGIN; SET TRANSACTION READ ONLY", True),
        ("SET TRANSACTION READ ONLY", True),
        ("BEGIN; SET LOCAL transaction_read_only = 1; RESET ALL", True),
        ("BEGIN READ ONLY; COMMIT AND CHAIN", True),
        ("BEGIN READ ONLY; SAVEPOINT s; ROLLBACK TO s", True),
        ("BEGIN READ ONLY; SELECT 1; SET TRANSACTION READ WRITE", True),
        (f"{ON}; BEGIN READ WRITE; COMMIT", True),
        (f"{ON}; SET TRANSACTION READ WRITE", True),
        (f"{ON}; BEGIN; SET default_transaction_read_only = off", True),
        (f"{ON}; BEGIN; SET default_transaction_read_only = off; ROLLBACK", True),
        (f"{ON}; SET default_transaction_read_only = off", False),
        (f"{ON}; SET SESSION CHARACTERISTICS AS TRANSACTION READ WRITE", False),
        (f"{ON}; RESET ALL", False),
        (f"{ON}; RESET default_transaction_read_only", False),
        (f"{ON}; BEGIN READ WRITE", False),
        (f"{ON}; BEGIN; SET TRANSACTION READ WRITE", False),
        ("BEGIN READ ONLY; COMMIT AND NO CHAIN", False),
        ("BEGIN; SET transaction_read_only = on; END", False),
        ("BEGIN /* READ ONLY */; SELECT 'read only'", False),
    ],
)
def test_the_file_says_what_is_read_only(lantern, ids, start, is_read_only):
    *others, last = errors(lantern, ids, f"{WRITE}; {start}; {WRITE}")
    assert not any(others)
    assert last == "cannot execute UPDATE in a read-only transaction" * is_read_only


@pytest.mark.parametrize(
    "write", ["SELECT nextval('ids')", "CREATE TABLE made AS SELECT 1", "SELECT 1 INTO made"]
)
def test_read_only_covers_other_writes(lantern, ids, write):
    assert "read-only transaction" in errors(lantern, ids, f"{ON}; {write}")[0]


def test_read_only_stops_setval_even_if_it_is_allowed(lantern, ids):
    (error,) = errors(lantern, ids, f"{ON}; {REWINDS[0]}", "--allow-irreversible")
    assert error == "cannot execute setval() in a read-only transaction"


def test_no_sequence_is_rewound(lantern, ids):
    refused = "the statement may call setval(), which a rollback does not undo"
    assert errors(lantern, ids, ";".join(REWINDS)) == [refused] * len(REWINDS)
    assert refused in lantern("explain", "-a", "TABLE seen", "-d", ids.dsn).stderr
    assert ids.value("SELECT nextval('ids')") > 100


def test_each_would_rewind_it_if_allowed(lantern, ids):
    for statement in REWINDS:
        assert errors(lantern, ids, statement, "--allow-irreversible") == [""]
        assert ids.value("SELECT last_value FROM ids") == 1
        ids.execute("SELECT setval('ids', 100)")


def test_what_is_harmless_still_runs(lantern, ids):
    script = f"TABLE parts; {WRITE}; SELECT nextval('ids'); SELECT 'setval' AS wrapped"
    assert errors(lantern, ids, script) == [""] * 4
    assert lantern("workload", "-", "-d", ids.dsn, stdin=";".join(REWINDS)).exit_code == 0


def test_a_replication_slot_is_not_dropped(lantern, ids):
    assert "does not undo" in errors(lantern, ids, "SELECT pg_drop_replication_slot('none')")[0]


def test_learn_runtime_keeps_the_same_rules(lantern, shop):
    shop.execute(SCHEMA)
    script = ";\n".join(["SELECT wrapped()", ON, WRITE, *queries(21, seed=1)])
    result = lantern("learn", "runtime", "-", "--epochs=1", "-d", shop.dsn, stdin=script)
    assert "input:1: left out: the statement may call setval()" in result.stderr
    assert "input:3: left out: cannot execute UPDATE in a read-only" in result.stderr
    assert (result.exit_code, shop.value("SELECT last_value FROM ids")) == (0, 100)
