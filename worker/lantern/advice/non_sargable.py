"""An index has the column, but the condition is written in a form that no index can serve."""

from msgspec.structs import replace

from lantern.advice.deparse import deparse
from lantern.advice.finding import COLUMN, Finding, Message, NewConditions
from lantern.advice.indexes import IndexAdvisor, is_usable, purpose
from lantern.advice.missing_index import FEW, FilteredScan
from lantern.advice.predicates import EQUAL, PATTERN, PREFIX, RANGE, Predicates, Term, is_subplan
from lantern.advice.rewrites.conditions import in_place_of, rewrite
from lantern.database.catalog import Index
from lantern.plan.expression import Column, Expression, Junction, Literal, Operation, Prefixed

_MANY_VALUES = 500


def defeated(
    filtered: FilteredScan, predicates: Predicates, used: Index | None = None
) -> Finding | None:
    """`used` is the index that the scan went through, any key of which could have helped."""
    advisor, terms = filtered.advisor, predicates.terms
    for term in terms:
        column = advisor.column(term.column) if term.is_plain else None
        if column and (label := rewrite([term], column.type, advisor.scan, advisor.ctx)):
            cause = Message("defeated.late_value", column=term.column)
            return filtered.finding("index_defeated", cause, fixes=[label])
        if (term.is_plain and term.kind not in (PREFIX, PATTERN)) or advisor.leading(term):
            continue
        if not _does_the_choosing(term, predicates, advisor):
            continue
        for index in filter(is_usable, advisor.indexes):
            keys = index.keys if index is used else index.keys[:1]
            if index.name and index.method == "btree" and any(k.sql == term.column for k in keys):
                return _defeat(filtered, [it for it in terms if it.key == term.key], index.name)
    return None


def _does_the_choosing(term: Term, predicates: Predicates, advisor: IndexAdvisor) -> bool:
    """Was it this term that threw the rows away, rather than the rest of the condition?"""
    rest = [it for it in predicates.terms if it.key != term.key]
    unread = predicates.others or predicates.choices
    column = advisor.column(term.column)
    coarse = column is None or (column.distinct or 0) * FEW < 1
    if not advisor.ctx.plan.analyzed and (coarse or term.is_periodic):
        return False
    if not rest and not unread:
        return True
    if any(it.kind == EQUAL and advisor.distinct(it) > _MANY_VALUES for it in rest):
        return False
    if coarse:
        return False
    return term.kind != RANGE or not (unread or any(it.kind != EQUAL for it in rest))


def _defeat(filtered: FilteredScan, terms: list[Term], index: str) -> Finding:
    advisor, term = filtered.advisor, terms[0]
    ignoring_case = isinstance(term.source, Operation) and term.source.operator[-1] == "*"
    obstacle = "wrapped" if not term.is_plain else "ilike" if ignoring_case else term.kind
    name, key = term.column, deparse(term.key)
    cause = Message(f"defeated.by_{obstacle}", index=index, column=name, key=key)
    column = advisor.column(name)
    if better := rewrite(terms, column.type if column else None, advisor.scan, advisor.ctx):
        return filtered.finding("index_defeated", cause, fixes=[better])
    candidate = advisor.candidate(terms)
    if candidate is None or not (fixes := advisor.fixes(candidate)):
        advice = "defeated.no_fix_pattern" if term.is_plain else "defeated.no_fix"
        return filtered.finding("index_defeated", cause, [Message(advice, column=name)])
    reason = purpose(candidate) or [Message("defeated.expression", column=name, key=key)]
    return filtered.finding("index_defeated", cause, reason, fixes)


def unfit_form(filtered: FilteredScan, predicates: Predicates) -> Finding | None:
    """Only where the test stands alone is it sure to be what threw the rows away."""
    if len(predicates.others) != 1 or predicates.terms or predicates.choices:
        return None
    test, scope = predicates.others[0], filtered.advisor.scope
    match test:
        case Prefixed(Operation(key, "IS DISTINCT FROM", Literal(text) as value), "NOT") if (
            text != "NULL"
        ):
            return _null_safe(filtered, _as_if(scope.term(Operation(key, "=", value)), test))
        case Operation(Literal() as value, "=", key, "ANY"):
            return _element(filtered, _as_if(scope.term(Operation(key, "@>", value)), test))
        case Junction("OR", arms):
            return _arm_without_a_column(filtered, arms)
    return None


def _as_if(term: Term | None, source: Expression) -> Term | None:
    return replace(term, source=source) if term and term.is_plain else None


def _index_for(filtered: FilteredScan, term: Term) -> str | None:
    return next(
        (it.name for it in filtered.advisor.leading(term) if is_usable(it) and it.name), None
    )


def _rewritten(filtered: FilteredScan, term: Term, test: str, reason: Message) -> NewConditions:
    scan, ctx = filtered.advisor.scan, filtered.advisor.ctx
    return in_place_of([term], [test], scan, ctx, reason)


def _null_safe(filtered: FilteredScan, term: Term | None) -> Finding | None:
    if term is None or term.value is None or not (index := _index_for(filtered, term)):
        return None
    key = deparse(term.key)
    better = _rewritten(
        filtered, term, f"{COLUMN} = {deparse(term.value)}", Message("rewrite.null_safe")
    )
    cause = Message("defeated.null_safe", index=index, column=key)
    return filtered.finding("index_defeated", cause, fixes=[better])


def _element(filtered: FilteredScan, term: Term | None) -> Finding | None:
    advisor = filtered.advisor
    column = advisor.column(term.column) if term else None
    if not term or not column or not term.is_plain or not isinstance(term.value, Literal):
        return None
    # A value of a wider type might be rounded or refused by the cast.
    types = (f"{term.value.type}[]",) if term.value.type else ("integer[]", "bigint[]")
    candidate = advisor.candidate([term])
    if candidate is None or column.type not in types:
        return None
    contains = f"{COLUMN} @> ARRAY[{term.value.text}]::{column.type}"
    better = _rewritten(filtered, term, contains, Message("rewrite.contains"))
    if index := _index_for(filtered, term):
        cause = Message("defeated.element", index=index, column=term.column)
        return filtered.finding("index_defeated", cause, fixes=[better])
    cause = Message("missing.element", column=term.column)
    return filtered.finding("missing_index", cause, fixes=[*advisor.fixes(candidate), better])


def _arm_without_a_column(filtered: FilteredScan, arms: list[Expression]) -> Finding | None:
    """One side of the OR has an index, and the others test a parameter or a subquery."""
    terms = [it for it in map(filtered.advisor.scope.term, arms) if it and it.kind == EQUAL]
    indexes = [_index_for(filtered, term) for term in terms]
    if not terms or not all(indexes):
        return None
    rest = [arm for arm in arms if all(arm is not term.source for term in terms)]
    if all(any(map(is_subplan, arm.walk())) for arm in rest):
        kind = "subquery"
    elif not any(isinstance(part, Column) for arm in rest for part in arm.walk()):
        kind = "optional"
    else:
        return None
    cause = Message(f"defeated.{kind}", index=indexes[0], column=deparse(terms[0].key))
    return filtered.finding("index_defeated", cause, [Message(f"defeated.{kind}_advice")])
