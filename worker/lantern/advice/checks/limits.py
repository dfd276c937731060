"""Many rows were handled for the sake of the few that a LIMIT keeps."""

from lantern.advice.context import CheckContext, check, counted
from lantern.advice.deparse import TEXT_TYPES
from lantern.advice.finding import CheckResult, Count, Finding, Inconclusive, Message
from lantern.advice.indexes import IndexAdvisor, IndexCandidate
from lantern.advice.predicates import EQUAL, ScanScope, condition_of
from lantern.advice.traversal import Ordering, main_scan, ordering
from lantern.plan.counters import examined, rows_of, runs
from lantern.plan.expression import Column, Operation
from lantern.plan.expression_parser import parse
from lantern.plan.operators import APPENDS, GATHERS
from lantern.plan.partitions import folded_inputs
from lantern.plan.tree import Node

_MANY_SKIPPED = 10_000
_MANY_SORTED = 20_000
_FOR_EACH_KEPT = 50
_LEADS_TO_SORT = ("Result", "LockRows", "Subquery Scan", *GATHERS, *APPENDS)
_DISTANCES = {
    "<->": "l2",
    "<=>": "cosine",
    "<#>": "ip",
}  # As pgvector's operator classes have them.
_KEEPS_ROWS = ("Result", "Hash", "Materialize", "Nested Loop", "Hash Join", "Merge Join")


@check("large_offset", on=["Limit"], supersedes=["sort_for_limit"], unmeasured=True)
def large_offset(limit: Node, ctx: CheckContext) -> CheckResult:
    if not limit.inputs or (limit.facts is not None and limit.facts.offset is None):
        return None
    skipped, kept = _skipped(limit), rows_of(limit)
    if skipped < max(ctx.time.many(_MANY_SKIPPED, ctx.time.whole(limit)), 10 * kept):
        return None
    streamed = _streamed(limit)
    if any(map(_sorts_by_an_aggregate, streamed)):
        return None  # Every group has to be worked out, whichever page is wanted.
    key = "offset.measured" if ctx.plan.analyzed else "offset.planned"
    seen = Message(key, step=limit, skipped=skipped, kept=float(kept))
    impact = sum(map(ctx.time.own, streamed)) * skipped / (skipped + kept)
    advice = [Message("offset.advice")]
    return Finding("large_offset", limit, impact, [seen], advice, [], main_scan(limit), streamed)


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


@check("sort_for_limit", on=["Limit"], supersedes=["filtered_scan", "table_bloat"], unmeasured=True)
def sort_for_limit(limit: Node, ctx: CheckContext) -> CheckResult:
    sort = _sort_under(limit)
    if sort is None or not sort.inputs or not limit.inputs:
        return None
    source = sort.inputs[0]
    wanted = rows_of(limit.inputs[0] if ctx.plan.analyzed else limit)
    sorted_rows = source.rows if source.rows is not None else rows_of(source)
    if sorted_rows < _MANY_SORTED or rows_of(source) < _FOR_EACH_KEPT * max(wanted, 5):
        return None
    scan, order = _ordered_scan(sort)
    # If few of the table's rows reach the sort, walking an index might take as long to find them.
    if scan is None or rows_of(source) < 0.1 * rows_of(scan):
        return None
    impact = ctx.time.whole(sort)
    advisor = IndexAdvisor(scan, ctx.table(scan), ctx)
    condition = condition_of(scan)
    if advisor.forbids(condition) or not advisor.can_order(order):
        return Inconclusive(impact)
    equalities = [it for it in advisor.scope.read(condition).terms if it.kind == EQUAL]
    candidate = advisor.candidate(equalities, order) or IndexCandidate([], [], order=order)
    if (
        not candidate.order
        or advisor.has(candidate)
        or (not ctx.plan.analyzed and not advisor.table)
    ):
        return None
    if scan.rows is not None and not equalities and scan.rows < 0.05 * examined(scan):
        return None
    keys, kept = [key.column for key in order], Count(wanted * runs(limit), "count.first")
    key = "top.measured" if ctx.plan.analyzed else "top.planned"
    seen = Message(key, step=sort, rows=counted(sorted_rows, source), kept=kept)
    cause = Message("top.none" if advisor.table else "top.unused", table=scan, keys=keys)
    fixes = advisor.fixes(candidate)
    advice = [Message("top.advice" if fixes else "index.no_target", keys=keys)]
    return Finding(
        "sort_for_limit", sort, impact, [seen, cause], advice, fixes, scan, [scan, *sort.walk()]
    )


