"""An index has the tested columns, but not in an order that leads straight to the rows."""

from lantern.catalog.tables import Index
from lantern.findings.case import Case, Doubt, Verdict
from lantern.findings.indexes import Indexer, is_usable, purpose
from lantern.findings.missing_index import missing
from lantern.findings.spelling import spell
from lantern.findings.stakes import examined
from lantern.findings.terms import EQUAL, LIST, Term
from lantern.findings.waste import Waste
from lantern.plan.tree import Node

# No counter shows the entries that were passed over. But a search that goes straight to its rows
# costs little more than their pages.
_COST_OF_MANY_ENTRIES, _MOST_COST_A_ROW = 500, 10
_MILLISECONDS_OF_MANY_ENTRIES = 0.25


def key_order(scan: Node, case: Case) -> Verdict:
    search = scan.inputs[0] if scan.inputs else scan
    if not search.index_cond or search.members or not _is_long(search, case):
        return None
    stake, indexer = case.stakes.own(search), Indexer(scan, case.table(scan), case)
    used = indexer.used()
    if used is None or used.name is None or indexer.forbids(search.index_cond):
        return Doubt(stake)
    reading = indexer.scope.read(search.index_cond)
    late = _tested_late(reading.terms, used, indexer)
    if used.method != "btree" or reading.others or not late:
        return None
    names = {"step": case.step(scan), "index": case.telling.names.quote(used.name)}
    if len(late) == len(reading.terms):
        text = case.say("scan.second_key", first=indexer.order_of(used)[0].column, **names)
        return missing(Waste(indexer, stake, text, [search]), reading) or Doubt(stake)
    design = indexer.design(reading.terms)
    rivals = filter(is_usable, indexer.indexes)
    if design is None or not all(_tested_late(reading.terms, it, indexer) for it in rivals):
        return Doubt(stake)
    if not any(term.kind in (EQUAL, LIST) for term in late):
        return Doubt(stake)  # Of two ranges, one comes late in any order.
    keys = case.phrases.series(list(dict.fromkeys(spell(term.key) for term in late)))
    waste = Waste(indexer, stake, case.say("filter.key_order", **names), [search])
    advice = f"{purpose(design, case) or case.say('filter.purpose')} {indexer.price()}"
    cause = case.say("filter.late", keys=keys)
    return waste.suspect("index_filter", cause, advice, indexer.statements(design))


def _is_long(search: Node, case: Case) -> bool:
    loops = search.actual_loops or 1
    rows = max(search.plan_rows or 0, examined(search) / loops)
    if (search.total_cost or 0) < _COST_OF_MANY_ENTRIES + _MOST_COST_A_ROW * rows:
        return False
    if case.stakes.timed:
        return case.stakes.own(search) >= _MILLISECONDS_OF_MANY_ENTRIES * loops
    return not search.stops_early and search.actual_loops != 0


def _tested_late(terms: list[Term], index: Index, indexer: Indexer) -> list[Term]:
    """A B-tree is narrowed by its leading equalities, and by one more column after them."""
    for position in range(len(index.keys)):
        served = [term for term in terms if indexer.starts_with(index, term, position)]
        terms = [term for term in terms if term not in served]
        if not any(term.kind in (EQUAL, LIST) for term in served):
            break
    return terms
