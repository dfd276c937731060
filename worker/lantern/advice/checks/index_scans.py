"""An index was used, but did not lead straight to the rows."""

from lantern.advice.context import CheckContext, check
from lantern.advice.deparse import deparse
from lantern.advice.finding import CheckResult, Finding, Inconclusive, Message
from lantern.advice.indexes import IndexAdvisor, is_usable, purpose
from lantern.advice.missing_index import (
    FilteredScan,
    discards,
    examined_to_keep,
    is_selective,
    missing,
)
from lantern.advice.non_sargable import defeated
from lantern.advice.predicates import EQUAL, LIST, RANGE, ScanScope, Term
from lantern.advice.proportion import is_slow_for_its_rows
from lantern.advice.statistics import ESTIMATE_CODES, wrong_index
from lantern.advice.traversal import Ordering, consumer_of, ordering
from lantern.database.catalog import Index
from lantern.plan.counters import WRONG, error_of, examined
from lantern.plan.early_stop import LIMIT
from lantern.plan.tree import Node

_INDEX_SCANS = ("Index Scan", "Index Only Scan", "Bitmap Heap Scan")
_CODES = ("index_filter", "missing_index", "index_defeated", *ESTIMATE_CODES)
_MANY_ROWS = 10_000
_NOTICEABLE_MILLISECONDS = 10
_EACH_RUN = 30
_FEW = 0.05
# No counter shows the entries that were passed over. But a search that goes straight to its rows
# costs little more than their pages.
_COST_OF_MANY_ENTRIES, _MOST_COST_A_ROW = 500, 10
_MILLISECONDS_OF_MANY_ENTRIES = 0.25


@check(*_CODES, on=_INDEX_SCANS, supersedes=["repeated_subplan"])
def index_filter(scan: Node, ctx: CheckContext) -> CheckResult:
    """The index led to many rows, and a filter then threw most of them away."""
    if not scan.filter or not discards(scan, ctx, _MANY_ROWS, _EACH_RUN, _FEW):
        return None
    impact = ctx.time.whole(scan) - sum(map(ctx.time.whole, scan.subplans))
    found = scan.index_cond or scan.recheck_cond
    advisor = IndexAdvisor(scan, ctx.table(scan), ctx)
    if advisor.forbids(scan.filter) or advisor.forbids(found):
        return Inconclusive(impact)
    used = advisor.used()
    filtered = FilteredScan(advisor, impact, examined_to_keep(scan, "filter.examined"), [scan])
    predicates = advisor.scope.read(scan.filter)
    if finding := defeated(filtered, predicates, used):
        return finding
    rivals = [it for term in predicates.terms for it in advisor.leading(term) if is_usable(it)]
    if found and rivals and (stale := wrong_index(scan, found, ctx)):
        return filtered.finding(stale.code, stale.evidence[0], stale.advice, stale.fixes)
    candidate = advisor.candidate(
        predicates.terms, _order(advisor, used), advisor.scope.read(found).terms
    )
    alone = advisor.candidate(predicates.terms)
    if candidate is None or alone is None or not is_selective(alone, predicates, advisor):
        return Inconclusive(impact)
    if advisor.has(candidate):
        wrong = not 1 / WRONG < error_of(scan) < WRONG
        return (wrong and filtered.passed_over()) or Inconclusive(impact)
    keys = [deparse(term.key) for term in alone.terms]
    cause = Message("filter.after" if found else "filter.whole_index", keys=keys)
    advice = Message("filter.keeps_order" if candidate.order else "filter.purpose")
    return filtered.with_indexes("index_filter", cause, [advice], candidate)


def _order(advisor: IndexAdvisor, used: Index | None) -> list[Ordering]:
    """The order that the query wants the rows in, which the new index should give too."""
    scan = advisor.scan
    consumer = consumer_of(scan)
    if consumer is not None and consumer.node_type == "Sort":
        return ordering(consumer, advisor.scope)
    if used is None or used.method != "btree" or scan.stops_early != LIMIT:
        return []
    return advisor.order_of(used)


@check(*_CODES, on=_INDEX_SCANS, supersedes=["index_filter"], unmeasured=True)
def key_order(scan: Node, ctx: CheckContext) -> CheckResult:
    """The index has the tested columns, but in an order that hardly narrows the search."""
    search = scan.inputs[0] if scan.inputs else scan
    if not search.index_cond or search.members or not _is_long(search, ctx):
        return None
    impact, advisor = ctx.time.own(search), IndexAdvisor(scan, ctx.table(scan), ctx)
    used = advisor.used()
    if used is None or used.name is None or advisor.forbids(search.index_cond):
        return Inconclusive(impact)
    predicates = advisor.scope.read(search.index_cond)
    late = _tested_late(predicates.terms, used, advisor)
    if used.method != "btree" or predicates.others or not late:
        return None
    if len(late) == len(predicates.terms):
        first = advisor.order_of(used)[0].column
        seen = Message("search.second_key", step=scan, index=used.name, first=first)
        return missing(FilteredScan(advisor, impact, seen, [search]), predicates) or Inconclusive(
            impact
        )
    candidate = advisor.candidate(predicates.terms)
    rivals = filter(is_usable, advisor.indexes)
    if candidate is None or not all(_tested_late(predicates.terms, it, advisor) for it in rivals):
        return Inconclusive(impact)
    if not any(term.kind in (EQUAL, LIST) for term in late):
        return Inconclusive(impact)  # Of two ranges, one comes late in any order.
    seen = Message("filter.key_order", step=scan, index=used.name)
    cause = Message("filter.late", keys=list(dict.fromkeys(deparse(term.key) for term in late)))
    advice = purpose(candidate) or [Message("filter.purpose")]
    return FilteredScan(advisor, impact, seen, [search]).with_indexes(
        "index_filter", cause, advice, candidate
    )


def _is_long(search: Node, ctx: CheckContext) -> bool:
    loops = search.actual_loops or 1
    rows = max(search.plan_rows or 0, examined(search) / loops)
    if (search.total_cost or 0) < _COST_OF_MANY_ENTRIES + _MOST_COST_A_ROW * rows:
        return False
    if ctx.time.timed:
        return ctx.time.own(search) >= _MILLISECONDS_OF_MANY_ENTRIES * loops
    return not search.stops_early and search.actual_loops != 0


def _tested_late(terms: list[Term], index: Index, advisor: IndexAdvisor) -> list[Term]:
    """A B-tree is narrowed by its leading equalities, and by one more column after them."""
    for position in range(len(index.keys)):
        served = [term for term in terms if advisor.starts_with(index, term, position)]
        terms = [term for term in terms if term not in served]
        if not any(term.kind in (EQUAL, LIST) for term in served):
            break
    return terms


@check("index_filter", on=["Index Scan", "Index Only Scan"])
def between_columns(scan: Node, ctx: CheckContext) -> CheckResult:
    """A value is looked for between two columns, and a B-tree can start from only one of them."""
    if ctx.time.own(scan) < _NOTICEABLE_MILLISECONDS or not is_slow_for_its_rows(scan, ctx):
        return None
    terms = ScanScope(scan).read(scan.index_cond).terms
    if len(terms) != 2 or {it.kind for it in terms} != {RANGE} or terms[0].value != terms[1].value:
        return None
    first, second = (it.column for it in terms)
    if first == second:
        return None
    seen = Message("filter.between", step=scan, first=first, second=second)
    advice = Message("filter.between_advice", first=first, second=second)
    return Finding("index_filter", scan, ctx.time.own(scan), [seen], [advice], [], scan, [scan])
