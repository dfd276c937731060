"""nested_loop_blowup and cross_join: every row of one input meets every row of the other."""

from collections.abc import Iterable, Iterator
from itertools import islice

from msgspec.structs import replace

from lantern.advice.context import CheckContext, check, counted
from lantern.advice.finding import CheckResult, Finding, Fix, Message, Setting
from lantern.advice.predicates import EQUAL, ScanScope
from lantern.advice.statistics import mistake, origin
from lantern.advice.traversal import aliases, ancestors, comparison, main_scan, mentioned, source_of
from lantern.plan.counters import WRONG, error_of, examined, rejected_pairs, rows_of
from lantern.plan.expression import Literal, conjuncts
from lantern.plan.expression_parser import parse
from lantern.plan.partitions import family_alias
from lantern.plan.tree import Node

_MANY_PAIRS = 150_000
_REJECTED_FOR_EACH = 20
_LARGE_PRODUCT = 100_000
_SMALLEST_SIDE = 10  # Pairing with a handful of rows is usually meant, and costs little.
_MOST_PRODUCTS = 4  # Each one means reading every condition in the plan.
_PLAIN = ("CTE Scan", "Hash", "Hash Join", "Append")
# A UNION would change what these give.
_SPLIT = {"Semi": "blowup.advice.either_exists", "Anti": "blowup.advice.either_not_exists"}
_TRUTHS = (Literal("true"), Literal("false"))


@check(
    "nested_loop_blowup",
    on=["Nested Loop"],
    supersedes=[
        "heap_fetches",
        "sort_spill",
        "sort_inside_aggregate",
        "hash_join_spill",
        "hash_aggregate_spill",
        "workers_not_launched",
    ],
)
def nested_loop_blowup(join: Node, ctx: CheckContext) -> CheckResult:
    if len(join.inputs) != 2 or join.rows is None:
        return None
    outer, inner = join.inputs
    condition, rejected = join.join_filter, rejected_pairs(join)
    if condition and not rejected and join.join_type == "Inner":
        rejected = (inner.rows or 0) - join.rows  # Before version 9.2, EXPLAIN did not count them.
    if inner.node_type == "Seq Scan" and inner.removed > rejected:
        condition, rejected = inner.filter, inner.removed
    if not condition or rejected < max(_MANY_PAIRS, _REJECTED_FOR_EACH * (join.rows or 0)):
        return None
    if rejected < _SMALLEST_SIDE * max(
        outer.rows or 0, examined(inner) / (inner.actual_loops or 1)
    ):
        return None
    compared = (inner.rows or 0) if condition is join.join_filter else examined(inner)
    pairs, kept = counted(compared, inner, "count.pair"), counted(join.rows, join)
    seen = Message("blowup.cause", step=join, pairs=pairs, kept=kept)
    kind = comparison(condition, outer, inner)
    reason, advice = Message(f"blowup.reason.{kind}"), f"blowup.advice.{kind}"
    if kind == "either" and join.join_type != "Inner":
        advice = _SPLIT.get(join.join_type or "", "blowup.advice.either_outer")
    fixes: list[Fix] = []
    if kind == "equal":
        wrong = [side for side in (outer, inner) if error_of(side) >= WRONG]
        if (settings := ctx.settings()) and not settings.hash_joins:
            reason, advice = Message("blowup.reason.disabled"), "blowup.advice.disabled"
            fixes = [Setting("enable_hashjoin", "on")]
        elif wrong:
            reason, advice = mistake(origin(wrong[0], ctx), ctx), "blowup.advice.misled"
    impact, evidence = ctx.time.own(join) + ctx.time.whole(inner), [seen, reason]
    finding = Finding("nested_loop_blowup", join, impact, evidence, [Message(advice)], fixes)
    return replace(finding, table=main_scan(inner), explains=inner.walk())


@check("cross_join", supersedes=["misled_loop", "rewritable"], unmeasured=True)
def cross_joins(root: Node, ctx: CheckContext) -> Iterable[CheckResult]:
    """The product may be cheap to make and costly to use, so light joins are looked at too."""
    loops = [it for it in ctx.plan.nodes if it.node_type == "Nested Loop" and not it.join_filter]
    return [_cross_join(join, ctx) for join in islice(filter(_is_product, loops), _MOST_PRODUCTS)]


def _is_product(join: Node) -> bool:
    if len(join.inputs) != 2 or join.inputs[1].index_cond or join.join_type != "Inner":
        return False
    if join.filter or (join.stops_early and join.rows is None):
        return False
    if min(map(rows_of, join.inputs)) < _SMALLEST_SIDE:
        return False
    return any((it.rows or rows_of(it)) >= _LARGE_PRODUCT for it in (join, *ancestors(join)))


def _cross_join(join: Node, ctx: CheckContext) -> CheckResult:
    outer, inner = join.inputs
    above = list(ancestors(join))
    if not _stands_alone(inner) or _are_linked(outer, inner, ctx) or _is_series(join):
        return None
    key = "cross.planned" if join.rows is None else "cross.measured"
    rows = counted(join.rows or 0, join)
    seen = Message(key, step=join, outer=source_of(outer), inner=source_of(inner), rows=rows)
    impact = ctx.time.whole(inner) + sum(map(ctx.time.own, (join, *above)))
    advice = [Message("cross.advice")]
    return Finding("cross_join", join, impact, [seen], advice, [], main_scan(inner), [join, *above])


def _stands_alone(inner: Node) -> bool:
    """A plan without VERBOSE does not show what a function or an output takes from the loop."""
    plain = all(it.relation_name or it.index_name or it.node_type in _PLAIN for it in inner.walk())
    return inner.node_type == "Materialize" or plain


def _is_series(join: Node) -> bool:
    """Multiplying rows by a series or a list of values is done on purpose."""
    return any(
        source_of(side).node_type in ("Function Scan", "Values Scan", "ProjectSet")
        for side in join.inputs
    )


def _are_linked(outer: Node, inner: Node, ctx: CheckContext) -> bool:
    """By a condition anywhere in the plan, through other tables, or by equalling one value."""
    links = [link for node in ctx.plan.nodes for link in _links(node)]
    reached, goal = aliases(outer), aliases(inner)
    while touching := [link for link in links if link & reached and link - reached]:
        reached = reached.union(*touching)
    return bool(reached & goal)


def _links(node: Node) -> Iterator[set[str]]:
    own = {node.alias, family_alias(node)} if node.alias else set()
    for condition in node.conditions():
        for term in conjuncts(parse(condition)):
            yield (mentioned(term) | own) - {""}
        # From a.x = b.x AND a.x = 5, the planner keeps only a.x = 5 and b.x = 5.
        for fixed in ScanScope(node).read(condition).terms if own else ():
            if fixed.kind == EQUAL and fixed.value and fixed.value not in _TRUTHS:
                yield {*own, repr(fixed.value)}
