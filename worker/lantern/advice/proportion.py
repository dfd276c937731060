"""Whether a run's work was in proportion to what its query needs. Only that earns "healthy"."""

import re
from collections.abc import Iterator

from msgspec import Struct

from lantern.advice.context import CheckContext, counted
from lantern.advice.finding import Message
from lantern.advice.predicates import calls_of
from lantern.advice.traversal import ancestors
from lantern.database.catalog import Function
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
_CALL_MILLISECONDS = 0.00075
# Their work cannot be seen in the plan.
_OPAQUE = frozenset({"Foreign Scan", "Custom Scan", "Function Scan", "Table Function Scan"})
_ANY_AT_ALL = re.compile(r"count\([^()]*\)\S* (>|>=|=|<>|<) [01]\)")
_PICKS = ("min(", "max(", "(DISTINCT ")


class Excess(Struct):
    node: Node
    impact: float
    remark: Message  # A clause, without its full stop.

    @property
    def kind(self) -> str:
        return self.remark.phrase.removeprefix("excess.")

    def sentence(self) -> Message:
        return Message("excess.sentence", remark=self.remark)


def excesses(ctx: CheckContext) -> list[Excess]:
    """The costliest first."""
    if ctx.excesses is None:
        heavy = ctx.time.heavy(ctx.plan.nodes) if ctx.plan.analyzed else []
        found = [it for node in heavy if node.rows is not None for it in _excesses(node, ctx)]
        large = (it for it in found if it.impact >= ctx.time.least)
        ctx.excesses = sorted(large, key=lambda it: -it.impact)
    return ctx.excesses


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


def slow_functions(node: Node, ctx: CheckContext) -> list[Function]:
    """The users' functions that a node calls, if it took longer than plain tests of its rows do."""
    own = ctx.time.own(node) - ctx.time.compiling - ctx.time.waiting
    if not ctx.time.timed or own < max(
        _NOTICEABLE_MILLISECONDS, _CALL_MILLISECONDS * handled(node)
    ):
        return []
    return [it for it in users_functions(node, ctx) if not it.returns_set and it.kind == "f"]


def users_functions(node: Node, ctx: CheckContext) -> list[Function]:
    """A name that several functions share says nothing sure of any of them."""
    found = ctx.functions(calls_of(node))
    return [
        it for it in found if it.is_users and sum(other.name == it.name for other in found) == 1
    ]


def is_opaque(ctx: CheckContext) -> bool:
    return (
        sum(ctx.time.own(it) for it in ctx.plan.nodes if it.node_type in _OPAQUE)
        > ctx.time.total / 2
    )


def asks_for_any(aggregate: Node) -> bool:
    """Is its count only compared with zero?"""
    return len(aggregate.output) == 1 and bool(_ANY_AT_ALL.search(aggregate.output[0]))


def _drops_repeats(node: Node) -> bool:
    """Such work can often be skipped, unlike a sum's."""
    if node.node_type in ("Unique", "Group", "SetOp"):
        return True
    if node.node_type != "Aggregate" or not node.output:
        return False
    if asks_for_any(node):
        return True
    if node.strategy == "Plain" and runs(node) >= _MANY_RUNS:
        return False  # What stands out is how often its input is read.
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
