"""What all the sentences of one narration share."""

from typing import Final

from lantern.engines import engine_of
from lantern.narration.acts import Act
from lantern.narration.names import Names, is_named
from lantern.narration.quoting import Quoter
from lantern.narration.wording import wording_of
from lantern.plan.partitions import folded_inputs
from lantern.plan.tree import Node, Plan
from lantern.poem.store import Store
from lantern.report import Options

# Joins that return columns from only one side, and which side that is.
_FILTERING_JOINS: Final = {"Semi": 0, "Anti": 0, "Right Semi": 1, "Right Anti": 1}


class NarrationContext:
    def __init__(self, plan: Plan, options: Options, store: Store) -> None:
        self.plan = plan
        self.options = options
        self._store = store
        self.engine = engine = engine_of(plan)
        voice = "classic" if options.wording == "classic" else "plain"
        self.wording = wording = wording_of(store, plan.source, voice)
        self.phrases = phrases = wording.phrases
        self.layout = engine.layout(plan.root, wording)
        self.names = Names(plan, self.layout, phrases, options.verbose)
        self.quoter = Quoter(plan, self.layout, self.names, phrases)
        self.conditions = engine.conditions(self.quoter, phrases)
        self.titles: dict[Node, str] = {}  # Of nodes that are not called by their operator's name.
        self.operators_told: dict[str, str] = {}  # The store's names, with EXPLAIN's.
        self.turns: dict[str, int] = {}  # How often each operator's descriptions have been used.
        self.identifiers = self._identifiers() if wording.classic else {}

    def within(self, plan: Plan) -> "NarrationContext":
        """For a statement that this one's functions ran."""
        return NarrationContext(plan, self.options, self._store)

    def step(self, node: Node) -> str:
        """The name of the step that gives a node's rows: "step 2", or the paper's T1."""
        act = self.layout.source[node]
        return self.identifiers.get(act) or self.phrases["input.step"] % {"number": act.number}

    def number_of(self, node: Node) -> int:
        """The step that tells a node."""
        return self.layout.number_of(node)

    def is_joined(self, node: Node) -> bool:
        """Is this a loop that has no step of its own, so that its last step stands for it?"""
        act = self.layout.source[node] if node.join_type else None
        return act is not None and act.node is not node and act.loop is not node

    def joined_steps(self, loop: Node) -> str:
        """Such a loop by the steps that give its two sides."""
        sides = [str(self.layout.source[side].number) for side in loop.inputs]
        return self.phrases.say("input.steps", numbers=self.phrases.series(sides))

    def follows(self, act: Act, node: Node) -> bool:
        """Were the node's rows the last thing told before the act?"""
        return self.layout.source[node].number == act.number - 1 and not self.is_joined(node)

    def sole_scan(self, node: Node) -> Node | None:
        """The scan that all of a node's columns come from, if there is just one."""
        while not node.alias or not is_named(node):
            if len(inputs := _column_inputs(node)) != 1:
                return None
            node = inputs[0]
        return node

    def tables_of(self, top: Node, most: int) -> list[str]:
        """What a node's columns come from. Empty if that is more than `most` or has no name."""
        tables: list[str] = []
        pending = [top]
        while pending and len(tables) + len(pending) <= most:
            node = pending.pop()
            if is_named(node):
                tables.append(self.names.short(node))
            elif inputs := _column_inputs(node):
                pending += inputs[::-1]
            else:
                return []
        return [] if pending else list(dict.fromkeys(tables))

    def _identifiers(self) -> dict[Act, str]:
        """As in the paper, a scan that keeps every row leaves the table's own name."""
        identifiers = {}
        count = 0
        for act in self.layout.acts:
            node = act.node
            if node.node_type == "Seq Scan" and not node.filter and not node.members:
                identifiers[act] = self.names.short(node)
            else:
                count += 1
                identifiers[act] = self.phrases.say("input.relation", number=count)
        return identifiers


def _column_inputs(node: Node) -> list[Node]:
    """The inputs that a node's columns come from."""
    inputs = folded_inputs(node)
    if len(inputs) == 2 and node.join_type in _FILTERING_JOINS:
        return [inputs[_FILTERING_JOINS[node.join_type or ""]]]
    return inputs
