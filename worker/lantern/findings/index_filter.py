"""index_filter: an index led to many rows, and a filter then threw most of them away."""

from lantern.catalog.tables import Index
from lantern.findings.case import Case, Doubt, Verdict
from lantern.findings.estimates import blame
from lantern.findings.index_defeated import defeated
from lantern.findings.indexes import Indexer, is_usable
from lantern.findings.missing_index import is_selective
from lantern.findings.shapes import Ordering, consumer_of, ordering
from lantern.findings.spelling import spell
from lantern.findings.stakes import error_of
from lantern.findings.statistics import wrong_index
from lantern.findings.waste import Waste, discards, examined_to_keep
from lantern.plan.early_stop import LIMIT
from lantern.plan.tree import Node

_MANY_ROWS = 10_000
_EACH_RUN = 30
_FEW = 0.05


def index_filter(scan: Node, case: Case) -> Verdict:
    if not scan.filter or not discards(scan, case, _MANY_ROWS, _EACH_RUN, _FEW):
        return None
    stake = case.stakes.whole(scan) - sum(map(case.stakes.whole, scan.subplans))
    found = scan.index_cond or scan.recheck_cond
    indexer = Indexer(scan, case.table(scan), case)
    if indexer.forbids(scan.filter) or indexer.forbids(found):
        return Doubt(stake)
    used = indexer.used()
    waste = Waste(indexer, stake, examined_to_keep(scan, case, "filter.examined"), [scan])
    reading = indexer.scope.read(scan.filter)
    if suspect := defeated(waste, reading, used):
        return suspect
    rivals = [it for term in reading.terms for it in indexer.leading(term) if is_usable(it)]
    if found and rivals and (suspect := wrong_index(scan, found, case)):
        return waste.suspect(suspect.code, suspect.text, suspect.advice, suspect.fix)
    design = indexer.design(reading.terms, _order(indexer, used), indexer.scope.read(found).terms)
    alone = indexer.design(reading.terms)
    if design is None or alone is None or not is_selective(alone, reading, indexer):
        return Doubt(stake)
    if indexer.has(design):
        wrong = not 0.1 < error_of(scan) < 10
        return (wrong and blame(scan, stake, [scan], case)) or Doubt(stake)
    keys = case.phrases.series([spell(term.key) for term in alone.terms])
    cause = case.say("filter.after" if found else "filter.whole_index", keys=keys)
    if not (fix := indexer.statements(design)):
        return waste.suspect("index_filter", cause, case.say("index.no_target", keys=keys))
    purpose = case.say("filter.keeps_order" if design.order else "filter.purpose")
    return waste.suspect("index_filter", cause, f"{purpose} {indexer.price()}", fix)


def _order(indexer: Indexer, used: Index | None) -> list[Ordering]:
    """The order that the query wants the rows in, which the new index should give too."""
    scan = indexer.scan
    consumer = consumer_of(scan)
    if consumer is not None and consumer.node_type == "Sort":
        return ordering(consumer, indexer.scope)
    if used is None or used.method != "btree" or scan.stops_early != LIMIT:
        return []
    return indexer.order_of(used)
