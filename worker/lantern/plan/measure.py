"""Links a plan's nodes and works out what EXPLAIN leaves to the reader: totals and processes."""

from collections.abc import Callable

from lantern.plan.early_stop import mark_early_stops
from lantern.plan.operators import JOINS, SUBPLANS
from lantern.plan.subplans import find_users
from lantern.plan.timing import share_out_time
from lantern.plan.tree import Node, Plan


def measure(plan: Plan, mark_inputs: Callable[[Node], None]) -> None:
    """Fill in the derived fields of a plan. `mark_inputs` is its engine's `mark_early_stops`."""
    plan.nodes = nodes = plan.root.walk()
    init_plans = []
    for node in nodes:
        if node.plans:
            _link(node)
        if node.parent_relationship == "InitPlan":
            init_plans.append(node)
        if node.actual_loops is not None:
            _count(node, node.actual_loops)
    if init_plans:
        find_users(nodes, init_plans)
    if gathers := [node for node in nodes if node.workers_planned is not None]:
        _mark_parallelism(gathers)
    mark_early_stops(plan, mark_inputs)
    share_out_time(plan)


def _link(node: Node) -> None:
    node.inputs = children = tuple(node.plans)
    for child in children:
        child.parent = node
        if child.parent_relationship in SUBPLANS and not node.subplans:
            node.subplans = tuple(c for c in children if c.parent_relationship in SUBPLANS)
            node.inputs = tuple(c for c in children if c.parent_relationship not in SUBPLANS)


def _count(node: Node, loops: float) -> None:
    facts = node.facts
    if facts is not None and facts.rows is not None:
        node.rows = facts.rows
        node.removed = facts.removed_by_filter
    else:
        node.rows = (node.actual_rows or 0.0) * loops
        node.removed = node.rows_removed_by_filter * loops
        node.rounded = loops > 1


def _mark_parallelism(gathers: list[Node]) -> None:
    for gather in gathers:
        processes = _processes(gather)
        below = [node for child in gather.inputs for node in child.walk()]
        for node in reversed(below):
            node.processes = processes
            node.shared = node.parallel_aware or _has_shared_input(node)
            node.duplicated = processes > 1 and not node.shared
        for node in below:
            # A Parallel Append hands each input that cannot be shared to a single process.
            if node.node_type == "Append" and node.parallel_aware:
                for alone in (n for c in node.inputs if not c.shared for n in c.walk()):
                    alone.duplicated = False


def _has_shared_input(node: Node) -> bool:
    inputs = node.inputs[:1] if node.node_type in JOINS else node.inputs
    return any(child.shared for child in inputs)


def _processes(gather: Node) -> int:
    """The leader counts unless it stayed out, which shows only in the loops of the input."""
    if gather.single_copy:
        return 1
    if gather.workers_launched is None or not gather.actual_loops or not gather.inputs:
        return (gather.workers_planned or 0) + 1
    loops = round((gather.inputs[0].actual_loops or 0.0) / gather.actual_loops)
    return max(1, min(gather.workers_launched + 1, max(loops, gather.workers_launched)))
