"""Lays a plan out as acts: which nodes are told together, in what order and under what heading."""

import re
from typing import Final

from lantern.narration.wording import Wording
from lantern.plan.operators import APPENDS, GATHERS, JOINS, operator_of
from lantern.plan.partitions import below_append, folded_inputs, is_nested
from lantern.plan.tree import Node

# These have inputs to lay out in a special way, so they cannot be folded into their consumer.
_STRUCTURAL: Final = frozenset({*JOINS, *APPENDS, "Recursive Union", *GATHERS})
# These give the rows that they were given, so that the input's name still fits afterwards.
KEEP_ROWS: Final = frozenset({"Hash", "Sort", "Incremental Sort", "Materialize", "Memoize"})
_SUBPLAN: Final = re.compile(r"(hashed )?(SubPlan \w+)\)")


class Block:
    """Acts under a heading: a loop's body, a subquery, a recursion, a test or parallel work."""

    def __init__(self, kind: str, node: Node, depth: int, repeated: Node | None) -> None:
        self.kind = kind
        self.node = node  # The join, Gather or Recursive Union; or the subquery's top node.
        self.depth = depth
        self.repeated = repeated  # The top node of the innermost body that runs over and over.


class Act:
    """What one step tells: a critical node, and the nodes that are folded into it."""

    def __init__(self, number: int, node: Node, auxiliaries: list[Node], block: Block) -> None:
        self.number = number
        self.node = node
        self.auxiliaries = auxiliaries  # In the order they run.
        self.block = block
        self.opens: list[Block] = []
        self.silent: list[Node] = []  # Nodes that only pass on its rows, or that a heading tells.
        self.first = number  # The number of the first act that feeds this one.
        self.loop: Node | None = None  # The nested loop whose whole inner side this act is.
        self.cache: Node | None = None  # That loop's Memoize.


