"""Wasteful shapes of query that a plan shows by itself, where there is no statement to rewrite."""

from lantern.advice.context import CheckContext, check
from lantern.advice.finding import CheckResult, Finding, Message
from lantern.advice.predicates import EQUAL, RANGE, ScanScope, is_subplan
from lantern.advice.proportion import Excess, asks_for_any, excesses
from lantern.advice.traversal import ancestors, main_scan, mentioned, source_of
from lantern.plan.expression import Expression, Junction, conjuncts
from lantern.plan.expression_parser import parse
from lantern.plan.tree import Node

_CODES = """aggregate_over_join count_for_exists cte_fence distinct_few_values distinct_over_join
    grouped_subquery keyset_paging latest_per_group long_list or_across_tables page_total"""
_FEW_GROUPS = 0.002

Shape = tuple[str, Message]


@check(*_CODES.split())
def shape_alone(root: Node, ctx: CheckContext) -> CheckResult:
    """Nothing proves that another form gives the same rows, so each is advised with its terms."""
    found = excesses(ctx)
    for excess in found if found and not ctx.planner.source else ():
        if shape := _SHAPES.get(excess.kind, _none)(excess.node):
            code, cause = shape
            seen, advice = excess.sentence(), Message(f"by_hand.{code}")
            return _finding(code, excess, [seen, cause], advice)
    return None


def _finding(code: str, excess: Excess, evidence: list[Message], advice: Message) -> Finding:
    node = excess.node
    return Finding(code, node, excess.impact, evidence, [advice], [], main_scan(node), node.walk())


def _none(node: Node) -> Shape | None:
    return None


def _filtered(node: Node) -> Shape | None:
    if node.cte_name:
        return "cte_fence", Message("fence.cause", name=node.cte_name)
    if node.run_condition and "rank()" in node.run_condition.replace("row_number", "rank"):
        return "latest_per_group", Message("by_hand.firsts")
    for test in conjuncts(parse(node.join_filter or node.filter or "true")):
        if not isinstance(test, Junction):
            continue
        if column := _paged_by(test, node):
            return "keyset_paging", Message("keyset.cause", column=column)
        if any(map(is_subplan, test.walk())):
            return "or_across_tables", Message("either.subquery")
        sides = [mentioned(it) for it in test.terms]
        if all(len(it) == 1 for it in sides) and len(set().union(*sides)) > 1:
            return "or_across_tables", Message("either.tables")
    return None


def _paged_by(test: Junction, scan: Node) -> str:
    """The column of `a > x OR (a = x AND ...)`, unless an index has a bound on it already."""
    scope = ScanScope(scan)

    def tested(kind: str, arm: Expression) -> set[tuple[str, str]]:
        terms = filter(None, map(scope.term, conjuncts(arm)))
        return {(it.column, repr(it.value)) for it in terms if it.kind == kind and it.is_plain}

    first, *later = test.terms
    shared = tested(RANGE, first).intersection(*(tested(EQUAL, it) for it in later))
    bounded = {it.column for it in scope.read(scan.index_cond).terms}
    return next((name for name, _ in sorted(shared) if name not in bounded), "")


def _repeats(node: Node) -> Shape | None:
    if asks_for_any(node):
        return "count_for_exists", Message("exists.cause")
    below = source_of(node.inputs[0])
    keys = node.group_key or node.inputs[0].sort_key
    is_distinct = node.node_type == "Unique" or len(node.output) <= len(node.group_key)
    if (
        is_distinct
        and below.join_type
        and len({t for it in keys for t in mentioned(parse(it))}) == 1
    ):
        return "distinct_over_join", Message("repeats.cause")
    if below.relation_name and node.rows and node.rows <= _FEW_GROUPS * (below.rows or 0):
        if is_distinct and len(keys) == 1:
            return "distinct_few_values", Message("skip.values", name=keys[0])
        if keys:
            return "latest_per_group", Message("by_hand.firsts")
    return None


def _limited(limit: Node) -> Shape | None:
    below = source_of(limit.inputs[0])
    if below.node_type == "WindowAgg" and any("count(*) OVER" in it for it in below.output):
        return "page_total", Message("total.cause")
    joined = below.inputs and source_of(below.inputs[0]).join_type in ("Left", "Right")
    if below.node_type == "Aggregate" and below.group_key and joined:
        return "aggregate_over_join", Message("grouped.limit")
    return None


def _multiplied(join: Node) -> Shape | None:
    chained = any(source_of(it).join_type for it in join.inputs)
    grouped = any(it.node_type == "Aggregate" and it.group_key for it in ancestors(join))
    return ("aggregate_over_join", Message("grouped.fanout")) if chained and grouped else None


def _unmatched(join: Node) -> Shape | None:
    larger = max(join.inputs, key=lambda it: sum(node.rows or 0 for node in it.walk()))
    source = source_of(larger)
    source = source_of(source.inputs[0]) if source.node_type == "Subquery Scan" else source
    if source.node_type == "Aggregate" and source.group_key:
        return "grouped_subquery", Message("by_hand.groups", step=source)
    return None


def _searches(scan: Node) -> Shape | None:
    return "long_list", Message("by_hand.sides")


_SHAPES = {
    "pairs": _filtered,
    "filtered": _filtered,
    "repeats": _repeats,
    "limit": _limited,
    "multiplied": _multiplied,
    "unmatched": _unmatched,
    "searches": _searches,
}
