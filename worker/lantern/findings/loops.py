"""nested_loop_blowup and cross_join: every row of one input meets every row of the other."""

from collections.abc import Iterable, Iterator
from itertools import islice

from lantern.findings.case import Case, Suspect, Verdict
from lantern.findings.estimates import WRONG, mistake, origin
from lantern.findings.shapes import ancestors, main_scan, source_of
from lantern.findings.sides import aliases, comparison, mentioned
from lantern.findings.stakes import error_of, examined, rejected_pairs, rows_of
from lantern.findings.terms import EQUAL, Scope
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
_SPLIT = {"Semi": "exists", "Anti": "not_exists"}  # A UNION would change what these give.
_TRUTHS = (Literal("true"), Literal("false"))


def nested_loop_blowup(join: Node, case: Case) -> Verdict:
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
    pairs = case.count(compared, inner, "pair")
    text = case.say(
        "blowup.cause", step=case.step(join), pairs=pairs, kept=case.count(join.rows, join)
    )
    kind = comparison(condition, outer, inner)
    reason, advice = case.say(f"blowup.{kind}"), case.say(f"blowup.{kind}_advice")
    if kind == "either" and join.join_type != "Inner":
        advice = case.say(f"blowup.either_{_SPLIT.get(join.join_type or '', 'outer')}")
    fix: tuple[str, ...] = ()
    if kind == "equal":
        wrong = [side for side in (outer, inner) if error_of(side) >= WRONG]
        settings = case.settings()
        if settings and not settings.hash_joins:
            reason, advice = case.say("blowup.disabled"), case.say("blowup.disabled_advice")
            fix = ("SET enable_hashjoin = on",)
        elif wrong:
            reason, advice = mistake(origin(wrong[0], case), case), case.say("blowup.misled_advice")
    stake = case.stakes.own(join) + case.stakes.whole(inner)
    suspect = Suspect("nested_loop_blowup", stake, f"{text} {reason}", advice, fix, node=join)
    suspect.relation, suspect.explains = case.relation(main_scan(inner, case)), list(inner.walk())
    return suspect


def cross_joins(case: Case) -> Iterable[Verdict]:
    """The product may be cheap to make and costly to use, so light joins are looked at too."""
    loops = [it for it in case.plan.nodes if it.node_type == "Nested Loop" and not it.join_filter]
    if not loops:
        return ()
    return [_cross_join(join, case) for join in islice(filter(_is_product, loops), _MOST_PRODUCTS)]


def _is_product(join: Node) -> bool:
    if len(join.inputs) != 2 or join.inputs[1].index_cond or join.join_type != "Inner":
        return False
    if join.filter or (join.stops_early and join.rows is None):
        return False
    if min(map(rows_of, join.inputs)) < _SMALLEST_SIDE:
        return False
    return any((it.rows or rows_of(it)) >= _LARGE_PRODUCT for it in (join, *ancestors(join)))


def _cross_join(join: Node, case: Case) -> Verdict:
    outer, inner = join.inputs
    above = list(ancestors(join))
    if not _stands_alone(inner) or _are_linked(outer, inner, case) or _is_series(join, case):
        return None
    names = {"step": case.step(join), "outer": _called(outer, case), "inner": _called(inner, case)}
    if join.rows is None:
        text = case.say("cross.planned", **names)
    else:
        text = case.say("cross.measured", rows=case.count(join.rows, join), **names)
    stake = case.stakes.whole(inner) + sum(map(case.stakes.own, (join, *above)))
    suspect = Suspect("cross_join", stake, text, case.say("cross.advice"), node=join)
    suspect.relation, suspect.explains = case.relation(main_scan(inner, case)), [join, *above]
    return suspect


def _stands_alone(inner: Node) -> bool:
    """A plan without VERBOSE does not show what a function or an output takes from the loop."""
    plain = all(it.relation_name or it.index_name or it.node_type in _PLAIN for it in inner.walk())
    return inner.node_type == "Materialize" or plain


def _is_series(join: Node, case: Case) -> bool:
    """Multiplying rows by a series or a list of values is done on purpose."""
    return any(
        source_of(side, case).node_type in ("Function Scan", "Values Scan", "ProjectSet")
        for side in join.inputs
    )


def _are_linked(outer: Node, inner: Node, case: Case) -> bool:
    """By a condition anywhere in the plan, through other tables, or by equalling one value."""
    links = [link for node in case.plan.nodes for link in _links(node)]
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
        for fixed in Scope(node).read(condition).terms if own else ():
            if fixed.kind == EQUAL and fixed.value and fixed.value not in _TRUTHS:
                yield {*own, repr(fixed.value)}


def _called(side: Node, case: Case) -> str:
    source = source_of(side, case)
    if source.relation_name:
        return case.telling.names.short(source)
    return case.say("input.step", number=case.step(source))
