"""What the page says is what the plan says, whatever the plan holds."""

import re
import subprocess

import pytest
from playwright.sync_api import expect

from lantern import pipeline, readers
from lantern.engines.postgres import ENGINE
from lantern.report import Options, ReportedFinding
from support.command import PROGRAM
from support.saved import JOIN, QUERIES, explain

LOOP = """
Nested Loop  (cost=0.42..72.12 rows=15 width=22) (actual time=0.420..14.310 rows=1525 loops=1)
  ->  Seq Scan on a  (cost=0.00..1.50 rows=7000 width=4) (actual time=0.004..5.739 rows=7322 loops=1)
  ->  Index Scan using i on b  (cost=0.42..0.76 rows=2 width=4) (actual time=0.001..0.001 rows=%s loops=7322)
        Index Cond: (x = a.x)
"""  # noqa: E501
HOSTILE = [
    "</script><script>alert(1)</script>",
    "<img src=x onerror=alert(1)>",
    '" onmouseover="alert(1)" x="',
    "</template></pre></title><!--",
    "{{ 7 * 7 }} {% raw %} %(a)s $x$ &lt;",
    "東京 🏮  (hash join) step 1",
]


def saved(text):
    return pipeline.narrate(readers.read(text)[0], Options())


def cells(tab, column):
    return [" ".join(it.split()) for it in tab.locator(f".node {column}").all_text_contents()]


def test_nodes_have_the_names_that_explain_prints(report_of, module_db):
    for query in QUERIES:
        printed = explain(module_db, "COSTS off", query)
        for node in report_of(query, "FORMAT JSON").plan.nodes:
            line = rf"^( *->  )?{re.escape(ENGINE.label(node))}( on | using |$)"
            assert re.search(line, printed, re.MULTILINE), query


def test_every_step_and_node_is_shown_in_order(show, report_of):
    reports = [report_of(query) for query in QUERIES if "\\n" not in query]
    tab = show(*reports)
    steps = [step for report in reports for step in report.steps]
    assert tab.locator(".step .told p").all_text_contents() == [step.text for step in steps]
    assert cells(tab, "b") == [ENGINE.label(n) for it in reports for n in it.plan.nodes]


@pytest.mark.parametrize(("average", "shown"), [(3, "≈ 21,966"), (0, "<1 a run")])
def test_rows_are_totals_and_rounding_is_marked(show, average, shown):
    tab = show(saved(LOOP % average))
    assert cells(tab, ".rows") == ["1,525", "7,322", f"{shown} 7,322 runs"]
    assert cells(tab, ".timing") == ["≈ 1.2 ms", "5.7 ms", "≈ 7.3 ms"]


def test_a_bar_is_as_long_as_its_share(show):
    bars = show(saved(LOOP % 0)).locator(".step .bar")
    widths = bars.evaluate_all("all => all.map(it => it.style.getPropertyValue('--own'))")
    assert widths == ["40.1%", "59.9%"]


def test_a_plan_that_was_not_run_has_estimates_and_no_times(show, report_of):
    tab = show(report_of(JOIN, ""))
    expect(tab.locator(".structure .columns")).to_contain_text("estimated rows")
    expect(tab.locator(".bar, .strip, .timing")).to_have_count(0)
    tab.click(".node .label")
    expect(tab.locator(".inspector")).to_contain_text("the planner's units, not time")


def test_times_and_estimates_can_be_left_out(show, report_of):
    off = {"costs": False, "timing": False}
    tab = show(report_of(JOIN, **off), options=Options(**off))
    assert not re.search(r"\d ms|Estimated cost|Rows expected", tab.inner_html("main"))


def test_counts_that_mean_nothing_are_not_shown(show, report_of):
    tab = show(report_of("UPDATE orders SET kind = 0 WHERE customer_id = 3 OR id < 5"))
    rows = dict(zip(cells(tab, "b"), cells(tab, ".rows"), strict=True))
    assert (rows["Update"], rows["BitmapOr"], rows["Bitmap Heap Scan"]) == ("", "", "13")


