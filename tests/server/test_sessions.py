"""Narrating in sessions of every kind: encodings, protocols, transactions."""

import subprocess

import psycopg2
import pytest

from support.database import unique
from support.workers import is_narration

REWORD = "SELECT lantern.pool($$UPDATE pg SET desc = '{}' WHERE name = 'seqscan'$$)"


@pytest.fixture
def encoded(admin, server):
    """encoded(database, client) is a cursor in a new database of that encoding."""
    name, connections = unique("encoded"), []

    def connect(database, client):
        admin.execute(f"CREATE DATABASE {name} TEMPLATE template0 ENCODING {database} LOCALE 'C'")
        connections.append(psycopg2.connect(server.dsn(name), client_encoding=client))
        connections[0].autocommit = True
        return connections[0].cursor()

    yield connect
    connections[0].close()
    admin.execute(f"DROP DATABASE {name} WITH (FORCE)")


@pytest.mark.parametrize(
    ("database", "client", "word"),
    [
        ("LATIN1", "UTF8", "café"),
        ("SQL_ASCII", "UTF8", "日本à"),
        ("SQL_ASCII", "LATIN1", "café"),
        ("EUC_JP", "UTF8", "日本"),
    ],
)
def test_encodings(encoded, database, client, word):
    cursor = encoded(database, client)
    cursor.execute(f'CREATE EXTENSION lantern CASCADE; CREATE TABLE "{word}" (name text)')
    cursor.connection.notices.clear()
    query = f"""SELECT * FROM "{word}" WHERE name = '{word}!'"""

    cursor.execute(f"EXPLAIN (ANALYZE, NARRATE rule) {query}")
    text = " ".join(row for (row,) in cursor)
    assert is_narration([text])
    assert f"'{word}!'" in text
    assert text.replace(word, "").isascii()

    cursor.execute(f"EXPLAIN (NARRATE rule, FORMAT JSON) {query}")
    assert word in cursor.fetchone()[0][0]["Plan"]["Narration"]
    assert not cursor.connection.notices


def test_edited_wording_in_latin1(encoded):
    cursor = encoded("LATIN1", "UTF8")
    cursor.execute("CREATE EXTENSION lantern CASCADE")
    cursor.execute(REWORD.format("read déjà"))
    cursor.execute("EXPLAIN (NARRATE rule) TABLE pg_am")
    assert "déjà" in " ".join(row for (row,) in cursor)


@pytest.mark.parametrize("protocol", ["extended", "prepared"])
def test_the_extended_protocol(db, server, protocol):
    """pgbench is the one client at hand that speaks it."""
    db.execute("CREATE TABLE items (id int)")
    script = """\\set id random(1, 9)
        EXPLAIN (ANALYZE, NARRATE rule) SELECT * FROM items WHERE id = :id LIMIT :id;
        EXPLAIN (ANALYZE, NARRATE rule, FORMAT JSON) INSERT INTO items VALUES (:id);"""
    before = db.value("SELECT narrations FROM lantern.status()")
    command = [server.postgres.program("pgbench"), "-n", "-t8", "-M", protocol, "-f-", db.dsn]
    done = subprocess.run(command, input=script, text=True, capture_output=True, check=True)
    assert "WARNING" not in done.stderr
    assert db.value("SELECT count(*) FROM items") == 8
    assert db.value("SELECT narrations FROM lantern.status()") >= before + 16


@pytest.mark.parametrize("mode", ["force_custom_plan", "force_generic_plan"])
def test_prepared_statements(db, mode):
    db.execute(f"SET plan_cache_mode = {mode}")
    db.execute("PREPARE some_rows(int) AS SELECT * FROM generate_series(1, 50) LIMIT $1")
    for count in (7, 9):
        assert f"first {count}" in db.narrate(f"EXECUTE some_rows({count})", "ANALYZE")


def test_a_read_only_transaction_stays_without_a_transaction_id(db):
    db.execute("BEGIN ISOLATION LEVEL SERIALIZABLE, READ ONLY")
    assert is_narration(db.column("EXPLAIN (ANALYZE, NARRATE, ALTERNATIVES) TABLE pg_am"))
    assert db.value("SELECT pg_current_xact_id_if_assigned()") is None


def test_a_backend_does_not_grow(db):
    db.execute("""
        CREATE PROCEDURE narrate_often(times int) LANGUAGE plpgsql AS $$
        BEGIN
            FOR n IN 1..times LOOP
                EXECUTE format('EXPLAIN (ANALYZE %s, NARRATE rule, ALTERNATIVES %s) %s',
                               n % 2, n % 3 = 0, 'SELECT * FROM pg_am LIMIT ' || n);
            END LOOP;
        END $$""")
    used = "SELECT sum(used_bytes) FROM pg_backend_memory_contexts"
    db.execute("BEGIN; CALL narrate_often(100)")
    db.value(used)
    before = db.value(used)
    db.execute("CALL narrate_often(2000)")
    assert db.value(used) - before < 8000
    assert not db.notices
