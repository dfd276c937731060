"""Each value is named as the user named it, or by the step that made it, and loses nothing."""

import pytest

from support.command import lantern

TABLES = """
    CREATE TABLE a (id int PRIMARY KEY, k int, v int);
    INSERT INTO a SELECT g, g % 10, nullif(g % 7, 0) FROM generate_series(1, 3000) g;
    CREATE INDEX a_v ON a (v);
    CREATE INDEX a_few ON a (k) WHERE v = 1;
    CREATE TABLE b AS SELECT g AS a_id, nullif(g % 4, 0) AS w FROM generate_series(1, 40) g;
    CREATE TABLE p (x int, y int) PARTITION BY LIST (x);
    CREATE TABLE p0 PARTITION OF p FOR VALUES IN (0) PARTITION BY LIST (y);
    CREATE TABLE p1 PARTITION OF p FOR VALUES IN (1) PARTITION BY LIST (y);
    CREATE TABLE p00 PARTITION OF p0 FOR VALUES IN (0);
    CREATE TABLE p01 PARTITION OF p0 FOR VALUES IN (1);
    CREATE TABLE p10 PARTITION OF p1 FOR VALUES IN (0);
    CREATE TABLE p11 PARTITION OF p1 FOR VALUES IN (1);
    INSERT INTO p SELECT g % 2, g / 2 % 2 FROM generate_series(1, 4000) g;
    ANALYZE"""
PARALLEL = (
    "parallel_setup_cost = 0; SET parallel_tuple_cost = 0; SET min_parallel_table_scan_size = 0"
)
COUNTS = "(SELECT k, count(*) AS n, max(v) AS top FROM a GROUP BY k)"

CASES = [
    (
        f"SELECT * FROM {COUNTS} s JOIN {COUNTS} t ON s.n > t.top",
        "s.n is count(*)",
        "t.top is max(v)",
    ),
    (
        f"WITH c AS MATERIALIZED {COUNTS} SELECT k FROM c WHERE top < n",
        "n is count(*) and top is max(v)",
    ),
    (
        f"SELECT n, count(*) FROM {COUNTS} s GROUP BY n",
        "Sort them by n and group equal keys, computing count(*)",
    ),
    (
        "SELECT max(z) FROM (SELECT k + 1 AS z FROM a UNION ALL SELECT w FROM b) u",
        "It gives k + 1.",
        "It gives w.",
        "u.z is column 1 of these rows",
        "max(u.z)",
    ),
    (
        "SELECT id FROM a LEFT JOIN (SELECT a_id, coalesce(w, 9) AS w FROM b) s ON a_id = id"
        " WHERE s.w IS NULL",
        "COALESCE(b.w, 9) of step 2 is NULL",
    ),
    ("SELECT k FROM a INTERSECT SELECT w FROM b", "It gives k.", "It gives w."),
    (
        "WITH RECURSIVE r(i) AS (SELECT 3 UNION SELECT i + 4 FROM r WHERE i < 9) TABLE r",
        "It gives i + 4.",
    ),
    ("SELECT min(v), max(v) FROM a", "the lowest value of v", "the highest value of v"),
    ("SELECT (SELECT v FROM a ORDER BY v DESC LIMIT 1)", "It gives v."),
    ("SELECT rank() OVER (ORDER BY id DESC) FROM a WHERE id < 9", "id (highest first)"),
    ("SELECT * FROM b ORDER BY w DESC", "w (highest first, after any NULLs)"),
    ("SELECT k FROM a GROUP BY k ORDER BY count(*) DESC", "count(*) (highest first):"),
    ("SELECT * FROM b WHERE 7::numeric / w > 2", "7::numeric / w"),
    ("SELECT * FROM a WHERE (k, v) NOT IN (TABLE b)", "a NULL counts as a match"),
    ("SELECT k IN (SELECT w FROM b) AS known FROM a", "for the column known of step 2"),
    ("SELECT DISTINCT k FROM a LIMIT 2", "2 groups, as no more were asked for"),
    (
        "SELECT id FROM a UNION ALL SELECT id FROM a ORDER BY 1 LIMIT 2",
        "in order of column 1 (merge",
    ),
    ("SELECT * FROM a WHERE k > ALL (SELECT w FROM b)", "go through that subquery's rows"),
    ("SELECT * FROM generate_series(1, 50) LIMIT 1", "The whole result is made first"),
]


