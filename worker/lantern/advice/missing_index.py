"""A scan read far more rows than it kept, because no index serves the terms that picked them."""

from collections.abc import Iterable
from math import inf, prod

from msgspec import Struct

from lantern.advice.context import CheckContext, counted
from lantern.advice.deparse import deparse
from lantern.advice.finding import Finding, Fix, Maintenance, Message
from lantern.advice.indexes import IndexAdvisor, IndexCandidate, is_usable, purpose
from lantern.advice.predicates import EQUAL, LIST, RANGE, Predicates, Term
from lantern.advice.rewrites.conditions import rewrite
from lantern.advice.statistics import blame
from lantern.advice.traversal import consumer_of, ordering
from lantern.plan.counters import WRONG, error_of, examined, runs
from lantern.plan.expression import Call, Column, Literal, Operation, array_elements
from lantern.plan.tree import Node

FEW = 0.025  # Beyond this share of a table's rows, an index visits most of its pages anyway.


class FilteredScan(Struct):
    """What was seen, before its cause is known."""

    advisor: IndexAdvisor
    impact: float
    evidence: Message
    explains: list[Node]

    def finding(
        self, code: str, cause: Message, advice: Iterable[Message] = (), fixes: Iterable[Fix] = ()
    ) -> Finding:
        scan, evidence = self.advisor.scan, [self.evidence, cause]
        return Finding(code, scan, self.impact, evidence, [*advice], [*fixes], scan, self.explains)

    def with_indexes(
        self, code: str, cause: Message, advice: list[Message], *candidates: IndexCandidate
    ) -> Finding:
        fixes = [fix for candidate in candidates for fix in self.advisor.fixes(candidate)]
        keys = [deparse(term.key) for candidate in candidates for term in candidate.terms]
        return self.finding(
            code, cause, advice if fixes else [Message("index.no_target", keys=keys)], fixes
        )

    def passed_over(self) -> Finding | None:
        """There is an index that would do, so the planner had some reason not to use it."""
        scan, ctx = self.advisor.scan, self.advisor.ctx
        return blame(scan, self.impact, self.explains, ctx, Message("estimate.scan"))


def missing(filtered: FilteredScan, predicates: Predicates) -> Finding | None:
    advisor, scan = filtered.advisor, filtered.advisor.scan
    sort = consumer_of(scan)
    order = ordering(sort, advisor.scope) if sort and sort.node_type == "Sort" else []
    candidate = advisor.candidate(predicates.terms, order)
    if candidate is None or not is_selective(candidate, predicates, advisor):
        return _either(filtered, predicates) or _unindexable(filtered, predicates)
    first = candidate.terms[0]
    present = any(map(is_usable, advisor.leading(first)))
    if advisor.has(candidate) or (present and _narrows([first], advisor)):
        return filtered.passed_over() if error_of(scan) <= 1 / WRONG else None
    if finding := _invalid(filtered, first):
        return finding
    advice = purpose(candidate)
    if candidate.order and sort:
        filtered.explains.append(sort)
        finders, sorters = (
            [deparse(it.key) for it in candidate.terms],
            [it.column for it in candidate.order],
        )
        advice = [Message("index.also_sorts", finders=finders, sorters=sorters, step=sort)]
    cause = _absence(candidate.terms if present else [first], advisor, present)
    return filtered.with_indexes("missing_index", cause, advice, candidate)


def _invalid(filtered: FilteredScan, term: Term) -> Finding | None:
    advisor = filtered.advisor
    index = next((it for it in advisor.leading(term) if not it.valid and not it.partial), None)
    if index is None or index.sql is None or (advisor.table and advisor.table.kind == "p"):
        return None
    cause, advice = Message("missing.invalid", index=index.name), Message("missing.rebuild")
    fix = Maintenance("REINDEX INDEX CONCURRENTLY", [index.sql])
    return filtered.finding("missing_index", cause, [advice], [fix])


