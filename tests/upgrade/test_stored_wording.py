"""Users' wording and models outlive a dump, an upgrade of PostgreSQL, and an extension's edit."""

from pathlib import Path

import pytest

from lantern.extras import installing
from lantern.extras.bundle import pack
from scripts.commands import run, run_as_server
from scripts.private import PrivateServer
from scripts.versions import chosen, from_conda_forge
from support.command import lantern

EDITS = (
    "UPDATE pg SET desc = 'zip together' WHERE name = 'hashjoin'",
    "UPDATE pg SET defn = 'l''ordre — 順序' WHERE name = 'sort'",
    "CREATE CUSTOM POPERATOR zigzag FOR db2 (TYPE = 'binary', DESC = 'leapfrog', COND = 'true')",
    "DROP POPERATOR memoize FOR pg",
    "UPDATE pg SET desc = 'skim $R1$' WHERE name = 'seqscan'",
)
RETRAINED = (
    Path(__file__).parents[1] / "neural/format-1.model"
)  # It says "leaf through" for "skim".
JOIN = "SELECT * FROM generate_series(1, 999) a JOIN generate_series(1, 999) b ON a = b"


def wording(session):
    return [
        session.rows(f'SELECT it::text FROM lantern.{view} it ORDER BY it::text COLLATE "C"')
        for view in ("poperators", "pdesc", "models")
    ]


def edit(session):
    shipped = wording(session)
    for statement in EDITS:
        session.execute("SELECT lantern.pool(%s)", statement)
    session.execute("CREATE TABLE pay (gone int, amount int); ALTER TABLE pay DROP gone")
    installing.install(session.connection, RETRAINED.read_bytes())
    installing.install(session.connection, pack("text", "", {}), relation="pay", columns=["amount"])
    assert wording(session) != shipped
    return wording(session)


def assert_kept(session, edited):
    assert wording(session) == edited
    session.execute("SET enable_mergejoin = off")
    assert "zip together" in session.narrate(JOIN).lower()
    told = {session.explain("NARRATE neural, COSTS off", "TABLE pg_am")[2] for _ in range(2)}
    assert "1. Leaf through pg_am." in told


@pytest.mark.parametrize("jobs", ["1", "2"])
def test_dump_and_restore(db, server, new_cluster, tmp_path, jobs):
    edited = edit(db)
    dump, target = tmp_path / "dump", new_cluster()
    run(server.postgres.program("pg_dump"), "--format=custom", "--file", dump, db.dsn)
    run(server.postgres.program("pg_restore"), "--jobs", jobs, "--dbname", target.dsn(), dump)
    target.sql(lantern("models", "export", "-d", db.dsn).output)
    assert_kept(target.connect(), edited)


def test_make_up_recreating_the_extension(db):
    edited = edit(db)
    identity = "SELECT oid FROM pg_extension WHERE extname = 'lantern'"
    before = db.value(identity)
    PrivateServer(chosen()).recreate_extension(db.value("SELECT current_database()"))
    assert db.value(identity) != before
    assert_kept(db, edited)


@pytest.mark.upgrade
def test_pg_upgrade_from_15_to_18(new_cluster):
    # Both from one source: pg_upgrade can fail on any table if the old server's minor release
    # is more recent than the new server's.
    before, after = (PrivateServer(from_conda_forge(major)).up().postgres for major in (15, 18))
    old = new_cluster(postgres=before, initdb=["--data-checksums"])
    new = new_cluster(postgres=after)
    old.sql("CREATE EXTENSION lantern CASCADE")
    edited = edit(old.connect())
    old.stop()
    new.stop()
    run_as_server(
        new.postgres.program("pg_upgrade"),
        *("--old-bindir", old.postgres.config["BINDIR"], "--old-datadir", old.data),
        *("--new-bindir", new.postgres.config["BINDIR"], "--new-datadir", new.data),
        *("--username=postgres", "--no-sync"),
        cwd=new.folder,
    )
    new.start()
    session = new.connect()
    assert session.major == 18
    assert_kept(session, edited)
