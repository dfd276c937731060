"""Pages made from a real server's plans, opened in Chromium."""

from contextlib import ExitStack, closing

import pytest

from lantern import pipeline, readers
from lantern.render import html
from lantern.render.intro import intro
from lantern.report import Options
from support.browser import chromium
from support.saved import SCHEMA, explain

PARTITIONS = """
CREATE TABLE days (day int, kind int) PARTITION BY LIST (day);
DO $$ BEGIN FOR i IN 1..40 LOOP
  EXECUTE format('CREATE TABLE days_%s PARTITION OF days FOR VALUES IN (%s)', i, i);
END LOOP; END $$;
INSERT INTO days SELECT g % 40 + 1, g % 3 FROM generate_series(1, 1200) g;
ANALYZE days;
SET jit = off;
"""


@pytest.fixture(scope="module")
def report_of(module_db):
    module_db.execute(SCHEMA + PARTITIONS)

    def narrate(query, explain_options="ANALYZE", **options):
        (plan,) = readers.read(explain(module_db, explain_options, query))
        plan.query_text = query
        return pipeline.narrate(plan, Options(**options))

    return narrate


@pytest.fixture(scope="module")
def browser():
    with chromium() as running:
        yield running


@pytest.fixture
def open_html(browser, tmp_path):
    """Opens a page from a file. Any error, dialog or further request fails the test."""
    faults = []

    def open_(text, *, fragment="", script="", **context):
        path = tmp_path / "page.html"
        path.write_text(text, "ascii")
        tab = tabs.enter_context(closing(browser.new_page(**context)))
        tab.set_default_timeout(10_000)
        tab.on("pageerror", faults.append)
        tab.on("console", faults.append)
        tab.on("dialog", lambda dialog: (faults.append(dialog), dialog.dismiss()))
        tab.on("request", lambda it: it.url.startswith(path.as_uri()) or faults.append(it))
        if script:
            tab.add_init_script(script)
        tab.goto(path.as_uri() + fragment)
        return tab

    with ExitStack() as tabs:
        yield open_
    assert not faults


@pytest.fixture
def show(open_html):
    def open_reports(*reports, options=None, **how):
        told = [(it, intro(it.plan, n, len(reports))) for n, it in enumerate(reports, 1)]
        return open_html(html.page(told, options or Options()), **how)

    return open_reports
