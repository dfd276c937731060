"""not_in_subquery and repeated_subplan: a subquery that is gone through again for each row."""

from msgspec.structs import replace

from lantern.advice.context import SUBPLAN, CheckContext, check, counted
from lantern.advice.finding import CheckResult, Finding, Message
from lantern.advice.predicates import ScanScope
from lantern.advice.traversal import main_scan
from lantern.plan.counters import examined, rows_of, runs
from lantern.plan.expression import (
    Column,
    Expression,
    Operation,
    Prefixed,
    SubqueryUse,
    conjuncts,
    without_implicit_casts,
)
from lantern.plan.expression_parser import parse
from lantern.plan.subplans import Subplans
from lantern.plan.tree import Node

_MANY_RUNS = 10
_MUCH_WORK = 150_000
_REREAD = 2
_HASHED_ROW = 64  # Bytes, beyond the row's width.


@check("not_in_subquery", on=[SUBPLAN], supersedes=["large_offset"], unmeasured=True)
def not_in_subquery(top: Node, ctx: CheckContext) -> CheckResult:
    if not _is_list(top) or top.parent is None:
        return None
    source = top.inputs[0] if top.inputs else top
    if top.rows is None:
        work = rows_of(source) * rows_of(top.parent) if not top.parent.stops_early else 0
    else:
        work = top.rows if runs(top) >= _MANY_RUNS else 0
    test = _not_in(top, ctx) if work >= _MUCH_WORK else None
    if test is None:
        return None
    key = "not_in.planned" if top.rows is None else "not_in.measured"
    seen = Message(key, step=top.parent, runs=runs(top), rows=counted(top.rows or 0, top))
    nulls = _nullability(test, top, ctx)
    advice, explains = Message(f"not_in.advice.{nulls}"), [top.parent, *top.walk()]
    finding = Finding("not_in_subquery", top.parent, _impact(top, ctx), [seen], [advice])
    if nulls == "nullable":
        rows = max(rows_of(source), source.plan_rows or 0)
        finding.work_mem = rows * ((source.plan_width or 0) + _HASHED_ROW) / 1024
    return replace(finding, table=main_scan(top), explains=explains)


def _is_list(top: Node) -> bool:
    """Does this subplan keep its rows, to go through them again?"""
    use = top.facts.subquery if top.facts else None
    if top.node_type in ("Sort", "CTE Scan", "Function Scan"):
        return use is not None and not use.correlated and not use.hashed
    return top.node_type == "Materialize"


def _not_in(top: Node, ctx: CheckContext) -> Expression | None:
    """The comparison of the NOT IN that uses this subplan; or just its mention, in an old plan."""
    resolve = Subplans(ctx.plan).resolve
    for condition in top.parent.conditions() if top.parent else ():
        for part in parse(condition).walk():
            negated = isinstance(part, Prefixed) and part.operator == "NOT"
            tested = part.operand if isinstance(part, Prefixed) and negated else part
            uses = (it for it in tested.walk() if isinstance(it, SubqueryUse))
            if not isinstance(tested, SubqueryUse | Prefixed) or not any(
                (top.subplan_name or "").split(" (")[0] == use.name for use in uses
            ):
                continue
            match resolve(tested):
                case Prefixed(test, "ANY") if negated and _compares(test, "="):
                    return test
                case Prefixed(test, "ALL") if not negated and _compares(test, "<>"):
                    return test
                case SubqueryUse() if negated:
                    return tested
    return None


def _compares(test: Expression, operator: str) -> bool:
    return all(isinstance(it, Operation) and it.operator == operator for it in conjuncts(test))


def _nullability(test: Expression, top: Node, ctx: CheckContext) -> str:
    """NOT EXISTS gives the same rows as NOT IN only if neither side can be null."""
    tested = [it.left for it in conjuncts(test) if isinstance(it, Operation)]
    sides = [_is_not_null(it, top.parent or top, ctx) for it in tested]
    sides += [_is_not_null(parse(output), top, ctx) for output in top.output]
    if False in sides:
        return "nullable"
    return "safe" if tested and top.output and all(sides) else "unknown"


def _is_not_null(expression: Expression, top: Node, ctx: CheckContext) -> bool | None:
    column = without_implicit_casts(expression)
    nodes = [top]
    for node in nodes:
        nodes += node.inputs
    # An outer join, a union or grouping sets can bring in nulls that the table does not have.
    if any(n.join_type in ("Left", "Right", "Full") or n.grouping_sets for n in nodes):
        return None
    if not isinstance(column, Column) or not column.qualifier:
        return None
    if any(n.node_type.endswith("Append") and not _is_one_table(n) for n in nodes):
        return None
    scan = next((it for it in nodes if it.relation_name and ScanScope(it).owns(column)), None)
    table = ctx.table(scan) if scan else None
    known = table.columns.get(column.name) if table else None
    return known.not_null if known else None


def _is_one_table(append: Node) -> bool:
    parents = {it.facts.parent if it.facts else None for it in append.inputs}
    return len(parents) == 1 and all(parent and parent.partitioned for parent in parents)


@check("repeated_subplan", on=[SUBPLAN], supersedes=["repeated_lateral"])
def repeated_subplan(top: Node, ctx: CheckContext) -> CheckResult:
    return _repeated(top, ctx)


@check("repeated_subplan", on=["Nested Loop"], supersedes=["nested_loop_blowup"])
def repeated_lateral(join: Node, ctx: CheckContext) -> CheckResult:
    """An aggregate in a LATERAL subquery runs for each row, just as a subplan does."""
    inner = join.inputs[-1] if join.inputs else join
    return _repeated(inner, ctx) if inner.node_type == "Aggregate" else None


def _repeated(top: Node, ctx: CheckContext) -> Finding | None:
    if top.parent is None or runs(top) < _MANY_RUNS:
        return None
    nodes = list(top.walk())
    busiest = max(nodes, key=lambda node: (examined(node), bool(node.relation_name)))
    rows = examined(busiest)
    if rows + runs(top) < _MUCH_WORK or not _reads_rows_again(top, busiest, ctx):
        return None
    took, parent = ctx.took(ctx.time.whole(top)), top.parent
    seen = Message("subplan.cause", step=parent, runs=runs(top), rows=counted(rows, top), took=took)
    advice = [Message("subplan.list" if _is_list(top) else "subplan.advice")]
    return Finding(
        "repeated_subplan", parent, _impact(top, ctx), [seen], advice, [], main_scan(top), nodes
    )


def _reads_rows_again(top: Node, busiest: Node, ctx: CheckContext) -> bool:
    """Runs that each look up rows of their own do no more than a join would have to."""
    scan = busiest.parent if busiest.node_type == "Bitmap Index Scan" else busiest
    if scan is None or scan.members or not (scan.index_cond or scan.recheck_cond):
        return True
    table = ctx.stored_table(scan)
    if table is None or not table.rows:
        return top.parent_relationship == "SubPlan"
    return examined(scan) > _REREAD * table.rows


def _impact(top: Node, ctx: CheckContext) -> float:
    """Comparing with the rows of a list is the parent's work."""
    compared = top.parent is not None and _is_list(top)
    return ctx.time.whole(top) + (ctx.time.own(top.parent or top) if compared else 0)
