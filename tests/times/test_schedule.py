"""Dividing jobs among connections."""

from itertools import product
from random import Random

import pytest

from lantern.workload.forecast import divide, finishing_time, queue_order


def replayed(order, times, connections):
    ends = [0] * connections
    for job in order:
        ends[ends.index(min(ends))] += times[job]
    return max(ends)


def best_possible(times, connections):
    return min(
        max(sum(t for t, it in zip(times, choice, strict=True) if it == n) for n in set(choice))
        for choice in product(range(connections), repeat=len(times))
    )


def test_it_does_better_than_longest_first():
    times = [3, 3, 2, 2, 2]
    assert replayed(range(5), times, 2) == 7
    assert replayed(queue_order(divide(times, 2), times), times, 2) == 6


@pytest.mark.parametrize("connections", [2, 3])
def test_it_comes_close_to_the_best_possible(connections):
    random = Random(connections)
    for _ in range(20):
        times = [random.lognormvariate(0, 1) for _ in range(7)]
        lanes = divide(times, connections)
        order = queue_order(lanes, times)
        assert sorted(order) == list(range(7))
        assert replayed(order, times, connections) <= finishing_time(lanes, times) + 1e-9
        assert finishing_time(lanes, times) <= 1.05 * best_possible(times, connections)


@pytest.mark.parametrize("times", [[], [0.0, 0.0], [5.0], [1.0] * 10_001])
def test_odd_workloads(times):
    assert sorted(queue_order(divide(times, 4), times)) == list(range(len(times)))
