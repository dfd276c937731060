"""The HTML page's size, and the processor time to write it, open it and choose a step in it."""

from statistics import median
from time import process_time
from typing import Any

from benchmarks.inputs import QUERIES, saved_plan
from lantern import saved
from lantern.render import html
from lantern.render.intro import intro
from lantern.report import Options
from tests.support.browser import chromium

ROUNDS = 5
_SHOWN = {
    "usual": QUERIES["usual"],
    "1,200 partitions": QUERIES["1,200 partitions"],
    "1,200 steps": " UNION ALL ".join(f"SELECT {n}" for n in range(1200)),
}
_DRAWN = "new Promise(done => requestAnimationFrame(() => setTimeout(done)))"


def run(cursor: Any) -> None:
    print("\n| Plan | Nodes | File | Write | Open | Choose a step |\n|---|---|---|---|---|---|")
    with chromium() as browser:
        for name, query in _SHOWN.items():
            (report,) = saved.narrate(saved_plan(cursor, query, "JSON"), Options())
            rounds = []
            for _ in range(ROUNDS):
                start = process_time()
                page = html.page([(report, intro(report.plan, 1, 1))], Options())
                rounds.append((process_time() - start, *_in_browser(browser, page)))
            times = " | ".join(f"{median(it) * 1000:.0f} ms" for it in zip(*rounds, strict=True))
            print(f"| {name} | {len(report.plan.nodes):,} | {len(page) // 1000:,} kB | {times} |")


def _in_browser(browser: Any, page: str) -> tuple[float, float]:
    tab = browser.new_page()
    tools = tab.context.new_cdp_session(tab)
    tools.send("Performance.enable", {"timeDomain": "threadTicks"})

    def busy() -> float:
        tab.evaluate(_DRAWN)
        metrics = tools.send("Performance.getMetrics")["metrics"]
        return float(next(it["value"] for it in metrics if it["name"] == "TaskDuration"))

    tab.set_content(page)
    opened = busy()
    tab.evaluate("document.querySelector('.step').click()")
    chosen = busy()
    tab.close()
    return opened, chosen - opened
