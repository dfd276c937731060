"""A row model through renames, dumps, drops, changes and grants."""

import os
import signal
import subprocess
from threading import Timer

import psycopg2
import pytest

from lantern_training.rows import baseline
from lantern_training.rows import learn as learning
from support.command import lantern
from support.database import unique
from support.rows import estimate, learn, run_learn
from support.workers import worker_pid

ENGLISH = "LOCALE_PROVIDER icu ICU_LOCALE 'en'"
PAY = "SELECT g % 10 AS grade, 'team' || g % 4 AS team, g AS id FROM generate_series(1, 5000) g"


@pytest.fixture
def pay(db):
    db.execute(f"CREATE TABLE pay WITH (autovacuum_enabled = off) AS {PAY}")
    learn(db, "pay", "--columns", "grade, TEAM")
    return db


def assert_outdated(session, reason, table="pay"):
    with pytest.raises(psycopg2.errors.ObjectNotInPrerequisiteState, match="out of date") as error:
        estimate(session, table, "grade = 1")
    assert reason in error.value.diag.message_detail


def test_it_follows_renames(pay):
    pay.execute('CREATE SCHEMA "Staff"; ALTER TABLE pay SET SCHEMA "Staff"')
    pay.execute('ALTER TABLE "Staff".pay RENAME TO "Wage s"')
    for old, new in (("grade", "spare"), ("team", "grade"), ("spare", "team")):
        pay.execute(f'ALTER TABLE "Staff"."Wage s" RENAME {old} TO {new}')
    pay.execute(f"CREATE TABLE pay AS {PAY}")
    assert estimate(pay, '"Staff"."Wage s"', "team = 1") == 500
    assert estimate(pay, '"Staff"."Wage s"', "grade = 'team1'") == 1250
    with pytest.raises(psycopg2.errors.UndefinedObject, match="has no row model"):
        estimate(pay, "pay", "grade = 1")


def test_it_goes_with_its_table(pay):
    pay.execute("BEGIN; DROP TABLE pay; ROLLBACK")
    assert estimate(pay, "pay", "grade = 1") == 500
    pay.execute(f"DROP TABLE pay; CREATE TABLE pay AS {PAY}")
    assert pay.rows("TABLE lantern.model_store") == []
    with pytest.raises(psycopg2.errors.UndefinedObject, match="has no row model"):
        estimate(pay, "pay", "grade = 1")


def test_it_survives_a_restore_and_goes_on_watching(pay, server):
    pay.require_icu()
    pay.execute("ALTER TABLE pay DROP id")
    name = unique("restored")
    pay.execute(f"CREATE DATABASE {name} TEMPLATE template0 ENCODING utf8 {ENGLISH}")
    try:
        restored, dump = pay.connect(dbname=name), server.run("pg_dump", pay.dsn)
        dump += "\n" + lantern("models", "export", "-d", pay.dsn).output
        psql = [server.postgres.program("psql"), "-Xq", "-vON_ERROR_STOP=1", restored.dsn]
        subprocess.run(psql, input=dump, text=True, check=True, stdout=subprocess.DEVNULL)
        assert estimate(restored, "pay", "grade = 1") == 500
        assert estimate(restored, "pay", "team IN ('team1', 'other')") == 1250
        with pytest.raises(psycopg2.Error, match="learned under the locale"):
            estimate(restored, "pay", "team < 'T'")
        restored.execute("ANALYZE pay")
        assert estimate(restored, "pay", "grade = 1") == 500
        restored.execute("UPDATE pay SET grade = 0")
        assert_outdated(restored, "has changed")
    finally:
        pay.execute(f"DROP DATABASE {name} WITH (FORCE)")


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        ('ALTER TABLE pay ALTER team TYPE text COLLATE "POSIX"', "type or collation"),
        (f"INSERT INTO pay {PAY} LIMIT 1500", "has changed"),
        ("UPDATE pay SET grade = 0 WHERE grade < 3", "has changed"),
        ("DELETE FROM pay WHERE grade < 3", "has changed"),
    ],
)
def test_a_large_change_ends_the_trust(pay, change, reason):
    pay.execute(change)
    assert_outdated(pay, reason)


@pytest.mark.parametrize(
    "change",
    [
        "ALTER TABLE pay DROP team",
        "ALTER TABLE pay DROP team, ADD team text",
        "ALTER TABLE pay ALTER team TYPE text USING md5(team)",
        "TRUNCATE pay",
        f"TRUNCATE pay; INSERT INTO pay {PAY}",
    ],
)
def test_it_goes_with_its_values(pay, change):
    pay.execute(f"BEGIN; {change}; ROLLBACK")
    assert estimate(pay, "pay", "grade = 1") == 500
    pay.execute(change)
    assert pay.rows("TABLE lantern.model_store") == []


def test_a_standby_answers(new_cluster):
    primary = new_cluster({"wal_level": "replica", "max_wal_senders": "2"})
    writer = primary.connect()
    writer.execute(f"CREATE EXTENSION lantern CASCADE; CREATE TABLE pay AS {PAY}")
    learn(writer, "pay")
    assert estimate(new_cluster(standby_of=primary).connect(), "pay", "grade = 1") == 500


def test_growth_shows_before_its_session_reports_it(pay):
    writer = pay.connect()
    writer.execute("SET track_counts = off")
    writer.execute(f"INSERT INTO pay {PAY}")
    assert_outdated(pay, "has changed")


