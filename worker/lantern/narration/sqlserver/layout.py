"""The order in which SQL Server's operators are told."""

from typing import Final

from lantern.narration.acts import Act, Block, Layout
from lantern.plan.showplan import Operation
from lantern.plan.tree import Node

_UNKNOWN: Final = Operation("")


def operation(node: Node) -> Operation:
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
        is_ours = "computescalar" not in self._wording.reworded
        return is_ours and node.node_type == "Compute Scalar" and not operation(node).defined

    def _loop(self, join: Node, block: Block) -> Act:
        outer, inner = join.inputs
        self._lay_out(outer, block)
        start = len(self.acts)
        last = self._within("loop", join, inner, block, repeats=True)
        is_ours = not self._wording.classic and "nestedloops" not in self._wording.reworded
        if not is_ours or operation(join).probe or operation(join).pass_through:
            return self._add(join, [], block)
        if len(self.acts) == start + 1 and len(last.opens) == 1 and not last.loop:
            last.opens, last.block, last.loop = [], block, join
            return last
        if join.join_type == "Inner" and not join.join_filter:
            self.acts[start].silent.append(join)
            return last
        return self._add(join, [], block)
