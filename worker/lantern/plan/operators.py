"""Families of nodes, and which operator of the POEM store a node is."""

from functools import lru_cache
from typing import Final

from lantern.plan.tree import Node

JOINS: Final = frozenset({"Nested Loop", "Hash Join", "Merge Join"})
APPENDS: Final = ("Append", "Merge Append")
READ_EVERYTHING: Final = frozenset({"Sort", "Hash", "ModifyTable", "Bitmap Heap Scan"})
BITMAP_SEARCHES: Final = ("Bitmap Index Scan", "BitmapAnd", "BitmapOr")
GATHERS: Final = ("Gather", "Gather Merge")
SUBPLANS: Final = ("InitPlan", "SubPlan")  # As a child's relationship to its parent.
DISABLE_COST: Final = 1e10  # Before version 18, this is added for a method that is turned off.
_LONGEST_NAME: Final = 40
_AGGREGATES: Final = {
    "Sorted": "groupaggregate",
    "Hashed": "hashaggregate",
    "Mixed": "mixedaggregate",
}


def is_write(node: Node) -> bool:
    return node.operation is not None and node.node_type != "Foreign Scan"


def operator_name(spelling: str) -> str:
    """The store's key for an operator: names ignore case and spaces."""
    return "".join(spelling.lower().split())


_known_name: Final = lru_cache(maxsize=1024)(operator_name)


def operator_of(node: Node) -> str:
    """The name that EXPLAIN's text format gives the node, as a key of the store."""
    if not node.operator:
        node.operator = _operator(node)
    return node.operator


def _operator(node: Node) -> str:
    if node.strategy:
        if node.node_type == "Aggregate":
            return _AGGREGATES.get(node.strategy, "aggregate")
        if node.node_type == "SetOp" and node.strategy == "Hashed":
            return "hashsetop"
    elif node.operation and node.node_type == "ModifyTable":
        return operator_name(node.operation)
    kind = node.node_type  # A saved plan can put any text here, which must not be kept.
    return _known_name(kind) if len(kind) <= _LONGEST_NAME else operator_name(kind)
