"""No command leaves anything on a server connection that a pooler lends to other clients."""

import signal
import subprocess
from contextlib import closing

import pytest

from support.command import PROGRAM
from support.database import Database
from support.pgbouncer import pgbouncer, wait_for
from support.times import SCHEMA, queries

STATE = (
    "SELECT pg_backend_pid(), current_user, session_user",
    # Loading a library adds its settings, which have a dot in their names.
    "SELECT name, setting FROM pg_settings WHERE name !~ '[.]' OR source = 'session'",
    "SELECT classid, objid, objsubid, mode FROM pg_locks"
    " WHERE locktype = 'advisory' AND pid = pg_backend_pid() ORDER BY 1, 2, 3, 4",
    "SELECT name FROM pg_prepared_statements",
    "SELECT name FROM pg_cursors",
    "SELECT pg_listening_channels()",
    "SELECT relname FROM pg_class WHERE relpersistence = 't'",
    "SELECT remembers_a_sequence()",
)
FUNCTIONS = """
    CREATE SEQUENCE counter;
    CREATE FUNCTION remembers_a_sequence() RETURNS bool LANGUAGE plpgsql AS $$
    BEGIN RETURN lastval() > 0; EXCEPTION WHEN OTHERS THEN RETURN false; END $$;
    CREATE FUNCTION litter() RETURNS int LANGUAGE plpgsql AS $$
    BEGIN
        PERFORM pg_advisory_lock(-5), pg_advisory_lock(-5), pg_advisory_lock_shared(5),
            pg_advisory_lock(-1, 2), pg_advisory_lock_shared(3, -4), nextval('counter'),
            set_config('work_mem', '77MB', false);
        EXECUTE 'PREPARE "it''s %s" AS SELECT 1';
        EXECUTE 'DECLARE c CURSOR WITH HOLD FOR SELECT 1';
        CREATE TEMP TABLE scratch ();
        LISTEN news;
        SET ROLE pg_monitor;
        RETURN 0;
    END $$"""
SETTINGS = "SET work_mem = '9MB'; SET SESSION CHARACTERISTICS AS TRANSACTION DEFERRABLE;"
SCRIPT = ";".join([SETTINGS, "SELECT litter()", "SELECT 1 / litter()", *queries(21, seed=1)])


@pytest.fixture
def other(db, open_folder):
    """Another client of the pooler."""
    db.execute(f"{SCHEMA}; {FUNCTIONS}")
    with pgbouncer(db.dsn, open_folder / "pooler") as dsn, closing(Database(dsn)) as client:
        yield client


def state(client):
    return [client.rows(query) for query in STATE]


def test_every_command_leaves_the_connection_as_it_was(lantern, db, other, tmp_path):
    (tmp_path / "w.sql").write_text(SCRIPT)
    (tmp_path / "few.yaml").write_text("random_queries: 5")
    db.connection.close()  # Or `learn rows` would wait for this session to report its writes.
    before = state(other)
    for status, *command in (
        (0, "doctor"),
        (0, "explain", "--timeout=1min", "SELECT * FROM sales WHERE shop = 1"),
        (0, "explain", "-a", "SELECT litter()"),
        (1, "explain", "-a", "SELECT 1 / litter()"),
        (1, "explain", "-a", "--timeout=1s", "SELECT pg_sleep(600 + litter())"),
        (1, "workload", "-aj2", "w.sql"),
        (0, "pool", "UPDATE pg SET desc = 'zip together' WHERE name = 'hashjoin'"),
        (0, "pool", "export", "wording.yaml"),
        (0, "pool", "import", "wording.yaml"),
        (0, "hybrid", "--timeout=1min", "SELECT litter()"),
        (0, "models", "export"),
        (0, "learn", "rows", "shops", "--steps=1", "--timeout=1min"),
        (0, "learn", "runtime", "w.sql", "--epochs=1", "--runs=1"),
        (0, "train", "--score", "--config=few.yaml", "--timeout=1min"),
        (0, "models", "list"),
        (0, "models", "drop", "runtime"),
    ):
        result = lantern(*command, "-d", other.dsn)
        assert (result.exit_code, state(other)) == (status, before), (command, result.output)


def test_what_other_clients_left_stays(lantern, other):
    other.execute("SELECT pg_advisory_lock(9), pg_advisory_lock(9); PREPARE theirs AS SELECT 1")
    before = state(other)
    assert lantern("explain", "-a", "SELECT litter()", "-d", other.dsn).exit_code == 0
    assert state(other) == before
    assert other.column("SELECT pg_advisory_unlock(9) FROM generate_series(1, 3)") == [1, 1, 0]


def test_a_terminated_command_leaves_nothing(db, other):
    before = state(other)
    command = [*PROGRAM, "explain", "-a", "SELECT pg_sleep(600 + litter())", "-d", other.dsn]
    sleeping = "SELECT wait_event = 'PgSleep' FROM pg_stat_activity WHERE pid = %s"
    with subprocess.Popen(command) as process:
        try:
            wait_for(lambda: db.value(sleeping, before[0][0][0]))
        finally:
            process.terminate()
    assert (process.returncode, state(other)) == (-signal.SIGTERM, before)
