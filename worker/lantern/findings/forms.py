"""Tests of a bare column that no index can serve because of the form that they are written in."""

from lantern.findings.case import Suspect
from lantern.findings.indexes import is_usable
from lantern.findings.rewrites import where
from lantern.findings.spelling import spell
from lantern.findings.terms import EQUAL, Reading, Term, is_subplan
from lantern.findings.waste import Waste
from lantern.plan.expression import Column, Expression, Junction, Literal, Operation, Prefixed


def unfit_form(waste: Waste, reading: Reading) -> Suspect | None:
    """Only where the test stands alone is it sure to be what threw the rows away."""
    if len(reading.others) != 1 or reading.terms or reading.choices:
        return None
    test, scope = reading.others[0], waste.indexer.scope
    match test:
        case Prefixed(Operation(key, "IS DISTINCT FROM", Literal(text) as value), "NOT") if (
            text != "NULL"
        ):
            return _null_safe(waste, scope.term(Operation(key, "=", value)))
        case Operation(Literal() as value, "=", key, "ANY"):
            return _element(waste, scope.term(Operation(key, "@>", value)))
        case Junction("OR", arms):
            return _arm_without_a_column(waste, arms)
    return None


def _index_for(waste: Waste, term: Term) -> str | None:
    names = (it.name for it in waste.indexer.leading(term) if is_usable(it) and it.name)
    return next(map(waste.indexer.case.telling.names.quote, names), None)


def _null_safe(waste: Waste, term: Term | None) -> Suspect | None:
    if term is None or term.value is None or not (index := _index_for(waste, term)):
        return None
    scan, case = waste.indexer.scan, waste.indexer.case
    cause = case.say("defeated.null_safe", index=index, column=spell(term.key))
    suspect = waste.suspect("index_defeated", cause, case.say("rewrite.null_safe"))
    suspect.rewrite = where([f"{spell(term.key)} = {spell(term.value)}"], scan, case)
    return suspect


def _element(waste: Waste, term: Term | None) -> Suspect | None:
    indexer, case = waste.indexer, waste.indexer.case
    column = indexer.column(term.column) if term else None
    if not term or not column or not term.is_plain or not isinstance(term.value, Literal):
        return None
    # A value of a wider type might be rounded or refused by the cast.
    types = (f"{term.value.type}[]",) if term.value.type else ("integer[]", "bigint[]")
    design = indexer.design([term])
    if design is None or column.type not in types:
        return None
    advice = case.say("rewrite.contains")
    if index := _index_for(waste, term):
        cause = case.say("defeated.element", index=index, column=term.column)
        suspect = waste.suspect("index_defeated", cause, advice)
    else:
        cause = case.say("missing.element", column=term.column)
        fix = indexer.statements(design)
        suspect = waste.suspect("missing_index", cause, f"{indexer.price()} {advice}", fix)
    contains = f"{term.column} @> ARRAY[{term.value.text}]::{column.type}"
    suspect.rewrite = where([contains], indexer.scan, case)
    return suspect


def _arm_without_a_column(waste: Waste, arms: list[Expression]) -> Suspect | None:
    """One side of the OR has an index, and the others test a parameter or a subquery."""
    scope, case = waste.indexer.scope, waste.indexer.case
    terms = [term for term in map(scope.term, arms) if term and term.kind == EQUAL]
    indexes = [_index_for(waste, term) for term in terms]
    if not terms or not all(indexes):
        return None
    rest = [arm for arm in arms if all(arm is not term.source for term in terms)]
    if all(any(map(is_subplan, arm.walk())) for arm in rest):
        kind = "subquery"
    elif not any(isinstance(part, Column) for arm in rest for part in arm.walk()):
        kind = "optional"
    else:
        return None
    cause = case.say(f"defeated.{kind}", index=indexes[0], column=spell(terms[0].key))
    return waste.suspect("index_defeated", cause, case.say(f"defeated.{kind}_advice"))
