"""The order in which SQL Server's operators are told, and where its plans can stop early."""

from typing import Final

from lantern.narration.acts import Act, Block, Layout
from lantern.plan.early_stop import LIMIT, MATCH, mark_sides
from lantern.plan.facts import RelOp
from lantern.plan.tree import Node

_UNKNOWN: Final = RelOp("")


def operation(node: Node) -> RelOp:
    return node.showplan or _UNKNOWN


class ShowplanLayout(Layout):
    def _with_inputs(
        self, node: Node, inputs: list[Node], auxiliaries: list[Node], block: Block
    ) -> Act:
        if node.node_type == "Nested Loops" and len(inputs) == 2 and not auxiliaries:
            return self._loop(node, block)
        if node.hash_cond and len(inputs) > 1:
            inputs = [inputs[1], inputs[0], *inputs[2:]]  # The hash table is built first.
        for child in inputs:
            last = self._lay_out(child, block)
        if len(inputs) == 1 and not auxiliaries and self._adds_nothing(node):
            last.silent.append(node)
            return last
        return self._add(node, auxiliaries, block)

    def _adds_nothing(self, node: Node) -> bool:
        builtin_wording = "computescalar" not in self._wording.reworded
        return (
            builtin_wording and node.node_type == "Compute Scalar" and not operation(node).defined
        )

    def _loop(self, join: Node, block: Block) -> Act:
        outer, inner = join.inputs
        self._lay_out(outer, block)
        start = len(self.acts)
        last = self._within("loop", join, inner, block, repeats=True)
        builtin_wording = not self._wording.classic and "nestedloops" not in self._wording.reworded
        if not builtin_wording or operation(join).probe or operation(join).pass_through:
            return self._add(join, [], block)
        if len(self.acts) == start + 1 and len(last.opens) == 1 and not last.loop:
            last.opens, last.block, last.loop = [], block, join
            return last
        if join.join_type == "Inner" and not join.join_filter:
            self.acts[start].silent.append(join)
            return last
        return self._add(join, [], block)


def mark_early_stops(node: Node) -> None:
    own = operation(node)
    is_aggregate = own.logical == "Aggregate" and (
        node.node_type == "Hash Match" or not node.group_key
    )
    if node.node_type == "Sort" or own.logical == "Eager Spool" or is_aggregate:
        return
    reason = LIMIT if own.top and not own.percent else node.stops_early
    for child in node.inputs:
        child.stops_early = reason
    if node.hash_cond and len(node.inputs) > 1:
        node.inputs[1].stops_early = ""  # The hash table is built in full.
    elif not reason and node.join_type and len(node.inputs) == 2:
        if node.node_type == "Merge Join":
            mark_sides(node, *node.inputs)
        elif node.join_type in ("Semi", "Anti"):
            node.inputs[1].stops_early = MATCH
    for child in node.inputs:
        if child.showplan and child.showplan.finished:
            child.stops_early = ""
