"""Ways through the tree that several checks take, and how a condition relates a join's sides."""

import re
from collections.abc import Iterator

from msgspec import Struct

from lantern.advice.deparse import index_key
from lantern.advice.predicates import ScanScope, columns_in
from lantern.plan.expression import (
    Call,
    Cast,
    Expression,
    Junction,
    Operation,
    Phrase,
    Prefixed,
    conjuncts,
    unquoted,
)
from lantern.plan.expression_parser import parse
from lantern.plan.operators import APPENDS, GATHERS
from lantern.plan.partitions import family_alias, folded_inputs
from lantern.plan.tree import Node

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


def source_of(node: Node) -> Node:
    """The node whose rows these are, below whatever only passes them on."""
    while node.node_type in _PASS_ROWS_ON or node.node_type in APPENDS:
        inputs = folded_inputs(node)
        if len(inputs) > 1:
            # Empty partitions are read in a way of their own.
            inputs = [it for it in inputs if it.rows is None or it.rows or it.removed]
        if len(inputs) != 1:
            break
        node = inputs[0]
    return node


def main_scan(top: Node) -> Node | None:
    """The scan that gives most of the rows at or below a node."""
    pending, scans = [top], []
    for node in pending:
        pending += folded_inputs(node)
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


def ordering(sort: Node, scope: ScanScope) -> list[Ordering]:
    """A sort's keys if all are from one scan. An index read backwards serves DESC on all."""
    keys = []
    for text in sort.sort_key:
        parts = _SORT_KEY.fullmatch(text)
        key = parse(parts[1]) if parts else None
        if not parts or key is None or isinstance(key, Phrase) or not scope.is_own(key):
            return []
        nulls_first = parts[3] == "FIRST" if parts[3] else bool(parts[2])
        keys.append(Ordering(index_key(scope.bare(key)), bool(parts[2]), nulls_first))
    backwards = all(key.descending and key.nulls_first for key in keys)
    return [key.reversed() for key in keys] if backwards else keys


def comparison(condition: str, outer: Node, inner: Node) -> str:
    """What kind it is. Only "equal" allows a hash or merge join."""
    left, right = aliases(outer), aliases(inner) | {""}
    terms = conjuncts(parse(condition))
    if any(_equates(term, left, right) for term in terms):
        return "equal"
    for term in terms:
        match term:
            case Junction("OR", arms) if all(
                any(_equates(it, left, right) for it in conjuncts(arm)) for arm in arms
            ):
                return "either"
            case Operation(one, "=", array, "ANY") if _is_list_of_columns(array):
                if _equates(Operation(one, "=", array), left, right):
                    return "either"
            case Junction("OR"):
                return "either_unequal"
            case Prefixed(Operation(one, "IS DISTINCT FROM", other), "NOT"):
                if _equates(Operation(one, "=", other), left, right):
                    return "null_safe"
    ranged = (it for it in terms if isinstance(it, Operation) and not it.quantifier)
    return "range" if any(it.operator in ("<", "<=", ">", ">=") for it in ranged) else "other"


def _is_list_of_columns(array: Expression) -> bool:
    array = array.operand if isinstance(array, Cast) else array
    return isinstance(array, Call) and array.name == "ARRAY"


def _equates(term: Expression, left: set[str], right: set[str]) -> bool:
    if not isinstance(term, Operation) or term.operator != "=" or term.quantifier:
        return False
    one, other = mentioned(term.left), mentioned(term.right)
    across = (one <= left and other <= right) or (one <= right and other <= left)
    return bool(one and other) and across


def mentioned(expression: Expression) -> set[str]:
    return {unquoted(column.qualifier) for column in columns_in(expression)}


def aliases(top: Node) -> set[str]:
    scans = [node for node in top.walk() if node.alias]
    return {name for scan in scans for name in (scan.alias or "", family_alias(scan))}
