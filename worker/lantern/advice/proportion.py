"""Whether a run's work was in proportion to what its query needs. Only that earns "healthy"."""

import re
from collections.abc import Iterator

from msgspec import Struct

from lantern.advice.context import CheckContext, counted
from lantern.advice.finding import Message
from lantern.advice.traversal import ancestors
from lantern.plan.counters import examined, handled, rejected_pairs, runs
from lantern.plan.early_stop import LIMIT
from lantern.plan.tree import Node

MANY_ROWS = 10_000
_FEW = 0.06
_FANOUT = 4
_MANY_RUNS, _ROWS_A_RUN = 10, 50
_MANY_SEARCHES = 100
_MANY_UPDATED = 2_000
_NOTICEABLE_MILLISECONDS = 10
_SLOW_ROW_MILLISECONDS = 0.002  # Reading, comparing or hashing a row takes a tenth of this.
# Their work cannot be seen in the plan.
_OPAQUE = frozenset({"Foreign Scan", "Custom Scan", "Function Scan", "Table Function Scan"})
_ANY_AT_ALL = re.compile(r"count\([^()]*\)\S* (>|>=|=|<>|<) [01]\)")
_PICKS = ("min(", "max(", "(DISTINCT ")


class Excess(Struct):
    node: Node
    impact: float
    remark: Message  # A clause, without its full stop.


def excesses(ctx: CheckContext) -> list[Excess]:
    """The costliest first."""
    heavy = ctx.time.heavy(ctx.plan.nodes) if ctx.plan.analyzed else []
    found = [it for node in heavy if node.rows is not None for it in _excesses(node, ctx)]
    return sorted((it for it in found if it.impact >= ctx.time.least), key=lambda it: -it.impact)


def _excesses(node: Node, ctx: CheckContext) -> Iterator[Excess]:
    rows, own, whole = node.rows or 0.0, ctx.time.own(node), ctx.time.whole(node)
    given, kept = [it.rows or 0.0 for it in node.inputs], counted(rows, node)
    most = max(given, default=0.0)
    if node.partial_mode == "Finalize":  # The rows went into its partial step, in the workers.
        partial = next((it for it in node.walk() if it.partial_mode == "Partial"), node)
        most = sum(it.rows or 0.0 for it in partial.inputs)

    def excess(kind: str, count: float, impact: float = whole, unit: str = "count.row") -> Excess:
        return Excess(
            node,
            impact,
            Message(f"excess.{kind}", step=node, count=counted(count, node, unit), kept=kept),
        )

    if rejected_pairs(node) >= max(MANY_ROWS, rows / _FEW):
        yield excess("pairs", rejected_pairs(node), unit="count.pair")
    elif examined(node) >= max(MANY_ROWS, rows / _FEW) and not node.group_key:
        yield excess("filtered", examined(node))
    elif node.join_type and "Anti" not in node.join_type and _fed_in_vain(node):
        yield excess("unmatched", most)
    elif (
        node.join_type
        and node.node_type != "Nested Loop"
        and rows >= max(MANY_ROWS, _FANOUT * most)
    ):
        yield excess("multiplied", most, sum(map(ctx.time.own, (node, *ancestors(node)))))
    elif most >= MANY_ROWS and _drops_repeats(node):
        yield excess("repeats", most)
    elif node.node_type == "Limit" and (below := _rows_for_limit(node)) >= max(
        MANY_ROWS, rows / _FEW
    ):
        yield excess("limit", below)
    elif node.run_condition and most >= max(MANY_ROWS, rows / _FEW):
        yield excess("filtered", most)
    elif node.inputs and len(node.inputs[0].inputs) >= _MANY_SEARCHES and node.recheck_cond:
        yield excess("searches", len(node.inputs[0].inputs), unit="count.time")
    elif node.operation == "Update" and most >= _MANY_UPDATED:
        yield excess("updated", most, own)
    elif (
        not node.join_type
        and runs(node) >= _MANY_RUNS
        and examined(node) >= max(MANY_ROWS, _ROWS_A_RUN * runs(node))
    ):
        yield Excess(
            node,
            whole,
            Message(
                "excess.repeated", step=node, runs=runs(node), count=counted(examined(node), node)
            ),
        )
    elif own >= _NOTICEABLE_MILLISECONDS and is_slow_for_its_rows(node, ctx):
        yield Excess(
            node,
            own,
            Message(
                "excess.slow", step=node, time=own, count=counted(max(examined(node), most), node)
            ),
        )


def _fed_in_vain(join: Node) -> bool:
    """Did much work go into an input of which the join used hardly anything?"""
    unused = [it for it in join.inputs if (it.rows or 0) * _FEW >= max(1, join.rows or 0)]
    return any((node.rows or 0) >= MANY_ROWS for it in unused for node in it.walk())


def is_slow_for_its_rows(node: Node, ctx: CheckContext) -> bool:
    """Such time went on a function, large values, dead rows, a lock or the like."""
    own = ctx.time.own(node) - ctx.time.compiling - ctx.time.waiting
    if not ctx.time.timed or node.workers_launched or own < ctx.time.total / 3:
        return False
    return node.node_type in _OPAQUE or (
        own > _SLOW_ROW_MILLISECONDS * handled(node) * (1 + 10 * bool(node.operation))
    )


def not_work(ctx: CheckContext) -> Message | None:
    """What most of the time went on, if that is no step's own doing."""
    time, least = ctx.time, max(ctx.time.total / 2, _NOTICEABLE_MILLISECONDS)
    if time.waiting >= least:
        return Message("excess.waiting", time=time.waiting)
    return Message("excess.compiling", time=time.compiling) if time.compiling >= least else None


def is_opaque(ctx: CheckContext) -> bool:
    return (
        sum(ctx.time.own(it) for it in ctx.plan.nodes if it.node_type in _OPAQUE)
        > ctx.time.total / 2
    )


def _drops_repeats(node: Node) -> bool:
    """Such work can often be skipped, unlike a sum's."""
    if node.node_type in ("Unique", "Group", "SetOp"):
        return True
    if node.node_type != "Aggregate" or not node.output:
        return False
    if len(node.output) == 1 and _ANY_AT_ALL.search(node.output[0]):
        return True
    calls = [it for it in node.output if it not in node.group_key and "(" in it]
    return all(any(pick in it for pick in _PICKS) for it in calls)


def _rows_for_limit(limit: Node) -> float:
    """None count if every group has to be worked out to find the first."""
    nodes = [limit]
    for node in nodes:
        groups = node.inputs[0] if node.sort_key and node.inputs else None
        if (
            groups
            and groups.group_key
            and "(" in node.sort_key[0]
            and node.sort_key[0] not in groups.group_key
        ):
            return 0
        nodes += node.inputs
    return max(it.rows or 0 for it in nodes)


def lost_bet(ctx: CheckContext) -> tuple[Node, float] | None:
    """A scan that walked an index in order, to stop early, and went far. With that walk's cost."""
    for scan in ctx.plan.nodes:
        if scan.stops_early != LIMIT or not scan.index_name or examined(scan) < MANY_ROWS:
            continue
        limit = next((it for it in ancestors(scan) if it.node_type == "Limit"), None)
        table = ctx.stored_table(scan) if limit and limit.inputs and runs(scan) == 1 else None
        if limit and table and table.rows and (limit.inputs[0].rows or 0) < _FEW * examined(scan):
            return scan, (limit.inputs[0].total_cost or 0) * min(1, examined(scan) / table.rows)
    return None
