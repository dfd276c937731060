"""What JSON, YAML and XML share: records of EXPLAIN's properties, read leniently."""

from collections.abc import Iterable
from typing import Any, TypeVar

import msgspec

from lantern.errors import LanternError
from lantern.plan.tree import Node, Plan, Printed
from lantern.readers import limits

Document = dict[str, Any]
R = TypeVar("R", bound=Printed)

_PLAN_KEYS = ("Query Text", "Planning Time", "Execution Time", "Triggers", "JIT", "Serialization")
_NODE_KEYS = {*Node.__struct_encode_fields__[: Node.__struct_fields__.index("facts")]} - {"Plans"}
# An extension may give another key a meaning of its own. Passing over these would mislead.
_ESSENTIAL = ("Node Type", "Plan Rows", "Total Cost", "Actual ", "Execution Time", "Filter")


def record(pairs: Iterable[tuple[str, Any]]) -> Document:
    """Before version 13 a node could have "Workers" twice, with different keys in each."""
    result: Document = {}
    for key, value in pairs:
        earlier = result.get(key) if key == "Workers" else None
        result[key] = _merged_workers(earlier, value) if isinstance(earlier, list) else value
    return result


def _merged_workers(earlier: list[Any], later: object) -> list[Document]:
    workers: dict[str, Document] = {}
    for worker in earlier + (later if isinstance(later, list) else []):
        if isinstance(worker, dict):
            workers.setdefault(str(worker.get("Worker Number")), {}).update(worker)
    return list(workers.values())


def plans(document: object, *, cut_off: bool = False) -> list[Plan]:
    """The statements of a document. Utility statements, such as "Notify", have no plan."""
    entries = document if isinstance(document, list) else [document]
    found = [plan for entry in entries if (plan := _plan(entry))]
    if found:
        found[-1].cut_off = cut_off
    return found


def _plan(entry: object) -> Plan | None:
    if not isinstance(entry, dict):
        return None
    root = entry if "Node Type" in entry else entry.get("Plan")
    if not _is_node(root):
        return None
    entry = {"Execution Time": entry.get("Total Runtime"), **entry}  # Its name before 9.4.
    known = {key: entry[key] for key in _PLAN_KEYS if key in entry}
    plan = _convert(known, Plan, {"Plan": {"Node Type": ""}})
    plan.root = _tree(root)
    return plan


def _is_node(value: Any) -> bool:
    return isinstance(value, dict) and "Node Type" in value


def _tree(document: Any) -> Node:
    root = _node(document)
    pending = [(root, document)]
    for count, (node, source) in enumerate(pending):
        if count == limits.MAX_NODES:
            raise limits.too_large(limits.MAX_NODES, "nodes")
        children = source.get("Plans")
        for child in filter(_is_node, children if isinstance(children, list) else ()):
            node.plans.append(_node(child))
            pending.append((node.plans[-1], child))
    return root


def _node(document: Document) -> Node:
    if isinstance(targets := document.get("Target Tables"), dict):
        document = targets | document  # In XML, a MERGE into partitions has its counts in there.
    known = {key: document[key] for key in _NODE_KEYS.intersection(document)}
    return _convert(known, Node, {"Node Type": ""})


def _convert(document: Document, kind: type[R], required: Document) -> R:
    try:
        return msgspec.convert(required | document, kind, strict=False)
    except msgspec.ValidationError:
        usable = {key: it for key, it in document.items() if _fits(key, it, kind, required)}
        return msgspec.convert(required | usable, kind, strict=False)


def _fits(key: str, value: object, kind: type[Printed], required: Document) -> bool:
    try:
        msgspec.convert(required | {key: value}, kind, strict=False)
    except msgspec.ValidationError as error:
        if key.startswith(_ESSENTIAL):
            message = f'"{key}" has a value that EXPLAIN would not give it'
            raise LanternError(message, sqlstate="22P02", detail=f"{error}.") from None
        return False
    return True
