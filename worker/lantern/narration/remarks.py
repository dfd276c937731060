"""Short sentences after a step's count: partitions that stood out, names, pages and columns."""

from typing import Final

from lantern.english.quantities import in_words, share
from lantern.narration.sentence import Sentence, computed, listed_outputs
from lantern.plan.operators import APPENDS
from lantern.plan.partitions import family_alias, folded_inputs, read_members
from lantern.plan.tree import Node

_FEWEST_FOR_OUTLIER: Final = 4
_NOTICEABLE_MILLISECONDS: Final = 1
_LARGE_SHARE: Final = 0.3


def remarks(s: Sentence, nodes: list[Node], time: float | None) -> str:
    act, options = s.act, s.ctx.options
    node = act.node
    told = ""
    for search in (*act.auxiliaries, node):
        if search.facts is not None and search.facts.predicate:
            told += s.phrases.say("end.predicate", cond=s.english(search.facts.predicate))
    if node.alias:
        told += _of_a_scan(node, s)
    if act.silent or node.node_type in APPENDS:
        told += _of_partitions(s)
    if act.block.repeated is not None and _is_reused(node):
        told += s.phrases["end.reused"]
    if node.disabled or (act.auxiliaries and any(aux.disabled for aux in act.auxiliaries)):
        told += s.phrases["end.disabled"]
    if time is not None and time >= _NOTICEABLE_MILLISECONDS:
        told += _of_the_time(node, time, s)
    if options.buffers:
        told += _pages(nodes, s)
    root = s.ctx.plan.root
    if options.verbose and root.output and s.ctx.layout.source[root] is act:
        if (count := root.facts.returns if root.facts else None) is None:
            told += s.phrases.say("end.output_or_more", values=s.keys(root.output))
        elif count:
            told += s.phrases.say("end.output", values=s.keys(root.output[:count]))
    return told


def _is_reused(node: Node) -> bool:
    """In a loop, a sort or a hash table of groups whose input does not change is made only once."""
    keeps = node.node_type == "Sort" or node.strategy == "Hashed"
    repeats = (node.actual_loops or 0.0) > 1
    return keeps and repeats and len(node.inputs) == 1 and node.inputs[0].actual_loops == 1


def _of_a_scan(scan: Node, s: Sentence) -> str:
    told = ""
    if scan.node_type == "Function Scan" and scan.stops_early and scan.actual_loops != 0:
        told += s.phrases["end.function_early"]
    if scan.remote_sql:
        key = "end.remote_first" if scan.members else "end.remote"
        told += s.phrases.say(key, query=scan.remote_sql)
    if scan.members and scan.relation_name and scan.actual_loops:
        told += _unread(scan, s) + (_slowest(scan, s) if s.ctx.options.timing else "")
    if scan.parent is not None and scan.parent.merge_cond and scan is scan.parent.inputs[-1]:
        if scan.actual_loops == 1 and (scan.rows or 0.0) > (scan.plan_rows or 0.0) > 0:
            told += s.phrases["end.reread"] if not scan.parent.inner_unique else ""
    return told


def _of_partitions(s: Sentence) -> str:
    node = s.act.node
    appends = [it for it in (node, *s.act.silent) if it.node_type in APPENDS and it.inputs]
    told = ""
    if removed := sum([append.subplans_removed for append in appends]):
        told += s.phrases.count("end.pruned_partition", removed)
    if any(append.facts is not None and append.facts.prunes for append in appends):
        told += s.phrases["end.prunes"]
    if node.node_type in APPENDS and _borrows_names(node, s):
        key = "end.any_names" if node.parallel_aware else "end.first_names"
        told += s.phrases.say(key, step=s.step(folded_inputs(node)[0]))
    return told


def _of_the_time(node: Node, time: float, s: Sentence) -> str:
    """Where much of the run went to work that the step's sentence does not mention."""
    if time < _LARGE_SHARE * (s.ctx.plan.execution_time or 0.0):
        return ""
    if node.workers_launched:
        return s.phrases["end.waiting"]
    if (node.relation_name or node.join_type) and not node.operation and not node.members:
        if outputs := computed(node):
            return s.phrases.say("end.computing", values=listed_outputs(outputs, s))
    return ""


def _borrows_names(append: Node, s: Sentence) -> bool:
    """EXPLAIN calls a UNION's columns after its first branch, which misleads unless it is said."""
    branches = folded_inputs(append)
    scans = [s.ctx.sole_scan(branch) for branch in branches]
    families = {family_alias(scan) for scan in scans if scan}
    if len(branches) < 2 or (len(families) == 1 and all(scans)):
        return False
    is_grouped = append.parent is not None and bool(append.parent.group_key)
    if s.ctx.quoter.lineage.names_columns_of(append) and not is_grouped:  # Keys are never renamed.
        return False
    node = append
    while not node.subplan_name and node.parent is not None and not node.parent.alias:
        node = node.parent
        if node.command:
            return False
        if node.sort_key or node.group_key or node.grouping_sets or node.conditions():
            return True
        if node.node_type in ("Aggregate", "WindowAgg") and node.output:
            return True
    return False


def _unread(folded: Node, s: Sentence) -> str:
    unread = len(folded.members) - len(read_members(folded))
    parent = folded.facts.parent if folded.facts else None
    key = "end.unread_partition" if parent and parent.partitioned else "end.unread_table"
    return s.phrases.count(key, unread) if unread else ""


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