def _either(filtered: FilteredScan, predicates: Predicates) -> Finding | None:
    """An OR can be served by indexes only if each of its arms has one."""
    advisor = filtered.advisor
    if len(predicates.choices) != 1:
        return None
    arms = predicates.choices[0]
    if (predicates.others or predicates.terms) and not all(
        _narrows([arm], advisor) for arm in arms
    ):
        return None
    candidates = [advisor.candidate([arm]) for arm in arms]
    wanted = {it.keys[0]: it for it in candidates if it and not advisor.has(it)}.values()
    if not all(candidates) or not 0 < len(wanted) <= 3:
        return None
    cause = _absence([candidate.terms[0] for candidate in wanted], advisor, together=False)
    return filtered.with_indexes("missing_index", cause, [Message("index.either")], *wanted)


def _unindexable(filtered: FilteredScan, predicates: Predicates) -> Finding | None:
    """No index can be put on a time's date, but one on the time serves the same rows."""
    advisor, terms = filtered.advisor, predicates.terms
    if (
        not terms
        or predicates.others
        or predicates.choices
        or any(t.key != terms[0].key for t in terms)
    ):
        return None
    name = terms[0].column
    column = advisor.column(name)
    better = rewrite(terms, column.type if column else None, advisor.scan, advisor.ctx)
    plain = Term(RANGE, name, Column("", name), None, terms[0].source)
    if (
        better is None
        or terms[0].is_plain
        or not (candidate := advisor.candidate([plain]))
        or advisor.has(candidate)
    ):
        return None
    finding = filtered.with_indexes(
        "missing_index", _absence([plain], advisor, False), [], candidate
    )
    finding.evidence.append(Message("missing.wrapped", column=name, key=deparse(terms[0].key)))
    finding.fixes.append(better)
    return finding


def is_selective(candidate: IndexCandidate, predicates: Predicates, advisor: IndexAdvisor) -> bool:
    """Was it these terms that threw the rows away, rather than the rest of the condition?"""
    keys = [term.key for term in candidate.terms]
    rest = [term.source for term in predicates.terms if term.key not in keys] + predicates.others
    if not rest and not predicates.choices:
        return True
    weak = not predicates.choices and all(
        isinstance(test, Operation) and test.operator in ("<>", "!~~", "!~~*") for test in rest
    )
    unknown = any(term.kind != EQUAL or not advisor.distinct(term) for term in candidate.terms)
    return (weak and unknown) or _narrows(candidate.terms, advisor)


def _narrows(terms: list[Term], advisor: IndexAdvisor) -> bool:
    """Do the statistics say that these terms leave few rows?"""
    values = prod(max(1.0, advisor.distinct(term) / _values_sought(term)) for term in terms)
    return values * FEW >= 1


def _values_sought(term: Term) -> float:
    if term.kind == LIST and isinstance(term.value, Literal):
        return len(array_elements(term.value) or ()) or inf
    if term.kind == LIST and isinstance(term.value, Call) and term.value.name == "ARRAY":
        return len(term.value.arguments) or inf
    return 1 if term.kind == EQUAL else inf


def _absence(terms: list[Term], advisor: IndexAdvisor, together: bool) -> Message:
    keys = [deparse(term.key) for term in terms]
    first_keys = [index.keys[0].sql for index in advisor.indexes]
    if advisor.table is None or (None in first_keys and not terms[0].is_plain):
        key = "missing.unused"
    elif together:
        key = "missing.together"
    elif any(map(advisor.leading, terms)):
        key = "missing.partial"
    elif terms[0].kind not in (EQUAL, LIST, RANGE) or any(it in keys for it in first_keys):
        key = "missing.no_kind"
    else:
        key = "missing.none"
    return Message(key, table=advisor.scan, keys=keys, any_key=keys)


def discards(scan: Node, ctx: CheckContext, many: float, each_run: float, few: float) -> bool:
    """Did the scan's filter throw away `many` rows, keeping at most the share `few`?"""
    if (scan.rows or 0) * (1 - few) > few * scan.removed:
        return False
    least = max(ctx.time.many(many, ctx.time.own(scan)), each_run * runs(scan))
    return scan.removed >= least


def examined_to_keep(scan: Node, phrase: str) -> Message:
    key = "keep.some" if scan.rows else "keep.hardly_any" if scan.rounded else "keep.none"
    read = counted(examined(scan), scan)
    return Message(phrase, step=scan, examined=read, kept=Message(key, count=scan.rows or 0.0))
