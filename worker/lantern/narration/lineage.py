"""Which step made each value that the plan prints by name, and which names were used."""

from lantern.narration.acts import Layout
from lantern.plan.expression import Column
from lantern.plan.expression_parser import parse
from lantern.plan.tree import Node, Plan


class Value:
    def __init__(self, node: Node, column: int, step: int) -> None:
        self.node = node
        self.column = column  # From 1.
        self.step = step

    def formula(self) -> str | None:
        """As EXPLAIN prints it. None where it holds the values of several queries."""
        node = self.node
        return (
            None if node.command or self.column > len(node.output) else node.output[self.column - 1]
        )

    def copied(self) -> Column | None:
        """The column that it merely repeats."""
        text = self.formula()
        return column if text is not None and isinstance(column := parse(text), Column) else None


class Lineage:
    def __init__(self, plan: Plan, layout: Layout) -> None:
        self.values: dict[tuple[str, str], Value] = {}  # By alias and name, both quoted.
        self.shown: dict[int, dict[str, Value]] = {}  # By step, under the names that were used.
        self._sources: set[Node] = set()
        if plan.root.facts is None or not plan.root.facts.origins:
            return
        nodes = nodes_by_id(plan)
        for origin in plan.root.facts.origins:
            if node := nodes.get(origin.node):
                value = Value(node, origin.column, layout.number_of(node))
                self.values[origin.alias, origin.name] = value
                self._sources.add(node)

    def name_of(self, node: Node, column: int) -> Column | None:
        found = (it for it, v in self.values.items() if v.node is node and v.column == column)
        return next((Column(*it) for it in found), None) if node in self._sources else None

    def names_columns_of(self, node: Node) -> bool:
        return node in self._sources


def nodes_by_id(plan: Plan) -> dict[int | None, Node]:
    return {node.facts.id: node for node in plan.nodes if node.facts is not None}
