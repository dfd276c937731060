"""large_offset and sort_for_limit: many rows handled for the sake of a few."""

from lantern.findings.case import Case, Doubt, Suspect, Verdict
from lantern.findings.indexes import Design, Indexer
from lantern.findings.shapes import GATHERS, Ordering, folded_inputs, main_scan, ordering
from lantern.findings.stakes import examined, rows_of, runs
from lantern.findings.terms import EQUAL, Scope, condition_of
from lantern.plan.operators import APPENDS
from lantern.plan.tree import Node

_MANY_SKIPPED = 10_000
_MANY_SORTED = 20_000
_FOR_EACH_KEPT = 50
_LEADS_TO_SORT = ("Result", "LockRows", "Subquery Scan", *GATHERS, *APPENDS)
_KEEPS_ROWS = ("Result", "Hash", "Materialize", "Nested Loop", "Hash Join", "Merge Join")


def large_offset(limit: Node, case: Case) -> Verdict:
    if not limit.inputs or (limit.facts is not None and limit.facts.offset is None):
        return None
    skipped, kept = _skipped(limit), rows_of(limit)
    if skipped < max(case.stakes.many(_MANY_SKIPPED, case.stakes.whole(limit)), 10 * kept):
        return None
    streamed = _streamed(limit)
    if any(map(_sorts_by_an_aggregate, streamed)):
        return None  # Every group has to be worked out, whichever page is wanted.
    text = case.say(
        "offset.measured" if case.plan.analyzed else "offset.planned",
        step=case.step(limit),
        skipped=skipped,
        kept=float(kept),
    )
    stake = sum(map(case.stakes.own, streamed)) * skipped / (skipped + kept)
    suspect = Suspect("large_offset", stake, text, case.say("offset.advice"), node=limit)
    suspect.relation, suspect.explains = case.relation(main_scan(limit, case)), streamed
    return suspect


def _sorts_by_an_aggregate(node: Node) -> bool:
    if node.node_type != "Sort" or not node.inputs or not node.sort_key:
        return False
    groups = node.inputs[0].group_key
    return bool(groups) and not any(key in node.sort_key[0] for key in groups)


def _skipped(limit: Node) -> float:
    if limit.rows is not None:
        return ((limit.inputs[0].rows or 0) - limit.rows) / runs(limit)
    offset = (limit.facts.offset if limit.facts else None) or ""
    return min(float(offset), rows_of(limit.inputs[0])) if offset.isdecimal() else 0


def _streamed(limit: Node) -> list[Node]:
    """The nodes that would do less if fewer rows were asked of them."""
    nodes = [limit]
    for node in nodes:
        if node.node_type == "Sort" and node.inputs and node.inputs[0].relation_name:
            nodes.append(node.inputs[0])  # The scan could start at the page's first key.
        elif node.node_type != "Sort":
            blocking = (
                it for it in node.inputs if it.node_type == "Hash" or it.strategy == "Hashed"
            )
            nodes += set(node.inputs).difference(blocking)
        nodes += [it for it in node.subplans if it.parent_relationship == "SubPlan"]
    return nodes


def sort_for_limit(limit: Node, case: Case) -> Verdict:
    sort = _sort_under(limit, case)
    if sort is None or not sort.inputs or not limit.inputs:
        return None
    source = sort.inputs[0]
    wanted = rows_of(limit.inputs[0] if case.plan.analyzed else limit)
    sorted_rows = source.rows if source.rows is not None else rows_of(source)
    if sorted_rows < _MANY_SORTED or rows_of(source) < _FOR_EACH_KEPT * max(wanted, 5):
        return None
    scan, order = _ordered_scan(sort, case)
    # If few of the table's rows reach the sort, walking an index might take as long to find them.
    if scan is None or rows_of(source) < 0.1 * rows_of(scan):
        return None
    stake = case.stakes.whole(sort)
    indexer = Indexer(scan, case.table(scan), case)
    condition = condition_of(scan)
    if indexer.forbids(condition) or not indexer.can_order(order):
        return Doubt(stake)
    equalities = [it for it in indexer.scope.read(condition).terms if it.kind == EQUAL]
    design = indexer.design(equalities, order) or Design([], [], order=order)
    if not design.order or indexer.has(design) or (not case.plan.analyzed and not indexer.table):
        return None
    if scan.rows is not None and not equalities and scan.rows < 0.05 * examined(scan):
        return None
    keys = case.phrases.series([key.column for key in order])
    told = case.say(
        "top.measured" if case.plan.analyzed else "top.planned",
        step=case.step(sort),
        rows=case.count(sorted_rows, source),
        kept=case.phrases.count("count.first", wanted * runs(limit)),
    )
    cause = case.say(
        "top.none" if indexer.table else "top.unused", table=case.name(scan), keys=keys
    )
    fix = indexer.statements(design)
    advice = f"{case.say('top.advice')} {indexer.price()}"
    if not fix:
        advice = case.say("index.no_target", keys=keys)
    relation, explains = case.relation(scan), [sort, scan, *sort.walk()]
    return Suspect(
        "sort_for_limit", stake, f"{told} {cause}", advice, fix, "", relation, sort, explains
    )


def _sort_under(limit: Node, case: Case) -> Node | None:
    if limit.facts is not None and limit.facts.limit is None:
        return None
    node = limit
    while node is limit or (node.node_type in _LEADS_TO_SORT and not node.filter):
        inputs = folded_inputs(node, case)
        if len(inputs) != 1:
            return None
        node = inputs[0]
    # Only a run shows how many rows an incremental sort takes before it can stop.
    measured = node.node_type == "Incremental Sort" and case.plan.analyzed
    return node if measured or node.node_type == "Sort" else None


def _ordered_scan(sort: Node, case: Case) -> tuple[Node | None, list[Ordering]]:
    """The scan with all the sort's keys, if its rows could be passed up as they are read."""
    pending = list(sort.inputs)
    for node in pending:
        if node.relation_name and node.node_type != "Foreign Scan":
            if order := ordering(sort, Scope(node)):
                return node, order
        elif node.node_type in (*_KEEPS_ROWS, *GATHERS):
            pending += _leading_inputs(node)
        elif node.node_type in APPENDS and len(inputs := folded_inputs(node, case)) == 1:
            pending += inputs
    return None, []


def _leading_inputs(node: Node) -> tuple[Node, ...]:
    """The inputs of a join that could be made its outer side."""
    if node.join_type in (None, "Inner"):
        return node.inputs
    if node.join_type == "Full":
        return ()
    return node.inputs[1:] if (node.join_type or "").startswith("Right") else node.inputs[:1]
