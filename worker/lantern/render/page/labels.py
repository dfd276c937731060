"""A node's name, as EXPLAIN's text format would print it."""

from lantern.plan.partitions import family_alias
from lantern.plan.tree import Node
from lantern.render.page.words import PHRASES

_STRATEGIES = {
    ("Aggregate", "Sorted"): "GroupAggregate",
    ("Aggregate", "Hashed"): "HashAggregate",
    ("Aggregate", "Mixed"): "MixedAggregate",
    ("SetOp", "Hashed"): "HashSetOp",
}


def operator(node: Node) -> str:
    if node.showplan:
        logical = node.showplan.logical
        return node.node_type if logical in node.node_type else f"{node.node_type} ({logical})"
    words = (
        "Parallel" if node.parallel_aware else None,
        "Async" if node.async_capable else None,
        node.partial_mode if node.partial_mode != "Simple" else None,
        _kind(node),
        node.command,
        "Backward" if node.scan_direction == "Backward" else None,
        f"({node.custom_plan_provider})" if node.custom_plan_provider else None,
    )
    return " ".join(filter(None, words))


def subject(node: Node) -> str:
    """What the node reads or writes."""
    if node.members:
        return _family(node)
    name = node.relation_name or node.cte_name or node.function_name or node.tuplestore_name
    name = name or node.table_function_name or node.alias or node.relations
    words = [PHRASES.say("node.using", index=node.index_name)] if node.index_name else []
    if name:
        key = "node.table" if node.alias in (None, name) else "node.aliased"
        words.append(PHRASES.say(key, name=name, alias=node.alias))
    return " ".join(words)


def _kind(node: Node) -> str:
    if node.join_type not in (None, "Inner"):
        return f"{node.node_type.removesuffix(' Join')} {node.join_type} Join"
    if node.operation not in (None, "Select"):
        return f"{'Foreign ' * (node.node_type == 'Foreign Scan')}{node.operation}"
    return _STRATEGIES.get((node.node_type, node.strategy or ""), node.node_type)


def _family(fold: Node) -> str:
    scan = next((node for node in fold.walk() if node.relation_name), fold)
    count = f"{len(fold.members):,}"
    if scan is not fold and sum(bool(node.relation_name) for node in fold.walk()) > 1:
        return PHRASES.say("node.repeated", count=count)
    if parent := scan.facts.parent if scan.facts else None:
        key = "node.partitions" if parent.partitioned else "node.children"
        return PHRASES.say(key, count=count, name=parent.name)
    return PHRASES.say("node.alike", count=count, name=family_alias(scan))
