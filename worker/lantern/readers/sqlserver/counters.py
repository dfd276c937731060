"""Showplan's counters, which are totals for each thread, as EXPLAIN's averages for each loop."""

from xml.etree.ElementTree import Element

from lantern.plan.tree import Node
from lantern.readers.sqlserver.expressions import figure


def count(node: Node, element: Element, *, repeated: bool) -> None:
    """`repeated`: the node is on the inner side of a loop. Its inputs have been counted."""
    threads = element.findall("RunTimeInformation/RunTimeCountersPerThread")
    if not threads:
        _pass_on(node)
        return
    executions = _values(threads, "ActualExecutions") or [1.0]
    # Threads that share one pass over the rows each count it as an execution.
    node.actual_loops = sum(executions) if repeated else max(executions)
    loops = node.actual_loops or 1
    rows = sum(_values(threads, "ActualRows"))
    node.actual_rows = rows / loops
    if (examined := _examined(node, threads)) > rows:
        node.rows_removed_by_filter = (examined - rows) / loops
    if (elapsed := _elapsed(node, threads)) is not None:
        node.actual_total_time = elapsed / loops
    if node.showplan:
        # Thread 0 only coordinates when there are others.
        working = [it for it in threads if it.get("Thread") != "0" or len(threads) == 1]
        node.showplan.threads = sum(map(bool, _values(working, "ActualExecutions")))
        node.showplan.finished = sum(_values(threads, "ActualEndOfScans")) >= sum(executions)
        node.showplan.chosen_join = threads[-1].get("ActualJoinType", node.showplan.chosen_join)


def _values(threads: list[Element], counter: str) -> list[float]:
    return [value for thread in threads if (value := figure(thread, counter)) is not None]


def _total(node: Node, average: float | None) -> float:
    return (average or 0) * (node.actual_loops or 0)


def _examined(node: Node, threads: list[Element]) -> float:
    if node.filter is None:
        return 0
    if node.node_type == "Filter":
        return sum(_total(child, child.actual_rows) for child in node.plans)
    return sum(_values(threads, "ActualRowsRead"))


def _elapsed(node: Node, threads: list[Element]) -> float | None:
    """In row mode an operator's time includes its inputs', and in batch mode it does not."""
    times = _values(threads, "ActualElapsedms")
    if not times:
        return None
    inputs = sum(_total(child, child.actual_total_time) for child in node.plans)
    in_batches = any(thread.get("ActualExecutionMode") == "Batch" for thread in threads)
    return max(times) + (inputs if in_batches else 0)


def _pass_on(node: Node) -> None:
    """A Compute Scalar whose work was put off has no counters: its input's rows pass through."""
    if node.node_type == "Compute Scalar" and len(node.plans) == 1:
        source = node.plans[0]
        node.actual_loops, node.actual_rows = source.actual_loops, source.actual_rows
        node.actual_total_time = source.actual_total_time
