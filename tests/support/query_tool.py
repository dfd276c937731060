"""pgAdmin's Query Tool, driven as a user would."""

from contextlib import suppress
from itertools import pairwise

from playwright.sync_api import TimeoutError


class QueryTool:
    def __init__(self, tab):
        self.tab = tab
        self.frame = tab.frame_locator("iframe").last
        self.cells = self.frame.locator(".rdg-row [aria-colindex='2']")
        self.nodes = self.frame.locator("svg image")

    @classmethod
    def open(cls, tab, url, database):
        tab.set_default_timeout(60_000)
        tab.goto(url)
        for name, child in pairwise(("Servers", "Lantern", "Databases", database)):
            _unfold(tab, name, child)
        tab.locator(".file-entry", has_text=database).click()
        tab.get_by_role("button", name="Query Tool", exact=True).first.click()
        return cls(tab)

    def run(self, sql, button="Execute script"):
        self.frame.get_by_role("button", name="Explain Settings").click(trial=True)
        self.frame.locator(".cm-content").first.fill(sql)
        with self.tab.expect_response(_is_result):
            self.frame.get_by_role("button", name=button, exact=True).click()

    def toggle_explain_settings(self, *names):
        self.frame.get_by_role("button", name="Explain Settings").click()
        for name in names:
            self.frame.locator("li:visible", has_text=name).click()
        self.tab.keyboard.press("Escape")

    def details(self, position):
        """What the panel shows for a node of the drawn plan; the top node is the first."""
        panel = self.frame.locator("[data-label=explain-details]")
        self.nodes.nth(position).click()
        panel.wait_for()
        texts = panel.locator("td").all_inner_texts()
        panel.get_by_role("button", name="Close").click()
        return dict(zip(texts[::2], texts[1::2], strict=True))


def _unfold(tab, name, child):
    """A server that is opened while it is still connecting stays empty until it is reopened."""
    toggle = tab.locator(".file-entry", has_text=name).first.locator(".directory-toggle")
    for _ in range(4):
        toggle.click()
        with suppress(TimeoutError):
            return tab.locator(".file-entry", has_text=child).wait_for(timeout=15_000)
        toggle.click()
    raise AssertionError(f"pgAdmin shows no {child} under {name}")


def _is_result(response):
    return "/sqleditor/poll/" in response.url and response.json()["data"]["status"] == "Success"