@pytest.fixture(scope="module")
def tables(module_db):
    module_db.execute(TABLES)
    return module_db


@pytest.fixture
def db(tables):
    return tables.connect(options="-c jit=off")


@pytest.mark.parametrize("case", CASES, ids=lambda case: case[0])
def test_values(db, case):
    told = db.narrate(case[0], "ANALYZE, ADVICE off, TIMING off")
    assert [it for it in case[1:] if it not in told] == [], told


def test_namesakes_get_no_invented_name(db):
    told = db.narrate(
        "SELECT * FROM (SELECT sum(k) AS n FROM a s) t, (SELECT sum(w) AS n FROM b) s"
        " WHERE t.n < s.n"
    )
    assert "t.n < sum(b.w) of step" in told


def test_a_partial_index_marks_only_its_own_rows(db):
    db.execute("SET enable_seqscan = off; SET enable_indexscan = off")
    told = db.narrate("SELECT * FROM a WHERE v = 1 AND k = 3")
    assert "That index holds only the rows where v = 1." in told
    assert "checking" not in told


def test_sub_partitions_are_all_told_under_the_users_alias(db):
    db.execute("SET enable_partitionwise_aggregate = on")
    query = "SELECT x, count(DISTINCT y) FROM p e GROUP BY x"
    document = db.explain_json("NARRATE rule, ANALYZE", query)
    assert "all 4 partitions of p (p00 to p11; as e): 4,000 rows" in str(document["Lantern"])


def test_a_step_whose_first_partition_is_pruned_has_its_time_and_no_wrong_estimate(db):
    db.execute("SET lantern.width = 0")
    lines = db.explain("NARRATE rule, ANALYZE, VERBOSE", "SELECT * FROM p WHERE x = (SELECT 1)")
    (scan,) = [line for line in lines if line.startswith("2. ")]
    assert scan.endswith("%")
    assert "expected" not in scan


def test_a_worker_keeps_no_copy_and_loops_are_not_processes(db):
    db.execute(f"SET {PARALLEL}; SET parallel_leader_participation = off")
    told = db.narrate("SELECT count(*) FROM a WHERE id + 50 > ALL (SELECT a_id FROM b)", "ANALYZE")
    assert "(3,000 times)" in told
    assert "stored copy" not in told
    assert "3,000 processes" not in told


def test_a_with_querys_time_comes_from_the_reader_that_ran_it(db):
    query = """WITH c AS MATERIALIZED (SELECT pg_sleep(0.1)::text AS t)
               SELECT t FROM c UNION ALL SELECT t FROM c WHERE pg_sleep(0.2)::text = t"""
    steps = db.explain_json("NARRATE rule, ANALYZE", query)["Lantern"]["Steps"]
    assert steps[1]["Time"] < 100 <= steps[0]["Time"]
    assert steps[2]["Time"] >= 200


def test_how_far_a_cursor_reads_is_not_claimed(db):
    assert "1. Read b" in db.narrate("DECLARE c CURSOR FOR TABLE b")
    assert "needed" not in db.narrate("DECLARE c CURSOR FOR TABLE b")


def test_a_saved_subquery_is_neither_read_all_nor_cut_short(db):
    query = "SELECT (SELECT w FROM b WHERE a_id = id) FROM a"
    told = lantern("narrate", "--no-advice", "-", stdin="\n".join(db.explain("", query))).stdout
    assert "Read b, keeping" in told


def test_the_verdict_has_the_time_without_a_total_line(db):
    plan = db.explain("ANALYZE, SUMMARY off", "SELECT pg_sleep(0.02) FROM b WHERE a_id = 1")
    told = lantern("narrate", "-", stdin="\n".join(plan)).stdout
    assert "ms, counting only its steps." in told


def test_a_column_that_only_serves_the_sort_is_not_returned(db):
    assert "It returns w." in db.narrate("SELECT w FROM b ORDER BY a_id", "VERBOSE")


def test_an_estimate_for_a_scan_that_stops_early_says_so(db):
    told = db.narrate("SELECT * FROM b LIMIT 1", "ANALYZE, VERBOSE")
    assert "1 row (expected 40 if run to the end)" in told
