"""missing_index and index_defeated: a table was read whole for the sake of a few of its rows."""

from math import prod

from msgspec import Struct

from lantern.catalog.tables import Index
from lantern.findings.case import Case, Doubt, Suspect, Verdict
from lantern.findings.estimates import blame
from lantern.findings.indexes import Design, Indexer, is_usable
from lantern.findings.rewrites import rewrite
from lantern.findings.shapes import consumer_of, ordering, source_of
from lantern.findings.spelling import spell
from lantern.findings.stakes import error_of, examined, rows_of, runs
from lantern.findings.terms import EQUAL, PATTERN, PREFIX, RANGE, Reading, Scope, Term
from lantern.plan.expression import Column, Operation
from lantern.plan.tree import Node

_MANY_ROWS = 20_000
_SMALL_TABLE = 500  # A few pages, which an index would not beat however often they are read.
_SLOW_MILLISECONDS = 200
# Beyond these shares an index visits most pages anyway. A range's width also varies by query.
_FEW = 0.025
_FEW_IN_RANGE = 0.01
_ASSUMED = 0.005  # By the planner, for an equality that it knows nothing about.
_FEW_ESTIMATED = 0.002
_FEW_TO_LOOK_UP = 0.002
# The joins that need not give every row of their outer, and of their inner input.
_MAY_SEARCH = (
    ("Inner", "Semi", "Right", "Right Semi", "Right Anti"),
    ("Inner", "Semi", "Left", "Anti"),
)


class Waste(Struct):
    """A scan that read far more than was needed."""

    indexer: Indexer
    stake: float
    text: str
    explains: list[Node]

    def suspect(self, code: str, cause: str, advice: str, fix: tuple[str, ...] = ()) -> Suspect:
        scan, case = self.indexer.scan, self.indexer.case
        suspect = Suspect(code, self.stake, f"{self.text} {cause}", advice, fix)
        suspect.relation, suspect.node, suspect.explains = case.relation(scan), scan, self.explains
        return suspect


def filtered_scan(scan: Node, case: Case) -> Verdict:
    text = scan.filter and (_measured(scan, case) if case.plan.analyzed else _expected(scan, case))
    if not text:
        return None
    indexer = Indexer(scan, case.table(scan), case)
    waste = Waste(indexer, case.stakes.own(scan), text, [scan])
    if case.is_hidden(scan) or indexer.hides(scan.filter):
        return Doubt(waste.stake)
    reading = indexer.scope.read(scan.filter)
    if reading.terms and all(term.kind == RANGE for term in reading.terms):
        if (scan.rows or 0) > _FEW_IN_RANGE * examined(scan):
            return None
    return defeated(waste, reading.terms) or _missing(waste, reading) or Doubt(waste.stake)


def joined_scan(join: Node, case: Case) -> Verdict:
    """A few rows are joined to a whole table, where they could have been looked up in it."""
    condition = join.hash_cond or join.merge_cond or join.join_filter
    if not condition or join.rows is None or len(join.inputs) != 2:
        return None
    for side, (big, small) in enumerate((join.inputs, join.inputs[::-1])):
        if (big.rows or 0) < 2 * _MANY_ROWS or join.rows > _FEW_IN_RANGE * (big.rows or 0):
            continue
        scan = source_of(big, case)
        few = rows_of(small) <= _FEW_TO_LOOK_UP * rows_of(scan)
        if few and scan.node_type == "Seq Scan" and join.join_type in _MAY_SEARCH[side]:
            stake = case.stakes.whole(big) + case.stakes.own(join)
            text = case.say(
                "scan.joined",
                step=case.step(scan),
                examined=case.count(examined(scan), scan),
                table=case.name(scan),
                join=case.step(join),
                rows=case.count(rows_of(small), small),
            )
            indexer = Indexer(scan, case.table(scan), case)
            if case.is_hidden(scan) or indexer.hides(condition):
                return Doubt(stake)
            waste = Waste(indexer, stake, text, [join, *big.walk(), scan])
            terms = [it for it in indexer.scope.read(condition).terms if it.kind == EQUAL]
            return defeated(waste, terms) or _missing(waste, Reading(terms, [], []))
    return None


def discards(scan: Node, case: Case, many: float, each_run: float, few: float) -> bool:
    """Did the scan's filter throw away `many` rows, keeping at most the share `few`?"""
    slow = case.stakes.timed and case.stakes.own(scan) >= _SLOW_MILLISECONDS
    enough = scan.removed >= (many / 10 if slow else many) and scan.removed >= each_run * runs(scan)
    return enough and (scan.rows or 0) <= few * examined(scan)


def examined_to_keep(scan: Node, case: Case, key: str, **values: object) -> str:
    kept = case.say("keep.some", count=scan.rows or 0.0)
    if not scan.rows:
        kept = case.say("keep.hardly_any" if scan.rounded else "keep.none")
    count = case.count((scan.rows or 0) + scan.removed, scan)
    return case.say(key, step=case.step(scan), examined=count, kept=kept, **values)


def _measured(scan: Node, case: Case) -> str:
    wasteful = discards(scan, case, _MANY_ROWS, _SMALL_TABLE, _FEW)
    return examined_to_keep(scan, case, "scan.examined") if wasteful else ""


