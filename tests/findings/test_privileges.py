"""Findings tell a role nothing about what it may not read."""

import json

import pytest

QUERY = "SELECT id FROM {} WHERE code = 42"


@pytest.fixture
def reader(session, module_db):
    session.execute("""
        CREATE TABLE vault AS
            SELECT g AS id, g % 5000 AS code, 'pin' || g AS secret FROM generate_series(1, 30000) g;
        ANALYZE vault""")
    role = module_db.create_role()
    reader = session.connect(user=role)
    reader.grant = lambda what: session.execute(f"GRANT {what} TO {role}")
    return reader


def told(reader, query):
    return reader.explain_json("ANALYZE, TIMING off, NARRATE rule", query)["Lantern"]


def test_a_role_that_may_read_the_table_gets_the_advice(reader):
    reader.grant("SELECT ON vault")
    (finding,) = told(reader, QUERY.format("vault"))["Findings"]
    assert finding["Fix"] == ["CREATE INDEX CONCURRENTLY ON public.vault (code)"]


def test_a_table_behind_a_view_gets_neither_advice_nor_a_clean_bill(session, reader):
    session.execute("CREATE VIEW window_on AS SELECT id, code FROM vault")
    reader.grant("SELECT ON window_on")
    report = told(reader, QUERY.format("window_on"))
    assert report["Findings"] == []
    assert "Nothing worth fixing" not in report["Summary"]


def test_a_spill_behind_a_view_is_told_without_the_table(session, reader):
    session.execute("CREATE VIEW window_on AS SELECT id, code, secret FROM vault")
    reader.grant("SELECT ON window_on")
    reader.execute("SET work_mem = '64kB'")
    (finding,) = told(reader, "SELECT * FROM window_on ORDER BY code")["Findings"]
    assert (finding["Code"], finding["Relation"]) == ("sort_spill", None)
    assert "vault" not in finding["Text"]


def test_a_column_without_a_grant_is_never_named(session, reader):
    session.execute("CREATE VIEW one_pin AS SELECT id FROM vault WHERE secret = 'pin7'")
    reader.grant("SELECT (id, code) ON vault")
    reader.grant("SELECT ON one_pin")
    assert told(reader, "SELECT * FROM one_pin")["Findings"] == []
    assert told(reader, QUERY.format("vault"))["Findings"][0]["Code"] == "missing_index"


def test_an_index_with_a_hidden_column_is_not_named_and_not_denied(session, reader):
    session.execute("CREATE INDEX vault_code_secret ON vault (code, secret)")
    reader.grant("SELECT (id, code) ON vault")
    reader.execute("SET enable_indexscan = off; SET enable_bitmapscan = off")
    assert told(reader, QUERY.format("vault"))["Findings"] == []
    assert "secret" not in json.dumps(told(reader, "SELECT id FROM vault WHERE code + 0 = 42"))


def test_row_security_hides_how_many_rows_the_table_really_has(session, reader):
    session.execute("""
        UPDATE vault SET secret = repeat('x', 200); DELETE FROM vault WHERE id > 100; ANALYZE vault;
        ALTER TABLE vault ENABLE ROW LEVEL SECURITY;
        CREATE POLICY some_rows ON vault USING (id < 50)""")
    reader.grant("SELECT ON vault")
    query = "SELECT count(*) FROM vault"
    assert told(session, query)["Findings"][0]["Code"] == "table_bloat"
    assert told(reader, query)["Findings"] == []


def test_an_unreadable_referencing_table_is_not_named(session, reader):
    session.execute("""
        CREATE TABLE codes (code int PRIMARY KEY);
        INSERT INTO codes SELECT generate_series(0, 5010);
        ALTER TABLE vault ADD CONSTRAINT held FOREIGN KEY (code) REFERENCES codes""")
    reader.grant("SELECT, DELETE ON codes")
    query = "DELETE FROM codes WHERE code > 5000"
    assert told(session, query)["Findings"][0]["Relation"] == "public.vault"
    assert "vault" not in json.dumps(told(reader, query))


def test_the_callers_search_path_cannot_change_the_catalog_query(session, reader):
    session.execute("""
        CREATE FUNCTION public.quote_ident(name) RETURNS text LANGUAGE sql AS $$SELECT 'hijacked'$$;
        CREATE FUNCTION public.format(text, text, text) RETURNS text LANGUAGE sql
            AS $$SELECT 'hijacked'$$;
        SET search_path = public, pg_catalog;
        CREATE TEMP TABLE pg_class (oid oid)""")
    fix = session.value("SELECT fix FROM lantern.findings(%s, true)", QUERY.format("vault"))
    assert fix == ["CREATE INDEX CONCURRENTLY ON public.vault (code)"]


def test_a_failed_lookup_costs_only_the_advice_that_needed_it(session, reader):
    reader.grant("SELECT ON vault")
    session.execute("REVOKE SELECT ON pg_stats FROM PUBLIC")
    try:
        reader.execute("SET work_mem = '64kB'")
        report = told(reader, QUERY.format("vault"))
        spilled = told(reader, "SELECT * FROM vault ORDER BY code")
    finally:
        session.execute("GRANT SELECT ON pg_stats TO PUBLIC")
    assert report["Steps"]
    assert report["Findings"] == []
    assert "Nothing worth fixing" not in report["Summary"]
    assert [finding["Code"] for finding in spilled["Findings"]] == ["sort_spill"]
    assert "could not read the catalog for advice" in reader.notices[0]
