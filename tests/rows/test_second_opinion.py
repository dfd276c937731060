"""The narration's second opinion on row counts, and the finding that comes of it."""

import re

import pytest

from support.command import lantern
from support.rows import ADDRESSES, PLACE, learn

QUERY = f"SELECT * FROM addresses WHERE {PLACE}"
OPINION = re.compile(r" A learned model of \w+ disagrees: .*?the data suggests [^.]*\.")


@pytest.fixture(scope="module")
def trained(module_db):
    module_db.execute(ADDRESSES)
    module_db.execute("""
        CREATE TABLE parts (LIKE addresses) PARTITION BY RANGE (age);
        CREATE TABLE young PARTITION OF parts FOR VALUES FROM (0) TO (30);
        CREATE TABLE old PARTITION OF parts FOR VALUES FROM (30) TO (99);
        INSERT INTO parts TABLE addresses;
        ANALYZE parts""")
    module_db.untrained = module_db.narrate(QUERY, "ADVICE off")
    for table in ("addresses", "parts"):
        learn(module_db, table, "-c", "city,county,postcode,age", steps=150)
    return module_db


@pytest.fixture
def session(trained):
    """In a transaction that is rolled back."""
    trained.execute("BEGIN")
    yield trained
    trained.execute("ROLLBACK")
    assert trained.notices == []


def report(session, query=QUERY, options=""):
    return session.value(f"EXPLAIN (NARRATE rule, FORMAT JSON{options}) {query}")[0]["Lantern"]


def opinions(session, query=QUERY, options=""):
    steps = report(session, query, options)["Steps"]
    return [told.strip() for step in steps for told in OPINION.findall(step["Text"])]


def suggested(opinion):
    return int(re.search(r"suggests about ([\d,]+)", opinion)[1].replace(",", ""))


def correlations(session, query=QUERY):
    findings = report(session, query)["Findings"]
    return [finding for finding in findings if finding["Code"] == "correlated_columns"]


def test_it_adds_one_sentence_and_changes_no_plan(trained):
    told = trained.narrate(QUERY, "ADVICE off")
    (opinion,) = OPINION.findall(told)
    assert "of addresses disagrees: the planner expects 1 row; the data suggests about" in opinion
    assert 700 <= suggested(opinion) <= 800
    assert told.replace(opinion, "") == trained.untrained.replace("the planner's est", "an est")


def test_the_command_gives_it_too(trained):
    result = lantern("explain", QUERY, "-d", trained.dsn)
    assert OPINION.search(" ".join(result.output.split()))[0] in trained.narrate(QUERY)


def test_no_index_is_advised_on_the_doubted_estimate(db):
    db.execute(ADDRESSES.replace("20000", "100000"))
    assert [it["Code"] for it in report(db)["Findings"]] == ["missing_index"]
    learn(db, "addresses", "-c", "city,county,postcode", steps=100)
    assert [it["Code"] for it in report(db)["Findings"]] == ["correlated_columns"]


def test_a_locked_partition_costs_only_the_opinion(trained):
    locker, reader = trained.connect(), trained.connect()
    locker.execute("BEGIN; LOCK old")
    told = reader.narrate(f"SELECT FROM parts WHERE {PLACE} AND age < 20")
    locker.execute("ROLLBACK")
    assert "city = 'city7'" in told and not OPINION.search(told)
    assert "could not consult the row model" in reader.notices[0]


def test_it_doubts_too_many_rows_as_well(session):
    query = "SELECT FROM addresses WHERE postcode < 12 AND county IN ('county20', 'county21')"
    (opinion,) = opinions(session, query)
    assert "the data suggests hardly any" in opinion
    assert correlations(session, query) == []


def test_the_finding_has_a_fix_that_ends_it(session):
    (finding,) = correlations(session)
    assert (finding["Relation"], finding["Step"]) == ("public.addresses", 1)
    assert "city, county and postcode" in finding["Text"] and "probably" in finding["Text"]
    for statement in finding["Fix"]:
        session.execute(statement)
    assert correlations(session) == [] and opinions(session) == []


@pytest.mark.parametrize(
    ("query", "options"),
    [
        (QUERY, ", ANALYZE"),
        (QUERY, ", COSTS off"),
        ("SELECT FROM addresses WHERE city = 'city7' AND age < 30", ""),
        (f"{QUERY} AND age = 3", ""),
        (f"{QUERY} AND id > 5", ""),
        (f"{QUERY} AND city LIKE '%7'", ""),
        (f"{QUERY} AND city > 'a'", ""),
        (f"{QUERY} AND age > (SELECT 0)", ""),
        (f"SELECT FROM addresses TABLESAMPLE SYSTEM (1) WHERE {PLACE}", ""),
        (f"SELECT (SELECT count(*) FROM addresses WHERE {PLACE} AND age < o.age) FROM old o", ""),
    ],
)
def test_it_is_silent(session, query, options):
    assert opinions(session, query, options) == []


