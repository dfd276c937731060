"""Many connections share one worker: cheaply, in turn, and with no harm from a large request."""

import os
import signal
import uuid
from concurrent.futures import ThreadPoolExecutor
from threading import Event

import pytest

from support.workers import (
    children,
    error_of,
    eventually,
    freeze,
    is_narration,
    is_running,
    memory,
    peak_memory,
    worker_pid,
)

SCAN = "Seq Scan on t  (cost=0.00..1.00 rows=1 width=4)\n  Filter: "
LARGE = SCAN + f"(a = '{'x' * 3_000_000}'::text)"
NARRATE = "SELECT lantern.narrate(%s)"


@pytest.fixture
def fresh(own, run_worker):
    """A session whose worker has just started."""
    run_worker()
    os.kill(worker_pid(own), signal.SIGKILL)
    own.execute("SET lantern.timeout = '60s'; SET lantern.wording = rule")
    return own


def narrates(session):
    return is_narration(session.column("EXPLAIN (NARRATE rule) TABLE pg_am"))


def test_an_idle_connection_costs_the_worker_next_to_nothing(fresh):
    worker = worker_pid(fresh)
    assert narrates(fresh)
    before = memory(worker, "VmData")
    assert all(narrates(fresh.connect()) for _ in range(80))
    assert fresh.value("SELECT connections FROM lantern.status()") == 81
    assert memory(worker, "VmData") - before < 80 * 2**20


def test_a_newcomer_waits_its_turn_and_no_longer(own, run_worker):
    run_worker("""
        def slowly(*request):
            sum(range(50_000))
            return narrate(*request)

        services.explain = slowly""")
    sessions = [own.connect(options="-c lantern.timeout=60s") for _ in range(60)]
    counts, done = [0] * len(sessions), Event()

    def loop(number):
        while not done.is_set():
            counts[number] += narrates(sessions[number])

    with ThreadPoolExecutor(len(sessions)) as pool:
        results = pool.map(loop, range(len(sessions)))
        try:
            eventually(lambda: min(counts), seconds=60)
            before = list(counts)
            assert all(narrates(own.connect()) for _ in range(10))
            gains = [now - then for now, then in zip(counts, before, strict=True)]
        finally:
            done.set()
        list(results)
    # The ten were connected and served while each of the others had a few turns apiece.
    assert max(gains) < 200 and max(gains) <= 2 * min(gains) + 5


def test_requests_that_hang_do_not_hold_up_the_others(own, run_worker):
    run_worker("""
        def hang(backend, extras, request, explained):
            while b"pg_proc" in request and not backend.channel.hung_up():
                time.sleep(0.05)
            return narrate(backend, extras, request, explained)

        services.explain = hang""")
    stuck = [own.connect(options="-c lantern.timeout=60s") for _ in range(10)]
    waiting = "SELECT count(*) FROM pg_stat_activity WHERE wait_event = 'Extension' AND query > ''"
    with ThreadPoolExecutor(len(stuck)) as pool:
        errors = pool.map(lambda it: error_of(it, "EXPLAIN (NARRATE) TABLE pg_proc"), stuck)
        try:
            eventually(lambda: own.value(waiting) == len(stuck))
            assert narrates(own)
        finally:
            for session in stuck:
                session.connection.cancel()
        assert {error.sqlstate for error in errors} == {"57014"}


def test_a_large_request_holds_up_no_small_one_and_ends_with_its_backends_wait(fresh):
    worker = worker_pid(fresh)
    assert "3,000,000 characters" in " ".join(fresh.column(NARRATE, LARGE))
    (overflow,) = children(worker)
    freeze(overflow)
    with ThreadPoolExecutor(1) as pool:
        error = pool.submit(error_of, fresh, NARRATE, LARGE)
        other = fresh.connect()
        waiting = "SELECT wait_event = 'Extension' FROM pg_stat_activity WHERE pid = %s"
        eventually(lambda: other.value(waiting, fresh.connection.info.backend_pid))
        assert all(narrates(other) for _ in range(20))
        fresh.connection.cancel()
        assert error.result().sqlstate == "57014"
    eventually(lambda: not is_running(overflow))
    assert "3,000,000 characters" in " ".join(fresh.column(NARRATE, LARGE))
    assert worker_pid(fresh) == worker


def test_the_overflow_process_is_replaced_counted_and_ends_with_the_worker(fresh):
    worker = worker_pid(fresh)
    query = f"SELECT FROM pg_am WHERE amname::text = '{'x' * 3_000_000}'"
    assert "3,000,000 characters" in fresh.narrate(query)
    os.kill(*children(worker), signal.SIGKILL)
    assert "3,000,000 characters" in fresh.narrate(query)
    assert fresh.value("SELECT narrations FROM lantern.status()") == 2
    (overflow,) = children(worker)
    os.kill(worker, signal.SIGKILL)
    eventually(lambda: not is_running(overflow))


def listed(count, item, separator):
    return separator.join(item(number) for number in range(count))


@pytest.mark.parametrize(
    ("condition", "told"),
    [
        (
            lambda: "id = ANY ('{" + listed(200_000, lambda n: str(uuid.UUID(int=n)), ",") + "}')",
            "199,990 more",
        ),
        (lambda: "n IN (" + listed(500_000, str, ",") + ")", "499,990 more"),
        (lambda: "note LIKE '%" + "it''s" * 1_000_000 + "%'", "characters"),
        (lambda: "n = ANY (ARRAY[" + listed(300_000, "n + {}".format, ",") + "])", "characters"),
    ],
)
def test_memory_stays_within_fifteen_times_a_plans_size(fresh, condition, told):
    worker = worker_pid(fresh)
    idle = peak_memory(worker)
    fresh.execute("CREATE TABLE t (id uuid, n int, note text); SET jit = off")
    query = f"SELECT * FROM t WHERE {condition()}"
    size = len(str(fresh.explain_json("VERBOSE", query)))
    assert told in fresh.narrate(query, "ANALYZE")
    assert max(map(peak_memory, [worker, *children(worker)])) - idle < 15 * size
