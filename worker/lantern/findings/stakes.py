"""How much of a plan's time each node stands for: measured, or else guessed from rows or costs."""

from lantern.plan.tree import Node, Plan
from lantern.report import Options

# A finding must be about at least this share of the whole.
WORTH_TELLING = 0.1
# Guesses are in milliseconds too, so that one set of thresholds serves. They are never shown.
ROW_MILLISECONDS = 0.0001
_COST_MILLISECONDS = 0.005
_SLOW_MILLISECONDS = 200
_RUN_ONCE = frozenset({"Materialize", "Hash", "Memoize"})


class Stakes:
    def __init__(self, plan: Plan, options: Options) -> None:
        self.timed = plan.root.time is not None and options.timing
        self._guesses: dict[Node, float] = {}
        if not self.timed:
            self._guesses = _by_rows(plan) if plan.analyzed else _by_costs(plan.root)
        self.total = self.whole(plan.root) + ((plan.other_time or 0) if self.timed else 0)
        # A busy machine is slow to start workers, and that wait must not hide a finding.
        gathers = [node for node in plan.nodes if node.workers_launched] if self.timed else ()
        self.least = WORTH_TELLING * (self.total - sum(map(self.own, gathers)))

    def whole(self, node: Node) -> float:
        """With everything below the node."""
        if node.members:
            return sum(map(self.whole, node.members))
        return node.time or 0.0 if self.timed else self._guesses.get(node, 0.0)

    def own(self, node: Node) -> float:
        if node.members:
            return sum(map(self.own, node.members))
        if self.timed:
            return node.own_time or 0.0
        return max(0.0, self.whole(node) - sum(map(self.whole, node.plans)))

    def many(self, count: float, milliseconds: float) -> float:
        """The count that is large enough to matter, which is less where each one took long."""
        return count / 10 if self.timed and milliseconds >= _SLOW_MILLISECONDS else count

    def heavy(self, nodes: list[Node]) -> list[Node]:
        """The only nodes that are worth a closer look."""
        least = self.least
        if self.timed:
            return [node for node in nodes if (node.time or 0) >= least]
        return [node for node, guess in self._guesses.items() if guess >= least]


def examined(node: Node) -> float:
    """The rows that a node looked at, kept or not."""
    return (node.rows or 0) + node.removed + rejected_pairs(node) + rechecked(node)


def handled(node: Node) -> float:
    """All the work that a node's counters show, in rows."""
    taken = sum(child.rows or 0 for child in node.inputs)
    return examined(node) + taken + (node.actual_loops or 0) + (node.heap_fetches or 0)


def rejected_pairs(join: Node) -> float:
    if join.members:
        return sum(map(rejected_pairs, join.members))
    if join.facts is not None and join.facts.rows is not None:
        return join.facts.removed_by_join_filter
    return join.rows_removed_by_join_filter * (join.actual_loops or 0)


def rechecked(scan: Node) -> float:
    """The rows that an index offered and that turned out not to match."""
    if scan.members:
        return sum(map(rechecked, scan.members))
    if scan.facts is not None and scan.facts.rows is not None:
        return scan.facts.removed_by_recheck
    return scan.rows_removed_by_index_recheck * (scan.actual_loops or 0)


def runs(node: Node) -> float:
    """How often a node was started, counting processes that share one run as one."""
    loops = node.actual_loops or 0
    return max(1.0, loops / node.processes if node.shared else loops)


def rows_of(node: Node) -> float:
    """The rows of one run, measured or else estimated."""
    if node.rows is not None:
        return node.rows / runs(node)
    return (node.plan_rows or 0) * (node.processes if node.shared else 1)


def error_of(node: Node) -> float:
    """The rows found over the rows expected. A node that was stopped early has not fallen short."""
    if not node.actual_loops or node.plan_rows is None:
        return 1
    error = max((node.rows or 0) / node.actual_loops, 1) / max(node.plan_rows, 1)
    return max(error, 1) if node.stops_early else error


def _by_rows(plan: Plan) -> dict[Node, float]:
    guesses: dict[Node, float] = {}
    for node in reversed(plan.nodes):
        guesses[node] = handled(node) * ROW_MILLISECONDS + sum(guesses[it] for it in node.plans)
    return guesses


def _by_costs(root: Node) -> dict[Node, float]:
    """Leaves out what lies below a light node."""
    total = (root.total_cost or 0) * _COST_MILLISECONDS
    guesses = {root: total}
    pending = [(root, 1.0)] if total >= 1 else []
    for node, repeats in pending:
        for child in node.plans:
            times = _repeats(child, node, repeats)
            guess = min((child.total_cost or 0) * _COST_MILLISECONDS * times, guesses[node])
            if child.node_type == "Materialize" and child.parent_relationship == "SubPlan":
                guess = guesses[node]  # Its cost leaves out reading it again for each row.
            guesses[child] = guess
            if child.plans and guess >= total * WORTH_TELLING:
                pending.append((child, times))
    return guesses


def _repeats(child: Node, parent: Node, repeats: float) -> float:
    if child.node_type in _RUN_ONCE:
        return repeats
    if child.parent_relationship == "Inner" and parent.node_type == "Nested Loop":
        return repeats * (parent.inputs[0].plan_rows or 1)
    subquery = child.facts.subquery if child.facts else None
    if subquery is not None and subquery.correlated:
        return repeats * (parent.plan_rows or 1)  # At least once for each row that is kept.
    return repeats
