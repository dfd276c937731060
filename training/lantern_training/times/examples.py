"""Measured runs, kept without their constants, and how guesses at them are scored."""

import heapq
from collections import Counter
from collections.abc import Iterable, Sequence
from random import Random

import numpy as np
from msgspec import Struct, structs
from numpy.typing import ArrayLike

from lantern.errors import LanternError
from lantern.extras.runtime.features import PlanFeatures, features_of
from lantern.extras.runtime.plan_model import MOST_NODES
from lantern.extras.runtime.work import is_priced
from lantern_training.times.runs import Run

FEWEST_STATEMENTS = 20
FOLDS = 5
_MOST_REPEATS = 8
_MOST_RUNS = 20_000
_MOST_ROWS = 500_000
_LEAST_TIME = 0.001
_TOO_SHORT_TO_MATTER = 0.1


class Example(Struct):
    statement: int  # The same for all runs of a statement, whatever their plan.
    query: str | None
    plain: PlanFeatures
    verbose: PlanFeatures | None
    log_time: float
    timed_out: bool
    chosen: bool  # By the planner, with no method discouraged.
    fold: int = 0


def sample(runs: Iterable[Run], seed: int) -> list[Example]:
    """Of bounded size however long a log is. A statement's runs are all in the same fold."""
    random, repeats, rows = Random(seed), Counter[int](), 0
    kept: list[tuple[float, int, Example]] = []
    for number, run in enumerate(runs):
        if repeats[run.statement] < _MOST_REPEATS and (example := _example(run)):
            repeats[run.statement] += 1
            heapq.heappush(kept, (random.random(), number, example))
            rows += len(example.plain)
        while len(kept) > _MOST_RUNS or rows > _MOST_ROWS:
            dropped = heapq.heappop(kept)[2]
            rows -= len(dropped.plain)
            repeats[dropped.statement] -= 1
            if not repeats[dropped.statement]:
                del repeats[dropped.statement]
    return _dealt([example for *_, example in sorted(kept)])


def _example(run: Run) -> Example | None:
    nodes, query = run.plan.root.walk(), run.plan.query_text
    if not is_priced(nodes) or run.plan.cut_off or len(nodes) > MOST_NODES:
        return None
    verbose = (
        features_of(run.plan, True) if any(node.output or node.schema for node in nodes) else None
    )
    log_time = float(np.log(max(run.time, _LEAST_TIME)))
    plain = features_of(run.plan, False)
    return Example(run.statement, query, plain, verbose, log_time, run.timed_out, run.chosen)


def _dealt(examples: list[Example]) -> list[Example]:
    finished = {it.statement for it in examples if it.chosen and not it.timed_out}
    if len(finished) < FEWEST_STATEMENTS:
        raise LanternError(
            "there are too few different statements to learn from",
            detail=f"{len(finished)} were timed, and {FEWEST_STATEMENTS} are needed.",
            hint="A few hundred make a good model.",
        )
    # Those that finished are dealt in one round, so that every fold has some.
    statements = sorted(dict.fromkeys(it.statement for it in examples), key=finished.__contains__)
    folds = {statement: place % FOLDS for place, statement in enumerate(statements)}
    return [structs.replace(it, fold=folds[it.statement]) for it in examples]


def scored(examples: Sequence[Example]) -> list[int]:
    """The places of the runs that say how good a model is: the planner's own, run to their end."""
    return [place for place, it in enumerate(examples) if it.chosen and not it.timed_out]


def q_errors(log_guesses: ArrayLike, log_times: ArrayLike) -> tuple[float, float]:
    """How many times off the guesses are, at the median and at the 95th percentile."""
    floor = np.log(_TOO_SHORT_TO_MATTER)
    misses = np.abs(np.maximum(log_guesses, floor) - np.maximum(log_times, floor))
    median, tail = np.exp(np.quantile(misses, [0.5, 0.95]))
    return round(float(median), 2), round(float(tail), 2)
