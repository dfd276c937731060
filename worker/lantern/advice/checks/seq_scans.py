"""Tables that were read whole for the sake of a few of their rows."""

import re

from lantern.advice.context import CheckContext, check, counted
from lantern.advice.deparse import TEXT_TYPES, deparse, is_fit_for_index
from lantern.advice.finding import CheckResult, Finding, Inconclusive, Message
from lantern.advice.indexes import IndexAdvisor
from lantern.advice.missing_index import FEW, FilteredScan, discards, examined_to_keep, missing
from lantern.advice.non_sargable import defeated, unfit_form
from lantern.advice.predicates import EQUAL, RANGE, Predicates, ScanScope, Term
from lantern.advice.proportion import is_slow_for_its_rows
from lantern.advice.statistics import ESTIMATE_CODES
from lantern.advice.traversal import source_of
from lantern.plan.counters import examined, rows_of
from lantern.plan.expression import Call, Cast, Column, Expression, Literal, Operation, conjuncts
from lantern.plan.expression_parser import parse
from lantern.plan.operators import JOINS
from lantern.plan.tree import Node

_CODES = ("missing_index", "index_defeated", *ESTIMATE_CODES)
_MANY_ROWS = 20_000
_SMALL_TABLE = 500  # A few pages, which an index would not beat however often they are read.
_FEW_IN_RANGE = 0.01  # Stricter than for an equality, since the next query's range may be wider.
_FEW_WITH_INDEX = 0.06  # The index is there already, so using it costs nothing.
_ASSUMED = 0.005  # By the planner, for an equality that it knows nothing about.
_FEW_ESTIMATED = 0.002
_FEW_TO_LOOK_UP = 0.002
# A quick look for an expression on the left of a comparison, to spare most filters the parser.
_WRAPPED = re.compile(r"\)(?:::[\w ]+)? (?:=|[<>]=?) ")
# The joins that need not give every row of their outer, and of their inner input.
_MAY_SEARCH = (
    ("Inner", "Semi", "Right", "Right Semi", "Right Anti"),
    ("Inner", "Semi", "Left", "Anti"),
)


@check(*_CODES, on=["Seq Scan"], supersedes=["joined_scan"], unmeasured=True)
def filtered_scan(scan: Node, ctx: CheckContext) -> CheckResult:
    if not scan.filter:
        return None
    share = _kept(scan, ctx) if ctx.plan.analyzed else _expected(scan, scan.filter, ctx)
    few = FEW if " = " in scan.filter or " IS " in scan.filter else _FEW_IN_RANGE
    if share is None or (share > few and not _WRAPPED.search(scan.filter)):
        return None
    advisor = IndexAdvisor(scan, ctx.table(scan), ctx)
    if ctx.plan.analyzed:
        seen = examined_to_keep(scan, "search.examined")
    else:
        seen = Message("search.expected" if share <= few else "search.whole", step=scan, table=scan)
    filtered = FilteredScan(advisor, ctx.time.own(scan), seen, [scan])
    if advisor.forbids(scan.filter):
        return Inconclusive(filtered.impact)
    predicates = advisor.scope.read(scan.filter)
    # Unmeasured, only an equality can be counted on to keep few rows.
    sure = ctx.plan.analyzed or share <= few or all(it.kind == EQUAL for it in predicates.terms)
    finding = defeated(filtered, predicates) if sure else None
    if finding or share > few:
        return finding
    return (
        missing(filtered, predicates)
        or unfit_form(filtered, predicates)
        or Inconclusive(filtered.impact)
    )


def _kept(scan: Node, ctx: CheckContext) -> float | None:
    wasteful = discards(scan, ctx, _MANY_ROWS, _SMALL_TABLE, _FEW_WITH_INDEX)
    return (scan.rows or 0) / examined(scan) if wasteful else None


def _expected(scan: Node, condition: str, ctx: CheckContext) -> float | None:
    """The share that the planner expects to keep; or all, if that is a guess or not very small."""
    part = max(scan.members, key=lambda it: it.total_cost or 0) if scan.members else scan
    # Reading a row costs at least 0.01, so the cost says how large the table can be.
    most, rows = (part.total_cost or 0) * 100, rows_of(part)
    if scan.stops_early or most < 5 * _MANY_ROWS or rows > most * _ASSUMED:
        return None
    if rows > most * _FEW_ESTIMATED / 2 and not _WRAPPED.search(condition):
        return None
    table = ctx.stored_table(part)
    if table is None or table.rows is None or table.rows < _MANY_ROWS:
        return None
    rows = max([rows, *(it.rows for it in ctx.learned if part in it.scans)])
    terms = ScanScope(scan, table).read(condition).terms
    known = all(term.is_plain for term in terms) and rows <= _FEW_ESTIMATED * table.rows
    return rows / table.rows if known else 1