def _expected(scan: Node, case: Case) -> str:
    part = max(scan.members or (scan,), key=lambda member: member.total_cost or 0)
    # Reading a row costs at least 0.01, so the cost says how large the table can be.
    most = (part.total_cost or 0) * 100
    if scan.stops_early or most < 5 * _MANY_ROWS or rows_of(part) > most * _ASSUMED:
        return ""
    few = rows_of(part) <= most * _FEW_ESTIMATED / 2
    # The estimate for an expression is only a default, but the catalog shows a defeated index.
    terms = [] if few else Scope(scan).read(scan.filter).terms
    if not few and all(term.is_plain or term.kind != EQUAL for term in terms):
        return ""
    table = case.stored_table(part)
    if not table or (table.rows or 0) < _MANY_ROWS:
        return ""
    few = rows_of(part) <= _FEW_ESTIMATED * (table.rows or 0)
    key = "scan.expected" if few else "scan.whole"
    waste = Waste(Indexer(scan, case.table(scan), case), 0, "", [])
    if few or defeated(waste, waste.indexer.scope.read(scan.filter).terms):
        return case.say(key, step=case.step(scan), table=case.name(scan))
    return ""


def defeated(waste: Waste, terms: list[Term], used: Index | None = None) -> Suspect | None:
    """An index has the column, but the condition is not one that it can serve."""
    indexer = waste.indexer
    for term in terms:
        if (term.is_plain and term.kind not in (PREFIX, PATTERN)) or indexer.leading(term):
            continue
        if any(it.kind == EQUAL and indexer.distinct(it) > 1 / _FEW_ESTIMATED for it in terms):
            return None  # That column wants an index, whatever becomes of this one.
        for index in filter(is_usable, indexer.indexes):
            keys = index.keys if index is used else index.keys[:1]
            if index.name and index.method == "btree" and any(k.sql == term.column for k in keys):
                return _defeat(waste, [it for it in terms if it.key == term.key], index.name)
    return None


def _defeat(waste: Waste, terms: list[Term], index: str) -> Suspect:
    indexer, case, term = waste.indexer, waste.indexer.case, terms[0]
    ignoring_case = isinstance(term.source, Operation) and term.source.operator == "~~*"
    reason = "wrapped" if not term.is_plain else "ilike" if ignoring_case else term.kind
    names = {"column": term.column, "key": spell(term.key)}
    cause = case.say(f"defeated.{reason}", index=case.telling.names.quote(index), **names)
    column = indexer.column(term.column)
    if not term.is_plain and (
        better := rewrite(terms, column.type if column else None, indexer.scan, case)
    ):
        suspect = waste.suspect("index_defeated", cause, better[0])
        suspect.rewrite = better[1]
        return suspect
    design = indexer.design(terms)
    if design is None or not (fix := indexer.statements(design)):
        advice = case.say(
            "defeated.no_fix_pattern" if term.is_plain else "defeated.no_fix", **names
        )
        return waste.suspect("index_defeated", cause, advice)
    purpose = _purpose(design, indexer) or case.say("defeated.expression", **names)
    return waste.suspect("index_defeated", cause, f"{purpose} {indexer.price()}", fix)


def _missing(waste: Waste, reading: Reading) -> Verdict:
    indexer = waste.indexer
    scan, case = indexer.scan, indexer.case
    sort = consumer_of(scan)
    order = ordering(sort, indexer.scope) if sort and sort.node_type == "Sort" else []
    design = indexer.design(reading.terms, order)
    if design is None or not is_selective(design, reading, indexer):
        return _either(waste, reading) or _unindexable(waste, reading)
    first = design.terms[0]
    present = any(map(is_usable, indexer.leading(first)))
    if indexer.has(design) or (present and _narrows(design.terms[:1], indexer, len(design.keys))):
        return blame(scan, waste.stake, waste.explains, case) if error_of(scan) <= 0.1 else None
    if broken := next((it for it in indexer.leading(first) if not it.valid and it.sql), None):
        cause = case.say("missing.invalid", index=case.telling.names.quote(broken.name or ""))
        fix = (f"REINDEX INDEX CONCURRENTLY {broken.sql}",)
        if indexer.table and indexer.table.kind != "p":
            return waste.suspect("missing_index", cause, case.say("missing.rebuild"), fix)
    advice = [_purpose(design, indexer), indexer.price()]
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
    if len(reading.choices) != 1 or reading.others or reading.terms:
        return None
    designs = [indexer.design([arm]) for arm in reading.choices[0]]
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
    return (weak and unknown) or _narrows(design.terms, indexer, 0)


def _narrows(terms: list[Term], indexer: Indexer, among: int) -> bool:
    """Do the statistics, or a lack of other keys, say that these terms leave few rows?"""
    values = prod(max(1.0, indexer.distinct(term)) for term in terms if term.kind == EQUAL)
    return among == 1 or values * _FEW >= 1


def _absence(terms: list[Term], indexer: Indexer, together: bool) -> str:
    case = indexer.case
    keys = [spell(term.key) for term in terms]
    names = case.phrases.series(keys, joiner="list.and" if together else "either")
    if indexer.table is None:
        return case.say("missing.unused", keys=names)
    key = "missing.none"
    if together:
        key = "missing.together"
    elif terms[0].kind not in (EQUAL, RANGE) and not any(map(indexer.leading, terms)):
        key = "missing.no_kind"
    elif any(map(indexer.leading, terms)):
        key = "missing.partial"
    elif any(index.keys[0].sql is None for index in indexer.indexes) and not terms[0].is_plain:
        return case.say("missing.unused", keys=names)
    elif any(index.keys[0].sql in keys for index in indexer.indexes):
        key = "missing.no_kind"
    return case.say(key, table=case.name(indexer.scan), keys=names)


def _purpose(design: Design, indexer: Indexer) -> str:
    """Why the index is as it is, when that is not obvious."""
    say = indexer.case.say
    if design.method != "btree":
        return say(f"index.{design.terms[0].kind}")
    if any(key.endswith("_pattern_ops") for key in design.keys):
        return say("index.prefix")
    ranged = design.terms[-1].kind == RANGE and design.terms[0].kind != RANGE
    return say("index.equalities_first") if ranged else ""