@pytest.mark.parametrize("off", ["bitmapscan", "indexscan"])
def test_an_index_condition_counts_with_the_filter(session, off):
    session.execute("CREATE INDEX ON addresses (city)")
    session.execute(f"SET LOCAL enable_seqscan = off; SET LOCAL enable_{off} = off")
    (opinion,) = opinions(session, f'SELECT * FROM addresses "An alias" WHERE {PLACE}')
    assert 700 <= suggested(opinion) <= 800


def test_what_a_partial_index_implies_is_not_overlooked(session):
    session.execute("CREATE INDEX few ON addresses (city) WHERE age = 3")
    session.execute("SET LOCAL enable_bitmapscan = off")
    query = f"{QUERY} AND age = 3"
    assert "few" in report(session, query)["Steps"][0]["Text"]
    assert opinions(session, query) == []


def test_a_parallel_estimate_is_for_one_process(session):
    for setting in ("parallel_setup_cost", "parallel_tuple_cost", "min_parallel_table_scan_size"):
        session.execute(f"SET LOCAL {setting} = 0")
    (opinion,) = opinions(session)
    assert re.search(r"expects 1 row in each process; the data suggests about \d+ in all", opinion)


def test_partitions_count_as_their_table(session):
    query = f"SELECT * FROM parts WHERE {PLACE}"
    (whole,) = opinions(session, query)
    (pruned,) = opinions(session, f"{query} AND age < 20")
    assert "of parts" in whole and 700 <= suggested(whole) <= 800
    assert 200 <= suggested(pruned) <= 300
    assert correlations(session, query)[0]["Relation"] == "public.parts"
    assert opinions(session, f"SELECT FROM young WHERE {PLACE}") == []
    twice = f"SELECT FROM (TABLE parts UNION ALL TABLE parts) AS both_times WHERE {PLACE}"
    assert opinions(session, twice) == []


def test_a_parent_is_not_taken_for_its_family(session):
    session.execute("CREATE TABLE annex () INHERITS (addresses)")
    assert opinions(session) == []


def test_a_role_that_may_not_use_the_model_hears_nothing(session):
    session.execute("CREATE ROLE rows_reader")
    session.execute("GRANT SELECT (city, county, postcode) ON addresses TO rows_reader")
    session.execute("SET LOCAL ROLE rows_reader")
    query = f"SELECT city FROM addresses WHERE {PLACE}"
    assert opinions(session, query) == [] and correlations(session, query) == []
    session.execute("RESET ROLE; GRANT SELECT (age) ON addresses TO rows_reader")
    session.execute("SET LOCAL ROLE rows_reader")
    assert len(opinions(session, query)) == 1


def test_a_lost_column_silences_it(session):
    session.execute("ALTER TABLE addresses DROP age")
    assert opinions(session) == []


def test_new_rows_may_be_the_ones_asked_for(db):
    db.execute(ADDRESSES)
    learn(db, "addresses", "-c", "age")
    db.execute("INSERT INTO addresses (age) SELECT 99 FROM generate_series(1, 2000)")
    db.execute("ANALYZE addresses")
    assert opinions(db, "SELECT FROM addresses WHERE age = 99") == []


def test_a_postcode_among_thousands_goes_with_its_town(db):
    db.execute("""
        CREATE TABLE homes AS
        SELECT 'P' || code AS postcode, 'town' || abs(hashint4(code)) % 1500 AS town, g AS id,
               g + 5 AS later
        FROM generate_series(1, 144000) g, LATERAL (SELECT g % 1200) AS it (code);
        ANALYZE homes""")
    learn(db, "homes", steps=60)
    town = db.value("SELECT min(town) FROM homes WHERE postcode = 'P7'")
    query = f"SELECT FROM homes WHERE postcode = 'P7' AND town = '{town}'"
    assert suggested(*opinions(db, query)) == 120
    assert opinions(db, query.replace("P7", "P8")) == []
    # No row is in both ranges, but they lie within one code of each column.
    assert opinions(db, "SELECT FROM homes WHERE id < 300 AND later BETWEEN 305 AND 580") == []


def test_a_changed_table_silences_it(db):
    db.execute(ADDRESSES)
    db.execute("ALTER TABLE addresses SET (autovacuum_enabled = off)")
    db.execute("UPDATE addresses SET age = 99 WHERE id <= 2000")
    learn(db, "addresses", "-c", "age")
    query = "SELECT FROM addresses WHERE age = 99"
    assert suggested(*opinions(db, query)) == 2000
    assert correlations(db, query) == []
    db.execute("DELETE FROM addresses WHERE id <= 10000")
    assert opinions(db, query) == []
