"""Finds the nodes that read each CTE, or that mention each InitPlan's result."""

import re
from bisect import bisect_left, bisect_right
from typing import Final

from lantern.plan.tree import Node

_MENTION: Final = re.compile(r"\$\d+|InitPlan \w+")


def find_users(nodes: list[Node], init_plans: list[Node]) -> None:
    """`nodes` are all of the plan's, in EXPLAIN's order, in which a subtree is one stretch."""
    places = {node: place for place, node in enumerate(nodes)}
    uses = _uses(nodes, not all(plan.is_cte for plan in init_plans))
    for plan in init_plans:
        # A name counts only below the node that it hangs from: two subqueries can share one.
        owner = last = plan.parent or plan
        while last.plans:
            last = last.plans[-1]
        name = plan.subplan_name or ""
        found: set[int] = set()
        for spelling in [name] if plan.is_cte else _MENTION.findall(name):
            used = uses.get(spelling, [])
            found.update(used[bisect_left(used, places[owner]) : bisect_right(used, places[last])])
        plan.users = tuple([nodes[place] for place in sorted(found)])


def _uses(nodes: list[Node], with_mentions: bool) -> dict[str, list[int]]:
    uses: dict[str, list[int]] = {}
    for place, node in enumerate(nodes):
        if node.node_type == "CTE Scan":
            uses.setdefault(f"CTE {node.cte_name}", []).append(place)
        if with_mentions:
            text = " ".join([*node.conditions(), *node.output])
            if "$" in text or "InitPlan" in text:
                for spelling in set(_MENTION.findall(text)):
                    uses.setdefault(spelling, []).append(place)
    return uses