def test_small_changes_and_upkeep_keep_the_trust(pay):
    for change in (
        "UPDATE pay SET grade = 0 WHERE id <= 100",
        f"INSERT INTO pay {PAY} LIMIT 100",
        "ALTER TABLE pay ALTER id TYPE bigint",
        "ALTER TABLE pay DROP id, ADD note text",
        "VACUUM FULL ANALYZE pay",
        "SELECT pg_stat_force_next_flush()",
        "SELECT pg_stat_reset()",
    ):
        pay.execute(change)
        assert estimate(pay, "pay", "grade = 1") == 500, change


def test_partitions_count_by_their_size(db):
    db.execute("CREATE TABLE pay (grade int, team text, id int) PARTITION BY RANGE (id)")
    for name, low, high in (("early", 1, 301), ("middle", 301, 2001), ("late", 2001, 9000)):
        db.execute(f"CREATE TABLE {name} PARTITION OF pay FOR VALUES FROM ({low}) TO ({high})")
    db.execute(f"INSERT INTO pay {PAY}")
    learn(db, "pay")
    db.execute("DROP TABLE early")
    assert estimate(db, "pay", "grade = 1") == 500
    db.execute("ALTER TABLE pay DETACH PARTITION middle")
    assert_outdated(db, "has changed")


def test_training_again_restores_the_trust(pay):
    pay.execute("UPDATE pay SET grade = 1")
    learn(pay, "pay")
    pay.execute("SELECT pg_stat_force_next_flush()")
    assert estimate(pay, "pay", "grade = 1") == 5000


def test_a_change_that_is_reported_late_is_not_taken_for_a_new_one(pay, monkeypatch):
    monkeypatch.setattr(baseline, "REPORTING_SECONDS", 2)
    pay.execute("SELECT pg_stat_force_next_flush()")
    pay.execute("UPDATE pay SET grade = 1")
    report = Timer(1.2, pay.execute, ["SELECT pg_stat_force_next_flush()"])
    report.start()
    assert run_learn(pay, "pay", "--steps", "1").exit_code == 0
    report.join()
    assert estimate(pay, "pay", "grade = 1") == 5000


def may_use(session):
    try:
        return estimate(session, "pay", "grade = 1") == 500
    except psycopg2.errors.InsufficientPrivilege:
        return False


def test_a_role_uses_a_model_that_it_cannot_read(pay):
    role = pay.create_role("LOGIN IN ROLE pg_read_all_data")
    user = pay.connect(user=role)
    os.kill(worker_pid(user), signal.SIGKILL)  # So that the model is fetched for this role.
    assert may_use(user)
    assert user.value("SELECT lantern.model_slice(hash, 0) FROM lantern.models") is None
    assert user.rows("TABLE lantern.model_files") == user.rows("TABLE lantern.model_store") == []
    assert "permission denied" in lantern("models", "export", "-d", user.dsn).output


def test_it_takes_every_column_and_no_row_security(pay):
    role = pay.create_role()
    user = pay.connect(user=role)
    digest = pay.value("SELECT hash FROM lantern.models")
    assert may_use(pay) and not may_use(user)
    pay.execute(f"GRANT SELECT (grade, id) ON pay TO {role}")
    assert not may_use(user)
    pay.execute(f"GRANT SELECT (team) ON pay TO {role}; REVOKE SELECT (id) ON pay FROM {role}")
    assert may_use(user)
    pay.execute("ALTER TABLE pay ENABLE ROW LEVEL SECURITY; CREATE POLICY p ON pay USING (true)")
    assert not may_use(user)
    assert user.value("SELECT lantern.model_slice(%s, 0)", digest) is None
    pay.execute(f"ALTER ROLE {role} BYPASSRLS")
    assert may_use(user)
    pay.execute(f"REVOKE SELECT (team) ON pay FROM {role}")
    assert not may_use(user)


def test_nobody_trains_on_what_row_security_lets_through(pay):
    role = pay.create_role()
    pay.execute(f"GRANT SELECT ON pay TO {role}")
    user = pay.connect(user=role)
    assert "permission denied to install" in run_learn(user, "pay").output
    pay.execute(f"GRANT EXECUTE ON FUNCTION lantern.install_model TO {role}")
    learn(user, "pay")
    pay.execute("ALTER TABLE pay ENABLE ROW LEVEL SECURITY; CREATE POLICY p ON pay USING (id < 9)")
    assert "row-level security" in run_learn(user, "pay").output


@pytest.mark.parametrize("stage", ["train", "_errors"])
def test_an_interrupted_training_leaves_the_old_model(pay, monkeypatch, stage):
    def interrupt(*arguments):
        raise KeyboardInterrupt

    before = pay.rows("SELECT hash FROM lantern.models")
    monkeypatch.setattr(learning, stage, interrupt)
    assert run_learn(pay, "pay", "--steps", "1").exit_code == 1
    assert pay.rows("SELECT hash FROM lantern.models") == before
    assert estimate(pay, "pay", "grade = 1") == 500


def test_a_table_replaced_during_the_training_gets_no_model(pay, monkeypatch):
    def train_and_replace(*arguments, train=learning.train):
        pay.execute(f"DROP TABLE pay; CREATE TABLE pay AS {PAY}")
        return train(*arguments)

    monkeypatch.setattr(learning, "train", train_and_replace)
    assert "dropped during the training" in run_learn(pay, "pay", "--steps", "1").output
    assert pay.rows("TABLE lantern.model_store") == []
