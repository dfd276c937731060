"""A conflict with recovery cancels a narration as it does any statement, and keeps the session."""

import os
import signal
from concurrent.futures import ThreadPoolExecutor

import pytest

from scripts.private import CREATE
from support.workers import error_of, eventually, freeze, is_narration, worker_pid

CANCELLED = "canceling statement due to conflict with recovery"
WAIT = "SELECT wait_event FROM pg_stat_activity WHERE pid = %s"


@pytest.fixture
def pair(new_cluster):
    primary = new_cluster()
    primary.sql(f"{CREATE}; CREATE TABLE items (id int)")
    settings = {"max_standby_streaming_delay": 0, "lantern.timeout": "60s"}
    return primary.connect(), new_cluster(settings, standby_of=primary).connect()


def conflict(writer):
    writer.execute("BEGIN; LOCK items; SELECT txid_current(); COMMIT")


def test_while_it_waits_for_the_worker(pair):
    writer, reader = pair
    watcher, worker = reader.connect(), worker_pid(reader)
    freeze(worker)
    with ThreadPoolExecutor(1) as pool:
        error = pool.submit(error_of, reader, "EXPLAIN (NARRATE) TABLE items")
        try:
            eventually(
                lambda: watcher.value(WAIT, reader.connection.info.backend_pid) == "Extension"
            )
            conflict(writer)
            assert error.result(30).message_primary == CANCELLED
        finally:
            os.kill(worker, signal.SIGCONT)
    assert is_narration(reader.explain("NARRATE", "TABLE items"))


def test_while_it_plans_an_alternative(pair):
    writer, reader = pair
    writer.execute("""
        CREATE FUNCTION dawdle() RETURNS int IMMUTABLE LANGUAGE plpgsql AS $$ BEGIN
            PERFORM pg_sleep(0.5) WHERE current_setting('enable_seqscan') = 'off'; RETURN 1;
        END $$""")
    watcher = reader.connect()
    eventually(lambda: watcher.value("SELECT to_regproc('dawdle')"))
    with ThreadPoolExecutor(1) as pool:
        error = pool.submit(
            error_of, reader, "EXPLAIN (NARRATE, ALTERNATIVES) SELECT dawdle() FROM items"
        )
        eventually(lambda: watcher.value(WAIT, reader.connection.info.backend_pid) == "PgSleep")
        conflict(writer)
        assert error.result(30).message_primary == CANCELLED
    assert reader.value("SELECT 1") == 1
