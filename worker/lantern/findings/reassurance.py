"""What is said of a run with no findings: that it is fine, and of any harmless wrong estimate."""

from lantern.findings.case import Case
from lantern.findings.estimates import WRONG
from lantern.findings.stakes import error_of, handled
from lantern.plan.tree import Node
from lantern.quantities import duration, in_words

_LONG_MILLISECONDS = 1000  # Too long to call fine merely because no check objects.
_NOTICEABLE_MILLISECONDS = 50
_SLOW_ROW_MILLISECONDS = 0.05
_MANY_ROWS = 1000
_LITTLE = 0.25
# Their work cannot be seen in the plan.
_OPAQUE = frozenset({"Foreign Scan", "Custom Scan", "Function Scan", "Table Function Scan"})
# Their estimates are not of the rows that they give.
_UNCOUNTED = frozenset({"ModifyTable", "BitmapAnd", "BitmapOr", "Bitmap Index Scan", "Limit"})


def reassure(case: Case, doubtful: bool) -> None:
    report, plan = case.report, case.plan
    if plan.source != "pg" or plan.cut_off:
        return
    if not doubtful and _is_understood(case):
        quick = case.stakes.total < _LONG_MILLISECONDS
        report.summary += " " + case.phrases["fine.quick" if quick else "fine.long"]
    if case.options.costs and (node := _first_wrong_estimate(case)):
        report.notes = (_note(node, case), *report.notes)


def _is_understood(case: Case) -> bool:
    if case.report.unknown_operators or (case.catalog is not None and case.catalog.failed):
        return False
    stakes = case.stakes
    if stakes.timed and stakes.total < 10:
        return True
    opaque = sum([stakes.own(node) for node in case.plan.nodes if _is_opaque(node, case)])
    unseen = case.plan.triggers and not stakes.timed
    return opaque <= stakes.total / 2 and not unseen


def _is_opaque(node: Node, case: Case) -> bool:
    """Time that its rows do not account for went on a function, dead rows, a lock or the like."""
    if node.node_type in _OPAQUE:
        return True
    if (node.own_time or 0) < _NOTICEABLE_MILLISECONDS or node.workers_launched:
        return False
    return case.stakes.own(node) > _SLOW_ROW_MILLISECONDS * handled(node)


def _first_wrong_estimate(case: Case) -> Node | None:
    """Inputs are told before what uses them, so the first is where the error starts."""
    for act in case.telling.layout.acts:
        node = act.loop or act.node
        found, expected = node.rows or 0, node.plan_rows or 0
        if found >= WRONG * expected or expected >= WRONG * found:
            if max(found, expected) >= _MANY_ROWS and node.actual_loops == 1 and not node.members:
                if not 1 / WRONG < error_of(node) < WRONG and node.node_type not in _UNCOUNTED:
                    return node
    return None


def _note(node: Node, case: Case) -> str:
    error, step = error_of(node), case.step(node)
    told = case.say(
        "note.too_few" if error > 1 else "note.too_many" if node.rows else "note.none_came",
        expected=case.phrases.count("count.row", node.plan_rows or 0),
        step=step,
        factor=max(error, 1 / error),
    )
    if any(map(_has_spilled, case.plan.nodes)):
        return told
    later = [it.time or 0 for it in case.report.steps[step:]]
    if case.stakes.timed and later and sum(later) <= _LITTLE * case.stakes.total:
        return f"{told} {case.say('note.little_after', time=in_words(duration(sum(later))))}"
    return f"{told} {case.say('note.no_spill')}" if later else told


def _has_spilled(node: Node) -> bool:
    if node.temp_written_blocks or (node.hash_batches or 1) > 1:
        return True
    # These do not say whether they spilled.
    if node.node_type in ("Materialize", "CTE Scan", "WindowAgg", "Function Scan"):
        return (node.rows or 0) >= _MANY_ROWS
    return any(run.disk_usage or run.sort_space_type == "Disk" for run in node.runs())
