"""missing_index: no index serves the terms that picked a few rows out of many."""

from math import inf, prod

from lantern.findings.case import Suspect, Verdict
from lantern.findings.estimates import blame
from lantern.findings.indexes import Design, Indexer, is_usable, purpose
from lantern.findings.rewrites import rewrite
from lantern.findings.shapes import consumer_of, ordering
from lantern.findings.spelling import spell
from lantern.findings.stakes import error_of
from lantern.findings.terms import EQUAL, LIST, RANGE, Reading, Term
from lantern.findings.waste import FEW, Waste
from lantern.plan.expression import Call, Column, Literal, Operation, array_elements


def missing(waste: Waste, reading: Reading) -> Verdict:
    indexer = waste.indexer
    scan, case = indexer.scan, indexer.case
    sort = consumer_of(scan)
    order = ordering(sort, indexer.scope) if sort and sort.node_type == "Sort" else []
    design = indexer.design(reading.terms, order)
    if design is None or not is_selective(design, reading, indexer):
        return _either(waste, reading) or _unindexable(waste, reading)
    first = design.terms[0]
    present = any(map(is_usable, indexer.leading(first)))
    if indexer.has(design) or (present and _narrows([first], indexer)):
        # There is an index that would do, so the planner had some reason to pass it over.
        return blame(scan, waste.stake, waste.explains, case) if error_of(scan) <= 0.1 else None
    if suspect := _invalid(waste, first):
        return suspect
    advice = [purpose(design, case), indexer.price()]
    if design.order and sort:
        waste.explains.append(sort)
        advice[0] = case.say(
            "index.also_sorts",
            finders=case.phrases.series([spell(term.key) for term in design.terms]),
            sorters=case.phrases.series([key.column for key in design.order]),
            step=case.step(sort),
        )
    cause = _absence(design.terms if present else [first], indexer, present)
    return _with_index(waste, cause, " ".join(filter(None, advice)), [design])


def _invalid(waste: Waste, term: Term) -> Suspect | None:
    indexer, case = waste.indexer, waste.indexer.case
    index = next((it for it in indexer.leading(term) if not it.valid and not it.partial), None)
    if index is None or index.name is None or (indexer.table and indexer.table.kind == "p"):
        return None
    cause = case.say("missing.invalid", index=case.telling.names.quote(index.name))
    fix = (f"REINDEX INDEX CONCURRENTLY {index.sql}",)
    return waste.suspect("missing_index", cause, case.say("missing.rebuild"), fix)


def _with_index(waste: Waste, cause: str, advice: str, designs: list[Design]) -> Suspect:
    case = waste.indexer.case
    fix = tuple(dict.fromkeys(it for one in designs for it in waste.indexer.statements(one)))
    if not fix:
        keys = case.phrases.series([spell(term.key) for it in designs for term in it.terms])
        advice = case.say("index.no_target", keys=keys)
    return waste.suspect("missing_index", cause, advice, fix)


def _either(waste: Waste, reading: Reading) -> Suspect | None:
    """An OR can be served by indexes only if each of its arms has one."""
    indexer, case = waste.indexer, waste.indexer.case
    if len(reading.choices) != 1:
        return None
    arms = reading.choices[0]
    if (reading.others or reading.terms) and not all(_narrows([arm], indexer) for arm in arms):
        return None
    designs = [indexer.design([arm]) for arm in arms]
    wanted = {it.keys[0]: it for it in designs if it and not indexer.has(it)}
    if not all(designs) or not 0 < len(wanted) <= 3:
        return None
    cause = _absence([design.terms[0] for design in wanted.values()], indexer, together=False)
    advice = f"{case.say('index.either')} {indexer.price()}"
    return _with_index(waste, cause, advice, list(wanted.values()))


def _unindexable(waste: Waste, reading: Reading) -> Suspect | None:
    """No index can be put on a time's date, but one on the time serves the same rows."""
    indexer, case, terms = waste.indexer, waste.indexer.case, reading.terms
    if not terms or reading.others or reading.choices or any(t.key != terms[0].key for t in terms):
        return None
    name = terms[0].column
    column = indexer.column(name)
    better = rewrite(terms, column.type if column else None, indexer.scan, case)
    plain = Term(RANGE, name, Column("", name), None, terms[0].source)
    if better is None or not (design := indexer.design([plain])) or indexer.has(design):
        return None
    cause = _absence([plain], indexer, together=False)
    wrapped = case.say("missing.wrapped", column=name, key=spell(terms[0].key))
    suspect = _with_index(waste, f"{cause} {wrapped}", indexer.price(), [design])
    suspect.advice, suspect.rewrite = f"{suspect.advice} {better[0]}", better[1]
    return suspect


def is_selective(design: Design, reading: Reading, indexer: Indexer) -> bool:
    """Was it these terms that threw the rows away, rather than the rest of the condition?"""
    keys = [term.key for term in design.terms]
    rest = [term.source for term in reading.terms if term.key not in keys] + reading.others
    if not rest and not reading.choices:
        return True
    weak = not reading.choices and all(
        isinstance(test, Operation) and test.operator in ("<>", "!~~", "!~~*") for test in rest
    )
    unknown = any(term.kind != EQUAL or not indexer.distinct(term) for term in design.terms)
    return (weak and unknown) or _narrows(design.terms, indexer)


def _narrows(terms: list[Term], indexer: Indexer) -> bool:
    """Do the statistics say that these terms leave few rows?"""
    values = prod(max(1.0, indexer.distinct(term) / _values_sought(term)) for term in terms)
    return values * FEW >= 1


def _values_sought(term: Term) -> float:
    if term.kind == LIST and isinstance(term.value, Literal):
        return len(array_elements(term.value) or ()) or inf
    if term.kind == LIST and isinstance(term.value, Call) and term.value.name == "ARRAY":
        return len(term.value.arguments) or inf
    return 1 if term.kind == EQUAL else inf


def _absence(terms: list[Term], indexer: Indexer, together: bool) -> str:
    case = indexer.case
    keys = [spell(term.key) for term in terms]
    names = case.phrases.series(keys, joiner="list.and" if together else "either")
    first_keys = [index.keys[0].sql for index in indexer.indexes]
    if indexer.table is None or (None in first_keys and not terms[0].is_plain):
        key = "unused"
    elif together:
        key = "together"
    elif any(map(indexer.leading, terms)):
        key = "partial"
    elif terms[0].kind not in (EQUAL, LIST, RANGE) or any(it in keys for it in first_keys):
        key = "no_kind"
    else:
        key = "none"
    return case.say(f"missing.{key}", table=case.name(indexer.scan), keys=names)
