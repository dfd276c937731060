"""What the wording model costs, in CPU time: when it must decode every step, and from its cache."""

from statistics import median
from time import process_time
from typing import Any

from benchmarks.inputs import QUERIES, saved_plan
from lantern import pipeline, readers
from lantern.extras import Extras
from lantern.extras.neural.model import shipped
from lantern.report import Options

ROUNDS = 30
TWELVE_STEPS = f"SELECT count(*) FROM ({QUERIES['usual']}) AS best GROUP BY stock LIMIT 1"


def run(cursor: Any) -> None:
    text = saved_plan(cursor, TWELVE_STEPS, "JSON")
    times: dict[str, list[float]] = {"neural, empty cache": [], "neural, cached": [], "rule": []}
    for _ in range(ROUNDS):
        shipped.cache_clear()
        shipped()
        for name in ["neural, empty cache", *["neural, cached", "rule"] * 10]:
            (plan,), options = readers.read(text), Options(wording=name.partition(",")[0])
            start = process_time()
            report = pipeline.narrate(plan, options, Extras())
            times[name].append(process_time() - start)
    print(f"\n| Narrating {len(report.steps)} steps | ms |\n|---|---|")
    for name, seconds in times.items():
        print(f"| {name} | {median(seconds) * 1000:.2f} |")
