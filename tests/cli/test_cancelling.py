"""A statement ends when its command does, and waits only briefly for a lock."""

import signal
import subprocess
import sys
from contextlib import contextmanager

import pytest
from psycopg2.extensions import make_dsn

from lantern.database import connection
from support.command import PROGRAM
from support.pgbouncer import wait_for

UPDATE = "UPDATE t SET n = 2 RETURNING pg_sleep(600)"
SLEEPING = """
    SELECT count(*) FROM pg_stat_activity
    WHERE wait_event = 'PgSleep' AND datname = current_database()"""
NO_CHECK = "-c client_connection_check_interval=0"


@pytest.fixture(autouse=True)
def table(db):
    db.execute("CREATE TABLE t AS SELECT 1 AS n")


@contextmanager
def running(db, command, text=UPDATE, options=NO_CHECK, launcher=()):
    """Unless the options say otherwise, only the command itself can end its statement."""
    line = [*launcher, *PROGRAM, *command.split(), "-d", make_dsn(db.dsn, options=options)]
    with subprocess.Popen(line, stdin=subprocess.PIPE, text=True) as process:
        try:
            process.stdin.write(text)
            process.stdin.close()
            wait_for(lambda: db.value(SLEEPING) or process.poll() is not None)
            yield process
            process.wait(120)
        finally:
            process.kill()


@pytest.mark.parametrize("command", ["explain -a", "workload -a -"])
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_a_signal_cancels_the_statement(db, command, number):
    with running(db, command, launcher=["env", "--default-signal=HUP"]) as process:
        process.send_signal(number)
    assert process.returncode in ((1, 130) if number == signal.SIGINT else (-number,))
    assert db.column("SELECT n FROM t FOR UPDATE NOWAIT") == [1]


def test_a_statement_outside_a_transaction_block_is_cancelled_too(db):
    with running(db, "hybrid -", "SELECT pg_sleep(600)") as process:
        process.terminate()
    assert (process.returncode, db.value(SLEEPING)) == (-signal.SIGTERM, 0)


def test_nohup_is_respected(db):
    with running(db, "explain -a", launcher=["nohup"]) as process:
        process.send_signal(signal.SIGHUP)
        process.terminate()
    assert process.returncode == -signal.SIGTERM


@pytest.mark.parametrize(
    ("command", "start"), [("explain -a", ""), ("workload -a -", "RESET ALL;")]
)
def test_the_server_ends_the_statement_of_a_killed_command(db, command, start):
    with running(db, command, start + UPDATE, options="") as process:
        process.kill()
    wait_for(lambda: not db.value(SLEEPING))
    assert (process.returncode, db.column("SELECT n FROM t FOR UPDATE")) == (-signal.SIGKILL, [1])


def test_a_statement_that_ignores_cancels_is_hung_up_on(db):
    db.execute("""CREATE FUNCTION stubborn() RETURNS void LANGUAGE plpgsql AS $$ BEGIN LOOP
        BEGIN PERFORM pg_sleep(600); EXCEPTION WHEN query_canceled THEN END; END LOOP; END $$""")
    with running(db, "explain -a", "SELECT stubborn()", options="") as process:
        process.terminate()
    wait_for(lambda: not db.value(SLEEPING))
    assert process.returncode == -signal.SIGTERM


def test_a_closed_pipe_cancels_what_still_runs(lantern, db, monkeypatch):
    @contextmanager
    def progress_bar():
        def show(title, done, whole):
            if title.startswith("Running: 1"):
                wait_for(lambda: db.value(SLEEPING))
                raise BrokenPipeError(32, "Broken pipe")

        yield show

    monkeypatch.setattr("lantern.cli.workload.progress_bar", progress_bar)
    dsn = make_dsn(db.dsn, options=NO_CHECK)
    assert lantern("workload", "-aj2", "-", "-d", dsn, stdin=f"SELECT 1; {UPDATE}").exit_code == 1
    assert db.column("SELECT n FROM t FOR UPDATE NOWAIT") == [1]


@pytest.mark.parametrize(
    "command", ["explain", "explain -a", "workload -", "hybrid -", "learn rows t", "train --score"]
)
def test_a_lock_is_not_waited_for_long(lantern, db, command, monkeypatch):
    monkeypatch.setitem(connection._DEFAULTS, "lock_timeout", "50ms")
    db.execute("BEGIN; LOCK t")
    result = lantern(*command.split(), "-d", db.dsn, stdin="TABLE t")
    assert result.exit_code == 1
    assert "lock timeout" in result.stderr and "unless lock_timeout is set" in result.stderr


@pytest.mark.parametrize(
    ("start", "options", "expected"),
    [
        ("", "", "3s"),
        ("", "-c lock_timeout=0", "0"),
        ("SET lock_timeout = '1min';", "", "1min"),
        ("SET lock_timeout = 0;", "", "0"),
        ("SET lock_timeout = 0; RESET ALL;", "", "3s"),
    ],
)
def test_the_users_own_lock_timeout_holds(lantern, db, start, options, expected):
    script = f"{start} SELECT ('is ' || current_setting('lock_timeout'))::int"
    result = lantern("workload", "-a", "-", "-d", make_dsn(db.dsn, options=options), stdin=script)
    assert f'"is {expected}"' in result.stderr


def test_explain_takes_a_timeout(lantern, db):
    result = lantern("explain", "-a", "--timeout=200ms", UPDATE, "-d", db.dsn)
    assert (result.exit_code, "statement timeout" in result.stderr) == (1, True)


def test_the_commands_need_no_sighup(db):
    code = "import signal; del signal.SIGHUP; from lantern.cli import main; main()"
    assert subprocess.run([sys.executable, "-c", code, "doctor", "-d", db.dsn]).returncode == 0


def test_a_standby_runs_statements_too(lantern, new_cluster):
    standby = new_cluster(standby_of=new_cluster())
    result = lantern("explain", "-a", "SELECT pg_advisory_lock(1)", "-d", standby.dsn())
    assert result.stdout.startswith("Returned 1 row"), result.output
