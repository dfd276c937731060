"""Wrong estimates that cost time, each traced to the node where it starts."""

from collections.abc import Collection

from lantern.findings.case import Case, Suspect, Verdict
from lantern.findings.shapes import folded_inputs, main_scan, source_of
from lantern.findings.sides import comparison
from lantern.findings.stakes import error_of, examined, rows_of
from lantern.findings.statistics import diagnose
from lantern.plan.operators import APPENDS
from lantern.plan.tree import Node

WRONG = 10  # The factor by which an estimate must be off.
_INHERITED = 4  # An input must be off by at least this much to be the source of an error.
_MUCH_WORK = 40_000
_WASTEFUL = 4  # Rows handled for each one that went in or came out.
_LOOKUP = 8  # A lookup in an index costs about as much as reading this many rows.


def misled_loop(join: Node, case: Case) -> Verdict:
    """A nested loop was chosen for a few rows, and got many."""
    if len(join.inputs) != 2 or join.rows is None:
        return None
    outer, inner = join.inputs
    wrong = [side for side in (outer, inner) if error_of(side) >= WRONG]
    if not wrong or (inner.actual_loops or 0) < WRONG or not _hashing_was_better(join, case):
        return None
    stake = case.stakes.own(join) + case.stakes.whole(inner)
    harm = case.say("estimate.loop", step=case.step(join), runs=inner.actual_loops)
    for side in wrong:
        if suspect := blame(origin(side, case), stake, [join, *inner.walk()], case, harm):
            return suspect
    return None


def _hashing_was_better(join: Node, case: Case) -> bool:
    """Many lookups are no harm in themselves: a hash join would have read the whole table."""
    outer, inner = join.inputs
    if not any(it.index_cond for it in inner.walk()) or inner.node_type == "Materialize":
        tests = " AND ".join(filter(None, (join.join_filter, inner.filter)))
        if join.join_filter and comparison(tests, outer, inner) != "equal":
            return False  # It would be a nested loop whatever the estimate.
    handled = max(map(examined, inner.walk()))
    if handled >= max(_MUCH_WORK, _WASTEFUL * ((join.rows or 0) + (outer.rows or 0))):
        return True
    scan = main_scan(inner, case)
    lookups = _LOOKUP * (scan.actual_loops or 0) if scan else 0
    table = case.table(scan) if scan and lookups >= _LOOKUP * _MUCH_WORK else None
    return bool(table and table.rows and lookups >= 2 * (table.rows + (outer.rows or 0)))


def misled_hash(join: Node, case: Case) -> Verdict:
    """The larger input was taken for the smaller, and hashing it spilled to disk."""
    if len(join.inputs) != 2:
        return None
    outer, hashed = join.inputs
    if (hashed.hash_batches or 1) == 1 or error_of(hashed) < WRONG:
        return None
    if rows_of(hashed) < max(_MUCH_WORK, 2 * rows_of(outer)):
        return None
    stake = case.stakes.own(join) + case.stakes.own(hashed)
    harm = case.say("estimate.hash", step=case.step(join))
    return blame(origin(hashed, case), stake, [join, hashed], case, harm)


def origin(node: Node, case: Case) -> Node:
    """Where an underestimate starts: the lowest node that it can be followed down to."""
    while not node.relation_name:
        least = min(WRONG, max(_INHERITED, error_of(node) ** 0.5))
        inputs = [it for it in _feeders(node, case) if error_of(it) >= least]
        if not inputs:
            break
        node = max(inputs, key=rows_of if node.node_type in APPENDS else error_of)
    return _worst(node)


def _feeders(node: Node, case: Case) -> list[Node]:
    if node.node_type == "CTE Scan":
        # Nested CTEs may share a name; one that contains its reader is not the one meant.
        named = [it for it in case.plan.nodes if it.subplan_name == f"CTE {node.cte_name}"]
        return named if len(named) == 1 and _comes_before(named[0], node, case) else []
    return folded_inputs(node, case)


def _comes_before(cte: Node, reader: Node, case: Case) -> bool:
    return case.step(cte) < case.step(reader)


def _worst(node: Node) -> Node:
    """Of folded partitions, the one whose estimate is out by the most rows."""
    return max(
        node.members or (node,),
        key=lambda it: abs((it.rows or 0) - (it.plan_rows or 0) * (it.actual_loops or 0)),
    )


def mistake(node: Node, case: Case) -> str:
    """The sentence that tells a wrong estimate."""
    loops = node.actual_loops or 1
    if not case.options.costs:
        return case.say(
            "estimate.low" if error_of(node) > 1 else "estimate.high", step=case.step(node)
        )
    repeated = loops > node.processes
    scale = loops if node.shared and not repeated else 1
    return case.say(
        "estimate.each_run" if repeated else "estimate.wrong",
        step=case.step(node),
        expected=case.phrases.count("count.row", (node.plan_rows or 0) * scale),
        found=(node.rows or 0.0) / loops * scale,
    )


def blame(
    node: Node, stake: float, explains: Collection[Node], case: Case, harm: str = ""
) -> Suspect | None:
    """The finding for a wrong estimate that starts at this node, if its cause can be told."""
    node = _worst(node)
    for scan in [node] if node.relation_name else _scans_joined(node, case):
        if suspect := diagnose(scan, scan is node, case):
            harm = harm or case.say("estimate.scan")
            suspect.text = f"{mistake(node, case)} {harm} {suspect.text}"
            suspect.stake, suspect.explains = stake, explains
            suspect.node, suspect.relation = node, case.relation(scan)
            return suspect
    return None


def _scans_joined(join: Node, case: Case) -> list[Node]:
    sources = [source_of(side, case) for side in join.inputs[:2]] if join.join_type else []
    return [source for source in sources if source.relation_name and not source.members]
