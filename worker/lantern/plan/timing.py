"""Shares the elapsed time out among the nodes, so that none is negative and all of it adds up."""

import re
from typing import Final

from lantern.plan.tree import Node, Plan

_MENTION: Final = re.compile(r"\$\d+|InitPlan \w+")


def share_out_time(plan: Plan) -> None:
    root = plan.root
    if root.actual_total_time is None:
        return
    total = _elapsed(root) if plan.execution_time is None else plan.execution_time
    told = min(_elapsed(root), total)
    plan.other_time = total - told
    pending = _divide(root, told)
    while pending:
        # Later InitPlans may use earlier ones, whose time is then part of their own.
        init_plan = pending.pop()
        pending += _divide(init_plan, _reclaim(init_plan, plan))


def _elapsed(node: Node) -> float:
    """Parallel processes run at the same time, so their times are averaged rather than added."""
    if node.facts is not None and node.facts.time is not None:
        return node.facts.time / node.processes
    if node.showplan:  # Whole milliseconds, which its reader has divided.
        return round((node.actual_total_time or 0.0) * (node.actual_loops or 0.0))
    return max(0.0, (node.actual_total_time or 0.0) * (node.actual_loops or 0.0)) / node.processes


def _divide(top: Node, time: float) -> list[Node]:
    """Split `time` over a tree, apart from its InitPlans, which are returned."""
    init_plans = []
    top.time = time
    pending = [top]
    while pending:
        node = pending.pop()
        available = node.time or 0.0
        children = node.plans
        if node.subplans:
            init_plans += [c for c in children if c.parent_relationship == "InitPlan"]
            children = [c for c in children if c.parent_relationship != "InitPlan"]
        claimed = 0.0
        for child in children:
            child.time = elapsed = _elapsed(child)
            claimed += elapsed
        if claimed > available:
            _squeeze(children, available)
        node.own_time = max(0.0, available - claimed)
        pending += children
    return init_plans


def _squeeze(children: list[Node], available: float) -> None:
    """Rounding can make the parts exceed the whole. Take the excess from the rounded ones."""
    exact = [child for child in children if not child.rounded]
    exact_time = sum(child.time or 0.0 for child in exact)
    if exact_time <= available:
        children = [child for child in children if child.rounded]
        available -= exact_time
    claimed = sum(child.time or 0.0 for child in children)
    for child in children:
        child.time = (child.time or 0.0) * available / claimed if claimed else 0.0


def _reclaim(init_plan: Node, plan: Plan) -> float:
    """An InitPlan or CTE runs inside whichever node first needs it. Take its time from there."""
    wanted = missing = _elapsed(init_plan)
    owner = init_plan.parent or plan.root
    hosts = [node for node in owner.walk() if node.own_time]
    # A Gather works out the value before it starts the workers that use it.
    users = [
        _gather_above(n) if init_plan.processes == 1 else n for n in users_of(init_plan, hosts)
    ]
    missing = _take(missing, users)
    if init_plan.node_type == "ModifyTable":
        # A writing CTE is run to its end after the main plan has finished.
        late = min(missing, plan.other_time or 0.0)
        plan.other_time = (plan.other_time or 0.0) - late
        missing -= late
    return wanted - _take(missing, hosts)


def _take(missing: float, hosts: list[Node]) -> float:
    for host in sorted(hosts, key=lambda node: -(node.own_time or 0.0)):
        taken = min(missing, host.own_time or 0.0)
        host.own_time = (host.own_time or 0.0) - taken
        missing -= taken
    return missing


def users_of(init_plan: Node, candidates: list[Node]) -> list[Node]:
    """The candidates that read a CTE, or mention an InitPlan's result."""
    name = init_plan.subplan_name or ""
    if init_plan.is_cte:
        return [n for n in candidates if n.cte_name == name[4:] and n.node_type == "CTE Scan"]
    spellings = set(_MENTION.findall(name))
    return [node for node in candidates if _mentions(node, spellings)]


def _mentions(node: Node, spellings: set[str]) -> bool:
    text = " ".join([*node.conditions(), *node.output])
    return ("$" in text or "InitPlan" in text) and not spellings.isdisjoint(_MENTION.findall(text))


def _gather_above(node: Node) -> Node:
    while node.processes > 1 and node.parent is not None:
        node = node.parent
    return node
