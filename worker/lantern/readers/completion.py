"""The last touches that make a PostgreSQL plan the same from every format and version."""

import re
from typing import Final

from lantern.errors import LanternError
from lantern.plan.operators import SUBPLANS
from lantern.plan.tree import Node, Plan
from lantern.readers import limits

_MEMBERS: Final = {"Append", "Merge Append", "BitmapAnd", "BitmapOr"}
_UNARY: Final = """Aggregate, Bitmap Heap Scan, Gather, Gather Merge, Group, Hash,
    Incremental Sort, Limit, LockRows, Materialize, Memoize, ModifyTable, ProjectSet, SetOp, Sort,
    Subquery Scan, Unique, WindowAgg"""
_FEWEST_INPUTS: Final = {
    **{name.strip(): 1 for name in _UNARY.split(",")},
    **dict.fromkeys(("Nested Loop", "Hash Join", "Merge Join", "Recursive Union"), 2),
    **dict.fromkeys(("BitmapAnd", "BitmapOr"), 2),
}
_REFERENCE: Final = re.compile(r"""'[^']*'|"[^"]*"|(SubPlan \d+)""")
_LARGEST: Final = 1e120  # The planner stops at 1e100 rows; products of these must stay finite.


def complete(plan: Plan) -> Plan:
    level, count = [plan.root], 0
    timed = plan.root.actual_total_time is not None
    for _ in range(limits.MAX_DEPTH):
        count += len(level)
        if count > limits.MAX_NODES:
            raise limits.too_large(limits.MAX_NODES, "nodes")
        below: list[Node] = []
        for node in level:
            if not _complete_node(node, timed):
                plan.cut_off = True
            below += node.plans
        if not (level := below):
            break
    else:
        raise limits.too_deep()
    plan.root.parent_relationship = plan.root.subplan_name = None  # It may be part of a plan.
    _check_figures(plan.planning_time, plan.execution_time)
    if plan.execution_time is None and plan.planning_time is None and _ends_early(plan):
        plan.cut_off = True
    return plan


def _complete_node(node: Node, timed: bool) -> bool:
    """Says whether it has all of its inputs."""
    loops = node.actual_loops
    _check_figures(loops, node.actual_rows, node.actual_total_time, node.plan_rows, node.total_cost)
    if loops is None or node.actual_rows is None:
        node.actual_loops = node.actual_rows = None
        node.actual_startup_time = node.actual_total_time = None
    elif loops == 0 and timed:
        node.actual_startup_time = node.actual_total_time = 0.0
    inputs = 0
    for child in node.plans:
        if child.parent_relationship is None:
            child.parent_relationship = _relationship(node, child, inputs)
        inputs += child.parent_relationship not in SUBPLANS
    if node.node_type == "Aggregate":
        node.partial_mode = node.partial_mode or "Simple"
    return inputs >= _FEWEST_INPUTS.get(node.node_type, 0)


def _check_figures(*figures: float | None) -> None:
    for figure in figures:
        if figure and not 0 < figure < _LARGEST:
            message = f"{figure:g} is not a count, cost or time that EXPLAIN would give"
            raise LanternError(message, sqlstate="22P02")


def _relationship(parent: Node, child: Node, position: int) -> str:
    if child.subplan_name:
        return "SubPlan" if child.subplan_name.startswith("SubPlan") else "InitPlan"
    if parent.node_type in _MEMBERS:
        return "Member"
    if parent.node_type == "Subquery Scan":
        return "Subquery"
    if parent.node_type == "Custom Scan":
        return "child" if len(parent.plans) == 1 else "children"
    if parent.node_type == "ModifyTable" and position:  # A plan for each target, before 14.
        return "Member"
    return "Inner" if position else "Outer"


def _ends_early(plan: Plan) -> bool:
    """Text and YAML have no closing bracket, but the nodes that are open at the end may tell."""
    path = [plan.root]
    while path[-1].plans:
        path.append(path[-1].plans[-1])
    root, last = path[0], path[-1]
    if (plan.analyzed and last.actual_loops is None) or (
        root.total_cost and last.plan_rows is None
    ):
        return True
    return any(map(_lacks_members, path)) or _lacks_subplans(plan)


def _lacks_members(node: Node) -> bool:
    if node.node_type not in ("Append", "Merge Append") or node.subplans_removed:
        return False
    members = [child for child in node.plans if child.parent_relationship == "Member"]
    if not members:
        return True
    if node.actual_loops:  # Each average may be off by half a row.
        most = sum(((it.actual_rows or 0.0) + 0.5) * (it.actual_loops or 0.0) for it in members)
        return most < ((node.actual_rows or 0.0) - 0.5) * node.actual_loops
    expected = sum((member.plan_rows or 0.0) + 1 for member in members)
    return not node.parallel_aware and expected < (node.plan_rows or 0.0)


def _lacks_subplans(plan: Plan) -> bool:
    present, used = {""}, set()
    for node in plan.root.walk():
        if node.subplan_name:
            present.add(node.subplan_name.partition(" (")[0])
        for condition in (node.filter, node.join_filter, node.hash_cond, node.index_cond):
            if condition and "SubPlan" in condition:
                used.update(_REFERENCE.findall(condition))
    return not used <= present
