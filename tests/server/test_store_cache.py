"""Each narration uses the wording that its session should see."""

import pytest

REWORD = "SELECT lantern.pool($$UPDATE pg SET desc = '{}' WHERE name = 'seqscan'$$)"


def says(session, word):
    rows = session.column("EXPLAIN (NARRATE rule) TABLE pg_am")
    assert not [notice for notice in session.notices if "WARNING" in notice]
    return word in " ".join(rows).lower()


def test_an_edit_follows_its_transaction(db):
    other = db.connect()
    assert not says(other, "peruse")
    db.execute("BEGIN; " + REWORD.format("peruse"))
    assert says(db, "peruse")
    assert not says(other, "peruse")
    db.execute("SAVEPOINT s; " + REWORD.format("browse"))
    assert says(db, "browse")
    db.execute("ROLLBACK TO s")
    assert says(db, "peruse")
    db.execute("COMMIT")
    assert says(other, "peruse")
    db.execute("BEGIN; TRUNCATE lantern.poem_edits")
    assert not says(db, "peruse")
    db.execute("ROLLBACK")
    assert says(db, "peruse")


def test_an_old_snapshot_does_not_cache_old_wording(db):
    old = db.connect()
    old.execute("BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT 1")
    db.execute(REWORD.format("peruse"))
    assert says(old, "peruse")


def test_a_replica_role_does_not_hide_an_edit(db):
    assert not says(db, "peruse")
    db.execute("SET session_replication_role = replica")
    db.execute("INSERT INTO lantern.poem_edits (source, name, descriptions)"
               " VALUES ('pg', 'seqscan', '{peruse}')")  # fmt: skip
    assert says(db, "peruse")


def test_databases_keep_their_own_wording(db, admin):
    db.execute(REWORD.format("peruse"))
    assert says(db, "peruse")
    assert not says(admin, "peruse")


def test_more_stores_than_the_worker_keeps(db):
    for number in [*range(40), 0]:
        db.execute(REWORD.format(f"peruse{number}x"))
        assert says(db, f"peruse{number}x")


def test_dropping_and_creating_the_extension_is_noticed(db):
    other = db.connect()
    db.execute(REWORD.format("peruse"))
    assert says(other, "peruse")
    db.execute("DROP EXTENSION lantern")
    assert says(other, "read all")
    db.execute("CREATE EXTENSION lantern; " + REWORD.format("browse"))
    assert says(other, "browse")


@pytest.fixture
def impostor(db):
    db.execute("DROP EXTENSION lantern; DROP SCHEMA lantern")
    db.execute(f"CREATE SCHEMA lantern AUTHORIZATION {(role := db.create_role())}")
    db.connect(user=role).execute("CREATE VIEW lantern.poem_changes AS SELECT 1 / 0 AS changes")
    return db


def test_a_look_alike_schema_is_never_read(impostor):
    assert says(impostor, "read all")


def test_the_extension_refuses_a_users_schema(impostor):
    with pytest.raises(Exception, match="not owned by a superuser"):
        impostor.execute("CREATE EXTENSION lantern")
