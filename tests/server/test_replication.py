"""Logical replication of all tables goes on, whichever side has the extension."""

import pytest

from lantern.extras import installing
from lantern.extras.bundle import pack
from scripts.private import CREATE
from support.release import CREATE_OLD, with_old_script
from support.workers import eventually

EDIT = "SELECT lantern.pool($$UPDATE pg SET desc = '%s' WHERE name = 'seqscan'$$)"
MODELS = "SELECT kind, name, relation::text FROM lantern.models ORDER BY 1, 2"


@pytest.fixture
def sides(new_cluster, bare_postgres, server):
    postgres = with_old_script(bare_postgres, server)
    settings = {"wal_level": "logical", "wal_retrieve_retry_interval": "100ms"}
    sessions = [new_cluster(settings, postgres=postgres).connect() for _ in range(2)]
    for session in sessions:
        session.execute("CREATE TABLE orders (id serial PRIMARY KEY)")
    return sessions


def subscribe(publisher, subscriber):
    publisher.execute("CREATE PUBLICATION everything FOR ALL TABLES")
    publisher.execute("CREATE ROLE copier LOGIN REPLICATION; GRANT SELECT ON orders TO copier")
    dsn = f"{publisher.dsn} user=copier"
    subscriber.execute("CREATE SUBSCRIPTION everything CONNECTION %s PUBLICATION everything", dsn)
    copied = "SELECT bool_and(srsubstate IN ('s', 'r')) FROM pg_subscription_rel"
    eventually(lambda: subscriber.value(copied), seconds=60)


def assert_replicates(publisher, subscriber):
    last = publisher.value("INSERT INTO orders DEFAULT VALUES RETURNING id")
    eventually(lambda: subscriber.value("SELECT max(id) FROM orders") == last, seconds=30)


def test_creating_the_extension_on_the_publisher_alone(sides):
    publisher, _ = sides
    subscribe(*sides)
    publisher.execute(f"{CREATE}; CREATE TABLE spare (); TRUNCATE orders; DROP TABLE spare")
    assert "orders" in publisher.narrate("TABLE orders")
    assert_replicates(*sides)


def test_updating_it_there(sides):
    publisher, subscriber = sides
    publisher.execute(CREATE_OLD)
    publisher.execute(EDIT % "skim")
    installing.install(publisher.connection, pack("runtime", "", {}))
    publisher.execute("CREATE PUBLICATION everything FOR TABLE orders")
    subscriber.execute(
        "CREATE SUBSCRIPTION everything CONNECTION %s PUBLICATION everything", publisher.dsn
    )
    assert_replicates(*sides)
    publisher.execute("DROP PUBLICATION everything; CREATE PUBLICATION everything FOR ALL TABLES")
    publisher.execute("ALTER EXTENSION lantern UPDATE")
    assert_replicates(*sides)
    assert publisher.rows(MODELS) == [("runtime", "default", None)]


def test_with_the_extension_on_both_sides(sides):
    publisher, subscriber = sides
    for session, verb in zip(sides, ("skim", "browse"), strict=True):
        session.execute(CREATE)
        session.execute(EDIT % verb)
        installing.install(session.connection, pack("runtime", verb, {}))
        installing.install(session.connection, pack("rows", verb, {}), verb, relation="orders")
    subscribe(*sides)
    assert "Skim" in subscriber.narrate("TABLE orders")

    publisher.execute(EDIT % "peruse")
    publisher.execute("CREATE MATERIALIZED VIEW ours AS SELECT 1 AS id")
    for table in ("ours", "orders"):
        installing.install(publisher.connection, pack("rows", "", {}), relation=table)
    installing.install(publisher.connection, pack("runtime", "newer", {}))
    installing.install(publisher.connection, pack("runtime_text", "", {}))
    publisher.execute("DROP MATERIALIZED VIEW ours; SELECT lantern.drop_model('runtime_text')")
    assert_replicates(*sides)

    assert "Peruse" in subscriber.narrate("TABLE orders")
    assert subscriber.rows(MODELS) == [("rows", "browse", "orders"), ("runtime", "default", None)]
    shared = "SELECT body FROM lantern.model_files WHERE kind = 'runtime'"
    assert bytes(subscriber.value(shared)) == pack("runtime", "newer", {})
