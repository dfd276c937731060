"""Who uses each subplan, and what a mention of one means, however the server spells it."""

import re
from bisect import bisect_left, bisect_right
from typing import Final

from lantern.plan.expression import Call, Expression, Prefixed, SubqueryUse, Symbol
from lantern.plan.expression_parser import parse
from lantern.plan.facts import Subquery
from lantern.plan.tree import Node, Plan

_PARAMETER: Final = re.compile(r"\$\d{1,9}")
MENTION: Final = re.compile(r"\$\d+|InitPlan \w+")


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
        for spelling in [name] if plan.is_cte else MENTION.findall(name):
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
                for spelling in set(MENTION.findall(text)):
                    uses.setdefault(spelling, []).append(place)
    return uses


class Subplans:
    def __init__(self, plan: Plan) -> None:
        self.by_name: dict[str, Node] = {}
        self._own_parameters = plan.root.facts.parameters if plan.root.facts else 0
        self._parameters: dict[str, Expression] = {}
        self._wide: set[str] = set()  # The subplans that set more than one parameter.
        for node in plan.nodes:
            if node.subplan_name:
                self._add(node, node.subplan_name)
            if node.facts is not None and (passes := node.facts.passes):
                for parameter, value in zip(passes[::2], passes[1::2], strict=True):
                    if value != parameter and not self._may_be_own(parameter):
                        self._parameters[parameter] = parse(value)

    def _may_be_own(self, parameter: str) -> bool:
        """A $1 that may as well be the statement's own parameter is left as it is."""
        return 1 <= int(parameter[1:]) <= self._own_parameters

    def _add(self, node: Node, title: str) -> None:
        name, _, returns = title.partition(" (returns ")
        self.by_name[name] = node
        use = self._use(name)
        outputs = _PARAMETER.findall(returns) or (use.outputs if use else ())
        if len(outputs) > 1:
            self._wide.add(name)
        for column, parameter in enumerate(outputs, 1):
            if not returns or not self._may_be_own(parameter):
                self._parameters[parameter] = SubqueryUse(name, column=column)

    def resolve(self, expression: Expression) -> Expression:
        """Spell out a mention as PostgreSQL 17 would: EXISTS(SubPlan 1), ANY (x = ...)."""
        if isinstance(expression, Symbol):
            expression = self._parameters.get(expression.text, expression)
        if not isinstance(expression, SubqueryUse) or not (use := self._use(expression.name)):
            return expression
        if use.link == "exists":
            return Call("EXISTS", [SubqueryUse(expression.name)])
        if use.link == "expr":
            return SubqueryUse(expression.name, column=1)
        if use.test and not expression.column:
            test = parse(use.test)
            return test if use.link == "rowcompare" else Prefixed(test, use.link.upper())
        return expression

    def heeds_nulls(self, mention: SubqueryUse) -> bool:
        """True for NOT IN. The planner turns NOT EXISTS into the same test, but for NULLs."""
        use = self._use(mention.name)
        return use is not None and use.heeds_nulls

    def _use(self, name: str) -> Subquery | None:
        facts = self.by_name[name].facts if name in self.by_name else None
        return facts.subquery if facts else None

    def has_several_columns(self, name: str) -> bool:
        use = self._use(name)
        if use is not None:
            return use.link in ("rowcompare", "multiexpr") or len(use.outputs) > 1
        return name in self._wide