def _sort_under(limit: Node) -> Node | None:
    if limit.facts is not None and limit.facts.limit is None:
        return None
    node = limit
    while node is limit or (node.node_type in _LEADS_TO_SORT and not node.filter):
        inputs = folded_inputs(node)
        if len(inputs) != 1:
            return None
        node = inputs[0]
    # Only a run shows how many rows an incremental sort takes before it can stop.
    measured = node.node_type == "Incremental Sort" and node.actual_loops is not None
    return node if measured or node.node_type == "Sort" else None


def _ordered_scan(sort: Node) -> tuple[Node | None, list[Ordering]]:
    """The scan with all the sort's keys, if its rows could be passed up as they are read."""
    pending = list(sort.inputs)
    for node in pending:
        if node.relation_name and node.node_type != "Foreign Scan":
            if order := ordering(sort, ScanScope(node)):
                return node, order
        elif node.node_type in (*_KEEPS_ROWS, *GATHERS):
            pending += _leading_inputs(node)
        elif node.node_type in APPENDS and len(inputs := folded_inputs(node)) == 1:
            pending += inputs
    return None, []


def _leading_inputs(node: Node) -> tuple[Node, ...]:
    """The inputs of a join that could be made its outer side."""
    if node.join_type in (None, "Inner"):
        return node.inputs
    if node.join_type == "Full":
        return ()
    return node.inputs[1:] if (node.join_type or "").startswith("Right") else node.inputs[:1]


@check("sort_for_limit", on=["Limit"], unmeasured=True)
def nearest_neighbours(limit: Node, ctx: CheckContext) -> CheckResult:
    """Every row's distance from one value was worked out, to keep the nearest few."""
    sort = _sort_under(limit)
    scan = main_scan(sort) if sort else None
    if not sort or not scan or rows_of(scan) < _MANY_SORTED or not sort.sort_key:
        return None
    advisor = IndexAdvisor(scan, None, ctx)
    match parse(sort.sort_key[0]):
        case Operation(Column() as key, "<->" | "<=>" | "<#>" as operator, value) if (
            advisor.scope.owns(key) and advisor.scope.is_given(value)
        ):
            advisor = IndexAdvisor(scan, ctx.table(scan), ctx)
        case _:
            return None
    column = advisor.column(key.name)
    if column is None:
        return None
    seen = Message("nearest.cause", step=sort, column=key.name)
    finding = Finding(
        "sort_for_limit", sort, ctx.time.whole(sort), [seen], [], [], scan, sort.walk()
    )
    if (type := column.type.rpartition(".")[2]) in ("vector", "halfvec"):
        operators = f"{type}_{_DISTANCES[operator]}_ops"
        finding.advice = [Message("nearest.approximate", column=key.name, operators=operators)]
        return finding
    is_text = column.type in TEXT_TYPES
    finding.fixes = advisor.fixes(
        IndexCandidate([], [key.name + " gist_trgm_ops" * is_text], "gist")
    )
    finding.advice = [Message("nearest.advice")]
    return finding


@check("random_order", on=["Sort"], supersedes=["sort_spill"], unmeasured=True)
def random_order(sort: Node, ctx: CheckContext) -> CheckResult:
    source = sort.inputs[0] if sort.inputs else sort
    if (
        not sort.stops_early
        or sort.sort_key[:1] != ("(random())",)
        or rows_of(source) < _MANY_SORTED
    ):
        return None
    seen = Message("shuffle.cause", step=sort)
    return Finding(
        "random_order",
        sort,
        ctx.time.whole(sort),
        [seen],
        [Message("shuffle.advice")],
        [],
        main_scan(sort),
        sort.walk(),
    )
