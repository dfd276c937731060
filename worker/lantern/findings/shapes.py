"""Ways through the tree that several checks take."""

import re
from collections.abc import Iterator

from msgspec import Struct

from lantern.findings.case import Case
from lantern.findings.spelling import index_key
from lantern.findings.terms import Scope
from lantern.plan.expression import Phrase
from lantern.plan.expression_parser import parse
from lantern.plan.operators import APPENDS
from lantern.plan.tree import Node

GATHERS = ("Gather", "Gather Merge")
_PASS_ROWS_ON = frozenset({"Hash", "Materialize", "Sort", "Result", *GATHERS})
_SORT_KEY = re.compile(r"(.*?)( DESC)?(?: NULLS (FIRST|LAST))?", re.DOTALL)


class Ordering(Struct, frozen=True):
    column: str  # Or an expression, as CREATE INDEX takes it.
    descending: bool
    nulls_first: bool

    def reversed(self) -> "Ordering":
        return Ordering(self.column, not self.descending, not self.nulls_first)

    def sql(self) -> str:
        nulls = " NULLS FIRST" if self.nulls_first else " NULLS LAST"
        usual = self.nulls_first == self.descending
        return self.column + " DESC" * self.descending + ("" if usual else nulls)


def ancestors(node: Node) -> Iterator[Node]:
    while node.parent is not None:
        node = node.parent
        yield node


def folded_inputs(node: Node, case: Case) -> list[Node]:
    """The inputs, with an Append's alike partitions as one."""
    return case.telling.layout.folded_inputs.get(node) or list(node.inputs)


def source_of(node: Node, case: Case) -> Node:
    """The node whose rows these are, below whatever only passes them on."""
    while node.node_type in _PASS_ROWS_ON or node.node_type in APPENDS:
        inputs = folded_inputs(node, case)
        if len(inputs) > 1:
            # Empty partitions are read in a way of their own.
            inputs = [it for it in inputs if it.rows is None or it.rows or it.removed]
        if len(inputs) != 1:
            break
        node = inputs[0]
    return node


def main_scan(top: Node, case: Case) -> Node | None:
    """The scan that gives most of the rows at or below a node."""
    pending, scans = [top], []
    for node in pending:
        pending += folded_inputs(node, case)
        if node.relation_name:
            scans.append(node)
    return max(scans, key=lambda scan: scan.rows or scan.plan_rows or 0, default=None)


def consumer_of(node: Node) -> Node | None:
    """The node that does something with these rows."""
    passing = ("Result", *APPENDS, *GATHERS)
    for parent in ancestors(node):
        if node.subplan_name:
            return None
        if parent.node_type not in passing:
            return parent
        node = parent
    return None


def ordering(sort: Node, scope: Scope) -> list[Ordering]:
    """A sort's keys if all are from one scan. An index read backwards serves DESC on all."""
    keys = []
    for text in sort.sort_key:
        parts = _SORT_KEY.fullmatch(text)
        key = parse(parts[1]) if parts else None
        if not parts or key is None or isinstance(key, Phrase) or not scope.column_of(key):
            return []
        nulls_first = parts[3] == "FIRST" if parts[3] else bool(parts[2])
        keys.append(Ordering(index_key(scope.bare(key)), bool(parts[2]), nulls_first))
    backwards = all(key.descending and key.nulls_first for key in keys)
    return [key.reversed() for key in keys] if backwards else keys
