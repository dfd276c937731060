"""Divides jobs among connections so that the last one finishes as early as it can."""

import heapq
from collections.abc import Iterator, Sequence
from itertools import accumulate

_GOOD_ENOUGH = 1.005  # Times a bound that no schedule can beat.
_MOST_EXCHANGES = 100
_EXCHANGED = 40  # Of the shortest jobs of a lane, and of the longest.


def divide(times: Sequence[float], connections: int) -> list[list[int]]:
    """The places of each connection's jobs, longest first.

    The longest job goes to the least loaded connection, and so on down; then the busiest connection
    exchanges jobs with the others for as long as that helps.
    """
    lanes: list[list[int]] = [[] for _ in range(connections)]
    loads = [(0.0, lane) for lane in range(connections)]
    for job in sorted(range(len(times)), key=lambda job: -times[job]):
        load, lane = loads[0]
        heapq.heapreplace(loads, (load + times[job], lane))
        lanes[lane].append(job)
    bound = max([sum(times) / connections, *times])
    for _ in range(_MOST_EXCHANGES):
        if finishing_time(lanes, times) <= bound * _GOOD_ENOUGH or not _exchange(lanes, times):
            break
    return lanes


def finishing_time(lanes: Sequence[Sequence[int]], times: Sequence[float]) -> float:
    return max(_load(lane, times) for lane in lanes)


def queue_order(lanes: Sequence[Sequence[int]], times: Sequence[float]) -> list[int]:
    """By planned start.

    If the times are right, idle connections that take jobs in this order keep to the plan. If they
    are wrong, no connection idles while a job waits.
    """
    starts = [
        (start, -times[job], job)
        for lane in lanes
        for job, start in zip(
            lane, accumulate((times[it] for it in lane), initial=0.0), strict=False
        )
    ]
    return [job for *_, job in sorted(starts)]


def _load(lane: Sequence[int], times: Sequence[float]) -> float:
    return sum(times[job] for job in lane)


def _exchange(lanes: list[list[int]], times: Sequence[float]) -> bool:
    """Make the best move or swap between the busiest lane and another; False if none helps."""
    busiest = max(lanes, key=lambda lane: _load(lane, times))
    trades = (trade for lane in lanes for trade in _trades(busiest, lane, times))
    gain, other, given, taken = max(trades, key=lambda it: it[0], default=(0, busiest, 0, []))
    if gain <= 1e-9:
        return False
    for lane, out, into in ((busiest, [given], taken), (other, taken, [given])):
        lane[:] = sorted({*lane, *into} - {*out}, key=lambda job: (-times[job], job))
    return True


def _trades(
    busiest: list[int], other: list[int], times: Sequence[float]
) -> Iterator[tuple[float, list[int], int, list[int]]]:
    gap = _load(busiest, times) - _load(other, times)
    for taken in ([], *([job] for job in _ends(other))) if gap else ():
        back = _load(taken, times)
        for given in _ends(busiest):
            moved = times[given] - back
            yield min(moved, gap - moved), other, given, taken


def _ends(lane: list[int]) -> list[int]:
    return lane if len(lane) <= 2 * _EXCHANGED else lane[:_EXCHANGED] + lane[-_EXCHANGED:]
