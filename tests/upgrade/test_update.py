"""What version 0.1.0 stored opens whole, after ALTER EXTENSION or a restore."""

import os
import signal
from collections import Counter

import pytest

from scripts.commands import CHECKOUT, environment, run
from scripts.private import CREATE
from support.clusters import UNLOADED
from support.make import make
from support.models import PAY, assert_every_kind_works, install_every_kind, install_rows_model
from support.release import CREATE_OLD, with_old_script
from support.workers import error_of, worker_pid

UPDATE = "ALTER EXTENSION lantern UPDATE"
EDITS = (
    "UPDATE pg SET desc = 'peruse $R1$' WHERE name = 'seqscan'",
    "CREATE CUSTOM POPERATOR zigzag FOR db2 (TYPE = 'binary', DESC = 'l''ordre 順', COND = 'true')",
    "DROP POPERATOR memoize FOR pg",
)


@pytest.fixture
def cluster(new_cluster, bare_postgres, server):
    return new_cluster(postgres=with_old_script(bare_postgres, server))


def new_database(cluster, name, script=""):
    cluster.sql(f"CREATE DATABASE {name}")
    cluster.sql(script, name)
    return cluster.connect(name)


def stock(session):
    for statement in EDITS:
        session.execute("SELECT lantern.pool(%s)", statement)
    install_every_kind(session)


@pytest.fixture
def old(cluster):
    session = new_database(cluster, "old", CREATE_OLD)
    stock(session)
    return session


def stored(session):
    views = ("poem_edits", "model_files")
    return [session.rows(f"SELECT md5(it::text) FROM lantern.{it} it ORDER BY 1") for it in views]


def assert_works(session):
    """For an ordinary role, and with a worker that has loaded nothing yet."""
    user = session.connect(user=session.create_role("LOGIN IN ROLE pg_read_all_data"))
    os.kill(worker_pid(user), signal.SIGKILL)
    assert "Peruse pay" in user.narrate("TABLE pay")
    assert_every_kind_works(user)


def definition(cluster, session):
    """This kind of dump spells out an extension's members, with their privileges."""
    dump = cluster.run("pg_dump", "--binary-upgrade", "--schema-only", session.dsn)
    numbered = ("binary_upgrade_", "relfrozenxid", "WHERE oid = '", "restrict ")
    lines = [it for it in dump.splitlines() if not any(word in it for word in numbered)]
    shipped = session.rows("SELECT it::text FROM lantern.poem_builtin it ORDER BY source, name")
    config = "SELECT extversion, extconfig::regclass[]::text, extcondition FROM pg_extension"
    return Counter([*lines, *map(str, shipped + session.rows(config))])


@pytest.mark.parametrize("before", ["", "ALTER DEFAULT PRIVILEGES GRANT ALL ON TABLES TO app;"])
def test_an_updated_database_equals_a_new_one(cluster, before):
    cluster.sql("CREATE ROLE app")
    grants = """;
        GRANT INSERT, UPDATE, DELETE ON lantern.poem_edits, lantern.pdesc TO app;
        GRANT EXECUTE ON FUNCTION lantern.install_model TO app;
        CREATE VIEW mine AS SELECT name FROM lantern.poperators JOIN lantern.models USING (name);"""
    new = new_database(cluster, "new", before + CREATE + grants)
    updated = new_database(cluster, "updated", before + CREATE_OLD + grants + UPDATE)
    assert definition(cluster, updated) == definition(cluster, new)
    assert "poem_edits TO app" in cluster.run("pg_dump", updated.dsn)


def test_everything_works_before_the_update_and_after_it(old):
    before = stored(old)
    assert_works(old)
    old.execute("CREATE TABLE spare (); TRUNCATE spare")
    old.execute(UPDATE)
    assert not old.notices
    assert stored(old) == before
    assert_works(old)


def test_the_update_removes_the_values_of_dropped_columns(old):
    old.execute(f"ALTER TABLE pay DROP team; {UPDATE}")
    assert "rows" not in old.column("SELECT kind FROM lantern.model_store")


@pytest.mark.parametrize("jobs", ["1", "2"])
def test_an_old_dump_restores(cluster, old, jobs):
    # The second view depends on a primary key, so a dump creates it after all of the data.
    old.execute(f"""
        CREATE MATERIALIZED VIEW plain AS {PAY};
        CREATE TABLE keyed AS SELECT row_number() OVER () AS id, * FROM pay;
        ALTER TABLE keyed ADD PRIMARY KEY (id);
        CREATE MATERIALIZED VIEW late AS SELECT grade, team FROM keyed GROUP BY id""")
    for view in ("plain", "late"):
        install_rows_model(old, view)
    cluster.run("pg_dump", "--format=custom", "--file", cluster.folder / "dump", old.dsn)
    restored = new_database(cluster, "restored")
    cluster.run("pg_restore", "--jobs", jobs, "--dbname", restored.dsn, cluster.folder / "dump")
    assert stored(restored) == stored(old)
    assert restored.rows("TABLE lantern.model_pending") == []
    assert_works(restored)
    for view in ("plain", "late"):
        assert restored.value("SELECT lantern.estimate_rows(%s, 'grade = 1')", view) == 500


def test_the_model_of_a_table_that_an_old_dump_left_out_goes_to_nobody(cluster, old):
    dump = cluster.run("pg_dump", "--exclude-table=pay", old.dsn)
    restored = new_database(cluster, "restored", dump)
    role = restored.create_role()
    restored.execute(f"GRANT CREATE ON SCHEMA public TO {role}")
    restored.connect(user=role).execute(f"CREATE MATERIALIZED VIEW pay AS {PAY}")
    assert "rows" not in restored.column("SELECT kind FROM lantern.model_store")


@pytest.mark.upgrade
def test_installing_over_the_last_release_while_it_runs(bare_postgres, new_cluster, open_folder):
    (release := open_folder / "release").mkdir()
    run("git", "archive", "--output", open_folder / "release.tar", "4586cc8", cwd=CHECKOUT)
    run("tar", "-xf", open_folder / "release.tar", "-C", release)
    where = {"PG_CONFIG": bare_postgres.pg_config, "BINDIR": open_folder, "COMPILE": "no"}
    variables = environment() | {name: str(value) for name, value in where.items()}
    run("make", "install", cwd=release, env=variables)

    on_demand = UNLOADED | {"session_preload_libraries": "lantern"}
    clusters = [new_cluster(it, postgres=bare_postgres) for it in ({}, on_demand)]
    sessions = [cluster.connect() for cluster in clusters]
    for session in sessions:
        session.execute(CREATE)
        stock(session)

    done = make("install", **where)
    assert done.returncode == 0, done.stdout
    for cluster, session in zip(clusters, sessions, strict=True):
        assert_every_kind_works(session)
        assert_works(session)
        session.execute("CREATE TABLE slow AS SELECT generate_series(1, 30000) AS n; ANALYZE slow")
        assert "CREATE INDEX" in session.narrate("SELECT FROM slow WHERE n = 1", "ANALYZE")
        assert "Reconnect" in error_of(session, UPDATE).message_hint
        cluster.restart()
        cluster.sql(UPDATE)
        assert_works(cluster.connect())
