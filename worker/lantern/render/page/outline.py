"""The plan tree as a flat list of lines: browsers stop nesting elements at about 500 levels."""

from msgspec import Struct

from lantern.english.catalogue import PHRASES
from lantern.plan.partitions import family_alias, fold_alike
from lantern.plan.tree import Node

LANES = 18  # Deeper branches stay in the last lane, and say their level instead.
_FEWEST_TO_FOLD = 4


class Line(Struct, eq=False):
    """A node, or the alike nodes that are its `members`.

    An only input continues its parent's lane, and several inputs branch off into the next one.
    """

    node: Node
    parent: "Line | None" = None
    level: int = 1
    lane: int = 0
    rails: tuple[int, ...] = ()  # The lanes that pass by on their way to later lines.
    branches: bool = False
    has_children: bool = False
    forks: bool = False  # Its children branch off.
    hidden: bool = False  # Inside a fold.
    own_time: float = 0
    time: float = 0  # With all the lines under it.


def outline(root: Node) -> list[Line]:
    lines = []
    pending = [Line(root)]
    while pending:
        line = pending.pop()
        lines.append(line)
        pending += reversed(_children(line))
    _add_up_times(lines)
    return lines


def _children(line: Line) -> list[Line]:
    slowest_first = sorted(line.node.members, key=lambda member: -(member.time or 0))
    nodes = slowest_first or _folded(line.node)
    line.has_children = bool(nodes)
    line.forks = branches = len(nodes) > 1 or any(node.subplan_name for node in nodes)
    drawn = branches and line.lane < LANES
    return [
        Line(
            node,
            line,
            line.level + 1,
            line.lane + branches,
            (*line.rails, line.lane) if drawn and node is not nodes[-1] else line.rails,
            branches,
            hidden=line.hidden or bool(line.node.members),
        )
        for node in nodes
    ]


def _folded(parent: Node) -> list[Node]:
    """Its children in EXPLAIN's order, with each large set of alike ones where its first was."""
    if len(parent.inputs) < _FEWEST_TO_FOLD or not parent.node_type.endswith("Append"):
        return parent.plans
    folds = [fold for fold in fold_alike(parent.inputs) if len(fold.members) >= _FEWEST_TO_FOLD]
    fold_of = {member: fold for fold in folds for member in fold.members}
    return list(dict.fromkeys(fold_of.get(node, node) for node in parent.plans))


def _add_up_times(lines: list[Line]) -> None:
    for line in reversed(lines):
        line.own_time = line.time if line.node.members else line.node.own_time or 0
        line.time += 0 if line.node.members else line.own_time
        if line.parent:
            line.parent.time += line.time


def subject(node: Node) -> str:
    """What the node reads or writes."""
    if node.members:
        return _family(node)
    name = node.relation_name or node.cte_name or node.function_name or node.tuplestore_name
    name = name or node.table_function_name or node.alias or node.relations
    words = [PHRASES.say("page.node.using", index=node.index_name)] if node.index_name else []
    if name:
        key = "page.node.table" if node.alias in (None, name) else "page.node.aliased"
        words.append(PHRASES.say(key, name=name, alias=node.alias))
    return " ".join(words)


def _family(fold: Node) -> str:
    scan = next((node for node in fold.walk() if node.relation_name), fold)
    count = f"{len(fold.members):,}"
    if scan is not fold and sum(bool(node.relation_name) for node in fold.walk()) > 1:
        return PHRASES.say("page.node.repeated", count=count)
    if parent := scan.facts.parent if scan.facts else None:
        key = "page.node.partitions" if parent.partitioned else "page.node.children"
        return PHRASES.say(key, count=count, name=parent.name)
    return PHRASES.say("page.node.alike", count=count, name=family_alias(scan))