def test_alike_partitions_are_folded(show, report_of):
    tab = show(report_of("SELECT count(*) FROM days WHERE kind = 1"))
    expect(tab.locator(".node:visible")).to_have_count(3)
    expect(tab.locator(".fold .name")).to_have_text("Seq Scan on 40 tables, as days")
    expect(tab.locator(".fold .rows")).to_have_text("400")
    tab.click("#p1-step-1 .number")
    expect(tab.locator(".fold.lit")).to_have_attribute("aria-selected", "true")
    tab.click(".fold .label")
    expect(tab.locator(".node.lit:visible")).to_have_count(42)


def test_the_last_of_a_thousand_nodes_is_brought_into_sight(show, report_of):
    tab = show(report_of(" UNION ALL ".join(f"SELECT {n}, 'a'" for n in range(1200)), ""))
    tab.click(".step:nth-child(1200) .number")
    expect(tab.locator(".node.lit")).to_be_in_viewport()
    expect(tab.locator(".step.lit")).to_be_in_viewport()


@pytest.mark.parametrize("width", [360, 1280])
def test_four_hundred_levels_fit_the_screen(show, width):
    lines = ["Nested Loop"] + [f"{' ' * (6 * n + 2)}->  Nested Loop" for n in range(399)]
    scans = [f"{' ' * (6 * n + 2)}->  Seq Scan on t{n}" for n in (399, *range(399, -1, -1))]
    tab = show(saved("\n".join(lines + scans)), viewport={"width": width, "height": 800})
    tab.click("#p1-step-1 .number")
    expect(tab.locator(".node.lit .label")).to_have_text("level 401 Seq Scan on t399")
    assert tab.evaluate("document.documentElement.scrollWidth") == width
    assert tab.locator(".tree").evaluate("it => it.scrollWidth === it.clientWidth")


@pytest.mark.parametrize("text", HOSTILE)
def test_text_from_a_plan_stays_text(show, report_of, module_db, text):
    name = '"' + text.replace('"', '""') + '"'
    module_db.execute(f"CREATE TABLE {name} ({name} text)")
    query = f"WITH {name} AS MATERIALIZED (SELECT FROM {name} WHERE {name} = '{text}') TABLE {name}"
    report = report_of(query, "ANALYZE, VERBOSE, FORMAT JSON")
    report.summary = text
    report.findings = (ReportedFinding("code", text, text, (text,)),)
    tab = show(report, report)
    tab.locator(".node:visible .label").last.click()
    assert tab.locator("#p1 .step .told p").all_text_contents() == [it.text for it in report.steps]
    assert tab.locator("#p1 pre").all_text_contents() == [f"{text};", query]
    assert text in tab.text_content("#p1 .inspector h3")
    assert f"'{text}'" in tab.text_content("#p1 .inspector dl")
    expect(tab.locator(".literal *, img, [onmouseover], main script")).to_have_count(0)


def test_the_query_keeps_its_lines_and_tabs(show, report_of):
    query = "  SELECT 'a\n\tb',\n\t2"
    assert show(report_of(query)).text_content(".query pre") == query


def test_characters_that_reorder_text_are_made_visible(show, report_of):
    tab = show(report_of("SELECT FROM customers AS \"a\u202eb\" WHERE city = 'c\x1bd'"))
    tab.click(".node .label")
    text = tab.text_content("main")
    assert "a\\u202eb" in text and not re.search("[\u202e\x1b]", text)


def lantern(*arguments):
    command = [*PROGRAM, *arguments, "--format", "html"]
    return subprocess.run(command, capture_output=True, text=True)


def test_the_commands_write_pages(open_html, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "old").write_text(LOOP % 3)
    (tmp_path / "new").write_text(LOOP.replace("Index Scan", "Index Only Scan") % 3)
    done = lantern("narrate", "old", "missing", "new")
    assert done.returncode == 1 and "missing" in done.stderr
    assert open_html(done.stdout).locator(".contents b").all_inner_texts() == ["old", "new"]
    tab = open_html(lantern("compare", "old", "new").stdout)
    expect(tab.locator(".comparison")).to_contain_text("index-only scan")
    assert tab.locator(".contents b").all_inner_texts() == ["Before: old", "After: new"]


def test_explain_puts_the_query_on_the_page(open_html, report_of, module_db):
    query = "SELECT count(*) FROM days"
    page = lantern("explain", "--dbname", module_db.dsn, "--analyze", query).stdout
    tab = open_html(page)
    expect(tab.locator(".query pre")).to_have_text(query)
    expect(tab.locator(".fold .name")).to_have_text("Seq Scan on 40 partitions of days")
