"""Cures that only the planner can vouch for: other indexes, other settings and other statements."""

from collections.abc import Iterator
from math import inf

from msgspec.structs import replace

from lantern.advice.candidates import candidates, covering
from lantern.advice.confirming import CHEAPER, confirmed
from lantern.advice.context import CheckContext, check, counted
from lantern.advice.finding import CheckResult, Confirmation, Finding, Message, Setting
from lantern.advice.indexes import IndexAdvisor, purpose
from lantern.advice.missing_index import FEW, discards, examined_to_keep
from lantern.advice.predicates import condition_of
from lantern.advice.proportion import MANY_ROWS, Excess, excesses, is_slow_for_its_rows
from lantern.advice.traversal import consumer_of, main_scan
from lantern.database.planner import Planned
from lantern.plan.counters import examined, rechecked, runs
from lantern.plan.partitions import named_table
from lantern.plan.tree import Node

_SCANS = ("Seq Scan", "Index Scan", "Index Only Scan", "Bitmap Heap Scan")
_REWRITES = """aggregate_over_join count_for_exists cte_fence distinct_few_values distinct_over_join
    grouped_subquery keyset_paging latest_per_group limit_wrong_index long_list not_in_subquery
    or_across_tables page_total pushdown_blocked"""
_MANY_PAGES = 500
_MOST_COVERED = 0.3  # Of the table's rows.
_MUCH_CHEAPER = 0.25
_MOST_JOINED = 16
_SLOW_PLANNING = 10  # Milliseconds.


@check("missing_index", "index_filter", on=_SCANS, supersedes=["rewritable"])
def any_index(scan: Node, ctx: CheckContext) -> CheckResult:
    """A scan threw most of its rows away. Whatever index might help is put to the planner."""
    wasted = rechecked(scan) >= max(MANY_ROWS, (scan.rows or 0) / FEW)
    if scan in ctx.cured or not (
        wasted or discards(scan, ctx, MANY_ROWS, 100, FEW) or _is_slow_filter(scan, ctx)
    ):
        return None
    advisor = IndexAdvisor(scan, ctx.table(scan), ctx)
    if advisor.table is None or advisor.forbids(condition_of(scan)) or not ctx.planner.source:
        return None
    if wasted and examined(scan) < (advisor.table.rows or inf) / 2:
        return None  # A BRIN index that rules out most of its table is doing its job.
    seen = examined_to_keep(scan, "search.examined")
    code = "missing_index" if scan.node_type == "Seq Scan" or wasted else "index_filter"
    for indexes in candidates(advisor):
        fixes = [fix for it in indexes for fix in advisor.fixes(it)]
        advice = purpose(indexes[0]) if indexes[0].terms else []
        advice += [Message("index.partial")] * bool(indexes[0].predicate)
        cause = Message("missing.unserved", table=scan)
        result = confirmed(
            Finding(code, scan, ctx.time.whole(scan), [seen, cause], advice, fixes, scan, [scan]),
            ctx,
        )
        if isinstance(result, Finding) and (indexes[0].before or _leads_straight(result, ctx)):
            return result
    return None


def _leads_straight(finding: Finding, ctx: CheckContext) -> bool:
    """An index can be used and still leave most of the throwing away to a filter."""
    tested, planned = finding.tested, ctx.planner.plan(finding.fixes)
    if tested is None or not isinstance(planned, Planned) or not isinstance(finding.table, Node):
        return False
    scans = [it for it in planned.plan.nodes if named_table(it) == named_table(finding.table)]
    return tested.after < _MUCH_CHEAPER * tested.before or not any(it.filter for it in scans)


def _is_slow_filter(scan: Node, ctx: CheckContext) -> bool:
    """Even a small table is worth an index, if each of its rows takes long to test."""
    return (
        scan.removed >= 100 + (scan.rows or 0) / FEW
        and ctx.time.own(scan) >= 10
        and is_slow_for_its_rows(scan, ctx)
    )


@check("covering_index", on=["Index Scan", "Bitmap Heap Scan"])
def covering_index(scan: Node, ctx: CheckContext) -> CheckResult:
    """An aggregate needs a column or two of many rows, and each costs a visit to the table."""
    consumer = consumer_of(scan)
    if (
        not consumer
        or consumer.node_type != "Aggregate"
        or scan in ctx.cured
        or not scan.rows
        or runs(scan) > 1
    ):
        return None
    if (scan.total_cost or 0) < _MANY_PAGES or (
        scan.rows < MANY_ROWS and scan.exact_heap_blocks < _MANY_PAGES
    ):
        return None
    advisor = IndexAdvisor(scan, ctx.table(scan), ctx)
    table = advisor.table
    if (
        not table
        or not table.rows
        or scan.rows > _MOST_COVERED * table.rows
        or advisor.forbids(condition_of(scan))
    ):
        return None
    candidate = covering(advisor, consumer)
    seen = Message("covering.cause", step=scan, rows=counted(examined(scan), scan), table=scan)
    fixes = advisor.fixes(candidate) if candidate else []
    result = confirmed(
        Finding(
            "covering_index",
            scan,
            ctx.time.whole(scan),
            [seen],
            [Message("covering.advice")],
            fixes,
            scan,
            [scan],
        ),
        ctx,
    )
    tested = result.tested if isinstance(result, Finding) else None
    return result if tested and tested.after < CHEAPER * tested.before else None


