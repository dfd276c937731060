"""Storing models: who may install and read them, and how they follow tables and dumps."""

import subprocess

import psycopg2
import pytest

from lantern.database.client import Client
from lantern.errors import LanternError
from lantern.extras import Extras, installing
from lantern.extras.bundle import pack
from support.command import lantern

OPEN, SECRET = pack("runtime", "open", {}), pack("rows", "secret", {})
LISTING = "SELECT kind, relation::text, columns FROM lantern.models ORDER BY 1"


@pytest.fixture
def stocked(db):
    db.execute("CREATE TABLE pay (gone int, who text, amount int, note text)")
    db.execute("ALTER TABLE pay DROP gone")
    installing.install(db.connection, OPEN)
    installing.install(db.connection, SECRET, relation="pay", columns=["who", "amount"])
    return db


def kinds(session):
    return session.column("SELECT kind FROM lantern.models ORDER BY 1")


def record_of(bundle):
    return bundle.record(bundle.kind, str)


def test_installing_replaces(stocked):
    installing.install(stocked.connection, pack("runtime", "newer", {}))
    assert Extras(Client(stocked.connection, print)).models.default("runtime", record_of) == "newer"
    assert kinds(stocked) == ["rows", "runtime"]


def test_a_failed_install_keeps_the_old_model(stocked):
    with pytest.raises(psycopg2.errors.UndefinedColumn):
        installing.install(stocked.connection, pack("rows", "", {}), relation="pay", columns=["x"])
    models = Extras(Client(stocked.connection, print)).models
    (stored,) = models.listing("rows")
    assert (stored.schema, stored.table) == ("public", "pay")
    assert models.load(stored.hash, record_of) == "secret"


def test_only_the_owner_installs_and_drops(stocked):
    user = stocked.connect(user=stocked.create_role())
    with pytest.raises(LanternError, match="permission denied"):
        installing.require_installer(user.connection)
    for statement in (
        "SELECT lantern.install_model('runtime', 'default', '')",
        "SELECT lantern.drop_model('runtime')",
        "INSERT INTO lantern.model_dump (kind) VALUES ('runtime')",
        "DELETE FROM lantern.model_files",
        "SELECT lantern.drop_models_of(ARRAY['pay'::regclass])",
        "TABLE lantern.model_pending",
    ):
        with pytest.raises(psycopg2.errors.InsufficientPrivilege):
            user.execute(statement)


def test_a_tables_model_is_for_those_who_may_read_its_columns(stocked):
    role = stocked.create_role()
    user = stocked.connect(user=role)
    for change, seen in (
        (f"GRANT SELECT (who) ON pay TO {role}", False),
        (f"GRANT SELECT (amount) ON pay TO {role}", True),
        ("ALTER TABLE pay ENABLE ROW LEVEL SECURITY", False),
        ("ALTER TABLE pay DISABLE ROW LEVEL SECURITY", True),
        ("REVOKE USAGE ON SCHEMA public FROM PUBLIC", False),
    ):
        stocked.execute(change)
        assert ("rows" in kinds(user)) == seen, change
    digest = stocked.value("SELECT hash FROM lantern.models WHERE kind = 'rows'")
    assert user.value("SELECT lantern.model_slice(%s, 0)", digest) is None


def test_a_model_follows_its_table_and_goes_with_it(stocked):
    stocked.execute("ALTER TABLE pay RENAME TO wages; ALTER TABLE wages RENAME who TO person")
    stocked.execute("ALTER TABLE wages DROP note")
    assert stocked.rows(LISTING)[0] == ("rows", "wages", ["person", "amount"])
    stocked.execute("DROP TABLE wages; CREATE TABLE wages (person text)")
    assert stocked.column("SELECT kind FROM lantern.model_store") == ["runtime"]
    stocked.execute("DROP EXTENSION lantern")


