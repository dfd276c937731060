"""lantern.findings and `lantern explain` take one statement, and keep none of its writes."""

import json

import psycopg2
import pytest
from click.testing import CliRunner

from lantern.cli import main

SLOW = "SELECT * FROM t WHERE n = 7"


@pytest.fixture
def db(session):
    session.execute("CREATE TABLE t AS SELECT generate_series(1, 90000) AS n; ANALYZE t")
    return session


def command(db, *arguments, stdin=None):
    return CliRunner().invoke(main, ["explain", "-d", db.dsn, *arguments], input=stdin)


def by_function(db, text):
    try:
        db.execute("SELECT * FROM lantern.findings(%s, true)", text)
    except psycopg2.Error as error:
        return error.diag.message_primary
    return ""


def by_command(db, text):
    result = command(db, "--analyze", "--", text)
    assert result.exit_code == bool(result.stderr)
    return result.stderr


each_way = pytest.mark.parametrize("error_of", [by_function, by_command])


def is_untouched(db):
    tables = db.column("SELECT tablename FROM pg_tables WHERE schemaname = 'public'")
    return tables == ["t"] and db.value("SELECT count(*) FROM t WHERE n > 0") == 90000


@each_way
def test_writes_are_rolled_back(db, error_of):
    for text in (
        "DELETE FROM t WHERE n < 9;",
        "WITH u AS (UPDATE t SET n = 0 WHERE n < 9 RETURNING 1) SELECT * FROM u -- ; DROP TABLE t",
        "CREATE TABLE copy AS SELECT ';', $x$'; %s $$ \\$x$ AS b, E'\\';' AS c /* ; /* ; */ ; */",
    ):
        assert error_of(db, text) == ""
    assert is_untouched(db)


@each_way
def test_anything_but_one_statement_is_refused(db, error_of):
    for text in ("SELECT 1; DROP TABLE t", "DELETE FROM t; COMMIT"):
        assert "the text " in error_of(db, text)
    for text in ("COMMIT", "DROP TABLE t", "-- nothing", "(ANALYZE) SELECT 1", "SELECT 'open"):
        assert "syntax error" in error_of(db, text) or "unterminated" in error_of(db, text)
    assert is_untouched(db)


def test_the_function_gives_typed_rows_and_keeps_the_transaction(db):
    db.execute("BEGIN; CREATE TEMP TABLE mine AS TABLE t; ANALYZE mine")
    rows = db.rows("SELECT * FROM lantern.findings('DELETE FROM mine WHERE n = 7', run => true)")
    ((code, relation, step, text, fix, rewrite, tested),) = rows
    assert rewrite is None and tested["Cost After"] < tested["Cost Before"]
    assert (code, relation, step) == ("missing_index", "pg_temp.mine", 1)
    assert text.startswith("Step 1 examined 90,000 rows to keep 1.")
    assert fix == ["CREATE INDEX CONCURRENTLY ON pg_temp.mine (n)"]
    assert db.value("SELECT count(*) FROM mine") == 90000
    db.execute("ROLLBACK")


def test_without_run_nothing_is_executed(db):
    assert db.rows("SELECT * FROM lantern.findings('SELECT 1 / (n - 5) FROM t')") == []
    assert db.column("SELECT code FROM lantern.findings(%s)", SLOW) == ["missing_index"]
    assert command(db, "SELECT 1 / (n - 5) FROM t").exit_code == 0
    assert "division by zero" in command(db, "-a", "SELECT 1 / (n - 5) FROM t").stderr


def test_a_plan_that_was_not_narrated_is_not_a_clean_bill(db):
    with pytest.raises(psycopg2.Error, match="findings are unknown"):
        db.execute("""SELECT lantern.findings_of('[{"Plan": {}}]')""")


def test_the_command_needs_no_extension(server):
    query = "SELECT count(*) FROM generate_series(1, 10)"
    result = CliRunner().invoke(main, ["explain", "-d", server.dsn("template1"), "-a", query])
    assert result.stdout.startswith("Returned 1 row")


def test_the_command_shares_the_options_of_narrate(db):
    result = command(db, "--analyze", "--no-timing", "-f", "json", "--fail-on", "any", SLOW)
    document = json.loads(result.stdout)
    assert result.exit_code == 3
    assert document["Findings"][0]["Fix"] == ["CREATE INDEX CONCURRENTLY ON public.t (n)"]
    assert " ms" not in document["Summary"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_the_command_reads_a_saved_file_from_standard_input(db, encoding):
    result = command(db, stdin="SELECT * FROM t\r\nWHERE n::text = 'é';\r\n".encode(encoding))
    assert "'é'" in result.stdout


ADVISORY = """
    SELECT objid::int, mode FROM pg_locks
    WHERE locktype = 'advisory' AND pid = pg_backend_pid() ORDER BY 1, 2"""
TAKES = """pg_advisory_lock(1), pg_advisory_lock_shared(1), pg_advisory_lock(2),
    pg_advisory_lock(2), pg_advisory_lock(3, 4), pg_advisory_xact_lock(5)"""


@pytest.mark.parametrize(
    ("statement", "error"),
    [
        (f"SELECT {TAKES}", ""),
        (f"SELECT {TAKES}, 1 / (n - 1) FROM t", "division by zero"),
        (f"SELECT {TAKES}, pg_cancel_backend(pg_backend_pid()), pg_sleep(600)", "user request"),
        (f"SELECT {TAKES}, set_config('lock_timeout', '1', true), pg_advisory_lock(9)", "timeout"),
        (f"SELECT pg_advisory_unlock_all(), {TAKES}", ""),
        (f"SELECT {TAKES}, lantern.findings('SELECT pg_advisory_unlock_all()', true)", ""),
    ],
)
def test_advisory_locks_are_left_as_they_were(db, statement, error):
    db.connect().execute("SELECT pg_advisory_lock(9)")
    db.execute("SELECT pg_advisory_lock(1), pg_advisory_lock(1), pg_advisory_lock_shared(7)")
    message = by_function(db, statement)
    assert error in message and bool(error) == bool(message)
    assert db.rows(ADVISORY) == [(1, "ExclusiveLock"), (7, "ShareLock")]
    assert db.column("SELECT pg_advisory_unlock(1) FROM generate_series(1, 3)") == [1, 1, 0]


def test_the_callers_transaction_keeps_its_advisory_locks_until_it_ends(db):
    db.execute("BEGIN; SELECT pg_advisory_xact_lock(2)")
    assert by_function(db, f"SELECT {TAKES}") == ""
    assert db.rows(ADVISORY) == [(2, "ExclusiveLock")]
    db.execute("COMMIT")
    assert db.rows(ADVISORY) == []


@each_way
def test_a_sequence_is_not_rewound(db, error_of):
    db.execute("""CREATE SEQUENCE ids START 100; CREATE FUNCTION rewind() RETURNS void
        LANGUAGE plpgsql AS $$ BEGIN PERFORM setval('ids', 1); END $$""")
    for text in ("SELECT setval('ids', 1, false)", "SELECT rewind()"):
        assert "a rollback does not undo" in error_of(db, text)
        assert db.rows("SELECT * FROM lantern.findings(%s)", text) == []
    assert db.rows("SELECT nextval('ids'), setval('ids', 5)") == [(100, 5)]
