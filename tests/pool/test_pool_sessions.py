"""Privileges, transactions, other sessions, and dumps."""

import subprocess
import time
from concurrent.futures import ThreadPoolExecutor

import psycopg2
import pytest

from support.database import unique
from support.pool import GRANT, Pool

EDITS = [
    "UPDATE pg SET desc = ('zip', 'it’s “ours”'), alias = null WHERE name = 'mergejoin'",  # noqa: RUF001
    "DROP POPERATOR memoize FOR pg",
    "CREATE POPERATOR scan FOR toy (TYPE = 'unary', DESC = 'read')",
]
SORT = "source = 'pg' AND name = 'sort'"


def as_sql(statement):
    return f"SELECT lantern.pool($${statement}$$)"


def test_only_the_owner_edits_until_the_grant(db):
    role = db.create_role()
    user = Pool(db.connect(user=role))
    assert user("COMPOSE hash FROM pg") == ["hash $R1$"]
    for statement in (*EDITS, "RESET", "UPDATE pg SET defn = 'x' WHERE alias = 'none'"):
        error = user.failure(statement)
        assert (error.sqlstate, error.message_hint.endswith(f"{GRANT.format(role)};")) == (
            "42501",
            True,
        )
    for statement in ("DELETE FROM lantern.poperators", "SELECT lantern.poem_drop('pg', 'sort')"):
        with pytest.raises(psycopg2.errors.InsufficientPrivilege):
            user.db.execute(statement)

    db.execute(GRANT.format(role))
    for statement in EDITS:
        user(statement)
    user.db.execute(f"UPDATE lantern.poperators SET alias = 'x' WHERE {SORT}")
    user.db.execute("INSERT INTO lantern.pdesc VALUES ('pg', 'hash', NULL, 'x')")
    assert user("RESET") == ["RESET 5"]


def test_a_read_only_transaction_can_only_read(pool):
    pool.db.execute("SET default_transaction_read_only = on")
    assert pool("COMPOSE hash FROM pg") == ["hash $R1$"]
    assert {pool.failure(statement).sqlstate for statement in EDITS} == {"25006"}
    pool.db.execute("RESET ALL")


def test_edits_follow_the_transaction_and_stay_in_their_database(pool, db):
    other = Pool(pool.db.connect())
    for ending, seen in (("ROLLBACK", "sort $R1$"), ("COMMIT", "rank $R1$")):
        pool.db.execute("BEGIN")
        pool("UPDATE pg SET desc = 'rank' WHERE name = 'sort'")
        assert pool("COMPOSE sort FROM pg") == ["rank $R1$"]
        assert other("COMPOSE sort FROM pg") == ["sort $R1$"]
        pool.db.execute(ending)
        assert pool("COMPOSE sort FROM pg") == other("COMPOSE sort FROM pg") == [seen]
    assert Pool(db)("COMPOSE sort FROM pg") == ["sort $R1$"]


def test_the_search_path_does_not_matter(db):
    db.execute(
        """CREATE SCHEMA mine;
        CREATE FUNCTION mine.replace(text, text, text) RETURNS text RETURN 'wrong';
        CREATE FUNCTION mine.array_remove(text[], text) RETURNS text[] RETURN '{wrong}'::text[];
        CREATE TEMP TABLE text ();
        SET search_path = mine, pg_catalog"""
    )
    Pool(db)("UPDATE pg SET desc = (REPLACE(desc, 's', 'p'), 'x') WHERE name = 'sort'")
    db.execute("DELETE FROM lantern.pdesc WHERE description = 'x'")
    assert Pool(db)("COMPOSE sort FROM pg") == ["port $R1$"]


def overlap(db, first, second):
    """Starts the second statement while the first is uncommitted, and commits once it waits."""
    other = db.connect()
    pid = other.value("SELECT pg_backend_pid()")
    db.execute("BEGIN")
    db.execute(first)
    with ThreadPoolExecutor() as threads:
        waiting = threads.submit(other.execute, second)
        while not (waiting.done() or db.value("SELECT pg_blocking_pids(%s)", pid)):
            time.sleep(0.01)
        db.execute("COMMIT")
        waiting.result()


@pytest.mark.parametrize(
    "edit",
    [
        as_sql("UPDATE pg SET desc = (desc, '{}') WHERE name = 'sort'"),
        "INSERT INTO lantern.pdesc VALUES ('pg', 'sort', NULL, '{}')",
    ],
)
def test_two_editors_add_descriptions(pool, edit):
    overlap(pool.db, edit.format("a"), edit.format("b"))
    assert pool.operator("sort")["desc"][-2:] == ["a", "b"]