class Layout:
    """The acts in telling order. `source[node]` is the act after which a node's rows exist."""

    def __init__(self, root: Node, wording: Wording) -> None:
        self.acts: list[Act] = []
        self.source: dict[Node, Act] = {}
        self._wording = wording
        self._opening: list[Block] = []
        self._hashed: dict[Node, set[str]] = {}  # The names of each node's hashed subplans.
        self._tested: dict[Node, set[str]] = {}
        self._numbers: dict[Node, int] = {}
        self._lay_out(root, Block("", root, 0, None))

    def number_of(self, node: Node) -> int:
        """The step that tells a node."""
        if not self._numbers:
            self._numbers = {told: act.number for act in self.acts for told in nodes_of(act)}
        return self._numbers[node.members[0] if node.members else node]

    def is_in_condition(self, subplan: Node) -> bool:
        owner = subplan.parent or subplan
        if owner not in self._tested:
            found = _SUBPLAN.findall(" ".join(owner.conditions()))
            self._tested[owner] = {name for _, name in found}
        return subplan.subplan_name in self._tested[owner]

    def _is_hashed(self, subplan: Node) -> bool:
        if subplan.facts is not None and subplan.facts.subquery is not None:
            return subplan.facts.subquery.hashed
        owner = subplan.parent or subplan
        if owner not in self._hashed:
            found = _SUBPLAN.findall(" ".join([*owner.conditions(), *owner.output]))
            self._hashed[owner] = {name for hashed, name in found if hashed}
        return subplan.subplan_name in self._hashed[owner]

    def _lay_out(self, node: Node, block: Block) -> Act:
        if node in self.source:
            return self.source[node]
        auxiliaries: list[Node] = []
        inputs = self._cluster(node, node, auxiliaries) if node.inputs else []
        subplans = [*node.subplans, *(plan for aux in auxiliaries for plan in aux.subplans)]
        for subplan in subplans:
            self._before(subplan, block)
        first = len(self.acts) + 1
        act = self._with_inputs(node, inputs, auxiliaries, block)
        if node is act.node or node is act.loop:
            act.first = first
        self.source[node] = act
        for subplan in subplans:
            if subplan not in self.source:
                self._within("correlated", subplan, subplan, block, repeats=True)
        return act

    def _cluster(self, critical: Node, node: Node, auxiliaries: list[Node]) -> list[Node]:
        """Collect the auxiliaries below `node`, and return the inputs that they leave."""
        if node.node_type in _STRUCTURAL and node.node_type not in JOINS:
            return list(node.inputs)
        inputs = []
        for child in node.inputs:
            if self._is_auxiliary(child, node, critical):
                inputs += self._cluster(critical, child, auxiliaries)
                auxiliaries.append(child)
            else:
                inputs.append(child)
        return inputs

    def _is_auxiliary(self, child: Node, parent: Node, critical: Node) -> bool:
        if child.node_type in _STRUCTURAL:
            return False
        if parent.node_type == "Nested Loop":
            if child.node_type != "Materialize" or child is parent.inputs[0]:
                return False
        if child.node_type not in KEEP_ROWS and len(parent.inputs) > 1:
            return False  # Its rows would have no name to tell them from the other input's.
        consumer = critical if parent.node_type == "Materialize" else parent
        return self._targets(child, consumer)

    def _targets(self, auxiliary: Node, critical: Node) -> bool:
        operator = self._wording.operators.get(operator_of(auxiliary))
        return operator is not None and operator_of(critical) in operator.targets

    def _before(self, subplan: Node, block: Block) -> None:
        """Tell what a subplan does just once, ahead of the node that uses it."""
        if subplan.is_cte:
            self._within("cte", subplan, subplan, block)
        elif subplan.parent_relationship == "InitPlan":
            self._within("once", subplan, subplan, block)
        elif self._is_hashed(subplan):
            self._within("hashed", subplan, subplan, block)
        elif is_stored_once(subplan):
            self._within("once", subplan.inputs[0], subplan.inputs[0], block)

    def _with_inputs(
        self, node: Node, inputs: list[Node], auxiliaries: list[Node], block: Block
    ) -> Act:
        kind = node.node_type
        if kind == "Nested Loop" and len(node.inputs) == 2:
            if node.inputs[1].node_type != "Materialize":
                return self._loop(node, block)
        elif kind == "Recursive Union" and len(inputs) == 2:
            self._lay_out(inputs[0], block)
            self._within("recursion", node, inputs[1], block, repeats=True)
        elif node.workers_planned is not None and inputs:
            self._within("parallel", node, inputs[0], block)
        elif kind in APPENDS:
            return self._append(node, block)
        elif node.one_time_filter and len(inputs) == 1 and self._is_plain_gate(node):
            last = self._within("gate", node, inputs[0], block)
            last.silent.append(node)
            return last
        return self._after(node, inputs, auxiliaries, block)

    def _after(self, node: Node, inputs: list[Node], auxiliaries: list[Node], block: Block) -> Act:
        for child in inputs:
            last = self._lay_out(child, block)
        if len(inputs) == 1 and self._only_passes_on(node, last, block):
            last.silent.append(node)
            return last
        return self._add(node, auxiliaries, block)

    def _append(self, append: Node, block: Block) -> Act:
        act = self._after(append, folded_inputs(append), [], block)
        act.silent += [it for it in below_append(append) if is_nested(it)]
        return act

    def _is_plain_gate(self, result: Node) -> bool:
        """A test that decides whether to run its input at all is told as a heading above it."""
        builtin_wording = not self._wording.classic and "result" not in self._wording.reworded
        waiting = any(subplan not in self.source for subplan in result.subplans)
        return builtin_wording and not (
            result.filter or waiting or result.one_time_filter == "false"
        )

    def _only_passes_on(self, node: Node, last: Act, block: Block) -> bool:
        if node.node_type == "Result":
            computes = any("(" in column.strip("()") for column in node.output)
            if computes or not node.output or node.conditions():
                return False
        elif node.node_type not in ("Append", "Subquery Scan") or node.filter:
            return False
        if any(subplan not in self.source for subplan in node.subplans):
            return False
        return last.block is block and operator_of(node) not in self._wording.reworded

    def _loop(self, join: Node, block: Block) -> Act:
        outer, inner = join.inputs
        self._lay_out(outer, block)
        builtin_wording = not self._wording.classic and "nestedloop" not in self._wording.reworded
        cache = inner if builtin_wording and self._is_plain_cache(inner, join) else None
        start = len(self.acts)
        last = self._within("loop", join, inner.inputs[0] if cache else inner, block, repeats=True)
        first = self.acts[start]
        simple = len(self.acts) == start + 1 and len(last.opens) == 1 and not last.loop
        if builtin_wording and simple and not (join.actual_loops and last.node.actual_loops == 0):
            last.opens, last.block, last.loop, last.cache = [], block, join, cache
            return last
        if cache:
            last = self.source[cache] = self._add(cache, [], first.opens[0])
        if (
            builtin_wording
            and join.join_type == "Inner"
            and not join.join_filter
            and not join.filter
        ):
            if not join.subplans and not (join.inner_unique and join.rows != inner.rows):
                first.silent.append(join)
                return last
        return self._add(join, [], block)

    def _is_plain_cache(self, inner: Node, join: Node) -> bool:
        if inner.node_type != "Memoize" or "memoize" in self._wording.reworded:
            return False
        return len(inner.inputs) == 1 and not inner.subplans and self._targets(inner, join)

    def _within(
        self, kind: str, owner: Node, body: Node, outside: Block, repeats: bool = False
    ) -> Act:
        block = Block(kind, owner, outside.depth + 1, body if repeats else outside.repeated)
        self._opening.append(block)
        return self._lay_out(body, block)

    def _add(self, node: Node, auxiliaries: list[Node], block: Block) -> Act:
        act = Act(len(self.acts) + 1, node, auxiliaries, block)
        if self._opening:
            act.opens, self._opening = self._opening, []
        self.acts.append(act)
        return act


def nodes_of(act: Act) -> list[Node]:
    """The plan's own nodes that an act tells, the critical one first."""
    nodes = [act.node, *act.auxiliaries, *act.silent]
    if act.loop:
        nodes += [act.loop, act.cache] if act.cache else [act.loop]
    if act.node.members:
        return [member for node in nodes for member in node.members or (node,)]
    return nodes


def is_stored_once(subplan: Node) -> bool:
    """A parallel worker is not told to keep a subquery's rows, and so works them out anew."""
    stores = subplan.node_type == "Materialize" and bool(subplan.inputs)
    return stores and not subplan.subplans and subplan.processes == 1
