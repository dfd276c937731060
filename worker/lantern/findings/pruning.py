"""no_partition_pruning: partitions were read that the condition could have ruled out."""

from lantern.catalog.tables import Table
from lantern.findings.case import Case, Suspect, Verdict
from lantern.findings.rewrites import rewrite
from lantern.findings.shapes import folded_inputs
from lantern.findings.spelling import spell
from lantern.findings.stakes import examined
from lantern.findings.terms import EQUAL, LIST, RANGE, Reading, Scope, Term, condition_of
from lantern.plan.expression import Cast
from lantern.plan.tree import Node

_FEWEST_PARTITIONS = 3
_MANY_PARTITIONS = 50  # Opening this many takes time even if each is small.
_MANY_ROWS = 10_000
_LEAST_COST = 200


def no_partition_pruning(append: Node, case: Case) -> Verdict:
    if len(append.inputs) < _FEWEST_PARTITIONS:
        return None
    scan = max(map(_scan_below, folded_inputs(append, case)), key=lambda it: len(it.members))
    if not scan.members or not scan.relation_name or not (scan.filter or scan.index_cond):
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
    settings = case.settings()
    for key in table.partition_keys:
        terms = [term for term in reading.terms if term.column == key.column]
        names = {"table": case.name(scan), "column": key.column}
        column = table.columns[key.column]
        plain = [term for term in terms if term.is_plain and term.kind in (EQUAL, LIST, RANGE)]
        if plain and settings and not settings.partition_pruning:
            fix = ("SET enable_partition_pruning = on",)
            return _suspect(case.say("pruning.disabled"), case.say("pruning.disabled_advice"), fix)
        if wrapped := [term for term in terms if not term.is_plain]:
            return _wrapped(wrapped, column.type if column else None, scan, case)
        if plain and key.strategy == "h" and all(term.kind == RANGE for term in plain):
            return _suspect(
                case.say("pruning.hash", **names), case.say("pruning.hash_advice", **names)
            )
        if terms and not plain:
            return _suspect(
                case.say("pruning.pattern", **names), case.say("pruning.advice", **names)
            )
        arms = [[arm.column == key.column for arm in arms] for arms in reading.choices]
        if not terms and any(any(on_key) and not all(on_key) for on_key in arms):
            return _suspect(
                case.say("pruning.either", **names), case.say("pruning.or_advice", **names)
            )
    return None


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
    general = case.say("pruning.advice", column=column), ""
    advice, better = rewrite(terms, column_type, scan, case) or general
    return Suspect("no_partition_pruning", 0, cause, advice, rewrite=better)


def _suspect(cause: str, advice: str, fix: tuple[str, ...] = ()) -> Suspect:
    return Suspect("no_partition_pruning", 0, cause, advice, fix)
