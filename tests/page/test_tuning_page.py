"""`lantern tune --format html` in a browser."""

from support.command import lantern


def test_advice_can_be_read_and_copied(db, browser, tmp_path):
    db.execute("CREATE TABLE t AS SELECT g, '<i>' AS s FROM generate_series(1, 30000) g; ANALYZE")
    script = "SELECT * FROM t WHERE g = $1 AND s <> '</code><i>'; TABLE nowhere"
    (file := tmp_path / "it.html").write_text(
        lantern("tune", "-", "-d", db.dsn, "-f", "html", stdin=script).stdout
    )
    context = browser.new_context(
        permissions=["clipboard-read", "clipboard-write"], viewport={"width": 380, "height": 700}
    )
    page, errors = context.new_page(), []
    page.on("pageerror", errors.append)
    page.goto(file.as_uri())
    page.locator(".copyable button").click()
    page.get_by_text("Copied").wait_for()
    copied = page.evaluate("navigator.clipboard.readText()")
    assert copied == "CREATE INDEX CONCURRENTLY ON public.t (g);" and not errors
    assert page.locator("main i").count() == 0 and "'</code><i>'" in page.inner_text("table")
    assert page.evaluate("document.documentElement.scrollWidth") <= 380
    context.close()
