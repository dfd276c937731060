"""EXPLAIN's text format: the tree that its indentation draws."""

import re
from collections.abc import Iterator

from lantern.errors import stop_if_cancelled
from lantern.plan.tree import Node, Plan
from lantern.readers import limits
from lantern.readers.details import read_details, read_summary
from lantern.readers.excerpt import Excerpt, indentation
from lantern.readers.headings import FIGURES, read_heading, starts_plan
from lantern.readers.wrapping import ARROW, SUBPLAN, SUMMARY, Balance, mended

_TARGET = re.compile(r" +(?:Foreign )?(?:Update|Delete|Merge) on ")


def read(text: Excerpt) -> list[Plan]:
    """The plans in the text, which may have other things before, between and after them."""
    first = next((index for index, line in enumerate(text.lines) if _is_root(line)), None)
    if first is None:
        return []
    return limits.few_enough(_Reader(part).plan() for part in _split(mended(text[first:])))


def _is_root(line: str) -> bool:
    arrow = ARROW.match(line)
    return starts_plan(line[arrow.end() :] if arrow else line.strip())


def _split(text: Excerpt) -> Iterator[Excerpt]:
    start, margin = 0, indentation(text.lines[0])
    for index, line in enumerate(text.lines[1:], 1):
        indent = indentation(line)
        if ARROW.match(line):
            is_next = indent <= margin and bool(ARROW.match(text.lines[start]))
        else:
            # Deeper down, "Update on t" names a target of the write above it.
            is_next = (indent <= margin + 1 or bool(FIGURES.search(line))) and _is_root(line)
        if is_next:
            yield text[start:index]
            start, margin = index, indent
    yield text[start:]


class _Reader:
    def __init__(self, text: Excerpt) -> None:
        self.text = text
        self.path: list[tuple[int, Node]] = []  # The open nodes, and where their arrows stand.
        self.labels: list[tuple[int, str, Node]] = []  # The open subplans, and whose they are.
        self.details: list[str] = []
        self.nodes = 0

    def plan(self) -> Plan:
        lines = self.text.lines
        plan = Plan(self._add_node(0))
        end = next((index for index in range(1, len(lines)) if self._read_line(index)), len(lines))
        last = next(line for line in reversed(lines[:end]) if line)
        if end == len(lines) and last.startswith((" ", lines[0])) and _is_unfinished(last):
            plan.cut_off = True
            self.details = [f"{line} ..." if line is last else line for line in self.details]
        self._close_node()
        read_summary(plan, lines[end:])
        if plan.triggers and not any(_TARGET.match(line) for line in lines[1:end]):
            _name_trigger_table(plan)
        return plan

    def _read_line(self, index: int) -> bool:
        """Says whether the nodes are over."""
        stop_if_cancelled()
        line = self.text.lines[index]
        if arrow := ARROW.match(line):
            if arrow.end() < len(line):
                self._add_node(index)
        elif SUMMARY.match(line) and (len(self.path) < 2 or indentation(line) < self.path[1][0]):
            return True
        elif label := SUBPLAN.fullmatch(line):
            indent = indentation(line)
            self.labels.append((indent, label[1], self._parent(indent)))
        elif indentation(line) > self.path[-1][0]:
            self.details.append(line)
        return False

    def _add_node(self, index: int) -> Node:
        line = self.text.lines[index]
        arrow = ARROW.match(line)
        try:
            node = read_heading(line[arrow.end() :] if arrow else line.lstrip())
        except ValueError as error:
            raise self.text.error(index, str(error)) from None
        indent = indentation(line)
        if self.path:
            self._attach(node, indent)
        self.path.append((indent, node))
        self.nodes += 1
        if len(self.path) > limits.MAX_DEPTH:
            raise limits.too_deep()
        if self.nodes > limits.MAX_NODES:
            raise limits.too_large(limits.MAX_NODES, "nodes")
        return node

    def _attach(self, node: Node, indent: int) -> None:
        parent = self._parent(indent)
        parent.plans.append(node)
        # Before version 9, one label stood over all of a node's subplans.
        if self.labels and self.labels[-1][2] is parent:
            node.subplan_name = self.labels[-1][1]

    def _parent(self, indent: int) -> Node:
        self._close_node()
        while len(self.path) > 1 and self.path[-1][0] >= indent:
            self.path.pop()
        while self.labels and self.labels[-1][0] >= indent:
            self.labels.pop()
        return self.path[-1][1]

    def _close_node(self) -> None:
        if self.details:
            read_details(self.path[-1][1], self.details)
            self.details = []


def _name_trigger_table(plan: Plan) -> None:
    """The text format leaves it out when the statement writes to just one table."""
    tables = [node.relation_name for node in plan.root.walk() if node.node_type == "ModifyTable"]
    for trigger in plan.triggers if len(tables) == 1 else ():
        trigger.relation = trigger.relation or tables[0]


def _is_unfinished(line: str) -> bool:
    ends_early = line.endswith((",", ":", "->", " on", " using")) or line.strip() == "-"
    return ends_early or bool(SUBPLAN.fullmatch(line)) or Balance().add(line).open
