"""Timing things side by side, so that a busy machine slows them all alike."""

import random
from collections.abc import Callable, Iterable, Mapping
from statistics import median
from time import perf_counter

SECONDS_EACH = 0.25
FEWEST_ROUNDS = 5


def side_by_side(actions: Mapping[str, Callable[[], object]]) -> dict[str, float]:
    """The median seconds of each action, over rounds that run them all in a shuffled order."""
    seconds: dict[str, list[float]] = {name: [] for name in actions}
    order = random.Random(0)
    for action in actions.values():
        action()
    deadline = perf_counter() + SECONDS_EACH * len(actions)
    rounds = 0
    while rounds < FEWEST_ROUNDS or perf_counter() < deadline:
        rounds += 1
        for name in order.sample(list(actions), len(actions)):
            start = perf_counter()
            actions[name]()
            seconds[name].append(perf_counter() - start)
    return {name: median(times) for name, times in seconds.items()}


def show(title: str, columns: Mapping[str, Mapping[str, float]]) -> None:
    """A Markdown table: each column's first time, and the others as multiples of it."""
    names = list(next(iter(columns.values())))
    rows = [[f"{names[0]}, ms", *(f"{times[names[0]] * 1000:.3g}" for times in columns.values())]]
    for name in names[1:]:
        rows.append([name, *(f"{t[name] / t[names[0]]:.2f}x" for t in columns.values())])
    print(f"\n{_row([title, *columns])}\n{'|---' * (len(columns) + 1)}|")
    print(*map(_row, rows), sep="\n", flush=True)


def _row(cells: Iterable[str]) -> str:
    return f"| {' | '.join(cells)} |"
