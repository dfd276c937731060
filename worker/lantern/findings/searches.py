"""Tables that were read whole for the sake of a few of their rows."""

import re

from lantern.findings.case import Case, Doubt, Verdict
from lantern.findings.forms import unfit_form
from lantern.findings.index_defeated import defeated
from lantern.findings.indexes import Indexer
from lantern.findings.missing_index import missing
from lantern.findings.shapes import source_of
from lantern.findings.stakes import examined, rows_of
from lantern.findings.terms import EQUAL, RANGE, Reading, Scope, Term
from lantern.findings.waste import FEW, Waste, discards, examined_to_keep
from lantern.plan.expression import Call, Column, Expression
from lantern.plan.expression_parser import parse
from lantern.plan.tree import Node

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


def filtered_scan(scan: Node, case: Case) -> Verdict:
    if not scan.filter:
        return None
    share = _kept(scan, case) if case.plan.analyzed else _expected(scan, scan.filter, case)
    few = FEW if " = " in scan.filter or " IS " in scan.filter else _FEW_IN_RANGE
    if share is None or (share > few and not _WRAPPED.search(scan.filter)):
        return None
    indexer = Indexer(scan, case.table(scan), case)
    if case.plan.analyzed:
        text = examined_to_keep(scan, case, "scan.examined")
    else:
        key = "scan.expected" if share <= few else "scan.whole"
        text = case.say(key, step=case.step(scan), table=case.name(scan))
    waste = Waste(indexer, case.stakes.own(scan), text, [scan])
    if indexer.forbids(scan.filter):
        return Doubt(waste.stake)
    reading = indexer.scope.read(scan.filter)
    # Unmeasured, only an equality can be counted on to keep few rows.
    sure = case.plan.analyzed or share <= few or all(it.kind == EQUAL for it in reading.terms)
    suspect = defeated(waste, reading) if sure else None
    if suspect or share > few:
        return suspect
    return missing(waste, reading) or unfit_form(waste, reading) or Doubt(waste.stake)


def _kept(scan: Node, case: Case) -> float | None:
    wasteful = discards(scan, case, _MANY_ROWS, _SMALL_TABLE, _FEW_WITH_INDEX)
    return (scan.rows or 0) / examined(scan) if wasteful else None


def _expected(scan: Node, condition: str, case: Case) -> float | None:
    """The share that the planner expects to keep; or all, if that is a guess or not very small."""
    part = max(scan.members, key=lambda it: it.total_cost or 0) if scan.members else scan
    # Reading a row costs at least 0.01, so the cost says how large the table can be.
    most, rows = (part.total_cost or 0) * 100, rows_of(part)
    if scan.stops_early or most < 5 * _MANY_ROWS or rows > most * _ASSUMED:
        return None
    if rows > most * _FEW_ESTIMATED / 2 and not _WRAPPED.search(condition):
        return None
    table = case.stored_table(part)
    if table is None or table.rows is None or table.rows < _MANY_ROWS:
        return None
    rows = max([rows, *(it.rows for it in case.telling.opinions if part in it.scans)])
    terms = Scope(scan, table).read(condition).terms
    known = all(term.is_plain for term in terms) and rows <= _FEW_ESTIMATED * table.rows
    return rows / table.rows if known else 1


def extreme_value(aggregate: Node, case: Case) -> Verdict:
    """A whole table was read for the min or max of a column, which an index has at its ends."""
    if aggregate.strategy != "Plain" or not aggregate.output or len(aggregate.inputs) != 1:
        return None
    if not all(it.startswith(("min(", "max(", "PARTIAL m")) for it in aggregate.output):
        return None
    scan = source_of(aggregate.inputs[0], case)
    if scan.node_type != "Seq Scan" or not scan.rows or examined(scan) < 5 * _MANY_ROWS:
        return None
    calls = [parse(it) for it in aggregate.output]
    names = {_extreme_of(call) for call in calls}
    if len(names) != 1 or not (name := names.pop()):
        return None
    filtered = Scope(scan).read(scan.filter)
    if filtered.others or filtered.choices or any(it.kind != EQUAL for it in filtered.terms):
        return None
    stake = case.stakes.whole(aggregate)
    indexer = Indexer(scan, case.table(scan), case)
    if indexer.forbids(aggregate.output[0]) or indexer.forbids(scan.filter):
        return Doubt(stake)
    reading = indexer.scope.read(scan.filter)
    rows = case.count(examined(scan), scan)
    text = case.say("scan.extreme", step=case.step(scan), rows=rows, column=name)
    waste = Waste(indexer, stake, text, [scan, aggregate])
    column = Column("", name)
    reading.terms.append(Term(RANGE, name, column, None, column))
    return missing(waste, reading)


def _extreme_of(output: Expression) -> str:
    match output:
        case Call("min" | "max", [Column(_, name)]):
            return name
    return ""


def joined_scan(join: Node, case: Case) -> Verdict:
    """A few rows are joined to a whole table, where they could have been looked up in it."""
    condition = join.hash_cond or join.merge_cond or join.join_filter
    if not condition or join.rows is None or len(join.inputs) != 2:
        return None
    for side, (big, small) in enumerate((join.inputs, join.inputs[::-1])):
        if (big.rows or 0) < 2 * _MANY_ROWS or join.rows > FEW * (big.rows or 0):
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
            if indexer.forbids(condition):
                return Doubt(stake)
            waste = Waste(indexer, stake, text, [join, *big.walk(), scan])
            terms = [it for it in indexer.scope.read(condition).terms if it.kind == EQUAL]
            reading = Reading(terms, [], [])
            return defeated(waste, reading) or missing(waste, reading)
    return None
