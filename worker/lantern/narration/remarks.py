"""Short sentences after a step's count: partitions that stood out, names, pages and columns."""

from typing import Final

from lantern.narration.acts import APPENDS
from lantern.narration.sentence import Sentence
from lantern.narration.telling import Telling
from lantern.plan.partitions import family_alias, read_members
from lantern.plan.tree import Node
from lantern.quantities import in_words, share
from lantern.report import Step

_FEWEST_FOR_OUTLIER: Final = 4
_NOTICEABLE_MILLISECONDS: Final = 1


def remarks(s: Sentence, nodes: list[Node]) -> str:
    act, options = s.act, s.telling.options
    told = []
    if act.node.members and act.node.relation_name and act.node.actual_loops:
        told += [_unread(act.node, s), _slowest(act.node, s) if options.timing else ""]
    for node in (act.node, *act.silent):
        if node.subplans_removed and node.inputs:
            told.append(s.phrases.count("end.pruned_partition", node.subplans_removed))
    if act.node.node_type in APPENDS and _borrows_names(act.node, s):
        told.append(s.phrases.say("end.first_names", step=s.step(_first_branch(act.node, s))))
    if act.node.disabled or any(node.disabled for node in act.auxiliaries):
        told.append(s.phrases["end.disabled"])
    if options.buffers:
        told.append(_pages(nodes, s))
    root = s.telling.plan.root
    if options.verbose and root.output and s.telling.layout.source[root] is act:
        told.append(s.phrases.say("end.output", values=s.keys(root.output)))
    return "".join(told)


def introduce_aliases(steps: list[Step], telling: Telling) -> None:
    """Once all steps are told, introduce the subqueries whose names they turned out to need."""
    for act in telling.layout.acts:
        for node in act.silent:
            if node.node_type == "Subquery Scan" and node.alias:
                alias = telling.names.quote(node.alias)
                if alias in telling.names.qualifiers_shown:
                    steps[act.number - 1].text += telling.phrases.say("end.named", alias=alias)


def _first_branch(append: Node, s: Sentence) -> Node:
    return s.telling.layout.folded_inputs[append][0]


def _borrows_names(append: Node, s: Sentence) -> bool:
    """EXPLAIN calls a UNION's columns after its first branch, which misleads unless it is said."""
    branches = s.telling.layout.folded_inputs[append]
    scans = [s.telling.sole_scan(branch) for branch in branches]
    if len(branches) < 2 or append.parallel_aware:
        return False
    if (
        len(
            {family_alias(scan) if scan else id(b) for b, scan in zip(branches, scans, strict=True)}
        )
        == 1
    ):
        return False
    node = append
    while not node.subplan_name and node.parent is not None and not node.parent.alias:
        node = node.parent
        if node.command:
            return False
        if node.sort_key or node.group_key or node.grouping_sets or node.conditions():
            return True
    return False


def _unread(folded: Node, s: Sentence) -> str:
    unread = len(folded.members) - len(read_members(folded))
    return s.phrases.count("end.unread_table", unread) if unread else ""


def _slowest(folded: Node, s: Sentence) -> str:
    read = read_members(folded)
    slowest = max(read, key=lambda member: member.time or 0.0)
    time, total = slowest.time or 0.0, sum(member.time or 0.0 for member in read)
    if len(read) < _FEWEST_FOR_OUTLIER or time < max(total / 2, _NOTICEABLE_MILLISECONDS):
        return ""
    table = s.names.relation(slowest)
    return s.phrases.say("end.slowest", table=table, share=in_words(share(time, total)))


def _pages(nodes: list[Node], s: Sentence) -> str:
    """Only steps that read a table or an index: elsewhere, a subplan's pages would count twice."""
    readers = [node for node in nodes if node.relation_name or node.index_name]
    cached = read = 0
    for node in readers:
        below = [child for child in node.plans if child.parent_relationship != "InitPlan"]
        cached += _cached(node) - sum(map(_cached, below))
        read += _read(node) - sum(map(_read, below))
    if cached <= 0 and read <= 0:
        return ""
    return s.phrases.say("end.pages", cached=f"{max(cached, 0):,}", read=f"{max(read, 0):,}")


def _cached(node: Node) -> int:
    return node.shared_hit_blocks + node.local_hit_blocks


def _read(node: Node) -> int:
    return node.shared_read_blocks + node.local_read_blocks