@check(*_REWRITES.split(), unmeasured=True)
def rewritable(root: Node, ctx: CheckContext) -> CheckResult:
    worst = _worst(ctx)
    if worst is None or not ctx.planner.source:
        return None
    from lantern.advice.rewrites.rules import best_rewrite  # It loads sqlglot, which is slow.

    finding = best_rewrite(ctx)
    return _about(finding, worst, ctx) if finding else None


def _worst(ctx: CheckContext) -> Excess | None:
    """The costliest excess that nothing has cured yet."""
    if not ctx.plan.analyzed:
        return Excess(ctx.plan.root, ctx.time.total, Message("")) if ctx.options.is_slow else None
    left = [
        it
        for it in excesses(ctx)
        if ctx.cured.isdisjoint(it.node.walk())
        or (it.node not in ctx.cured and sum(map(ctx.time.own, ctx.cured)) < it.impact / 2)
    ]
    planning = ctx.plan.planning_time or 0
    if not left and ctx.time.timed and planning >= max(_SLOW_PLANNING, ctx.time.total):
        return Excess(ctx.plan.root, ctx.time.total, Message("excess.planning", time=planning))
    # A step that only passes on what is below it takes the same time, and says less.
    return min(
        (it for it in left if it.impact > 0.7 * left[0].impact),
        key=lambda it: it.impact,
        default=None,
    )


def _about(finding: Finding, worst: Excess, ctx: CheckContext) -> Finding:
    gain = finding.tested.gain if finding.tested else 1
    evidence = [worst.sentence()] * ctx.plan.analyzed + finding.evidence
    table = main_scan(worst.node)
    return replace(
        finding,
        node=worst.node,
        impact=ctx.time.total * gain,
        evidence=evidence,
        table=table,
        explains=ctx.plan.nodes,
    )


@check(
    "generic_plan",
    "join_order_limit",
    "random_page_cost",
    supersedes=["any_index"],
    unmeasured=True,
)
def other_settings(root: Node, ctx: CheckContext) -> CheckResult:
    worst = _worst(ctx)
    for finding in _settings(worst, ctx) if worst and ctx.planner.source else ():
        before, after = ctx.planner.baseline(), ctx.planner.plan(finding.fixes)
        if not worst or not before or not isinstance(after, Planned):
            continue
        by_cost = (
            after.cost
            < (_MUCH_CHEAPER if finding.code != "random_page_cost" else CHEAPER) * before.cost
        )
        if by_cost or (finding.code == "generic_plan" and _does_without(worst.node, after)):
            return _about(
                replace(finding, tested=Confirmation(before.cost, after.cost, (), by_cost)),
                worst,
                ctx,
            )
    return None


def _settings(worst: Excess, ctx: CheckContext) -> Iterator[Finding]:
    def finding(code: str, cause: Message, advice: str, *fixes: Setting) -> Finding:
        return Finding(code, None, 0, [cause], [Message(advice)], [*fixes])

    if ctx.planner.source and ctx.planner.source.generic:
        yield finding(
            "generic_plan",
            Message("generic.cause"),
            "generic.advice",
            Setting("plan_cache_mode", "force_custom_plan"),
        )
    tables = 1 + sum(1 for it in ctx.plan.nodes if it.join_type)
    settings = ctx.settings() if tables > 1 else None
    if settings is None:
        return
    limits = {
        "join_collapse_limit": settings.join_collapse_limit,
        "from_collapse_limit": settings.from_collapse_limit,
    }
    if low := [
        Setting(name, str(tables)) for name, it in limits.items() if it < tables <= _MOST_JOINED
    ]:
        cause = Message(
            "collapse.cause", count=tables, setting=low[0].name, limit=limits[low[0].name]
        )
        yield finding("join_order_limit", cause, "collapse.advice", *low)
    if (
        settings.random_page_cost >= 4
        and worst.kind == "unmatched"
        and not ctx.plan.root.shared_read_blocks
    ):
        cheap = ctx.planner.plan([Setting("random_page_cost", "1.1")])
        scan = main_scan(worst.node)
        if (
            scan
            and scan.node_type == "Seq Scan"
            and isinstance(cheap, Planned)
            and _does_without(scan, cheap)
        ):
            yield finding(
                "random_page_cost",
                Message("page_cost.cause", table=scan),
                "page_cost.advice",
                Setting("random_page_cost", "1.1"),
            )


def _does_without(node: Node, planned: Planned) -> bool:
    """Does the plan read the node's main table in another way?"""
    scan = main_scan(node)
    same = [
        it
        for it in planned.plan.nodes
        if scan
        and (it.relation_name, it.node_type, it.index_name)
        == (scan.relation_name, scan.node_type, scan.index_name)
    ]
    return scan is not None and not same
