"""A plan as the network reads it: a binary tree with a row of figures for each node.

Row 0 is the null node, which stands in for every missing child.
"""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from lantern.extras.runtime.work import (
    Mentions,
    Work,
    expected_work,
    operator_trait,
    table_trait,
    write_trait,
)
from lantern.plan.tree import Node, Plan

AMOUNTS = 4  # The first figures of a row. A node's time is a sum of these, each at its own price.
FIGURES = 19
_MOST_TRAITS = 24
_NULL = (0.0,) * FIGURES
# By default, the server compiles a plan above the first cost and optimises it above the second.
_JIT_COSTS = (100_000, 500_000)


class PlanFeatures(Struct):
    """All that is kept of a plan. It holds nothing of the query's constants."""

    figures: NDArray[np.float32]  # Logarithms, of one more than each figure.
    triangles: NDArray[np.int64]  # For each row: its own number, its left child's and its right's.
    traits: list[list[int]]
    cost: float
    efforts: dict[int, float]  # The greatest of any node, by the trait of an operator or a table.
    essentials: dict[int, str]  # The functions and writes, whose time the planner cannot price.

    def __len__(self) -> int:
        return len(self.traits)

    def trait_numbers(self, vocabulary: Mapping[int, int]) -> NDArray[np.int64]:
        """A row for each node, filled up with 0."""
        rows = [[vocabulary[it] for it in row if it in vocabulary] for row in self.traits]
        numbers = np.zeros((len(rows), _MOST_TRAITS), np.int64)
        for place, row in enumerate(rows):
            numbers[place, : len(row)] = row[:_MOST_TRAITS]
        return numbers


def features_of(plan: Plan, verbose: bool) -> PlanFeatures:
    works, mentions = expected_work(plan.root), Mentions(verbose)
    cost = plan.root.total_cost or 0.0
    triangles = binary_tree([work.below for work in works])
    forks = len(triangles) - len(works) - 1
    traits = [[], *(mentions.traits(work.node) for work in works), *([] for _ in range(forks))]
    rows = [_NULL, *(_figures(work, cost) for work in works), *[_NULL] * forks]
    writes = {write_trait(it.node): "" for it in works if it.node.node_type == "ModifyTable"}
    figures = np.log1p(np.array(rows)).astype(np.float32)
    essentials = mentions.functions | writes
    return PlanFeatures(
        figures, np.array(triangles, np.int64), traits, cost, _efforts(works), essentials
    )


def binary_tree(children: Sequence[range]) -> list[tuple[int, int, int]]:
    """Node i becomes row i + 1. Forks, in the rows after those, hold a third child and more."""
    forks: list[tuple[int, int, int]] = []

    def row_of(places: range) -> int:
        if len(places) < 2:
            return places[0] + 1 if places else 0
        left, right = halves(places)
        forks.append((len(children) + len(forks) + 1, left, right))
        return forks[-1][0]

    def halves(places: range) -> tuple[int, int]:
        middle = (len(places) + 1) // 2
        return row_of(places[:middle]), row_of(places[middle:])

    nodes = [(row, *halves(places)) for row, places in enumerate(children, 1)]
    return [(0, 0, 0), *nodes, *forks]


def _subjects(node: Node) -> Iterator[int]:
    yield operator_trait(node)
    if node.relation_name:
        yield table_trait(node.relation_name)


def _efforts(works: list[Work]) -> dict[int, float]:
    efforts: dict[int, float] = {}
    for work in works:
        for trait in _subjects(work.node):
            efforts[trait] = max(work.effort, efforts.get(trait, 0.0))
    return efforts


def _figures(work: Work, plan_cost: float) -> tuple[Any, ...]:
    node = work.node
    width, rows = node.plan_width or 0, node.plan_rows or 0.0
    return (
        *(work.own_cost, work.rows_in, work.rows, work.runs),
        *(node.startup_cost or 0.0, node.total_cost or 0.0, work.cost, 100 * work.part),
        *(rows, width, rows * width / 1024),
        100 * work.rows / (work.rows_in + 1),
        1000 * work.rows / (work.own_cost + 1),
        len(node.sort_key) + len(node.group_key),
        *(node.workers_planned or 0, node.parallel_aware),
        *(plan_cost, 100 * (plan_cost > _JIT_COSTS[0]), 100 * (plan_cost > _JIT_COSTS[1])),
    )
