"""Finds the step that each mention of a subplan means, however the server's version spells it."""

import re
from typing import Final

from lantern.narration.acts import Layout
from lantern.phrasebook import Phrasebook
from lantern.plan.expression import Call, Expression, Prefixed, SubqueryUse, Symbol
from lantern.plan.expression_parser import parse
from lantern.plan.facts import Subquery
from lantern.plan.tree import Node

_PARAMETER: Final = re.compile(r"\$\d{1,9}")


class Subqueries:
    def __init__(self, root: Node, layout: Layout, phrases: Phrasebook) -> None:
        self._own_parameters = root.facts.parameters if root.facts else 0
        self._phrases = phrases
        self._plans: dict[str, tuple[Node, int]] = {}
        self._parameters: dict[str, SubqueryUse] = {}
        self._wide: set[str] = set()  # The subplans that set more than one parameter.
        for node, act in layout.source.items():
            if node.subplan_name:
                self._add(node, node.subplan_name, act.number)

    def _add(self, node: Node, title: str, number: int) -> None:
        name, _, returns = title.partition(" (returns ")
        self._plans[name] = node, number
        use = self._use(name)
        outputs = _PARAMETER.findall(returns) or (use.outputs if use else ())
        if len(outputs) > 1:
            self._wide.add(name)
        for column, parameter in enumerate(outputs, 1):
            # A $1 that may as well be the statement's own parameter is left as it is.
            if not returns or not 1 <= int(parameter[1:]) <= self._own_parameters:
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

    def step(self, use: SubqueryUse) -> str:
        if use.name not in self._plans:
            return self._phrases["subquery.unknown"]
        return self._phrases.say("input.step", number=self._plans[use.name][1])

    def value(self, use: SubqueryUse) -> str:
        if use.column > 1 or (use.column and self._has_several_columns(use.name)):
            return self._phrases.say("subquery.column", number=use.column, step=self.step(use))
        return self._phrases.say("subquery.result", step=self.step(use))

    def heeds_nulls(self, mention: SubqueryUse) -> bool:
        """True for NOT IN. The planner turns NOT EXISTS into the same test, but for NULLs."""
        use = self._use(mention.name)
        return use is not None and use.heeds_nulls

    def _use(self, name: str) -> Subquery | None:
        facts = self._plans[name][0].facts if name in self._plans else None
        return facts.subquery if facts else None

    def _has_several_columns(self, name: str) -> bool:
        use = self._use(name)
        if use is not None:
            return use.link in ("rowcompare", "multiexpr") or len(use.outputs) > 1
        return name in self._wide
