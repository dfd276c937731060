"""no_partition_pruning: partitions were read that the condition could have ruled out."""

from msgspec.structs import replace

from lantern.advice.context import CheckContext, check
from lantern.advice.deparse import deparse
from lantern.advice.finding import CheckResult, Finding, Message, Setting
from lantern.advice.predicates import EQUAL, LIST, RANGE, Predicates, ScanScope, Term, condition_of
from lantern.advice.rewrites.conditions import rewrite
from lantern.database.catalog import PartitionKey, Table
from lantern.plan.counters import examined
from lantern.plan.expression import Cast, Junction
from lantern.plan.operators import APPENDS
from lantern.plan.partitions import folded_inputs
from lantern.plan.tree import Node

_FEWEST_PARTITIONS = 3
_MANY_PARTITIONS = 50  # Opening this many takes time even if each is small.
_MANY_ROWS = 10_000
_LEAST_COST = 200


@check(
    "no_partition_pruning", on=APPENDS, supersedes=["not_in_subquery", "any_index"], unmeasured=True
)
def no_partition_pruning(append: Node, ctx: CheckContext) -> CheckResult:
    if len(append.inputs) < _FEWEST_PARTITIONS:
        return None
    scan = max(map(_scan_below, folded_inputs(append)), key=lambda it: len(it.members))
    if not scan.members or not scan.relation_name or not condition_of(scan):
        return None
    read = [_scan_below(it) for it in append.inputs if it.actual_loops != 0]
    idle = [it for it in read if it.rows == 0]
    if ctx.plan.analyzed:
        wasteful = sum(map(examined, idle)) >= _MANY_ROWS or len(idle) >= _MANY_PARTITIONS
        if not wasteful or 2 * len(idle) < len(read):
            return None
    elif (append.total_cost or 0) < _LEAST_COST or ctx.catalog is None:
        return None
    condition = condition_of(scan)
    if not ctx.plan.analyzed and all(it.is_plain for it in ScanScope(scan).read(condition).terms):
        return None
    table = ctx.table(scan)
    predicates = ScanScope(scan, table).read(condition)
    if table is not None:
        finding = _obstacle(predicates, table, scan, ctx)
    else:
        finding = _likely_obstacle(predicates, scan, ctx) if ctx.catalog is None else None
    if finding is None:
        return None
    key = "planned" if not ctx.plan.analyzed else "measured" if table else "tables"
    seen = Message(f"pruning.{key}", step=scan, idle=float(len(idle)), count=float(len(read)))
    finding.evidence.insert(0, seen)
    finding.impact = ctx.time.whole(append) * (len(idle) / len(read) if idle else 1)
    return replace(finding, node=scan, table=scan if table else None, explains=append.walk())


def _scan_below(node: Node) -> Node:
    """Each partition may have its own sort or partial aggregate."""
    while not node.relation_name and len(node.inputs) == 1:
        node = node.inputs[0]
    return node


def _obstacle(
    predicates: Predicates, table: Table, scan: Node, ctx: CheckContext
) -> Finding | None:
    for key in table.partition_keys:
        terms = [term for term in predicates.terms if term.column == key.column]
        if wrapped := [term for term in terms if not term.is_plain]:
            if not ctx.plan.analyzed and all(term.is_periodic for term in wrapped):
                return None  # Every partition may well have such rows.
            column = table.columns[key.column]
            return _wrapped(wrapped, column.type if column else None, scan, ctx)
        if kind := _unfit_test(terms, predicates, key, scan, ctx):
            cause = Message(f"pruning.reason.{kind}", table=scan, column=key.column)
            advice = Message(f"pruning.advice.{kind}", column=key.column)
            finding = Finding("no_partition_pruning", None, 0, [cause], [advice])
            if kind == "disabled":
                finding.fixes = [Setting("enable_partition_pruning", "on")]
            return finding
    return None


def _unfit_test(
    terms: list[Term], predicates: Predicates, key: PartitionKey, scan: Node, ctx: CheckContext
) -> str:
    """Why the tests of a bare partition key ruled nothing out, if that is certain."""
    if kinds := {term.kind for term in terms} & {EQUAL, LIST, RANGE}:
        if (settings := ctx.settings()) and not settings.partition_pruning:
            return "disabled"
        return "hash" if key.strategy == "h" and kinds == {RANGE} else ""
    for arms in predicates.choices:
        if on_key := [arm for arm in arms if arm.column == key.column]:
            return "either" if len(on_key) < len(arms) else ""
    if terms or any(key.column in ScanScope(scan).columns(it) for it in predicates.others):
        return "unfit" if not any(isinstance(it, Junction) for it in predicates.others) else ""
    # Where each partition is read whole, an index is the first thing to ask for.
    searched = scan.node_type != "Seq Scan" and len(scan.members) >= _MANY_PARTITIONS
    parent = scan.facts.parent if scan.facts else None
    everywhere = parent is not None and len(scan.members) > parent.members / 2
    return "absent" if searched and everywhere and ctx.plan.analyzed else ""


def _likely_obstacle(predicates: Predicates, scan: Node, ctx: CheckContext) -> Finding | None:
    """A saved plan does not name the key. A time that picks out a few of the tables probably is."""
    for term in predicates.terms:
        terms = [it for it in predicates.terms if it.key == term.key]
        if not term.is_plain and rewrite(terms, None, scan, ctx):
            return _wrapped(terms, None, scan, ctx)
    return None


def _wrapped(terms: list[Term], column_type: str | None, scan: Node, ctx: CheckContext) -> Finding:
    key, column = terms[0].key, terms[0].column
    phrase = "pruning.wrapped" if ctx.catalog else "pruning.maybe"
    culprit = Message("pruning.cast" if isinstance(key, Cast) else "pruning.expression")
    cause = Message(phrase, table=scan, column=column, key=deparse(key), culprit=culprit)
    if better := rewrite(terms, column_type, scan, ctx):
        return Finding("no_partition_pruning", None, 0, [cause], fixes=[better])
    advice = Message("pruning.advice.unfit", column=column)
    return Finding("no_partition_pruning", None, 0, [cause], [advice])
