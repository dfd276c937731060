"""Folds the alike inputs of an Append into one, so that a narration does not grow with them."""

import re
from collections.abc import Hashable, Sequence
from typing import Final

from msgspec.structs import replace

from lantern.plan.operators import APPENDS
from lantern.plan.tree import Node

_NUMBERED_ALIAS: Final = re.compile(r"(.+)_\d+", re.DOTALL)


def folded_inputs(node: Node) -> list[Node]:
    """The inputs. An Append's include those of its sub-partitions, with alike ones as one."""
    if node.node_type not in APPENDS:
        return list(node.inputs)
    if node.folded is None:
        node.folded = fold_alike([it for it in below_append(node) if not is_nested(it)])
    return node.folded


def below_append(append: Node) -> list[Node]:
    """Its inputs, each nested Append among them followed by its own."""
    found = []
    for child in append.inputs:
        found += [child, *below_append(child)] if is_nested(child) else [child]
    return found


def is_nested(node: Node) -> bool:
    """Sub-partitions can have an Append of their own, which the reader need not know."""
    if node.node_type not in APPENDS or node.parent is None or node.subplans:
        return False
    return node.parent.node_type == node.node_type and not node.subplan_name


def fold_alike(inputs: Sequence[Node]) -> list[Node]:
    """The inputs, with each set of alike ones replaced by a node whose `members` they are."""
    groups: dict[Hashable, list[Node]] = {}
    for node in inputs:
        groups.setdefault(_shape(node) or id(node), []).append(node)
    return [folded for group in groups.values() for folded in _fold(group)]


def family_alias(scan: Node) -> str:
    """What the nodes above the Append call a partition's rows."""
    if scan.facts is not None and scan.facts.parent is not None:
        return scan.facts.parent.alias
    numbered = _NUMBERED_ALIAS.fullmatch(scan.alias or "")
    return numbered[1] if numbered else scan.alias or ""


def read_members(folded: Node) -> Sequence[Node]:
    """The members that ran; all of them if none did, or if the plan was not run."""
    return [member for member in folded.members if member.actual_loops] or folded.members


def total_loops(node: Node) -> float:
    return sum([member.actual_loops or 0.0 for member in node.members or (node,)], 0.0)


def _fold(group: list[Node]) -> list[Node]:
    scans = [next((n for n in top.walk() if n.relation_name), top) for top in group]
    tables = {(scan.schema, scan.relation_name) for scan in scans}
    # Without the catalog, two tables may be alike by chance.
    enough = 2 if group[0].facts is not None else 3
    return [_merge(group)] if len(tables) == len(group) >= enough else group


def _shape(top: Node) -> Hashable:
    """Equal for inputs that do the same to different parts of one table; None for the rest."""
    nodes = _without_subplans(top) if top.inputs else [top]
    shape: list[Hashable] = []
    conditions = []
    aliases = []
    for node in nodes:
        shape += (node.node_type, node.join_type, node.strategy, node.partial_mode)
        shape += (node.scan_direction, node.parallel_aware, len(node.inputs))
        conditions += [*node.conditions(), *node.sort_key, *node.group_key]
        if node.relation_name:
            if node.facts is not None and node.facts.parent is None:
                return None
            shape.append(family_alias(node))
            aliases.append(node.alias or "")
        elif node.node_type in ("Limit", "WindowAgg") or not (node.inputs or node.index_name):
            return None
    text = "\0".join(conditions)
    for number, alias in enumerate(aliases):
        text = text.replace(f"{alias}.", f"\0{number}").replace(f'{alias}".', f"\0{number}")
    return (*shape, text) if aliases else None


def _without_subplans(top: Node) -> list[Node]:
    nodes = [top]
    for node in nodes:
        nodes += node.inputs
    return nodes


def _merge(nodes: Sequence[Node]) -> Node:
    """One node that stands for all: the first, with everyone's counts."""
    first = nodes[0]
    merged = replace(
        first,
        members=tuple([member for node in nodes for member in node.members or (node,)]),
        folded=None,
        inputs=tuple(_merge(peers) for peers in zip(*(n.inputs for n in nodes), strict=True)),
        subplans=tuple(subplan for node in nodes for subplan in node.subplans),
    )
    for child in merged.inputs:
        child.parent = merged
    if first.plan_rows is not None:
        merged.plan_rows = sum(node.plan_rows or 0.0 for node in nodes)
    if first.actual_loops is not None:
        merged.actual_loops = max(node.actual_loops or 0.0 for node in nodes)
        merged.rows = sum(node.rows or 0.0 for node in nodes)
        merged.removed = sum(node.removed for node in nodes)
        merged.rounded = any(node.rounded for node in nodes)
    return merged


def named_table(scan: Node) -> tuple[str | None, str]:
    """The schema and name of the table that the query named: for a partition, its parent."""
    parent = scan.facts.parent if scan.facts else None
    if parent is not None and parent.partitioned:
        return parent.schema, parent.name
    return scan.schema, scan.relation_name or ""
