"""A rewrite selects the same rows, and an index on an expression can really be built."""

import pytest

TABLE = """
    SET TimeZone = 'America/Sao_Paulo';
    CREATE FUNCTION steady(int) RETURNS int LANGUAGE plpgsql IMMUTABLE AS 'BEGIN RETURN $1; END';
    CREATE FUNCTION shaky(int) RETURNS int LANGUAGE plpgsql STABLE AS 'BEGIN RETURN $1; END';
    CREATE DOMAIN code AS varchar(20);
    CREATE TABLE t AS SELECT g AS n, at::date AS day, at, at::timestamptz AS zoned,
                             ('k' || g)::code AS coded, ('k' || g)::char(12) AS padded
    FROM generate_series(1, 21000) g,
         LATERAL (SELECT timestamp '1900-01-01' + g * interval '71 hours' AS at) s;
    CREATE INDEX ON t (n); CREATE INDEX ON t (day); CREATE INDEX ON t (at);
    CREATE INDEX ON t (zoned); ANALYZE t"""

REWRITTEN = (
    "at::date BETWEEN '2017-10-01' AND '2017-10-30'",
    "date(zoned) > '2069-12-01'",
    "(zoned AT TIME ZONE 'Asia/Tokyo')::date BETWEEN '2017-10-01' AND '2017-10-30'",
    "zoned::date <= '1900-02-01'",
    "date_trunc('month', zoned) = '2017-10-01'",
    "date_trunc('quarter', day) = '2017-10-01'",
    "date_trunc('week', at) < '1900-02-05'",
    "extract(year FROM at) = 1999",
    "date_part('year', day) = 1999",
    "to_char(day, 'YYYY-MM') = '2001-12'",
    "n + 10 = 5000",
    "n - 10 < -5",
    "n::text = '77'",
)
NOT_REWRITTEN = (
    "date_trunc('month', at) = '2017-10-02'",
    "date_trunc('hour', at) = '2017-10-01'",
    "date_trunc('hour', zoned) = '2017-10-01'",
    "to_char(day, 'YYYY-MM') = '2001'",
    "to_char(day, 'YYYY') = '2001-01'",
    "day::text = '2001-01-01'",
    "at + interval '1 day' = '2017-10-01'",
    "zoned AT TIME ZONE 'UTC' = '2017-10-01'",
    "n::text = '077'",
    "n = 4.5",
    "steady(n) = 4",
    "shaky(n) = 4",
    "coalesce(n, 0) = 4",
    "coded = 'k7'",
    "upper(coded) LIKE 'K777%'",
    "padded LIKE 'k777%'",
    "padded || 'x' = 'k7x'",
    "substring(coded FROM 2 FOR 9) = '7'",
    "trim(coded) = 'k7'",
)


@pytest.fixture(scope="module")
def db(module_db):
    module_db.execute(TABLE)
    return module_db


def finding(db, condition):
    query = f"SELECT * FROM t WHERE {condition}"
    found = db.explain_json("ANALYZE, TIMING off, NARRATE rule", query)["Lantern"]["Findings"]
    assert not [notice for notice in db.notices if "WARNING" in notice]
    return found[0] if found else {"Text": "", "Fix": []}


@pytest.mark.parametrize("condition", REWRITTEN)
def test_a_rewrite_selects_the_same_rows(db, condition):
    before, after = f"SELECT * FROM t WHERE {condition}", finding(db, condition)["Rewrite"]
    assert sorted(db.rows(before)) == sorted(db.rows(after)) != []


@pytest.mark.parametrize("condition", NOT_REWRITTEN)
def test_any_index_that_is_offered_can_be_built_and_is_used(db, condition):
    found = finding(db, condition)
    assert ": WHERE " not in found["Text"] and not found.get("Rewrite")
    db.execute("BEGIN")
    try:
        for fix in found["Fix"]:
            db.execute(fix.replace(" CONCURRENTLY", ""))
        plan = " ".join(db.column(f"EXPLAIN SELECT * FROM t WHERE {condition}"))
        assert ("Index Cond" in plan) == bool(found["Fix"])
    finally:
        db.execute("ROLLBACK")


@pytest.mark.parametrize("day", ["2017-11-04", "2017-11-05"])
def test_a_day_next_to_a_midnight_that_comes_twice_is_not_rewritten(db, day):
    session = db.connect(options="-c TimeZone=America/Havana")
    found = finding(session, f"zoned::date = '{day}'")
    assert not found.get("Rewrite") and "same rows" not in found["Text"]
    assert finding(session, "zoned::date = '2017-11-07'")["Rewrite"]