@check(*_CODES, on=["Aggregate"])
def extreme_value(aggregate: Node, ctx: CheckContext) -> CheckResult:
    """A whole table was read for the min or max of a column, which an index has at its ends."""
    if aggregate.strategy != "Plain" or not aggregate.output or len(aggregate.inputs) != 1:
        return None
    if not all(it.startswith(("min(", "max(", "PARTIAL m")) for it in aggregate.output):
        return None
    scan = source_of(aggregate.inputs[0])
    if scan.node_type != "Seq Scan" or not scan.rows or examined(scan) < 5 * _MANY_ROWS:
        return None
    calls = [parse(it) for it in aggregate.output]
    names = {_extreme_of(call) for call in calls}
    if len(names) != 1 or not (name := names.pop()):
        return None
    tests = ScanScope(scan).read(scan.filter)
    if tests.others or tests.choices or any(it.kind != EQUAL for it in tests.terms):
        return None
    impact = ctx.time.whole(aggregate)
    advisor = IndexAdvisor(scan, ctx.table(scan), ctx)
    if advisor.forbids(aggregate.output[0]) or advisor.forbids(scan.filter):
        return Inconclusive(impact)
    predicates = advisor.scope.read(scan.filter)
    seen = Message("search.extreme", step=scan, rows=counted(examined(scan), scan), column=name)
    filtered = FilteredScan(advisor, impact, seen, [scan, aggregate])
    column = Column("", name)
    predicates.terms.append(Term(RANGE, name, column, None, column))
    return missing(filtered, predicates)


def _extreme_of(output: Expression) -> str:
    match output:
        case Call("min" | "max", [Column(_, name)]):
            return name
    return ""


@check(*_CODES, on=JOINS, supersedes=["extreme_value", "key_order", "lossy_bitmap", "dead_entries"])
def joined_scan(join: Node, ctx: CheckContext) -> CheckResult:
    """A few rows are joined to a whole table, where they could have been looked up in it."""
    condition = join.hash_cond or join.merge_cond or join.join_filter
    if not condition or join.rows is None or len(join.inputs) != 2:
        return None
    for side, (big, small) in enumerate((join.inputs, join.inputs[::-1])):
        if (big.rows or 0) < 2 * _MANY_ROWS or join.rows > FEW * (big.rows or 0):
            continue
        scan = source_of(big)
        few = rows_of(small) <= _FEW_TO_LOOK_UP * rows_of(scan)
        if few and scan.node_type == "Seq Scan" and join.join_type in _MAY_SEARCH[side]:
            impact = ctx.time.whole(big) + ctx.time.own(join)
            read, rows = counted(examined(scan), scan), counted(rows_of(small), small)
            seen = Message(
                "search.joined", step=scan, examined=read, table=scan, join=join, rows=rows
            )
            advisor = IndexAdvisor(scan, ctx.table(scan), ctx)
            if advisor.forbids(condition):
                return Inconclusive(impact)
            filtered = FilteredScan(advisor, impact, seen, [join, *big.walk(), scan])
            terms = [it for it in advisor.scope.read(condition).terms if it.kind == EQUAL]
            predicates = Predicates(terms, [], [])
            return defeated(filtered, predicates) or missing(filtered, predicates)
    return None


@check("index_defeated", on=["Seq Scan"])
def unindexable_test(scan: Node, ctx: CheckContext) -> CheckResult:
    """The only test is one that no index can serve as it is written."""
    if not scan.filter or (
        not discards(scan, ctx, _MANY_ROWS, _SMALL_TABLE, FEW)
        and not (scan.removed and is_slow_for_its_rows(scan, ctx))
    ):
        return None
    scope = ScanScope(scan)
    for test in conjuncts(parse(scan.filter)):
        key = test.left if isinstance(test, Operation) and scope.is_own(test.left) else None
        match key:
            case Call(name, [_, Literal()]) if name.endswith("similarity"):
                kind = "similarity"
            case Call("to_tsvector", [_]):
                kind = "configuration"
            case Cast(Operation(_, "->>" | "#>>"), type) if type not in TEXT_TYPES:
                kind = "parsed"
            case Call(
                "sqrt"
                | "acos"
                | "asin"
                | "abs"
                | "power"
                | "pow"
                | "st_distance"
                | "earth_distance"
            ) if not is_fit_for_index(key):
                kind = "distance"
            case _:
                continue
        evidence = [
            examined_to_keep(scan, "search.examined"),
            Message(f"unindexable.{kind}", key=deparse(key)),
        ]
        return Finding(
            "index_defeated",
            scan,
            ctx.time.own(scan),
            evidence,
            [Message(f"unindexable.{kind}_advice")],
            [],
            scan,
            [scan],
        )
    return None
