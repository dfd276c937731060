"""What keeps a condition or a LIMIT away from a table's scan, where a person has to decide."""

import re
from itertools import islice

from lantern.advice.context import CheckContext, check, counted
from lantern.advice.deparse import deparse
from lantern.advice.finding import CheckResult, Finding, Message
from lantern.advice.missing_index import FEW, discards, examined_to_keep
from lantern.advice.predicates import EQUAL, LIST, RANGE, ScanScope, is_subplan
from lantern.advice.proportion import MANY_ROWS
from lantern.advice.traversal import ancestors, main_scan, source_of
from lantern.plan.counters import examined
from lantern.plan.expression import Cast
from lantern.plan.operators import APPENDS, JOINS
from lantern.plan.partitions import named_table
from lantern.plan.tree import Node


@check(
    "row_security",
    on=["Seq Scan", "Index Scan", "Index Only Scan"],
    supersedes=["filtered_scan", "index_filter", "any_index"],
)
def row_security(scan: Node, ctx: CheckContext) -> CheckResult:
    if not scan.filter or not discards(scan, ctx, MANY_ROWS, MANY_ROWS, FEW):
        return None
    table = ctx.table(scan)
    if table is None or not table.policies:
        return None
    scope = ScanScope(scan, table)
    predicates = scope.read(scan.filter)
    guarded = {
        name
        for it in table.policies
        for name in table.columns
        if re.search(rf"(?<![\w$]){re.escape(name)}(?![\w$])", it.condition)
    }
    plain = [it for it in predicates.terms if it.is_plain and it.kind in (EQUAL, LIST, RANGE)]
    leaky = [it for it in predicates.terms if it not in plain and it.column not in guarded]
    casts = [it for it in predicates.terms if isinstance(it.key, Cast) and it.column in guarded]
    subqueries = [it for it in predicates.others if any(map(is_subplan, it.walk()))]
    if leaky:
        cause, advice = (
            Message("policy.leaky", table=scan, test=deparse(leaky[0].source)),
            Message("policy.leaky_advice"),
        )
    elif casts:
        policy = next(it for it in table.policies if casts[0].column in it.condition)
        cause, advice = (
            Message("policy.cast", name=policy.name, key=deparse(casts[0].key)),
            Message("policy.cast_advice", column=casts[0].column),
        )
    elif subqueries and (asking := [it for it in table.policies if "SELECT" in it.condition]):
        cause, advice = (
            Message("policy.subquery", name=asking[0].name),
            Message("policy.subquery_advice"),
        )
    else:
        return None
    return Finding(
        "row_security",
        scan,
        ctx.time.whole(scan),
        [examined_to_keep(scan, "search.examined"), cause],
        [advice],
        [],
        scan,
        [scan],
    )


@check("pushdown_blocked", on=["Subquery Scan"])
def pushdown_blocked(scan: Node, ctx: CheckContext) -> CheckResult:
    if not scan.filter or not scan.inputs or not discards(scan, ctx, MANY_ROWS, MANY_ROWS, FEW):
        return None
    views = ctx.catalog.views([scan.alias or ""]) if ctx.catalog else ()
    window = scan.inputs[0] if scan.inputs[0].node_type == "WindowAgg" else None
    if len(views) == 1 and views[0].is_barrier:
        cause, advice = (
            Message("blocked.barrier", name=scan.alias),
            Message("blocked.barrier_advice"),
        )
    elif (
        window
        and not window.run_condition
        and not any(word in scan.filter for word in ("row_number", "rank"))
    ):
        cause, advice = Message("blocked.window", name=scan.alias), Message("blocked.window_advice")
    else:
        return None
    seen = examined_to_keep(scan, "search.examined")
    return Finding(
        "pushdown_blocked",
        scan,
        ctx.time.whole(scan),
        [seen, cause],
        [advice],
        [],
        main_scan(scan),
        scan.walk(),
    )


@check("needless_union", on=APPENDS, supersedes=["sort_spill", "hash_aggregate_spill"])
def needless_union(append: Node, ctx: CheckContext) -> CheckResult:
    """UNION looked for repeats among many rows, and there were none."""
    above = [
        it for it in islice(ancestors(append), 2) if it.node_type in ("Sort", "Unique", "Aggregate")
    ]
    dedupe = next(
        (
            it
            for it in above
            if it.node_type == "Unique" or (it.group_key and set(it.output) <= set(it.group_key))
        ),
        None,
    )
    tables = {named_table(it) for it in append.walk() if it.relation_name}
    if dedupe is None or len(tables) < 2 or (append.rows or 0) < MANY_ROWS:
        return None
    if dedupe.rows != append.rows and not dedupe.stops_early:
        return None
    key = "union.none" if dedupe.rows == append.rows else "union.before_first"
    seen = Message(key, step=dedupe, rows=counted(append.rows or 0, append))
    impact = sum(map(ctx.time.own, above))
    return Finding(
        "needless_union",
        dedupe,
        impact,
        [seen],
        [Message("union.advice")],
        [],
        main_scan(append),
        above,
    )


@check("not_pushed_down", on=["Foreign Scan", *JOINS])
def not_pushed_down(node: Node, ctx: CheckContext) -> CheckResult:
    """Rows came from a foreign server only to be thrown away here."""
    scans = [
        it for it in map(source_of, node.inputs or [node]) if it.remote_sql and it.rows is not None
    ]
    scan = max(scans, key=examined, default=None)
    if scan is None or examined(scan) < max(MANY_ROWS, (node.rows or 0) / FEW):
        return None
    if node.join_type and (scan.rows or 0) < MANY_ROWS:
        return None
    kind = "filter" if not node.join_type else "join" if len(scans) > 1 else "local_join"
    seen = Message(
        "remote.fetched",
        step=scan,
        rows=counted(examined(scan), scan),
        other=node,
        kept=counted(node.rows or 0, node),
    )
    return Finding(
        "not_pushed_down",
        scan,
        ctx.time.whole(node),
        [seen],
        [Message(f"remote.{kind}")],
        [],
        scan if scan.relation_name else None,
        node.walk(),
    )
