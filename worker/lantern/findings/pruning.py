"""no_partition_pruning: partitions were read that the condition could have ruled out."""

from lantern.catalog.tables import PartitionKey, Table
from lantern.findings.case import Case, Suspect, Verdict
from lantern.findings.rewrites import rewrite
from lantern.findings.shapes import folded_inputs
from lantern.findings.spelling import spell
from lantern.findings.stakes import examined
from lantern.findings.terms import EQUAL, LIST, RANGE, Reading, Scope, Term, condition_of
from lantern.plan.expression import Cast, Junction
from lantern.plan.tree import Node

_FEWEST_PARTITIONS = 3
_MANY_PARTITIONS = 50  # Opening this many takes time even if each is small.
_MANY_ROWS = 10_000
_LEAST_COST = 200


def no_partition_pruning(append: Node, case: Case) -> Verdict:
    if len(append.inputs) < _FEWEST_PARTITIONS:
        return None
    scan = max(map(_scan_below, folded_inputs(append, case)), key=lambda it: len(it.members))
    if not scan.members or not scan.relation_name or not condition_of(scan):
        return None
    read = [_scan_below(it) for it in append.inputs if it.actual_loops != 0]
    idle = [it for it in read if it.rows == 0]
    if case.plan.analyzed:
        wasteful = sum(map(examined, idle)) >= _MANY_ROWS or len(idle) >= _MANY_PARTITIONS
        if not wasteful or 2 * len(idle) < len(read):
            return None
    elif (append.total_cost or 0) < _LEAST_COST or case.catalog is None:
        return None
    condition = condition_of(scan)
    if not case.plan.analyzed and all(it.is_plain for it in Scope(scan).read(condition).terms):
        return None
    table = case.table(scan)
    reading = Scope(scan, table).read(condition)
    if table is not None:
        suspect = _obstacle(reading, table, scan, case)
    else:
        suspect = _likely_obstacle(reading, scan, case) if case.catalog is None else None
    if suspect is None:
        return None
    counts = {"step": case.step(scan), "idle": float(len(idle)), "count": float(len(read))}
    key = "planned" if not case.plan.analyzed else "measured" if table else "tables"
    suspect.text = f"{case.say(f'pruning.{key}', **counts)} {suspect.text}"
    suspect.stake = case.stakes.whole(append) * (len(idle) / len(read) if idle else 1)
    suspect.relation = case.relation(scan) if table else None
    suspect.node, suspect.explains = scan, [*append.walk()]
    return suspect


def _scan_below(node: Node) -> Node:
    """Each partition may have its own sort or partial aggregate."""
    while not node.relation_name and len(node.inputs) == 1:
        node = node.inputs[0]
    return node


def _obstacle(reading: Reading, table: Table, scan: Node, case: Case) -> Suspect | None:
    for key in table.partition_keys:
        terms = [term for term in reading.terms if term.column == key.column]
        if wrapped := [term for term in terms if not term.is_plain]:
            if not case.plan.analyzed and all(term.is_periodic for term in wrapped):
                return None  # Every partition may well have such rows.
            column = table.columns[key.column]
            return _wrapped(wrapped, column.type if column else None, scan, case)
        if kind := _unfit_test(terms, reading, key, scan, case):
            names = {"table": case.name(scan), "column": key.column}
            cause, advice = (case.say(f"pruning.{kind}{it}", **names) for it in ("", "_advice"))
            fix = ("SET enable_partition_pruning = on",) if kind == "disabled" else ()
            return Suspect("no_partition_pruning", 0, cause, advice, fix)
    return None


def _unfit_test(
    terms: list[Term], reading: Reading, key: PartitionKey, scan: Node, case: Case
) -> str:
    """Why the tests of a bare partition key ruled nothing out, if that is certain."""
    if kinds := {term.kind for term in terms} & {EQUAL, LIST, RANGE}:
        if (settings := case.settings()) and not settings.partition_pruning:
            return "disabled"
        return "hash" if key.strategy == "h" and kinds == {RANGE} else ""
    for arms in reading.choices:
        if on_key := [arm for arm in arms if arm.column == key.column]:
            return "either" if len(on_key) < len(arms) else ""
    if terms or any(key.column in Scope(scan).columns(it) for it in reading.others):
        return "unfit" if not any(isinstance(it, Junction) for it in reading.others) else ""
    # Where each partition is read whole, an index is the first thing to ask for.
    searched = scan.node_type != "Seq Scan" and len(scan.members) >= _MANY_PARTITIONS
    parent = scan.facts.parent if scan.facts else None
    everywhere = parent is not None and len(scan.members) > parent.members / 2
    return "absent" if searched and everywhere and case.plan.analyzed else ""


def _likely_obstacle(reading: Reading, scan: Node, case: Case) -> Suspect | None:
    """A saved plan does not name the key. A time that picks out a few of the tables probably is."""
    for term in reading.terms:
        terms = [it for it in reading.terms if it.key == term.key]
        if not term.is_plain and rewrite(terms, None, scan, case):
            return _wrapped(terms, None, scan, case)
    return None


def _wrapped(terms: list[Term], column_type: str | None, scan: Node, case: Case) -> Suspect:
    key, column = terms[0].key, terms[0].column
    cause = case.say(
        "pruning.wrapped" if case.catalog else "pruning.maybe",
        table=case.name(scan),
        column=column,
        key=spell(key),
        culprit=case.say("pruning.cast" if isinstance(key, Cast) else "pruning.expression"),
    )
    general = case.say("pruning.unfit_advice", column=column), ""
    advice, better = rewrite(terms, column_type, scan, case) or general
    return Suspect("no_partition_pruning", 0, cause, advice, rewrite=better)