@pytest.mark.parametrize(
    "change",
    [
        "TRUNCATE staff CASCADE",
        "DROP DOMAIN wage CASCADE",
        "SET session_replication_role = replica; DROP TABLE paid",
        "ALTER TABLE paid ALTER amount TYPE wage USING 0",
    ],
)
def test_a_model_goes_when_its_table_is_changed_through_another_or_by_its_owner(db, change):
    owner = db.create_role()
    db.execute(f"GRANT ALL ON SCHEMA public TO {owner}")
    db.execute(f"GRANT SET ON PARAMETER session_replication_role TO {owner}")
    user = db.connect(user=owner)
    user.execute("""
        CREATE DOMAIN wage AS int; CREATE TABLE staff (id int PRIMARY KEY);
        CREATE TABLE paid (id int REFERENCES staff, amount wage) PARTITION BY LIST (id);
        CREATE TABLE rest PARTITION OF paid DEFAULT""")
    installing.install(db.connection, SECRET, relation="paid", columns=["amount"])
    user.execute(change)
    db.execute(f"REVOKE ALL ON PARAMETER session_replication_role FROM {owner}")
    assert db.rows("TABLE lantern.model_store") == []
    assert not [notice for notice in user.notices if "WARNING" in notice]


def test_truncating_a_table_that_never_had_rows_keeps_its_model(stocked):
    stocked.execute("TRUNCATE ONLY pay")  # As a parallel pg_restore does.
    assert "rows" in kinds(stocked)


def test_a_materialized_views_model_goes_only_when_it_is_emptied(db):
    db.execute("CREATE MATERIALIZED VIEW pay AS SELECT 1 AS amount")
    installing.install(db.connection, SECRET, relation="pay", columns=["amount"])
    db.execute("REFRESH MATERIALIZED VIEW pay")
    assert kinds(db) == ["rows"]
    db.execute("REFRESH MATERIALIZED VIEW pay WITH NO DATA")
    assert kinds(db) == []


def restore(server, session, script):
    psql = [server.postgres.program("psql"), "-Xq", "-vON_ERROR_STOP=1", session.dsn]
    subprocess.run(psql, input=script, text=True, check=True, stdout=subprocess.DEVNULL)


@pytest.mark.parametrize("superuser", [True, False])
@pytest.mark.parametrize("option", ["--inserts", "--exclude-table=pay", "--exclude-table-data=pay"])
def test_a_dump_has_the_models_that_are_tied_to_no_table(server, stocked, option, superuser):
    role = stocked.create_role("LOGIN SUPERUSER" if superuser else "LOGIN")
    stocked.execute(f"GRANT SELECT ON pay TO {role}")
    dump = server.run("pg_dump", option, stocked.connect(user=role).dsn)
    assert SECRET.hex() not in dump
    stocked.execute("DROP TABLE pay; DROP EXTENSION lantern; DROP SCHEMA lantern")
    restore(server, stocked, dump)
    assert stocked.rows(LISTING) == [("runtime", None, [])]
    assert Extras(Client(stocked.connection, print)).models.default("runtime", record_of) == "open"


def test_an_export_has_them_all(server, stocked):
    stocked.execute(
        """ALTER TABLE pay RENAME TO "it's \\ :é"; ALTER TABLE "it's \\ :é" RENAME who TO "a,b" """
    )
    everything = "SELECT it::text FROM lantern.model_files it ORDER BY 1"
    before = stocked.rows(everything)
    exported = lantern("models", "export", "-d", stocked.dsn).output
    stocked.execute("DROP EXTENSION lantern; CREATE EXTENSION lantern")
    restore(server, stocked, f"SET search_path = ''; {exported}")
    assert stocked.rows(everything) == before


def test_a_large_model_is_read_in_slices(db):
    weights = bytes(range(256)) * 40_000
    installing.install(db.connection, pack("text", "", {"weights": weights}))
    models = Extras(Client(db.connection, print)).models
    assert models.default("text", lambda bundle: bundle.part("weights")) == weights


def test_the_command_lists_installs_and_drops(stocked, tmp_path):
    def models(*arguments):
        return lantern("models", *arguments, "-d", stocked.dsn)

    (tmp_path / "model").write_bytes(pack("text", "", {}))
    assert models("install", str(tmp_path / "model"), "places").exit_code == 0
    assert models("drop", "rows", "--table", "pay").exit_code == 0
    listed = [line.split()[:2] for line in models("list").output.splitlines()]
    assert listed == [["KIND", "NAME"], ["runtime", "default"], ["text", "places"]]
    assert 'rows model "default" does not exist' in models("drop", "rows").output
    assert "damaged" in models("install", __file__).output
