"""Starting and stopping the worker, in clusters of several kinds."""

import os
import signal
import stat
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from time import monotonic, sleep

import pytest

from scripts.commands import run_as_server
from scripts.private import CREATE, SETTINGS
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

NOT_PRELOADED = {"shared_preload_libraries": "", "session_preload_libraries": "lantern"}


def narrates(session):
    return is_narration(session.explain("NARRATE rule", "SELECT 1"))


def test_first_use_starts_one_worker_however_many_ask(new_cluster):
    cluster = new_cluster(NOT_PRELOADED)
    sessions = [cluster.connect() for _ in range(12)]
    assert supervisors(cluster) == []
    with ThreadPoolExecutor(len(sessions)) as pool:
        assert all(pool.map(narrates, sessions))
    assert len(workers(cluster)) == 1


def test_a_user_cannot_choose_the_interpreter_before_the_library_loads(new_cluster, python):
    cluster = new_cluster({"shared_preload_libraries": ""})
    admin = cluster.connect()
    admin.execute(CREATE)
    user = admin.connect(user=admin.create_role())
    user.execute("SET lantern.python = '/bin/false'")
    command = Path(f"/proc/{worker_pid(user)}/cmdline").read_text()
    assert command.startswith(python)
    assert narrates(user)


def test_a_wrong_python(new_cluster):
    cluster = new_cluster({"lantern.python": "/nowhere/python", "lantern.timeout": "30s"})
    admin = cluster.connect()
    user = admin.connect(user=admin.create_role())
    start = monotonic()
    while monotonic() < start + 1.5:  # Long enough for the supervisor's second attempt.
        assert admin.explain("NARRATE", "SELECT 1") == admin.explain("", "SELECT 1")
        sleep(0.1)
    assert not narrates(user)
    assert monotonic() < start + 15
    assert "/nowhere/python" in admin.notices[-1]
    assert "Set lantern.python" in user.notices[-1]
    assert "/nowhere" not in user.notices[-1]
    assert cluster.log().count("LOG:  the Lantern worker") == 1

    cluster.configure(SETTINGS | {"lantern.python": "/usr/bin/false"})
    cluster.pg_ctl("reload")
    eventually(lambda: not narrates(admin) and "exit code 1" in admin.notices[-1])

    cluster.configure(SETTINGS)
    cluster.pg_ctl("reload")
    eventually(lambda: narrates(admin))


def test_a_worker_of_another_version(own, run_worker):
    run_worker("services.__version__, services._LIBRARIES_SERVED = '9.9.9', ()")
    assert not narrates(own)
    assert "worker is version 9.9.9" in own.notices[0]
    assert "same version" in error_of(own, "SELECT lantern.status()").message_hint
    run_worker()
    assert narrates(own)


@pytest.mark.parametrize("pattern", ["lantern.sock", "lantern.lock", "lantern.*"])
def test_files_that_are_deleted_are_made_again(own, own_cluster, pattern):
    worker = worker_pid(own)
    for file in (own_cluster.data / "pg_stat_tmp").glob(pattern):
        file.unlink()
    assert narrates(own.connect())
    eventually(lambda: not is_running(worker))
    assert narrates(own) and narrates(own.connect())
    assert len(supervisors(own_cluster)) == 1


def test_no_free_slot(new_cluster):
    session = new_cluster(NOT_PRELOADED | {"max_worker_processes": 0}).connect()
    assert session.explain("NARRATE", "SELECT 1") == session.explain("", "SELECT 1")
    assert "Raise max_worker_processes" in session.notices[0]


@pytest.mark.parametrize("mode", ["fast", "immediate"])
def test_shutdown_leaves_no_process_even_of_a_frozen_worker(own, own_cluster, mode):
    processes = [worker_pid(own), *supervisors(own_cluster)]
    freeze(processes[0])
    own_cluster.stop(mode)
    try:
        eventually(lambda: not any(map(is_running, processes)))
    finally:
        own_cluster.start()
    eventually(lambda: workers(own_cluster))  # Preloaded, so before any use.
    assert narrates(own_cluster.connect())


def test_two_clusters_have_a_worker_each(own, db):
    theirs = worker_pid(db)
    assert worker_pid(own) != theirs
    os.kill(worker_pid(own), signal.SIGKILL)
    assert narrates(own)
    assert worker_pid(db) == theirs


def test_the_worker_holds_nothing_of_the_servers(own, own_cluster):
    process = Path(f"/proc/{worker_pid(own)}")
    socket = own_cluster.data / "pg_stat_tmp" / "lantern.sock"
    assert stat.S_IMODE(socket.stat().st_mode) == 0o600
    assert "SigBlk:\t0000000000000000" in (process / "status").read_text()
    held = run_as_server("ls", "-l", process / "fd")
    assert all("socket:" in line or "eventpoll" in line for line in held.splitlines()[1:])


def test_a_hot_standby_narrates_and_follows_the_store(own, own_cluster, new_cluster):
    own.execute("CREATE TABLE items AS SELECT generate_series(1, 30000) AS id; ANALYZE items")
    standby = new_cluster(standby_of=own_cluster).connect()
    assert "Planned, not built" in standby.narrate("SELECT FROM items WHERE id = 1", "ANALYZE")
    own.execute("SELECT lantern.pool($$UPDATE pg SET desc = 'peruse' WHERE name = 'seqscan'$$)")
    try:
        eventually(lambda: "peruse" in standby.narrate("TABLE items").lower())
    finally:
        own.execute("DELETE FROM lantern.poem_edits")
    assert not standby.notices


@pytest.mark.parametrize("order", ["lantern, {}", "{}, lantern"])
def test_beside_other_extensions(new_cluster, order):
    cluster = new_cluster(
        {
            "shared_preload_libraries": order.format("pg_stat_statements, auto_explain"),
            "pg_stat_statements.track": "all",
            "auto_explain.log_min_duration": 0,
            "auto_explain.log_analyze": "on",
            "auto_explain.log_nested_statements": "on",
        }
    )
    session = cluster.connect()
    session.execute("CREATE EXTENSION pg_stat_statements; CREATE TABLE items (id int)")
    assert "items" in session.narrate("SELECT id FROM items", "ALTERNATIVES")
    assert "2 rows" in session.narrate("INSERT INTO items VALUES (1), (2)", "ANALYZE, ALTERNATIVES")
    assert not session.notices
    assert cluster.log().count("Insert on items") == 1
    counted = "SELECT calls FROM pg_stat_statements WHERE query ~ 'INSERT INTO items' AND toplevel"
    assert session.column(counted) == [1]