@pytest.mark.parametrize(
    "edit",
    [
        as_sql("UPDATE pg SET {} = 'mine' WHERE name = 'sort'"),
        f"UPDATE lantern.poperators SET {{}} = 'mine' WHERE {SORT}",
    ],
)
def test_two_editors_set_different_attributes(pool, edit):
    overlap(pool.db, edit.format("alias"), edit.format("defn"))
    assert pool("SELECT name FROM pg WHERE alias = 'mine' AND defn = 'mine'") == ["sort"]


@pytest.mark.parametrize(
    "edit",
    [
        f"UPDATE lantern.poperators SET defn = defn || '{{}}' WHERE {SORT}",
        "UPDATE lantern.pdesc SET description = description || '{}' WHERE voice IS NULL",
        "BEGIN ISOLATION LEVEL REPEATABLE READ; "
        + as_sql("UPDATE pg SET desc = (desc, '{}') WHERE name = 'sort'"),
    ],
)
def test_an_edit_made_from_stale_values_fails(pool, edit):
    pool("UPDATE pg SET desc = 'rank' WHERE name = 'sort'")
    with pytest.raises(psycopg2.errors.SerializationFailure):
        overlap(pool.db, edit.format("a").rpartition("; ")[2], edit.format("b"))
    pool.db.others.pop().close()


def test_two_editors_create_the_same_operator(pool):
    with pytest.raises(psycopg2.errors.DuplicateObject):
        overlap(pool.db, as_sql(EDITS[2]), as_sql(EDITS[2].replace("read", "other")))
    assert pool("SELECT desc FROM toy") == ["read"]


def test_editors_of_different_operators_do_not_wait(pool):
    other = Pool(pool.db.connect(options="-c lock_timeout=5s"))
    pool.db.execute("BEGIN")
    pool(EDITS[0])
    assert other(EDITS[1]) == ["DROP POPERATOR"]


@pytest.mark.parametrize("encoding", ["LATIN1", "SQL_ASCII"])
def test_other_encodings(db, encoding):
    name = unique("encoded")
    db.execute(f"CREATE DATABASE {name} TEMPLATE template0 ENCODING {encoding} LOCALE 'C'")
    try:
        pool = Pool(db.connect(dbname=name))
        pool.db.execute("CREATE EXTENSION lantern CASCADE")
        pool("UPDATE pg SET desc = 'réordonner' WHERE name = 'sort'")
        assert pool("COMPOSE sort FROM pg") == ["réordonner $R1$"]
    finally:
        db.execute(f"DROP DATABASE {name} WITH (FORCE)")


def test_edits_and_the_grant_survive_a_dump(db, server):
    role, name = db.create_role(), unique("restored")
    db.execute(GRANT.format(role))
    for statement in EDITS:
        Pool(db)(statement)
    program = server.postgres.program
    dump = subprocess.check_output([program("pg_dump"), "-Fc", db.dsn])
    db.execute(f"CREATE DATABASE {name} TEMPLATE template0 ENCODING 'UTF8'")
    try:
        restore = [program("pg_restore"), "--exit-on-error", "-d", server.dsn(name)]
        subprocess.run(restore, input=dump, check=True)
        restored = Pool(db.connect(dbname=name, user=role))
        assert restored.changes() == Pool(db).changes() != "[]"
        assert restored("RESET") == ["RESET 3"]
    finally:
        db.execute(f"DROP DATABASE {name} WITH (FORCE)")


def test_rows_as_the_first_release_dumps_them(pool):
    """This must pass, unchanged, in every release."""
    pool.db.execute(
        """INSERT INTO lantern.poem_edits
            (source, name, kind, alias, type, defn, cond, targets, descriptions) VALUES
        ('pg', 'mergejoin', 'changed', '', NULL, 'mine', NULL, NULL, '{zip}'),
        ('pg', 'memoize', 'dropped', NULL, NULL, NULL, NULL, NULL, NULL),
        ('pg', 'myscan', 'created', NULL, 'unary', NULL, true, '{mergejoin}', '{read}')"""
    )
    assert pool("COMPOSE myscan, mergejoin FROM pg") == [
        "read $R1$ on condition $cond$ and zip on $R2$ and $R1$ on condition $cond$"
    ]
    assert pool("SELECT name FROM pg WHERE alias IS NULL AND defn = 'mine'") == ["mergejoin"]
    assert pool("SELECT name FROM pg WHERE name LIKE 'memo%'") == []
