"""What the server sends to pgAdmin. These need no pgAdmin, and run with the other tests."""

import re

import pytest

LOOP = """SELECT * FROM generate_series(1, 30) g,
    LATERAL (SELECT id FROM orders WHERE kind = g ORDER BY id LIMIT 1) first"""


@pytest.fixture(scope="module")
def shop(module_db):
    module_db.execute("""
        CREATE TABLE orders AS SELECT g AS id, g % 5000 AS kind FROM generate_series(1, 100000) g;
        ANALYZE""")
    return module_db


def test_annotate_puts_the_summary_and_findings_on_the_top_node(shop):
    document = shop.connect(options="-c lantern.annotate=on").explain_json("ANALYZE", LOOP)
    top, ours = document["Plan"], document["Lantern"]
    assert list(top)[:6] == ["Node Type", "Narration", "Summary", "Finding", "Fix", "Advice"]
    assert top["Summary"] == ours["Summary"]
    assert top["Fix"] == ours["Findings"][0]["Fix"][0] + ";"
    assert "Summary" not in top["Plans"][0]


def test_several_findings_get_a_key_each(shop):
    shop.execute("CREATE TABLE returns AS TABLE orders; ANALYZE returns")
    query = f"({LOOP}) UNION ALL ({LOOP.replace('orders', 'returns')})"
    top = shop.connect(options="-c lantern.annotate=on").explain_json("ANALYZE", query)["Plan"]
    assert {top["Fix 1"].split()[4], top["Fix 2"].split()[4]} == {"public.orders", "public.returns"}


def test_narrate_adds_only_the_narration_to_a_node(shop):
    session = shop.connect(options="-c lantern.annotate=on")
    narrated = session.explain_json("ANALYZE, NARRATE", LOOP)["Plan"]
    assert narrated.keys() - shop.explain_json("ANALYZE", LOOP)["Plan"].keys() == {"Narration"}


def test_the_grid_gets_times_before_the_steps_and_no_columns(shop):
    grid = shop.connect(application_name="pgAdmin 4 - CONN:1")
    rows = grid.explain("ANALYZE, NARRATE rule", LOOP)
    steps = [row for row in rows if re.match(r" *\d\. ", row)]
    assert len(steps) == 3
    assert all(re.match(r" *\d\. \[<?[\d.]+ m?s, [<>]?\d+%\]  \w", row) for row in steps)
    assert not any("   " in row.strip() for row in rows)


def test_the_grid_gets_the_same_words(shop):
    grid = shop.connect(application_name="pgAdmin 4 - CONN:1")
    assert grid.narrate(LOOP, "DEFINITIONS") == shop.narrate(LOOP, "DEFINITIONS")


def test_a_loop_is_not_given_the_narration_of_a_scan_below_it(db):
    db.execute("SET enable_hashjoin = off; SET enable_mergejoin = off; SET enable_memoize = off")
    query = (
        "SELECT * FROM pg_am a, LATERAL (SELECT oid FROM pg_class WHERE relam = a.oid LIMIT 1) c"
    )
    loop = db.explain_json("NARRATE rule", query)["Plan"]
    assert loop["Narration"] == "For each of those rows (nested loop):"
