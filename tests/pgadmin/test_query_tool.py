"""Lantern in real pgAdmin 4."""

import pytest
from playwright.sync_api import expect

pytestmark = pytest.mark.pgadmin

HOSTILE = "<img src=x onerror=alert(1)> & <b>WWW</b>"
SLOW = f"""SELECT id, (SELECT max(id) FROM orders WHERE customer_id = c.id)
    FROM customers c WHERE city <> '{HOSTILE}'"""
FIX = "CREATE INDEX CONCURRENTLY ON public.orders (customer_id"
CUT_OFF = """cells => cells.filter(cell => {
  const words = new Range();
  if (!cell.textContent) return false;
  words.setStart(cell.firstChild, 0);
  words.setEnd(cell.firstChild, cell.textContent.trimEnd().length);
  return words.getBoundingClientRect().right > cell.getBoundingClientRect().right - 8;
}).map(cell => cell.textContent)"""


@pytest.fixture(scope="module", autouse=True)
def tables(module_db):
    module_db.execute("""
        CREATE TABLE customers AS SELECT g AS id, 'city' AS city FROM generate_series(1, 40) g;
        CREATE TABLE orders AS SELECT g AS id, g % 5000 AS customer_id
          FROM generate_series(1, 200000) g;
        ANALYZE""")


@pytest.mark.parametrize("options", ["NARRATE rule", "ANALYZE, NARRATE rule, DEFINITIONS"])
def test_the_grid_shows_every_line_whole(query_tool, options):
    query_tool.run(f"EXPLAIN ({options}) {SLOW}")
    expect(query_tool.cells.first).to_contain_text("Returned" if "," in options else "Plan only")
    rows = query_tool.cells.all_text_contents()
    assert HOSTILE in " ".join(" ".join(rows).split())
    assert "" in rows
    assert any(row.startswith("      2. ") for row in rows)
    assert query_tool.cells.evaluate_all(CUT_OFF) == []


def test_the_explain_button_narrates_each_node(query_tool):
    query_tool.run("SET lantern.annotate = on; SET lantern.wording = rule")
    query_tool.run(SLOW, "Explain")
    expect(query_tool.nodes).to_have_count(3)
    top, aggregate, scan = map(query_tool.details, range(3))
    assert HOSTILE in top["Narration"]
    assert top["Summary"].startswith("Plan only")
    assert "max(id)" in aggregate["Narration"]
    assert "Read all of orders" in scan["Narration"]
    assert "Summary" not in scan


@pytest.mark.parametrize("timing", [False, True])
def test_the_explain_analyze_button_adds_the_findings(query_tool, timing):
    query_tool.run("SET lantern.annotate = on; SET lantern.wording = rule")
    if timing:
        query_tool.toggle_explain_settings("Timing")
    query_tool.run(SLOW, "Explain Analyze")
    top = query_tool.details(0)
    assert top["Summary"].startswith("Returned 40 rows in " if timing else "Returned 40 rows.")
    assert any(key.startswith("Finding") and "orders" in text for key, text in top.items())
    assert any(key.startswith("Fix") and text.startswith(FIX) for key, text in top.items())
