"""A dead, stuck or failing worker costs neither the server nor the statement."""

import os
import signal
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from threading import Event, Timer
from time import monotonic, sleep

import pytest

from support.workers import (
    error_of,
    eventually,
    freeze,
    is_narration,
    is_running,
    supervisors,
    worker_pid,
    workers,
)

MISBEHAVING = """
def misbehave(backend, extras, request, explained):
    if b"slowly" in request:
        time.sleep(0.6)
    if b"forever" in request:
        time.sleep(3600)
    if b"fatally" in request:
        os._exit(1)
    if b"wrongly" in request:
        raise KeyError(request)
    return narrate(backend, extras, request, explained)

services.explain = misbehave
dispatch.PATIENCE_SECONDS = 0.7
"""


@pytest.fixture(scope="module", autouse=True)
def misbehaving(run_worker):
    run_worker(MISBEHAVING)


@pytest.fixture(autouse=True)
def tables(own):
    own.execute("CREATE TABLE notes (text text); CREATE TABLE other (id int)")


def insert(text):
    return f"INSERT INTO notes VALUES ('{text}')"


def assert_fresh_answer(session):
    rows = session.column("EXPLAIN (NARRATE rule) TABLE other")
    assert is_narration(rows)
    assert "other" in "".join(rows)
    assert "notes" not in "".join(rows)


def test_a_killed_worker_is_replaced_unnoticed(own):
    killed = worker_pid(own)
    os.kill(killed, signal.SIGKILL)
    assert_fresh_answer(own)
    assert worker_pid(own) != killed
    assert not own.notices


def test_a_terminated_supervisor_is_replaced_on_the_next_use(own, own_cluster):
    worker = worker_pid(own)
    (supervisor,) = supervisors(own_cluster)
    os.kill(supervisor, signal.SIGTERM)
    eventually(lambda: not is_running(supervisor) and not is_running(worker))
    assert_fresh_answer(own)


@pytest.mark.parametrize(
    ("manner", "warning"),
    [
        ("slowly", "did not answer within 300 ms"),
        ("wrongly", "KeyError at"),
        ("fatally", "stopped before it answered"),
    ],
)
def test_a_failure_gives_a_warning_and_the_plan_and_keeps_the_write(own, manner, warning):
    worker_pid(own)
    own.execute(f"BEGIN; SET LOCAL lantern.timeout = {300 if manner == 'slowly' else 30000}")
    rows = own.column(f"EXPLAIN (ANALYZE, NARRATE) {insert(manner)}")
    own.execute("COMMIT")
    assert rows[0].startswith("Insert on notes  (cost=")
    assert rows[-1].startswith("Execution Time: ")
    (notice,) = own.notices
    assert warning in notice
    assert own.column("TABLE notes") == [manner]
    assert_fresh_answer(own)


@pytest.mark.parametrize("options", ["COSTS", "VERBOSE, COSTS off", "FORMAT JSON"])
def test_the_plan_after_a_failure_is_the_plain_one(own, options):
    own.execute("CREATE RULE r AS ON INSERT TO notes DO ALSO (NOTIFY news; DELETE FROM other)")
    statement = insert("wrongly")
    assert own.explain(f"NARRATE, {options}", statement) == own.explain(options, statement)


def test_a_failure_logs_nothing_of_the_statement(own, own_cluster):
    failures = own.value("SELECT failures FROM lantern.status()")
    own.explain("NARRATE", insert("wrongly confidential"))
    assert own.value("SELECT failures FROM lantern.status()") == failures + 1
    assert "KeyError" in own_cluster.log()
    assert "confidential" not in own_cluster.log()


def test_a_frozen_worker(own):
    frozen = worker_pid(own)
    own.execute("SET lantern.timeout = '100ms'")
    freeze(frozen)
    try:
        # The second request is too long for the socket's buffer.
        for text in ("short", "long" * 500_000):
            assert own.explain("NARRATE", insert(text))[0].startswith("Insert on notes")
    finally:
        os.kill(frozen, signal.SIGCONT)
    assert len(own.notices) == 2
    own.execute("RESET lantern.timeout")
    assert_fresh_answer(own)


def test_cancel(own):
    worker_pid(own)
    Timer(0.2, own.connection.cancel).start()
    assert error_of(own, f"EXPLAIN (ANALYZE, NARRATE) {insert('slowly')}").sqlstate == "57014"
    assert own.column("TABLE notes") == []
    assert_fresh_answer(own)


def test_statement_timeout(own):
    worker_pid(own)
    own.execute("SET statement_timeout = '150ms'")
    error = error_of(own, f"EXPLAIN (NARRATE) {insert('slowly')}")
    assert "statement timeout" in error.message_primary
    own.execute("RESET statement_timeout")
    assert_fresh_answer(own)


def test_a_request_that_never_ends_is_got_rid_of(own):
    stuck = worker_pid(own)
    own.execute("SET lantern.timeout = '100ms'")
    own.explain("NARRATE", insert("forever"))
    own.execute("RESET lantern.timeout")
    eventually(lambda: not is_running(stuck))
    assert_fresh_answer(own)


def test_many_connections_while_the_worker_is_killed_over_and_over(own, own_cluster):
    sessions = [own.connect() for _ in range(64)]
    done = Event()

    def write_and_narrate(number):
        session, written, narrated = sessions[number], [], 0
        while not done.is_set():
            written.append(f"mark {number}-{len(written)}")
            source = f"SELECT '{written[-1]}' FROM pg_am WHERE amname <> '{written[-1]}' LIMIT 1"
            rows = session.column(f"EXPLAIN (ANALYZE, NARRATE rule) INSERT INTO notes {source}")
            assert f"'{written[-1]}'" in " ".join(" ".join(rows).split())
            narrated += is_narration(rows)
            sleep(0.02)
        return written, narrated

    with ThreadPoolExecutor(len(sessions)) as pool:
        results = pool.map(write_and_narrate, range(len(sessions)))
        try:
            for pause in (0.1, 0, 0.2, 0.05, 0, 0.1):
                if pause:
                    own.explain("NARRATE", "TABLE other")
                sleep(pause)
                with suppress(ProcessLookupError):
                    os.kill(eventually(lambda: workers(own_cluster))[0], signal.SIGKILL)
        finally:
            done.set()
        results = list(results)

    assert sorted(own.column("TABLE notes")) == sorted(m for marks, _ in results for m in marks)
    assert sum(narrated for _, narrated in results) >= len(sessions)
    assert "reinitializing" not in own_cluster.log()
    assert_fresh_answer(own)


def test_a_locked_store_is_waited_for_only_so_long(own):
    session = own.connect(options="-c lantern.timeout=100ms")
    own.execute("BEGIN; LOCK lantern.poem_edits")
    start = monotonic()
    assert session.explain("NARRATE", "TABLE other") == session.explain("", "TABLE other")
    assert monotonic() - start < 5
    assert "lock timeout" in session.notices[0]
    own.execute("ROLLBACK; RESET ALL")
    assert session.value("SHOW lock_timeout") == "0"
    session.execute("SET lantern.timeout = '30s'")
    assert_fresh_answer(session)
