"""index_defeated: an index has the column, but the condition is not one that it can serve."""

from lantern.catalog.tables import Index
from lantern.findings.case import Suspect
from lantern.findings.indexes import Indexer, is_usable, purpose
from lantern.findings.patterns import PATTERN, PREFIX
from lantern.findings.rewrites import rewrite
from lantern.findings.spelling import spell
from lantern.findings.terms import EQUAL, RANGE, Reading, Term
from lantern.findings.waste import FEW, Waste
from lantern.plan.expression import Operation

_MANY_VALUES = 500


def defeated(waste: Waste, reading: Reading, used: Index | None = None) -> Suspect | None:
    """`used` is the index that the scan went through, any key of which could have helped."""
    indexer, terms = waste.indexer, reading.terms
    for term in terms:
        if (term.is_plain and term.kind not in (PREFIX, PATTERN)) or indexer.leading(term):
            continue
        if not _does_the_choosing(term, reading, indexer):
            continue
        for index in filter(is_usable, indexer.indexes):
            keys = index.keys if index is used else index.keys[:1]
            if index.name and index.method == "btree" and any(k.sql == term.column for k in keys):
                return _defeat(waste, [it for it in terms if it.key == term.key], index.name)
    return None


def _does_the_choosing(term: Term, reading: Reading, indexer: Indexer) -> bool:
    """Was it this term that threw the rows away, rather than the rest of the condition?"""
    rest = [it for it in reading.terms if it.key != term.key]
    unread = reading.others or reading.choices
    column = indexer.column(term.column)
    coarse = column is None or (column.distinct or 0) * FEW < 1
    if not indexer.case.plan.analyzed and (coarse or term.is_periodic):
        return False
    if not rest and not unread:
        return True
    if any(it.kind == EQUAL and indexer.distinct(it) > _MANY_VALUES for it in rest):
        return False
    if coarse:
        return False
    return term.kind != RANGE or not (unread or any(it.kind != EQUAL for it in rest))


def _defeat(waste: Waste, terms: list[Term], index: str) -> Suspect:
    indexer, case, term = waste.indexer, waste.indexer.case, terms[0]
    ignoring_case = isinstance(term.source, Operation) and term.source.operator[-1] == "*"
    obstacle = "wrapped" if not term.is_plain else "ilike" if ignoring_case else term.kind
    names = {"column": term.column, "key": spell(term.key)}
    cause = case.say(f"defeated.{obstacle}", index=case.telling.names.quote(index), **names)
    column = indexer.column(term.column)
    if better := rewrite(terms, column.type if column else None, indexer.scan, case):
        suspect = waste.suspect("index_defeated", cause, better[0])
        suspect.rewrite = better[1]
        return suspect
    design = indexer.design(terms)
    if design is None or not (fix := indexer.statements(design)):
        advice = case.say(
            "defeated.no_fix_pattern" if term.is_plain else "defeated.no_fix", **names
        )
        return waste.suspect("index_defeated", cause, advice)
    reason = purpose(design, case) or case.say("defeated.expression", **names)
    return waste.suspect("index_defeated", cause, f"{reason} {indexer.price()}", fix)
