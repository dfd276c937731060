"""What a check is, and what it is given: the plan, the catalog, and each node's time."""

from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from lantern.advice.finding import CheckResult, Count, Message, NestedRun
from lantern.advice.planner import Planner
from lantern.database import Database
from lantern.database.catalog import Catalog, Function, Settings, Table
from lantern.plan.counters import handled
from lantern.plan.partitions import named_table
from lantern.plan.timing import compiling, waiting
from lantern.plan.tree import Node, Plan
from lantern.report import LearnedEstimate, Options

if TYPE_CHECKING:
    from lantern.advice.diagnosis import Checklist
    from lantern.advice.proportion import Excess

# A finding must be about at least this share of the whole.
LEAST_SHARE = 0.1
# Guesses are in milliseconds too, so that one set of thresholds serves. They are never shown.
ROW_MILLISECONDS = 0.0001
SUBPLAN = "SubPlan"  # As a node type for a check: the top node of one, whatever its own type.
COST_MILLISECONDS = 0.005
_SLOW_MILLISECONDS = 200
_RUN_ONCE = frozenset({"Materialize", "Hash", "Memoize"})


Run = Callable[[Node, "CheckContext"], CheckResult | Iterable[CheckResult]]


@dataclass(eq=False)
class Check:
    """It is shown each node of its types that took long enough, or with no types the top node."""

    run: Run
    codes: Sequence[str]
    node_types: Collection[str]
    supersedes: Collection[str]  # Checks by name, and so those that they supersede in turn.
    unmeasured: bool  # It also looks at plans that were not run.


def check(
    *codes: str,
    on: Collection[str] = (),
    supersedes: Collection[str] = (),
    unmeasured: bool = False,
) -> Callable[[Run], Check]:
    return lambda run: Check(run, codes, on, supersedes, unmeasured)


class CheckContext:
    def __init__(
        self,
        plan: Plan,
        options: Options,
        database: Database | None,
        learned: Sequence[LearnedEstimate],
    ) -> None:
        self.plan = plan
        self.options = options
        self.catalog = None if database is None else Catalog(database.ask)
        self.planner = Planner(plan, database)
        self.checklist: Checklist | None = None
        self.cured: set[Node] = set()  # By the findings so far that the planner has confirmed.
        self.excesses: list[Excess] | None = None  # Read it through `proportion.excesses`.
        self.nested: NestedRun | None = None  # The costliest statement that a function ran.
        self.learned = learned
        self.time = TimeAttribution(plan, options)

    def took(self, milliseconds: float) -> Message | str:
        """Nothing, if times are not to be told."""
        return Message("finding.took", time=milliseconds) if self.time.timed else ""

    def table(self, scan: Node) -> Table | None:
        """The table that the query named: for a partition, its parent."""
        schema, name = named_table(scan)
        return self.catalog.table(schema, name) if self.catalog and schema else None

    def stored_table(self, scan: Node, sampled: Collection[str] = ()) -> Table | None:
        """The very table that a scan reads, even if it is a partition."""
        if self.catalog is None or not scan.schema or not scan.relation_name:
            return None
        return self.catalog.table(scan.schema, scan.relation_name, sampled)

    def is_hidden(self, scan: Node) -> bool:
        return self.catalog is not None and self.table(scan) is None

    def functions(self, names: Collection[str]) -> tuple[Function, ...]:
        return self.catalog.functions(names) if self.catalog else ()

    def settings(self) -> Settings | None:
        return self.catalog.settings() if self.catalog else None


def counted(number: float, counter: Node, unit: str = "count.row") -> Count:
    """A number that comes from this node's counters."""
    return Count(number, unit, counter.rounded)


class TimeAttribution:
    """The time that each node stands for: measured, or else guessed from rows or costs."""

    def __init__(self, plan: Plan, options: Options) -> None:
        self.timed = plan.root.time is not None and options.timing
        self._guesses: dict[Node, float] = {}
        if not self.timed:
            self._guesses = _by_rows(plan) if plan.analyzed else _by_costs(plan.root)
        self.total = self.whole(plan.root) + ((plan.other_time or 0) if self.timed else 0)
        # A busy machine is slow to start workers, and that wait must not hide a finding.
        gathers = [node for node in plan.nodes if node.workers_launched] if self.timed else ()
        self.least = LEAST_SHARE * (self.total - sum(map(self.own, gathers)))
        self.compiling = compiling(plan) if self.timed else 0.0
        self.waiting = waiting(plan) if self.timed else 0.0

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


def _by_rows(plan: Plan) -> dict[Node, float]:
    guesses: dict[Node, float] = {}
    for node in reversed(plan.nodes):
        guesses[node] = handled(node) * ROW_MILLISECONDS + sum(guesses[it] for it in node.plans)
    return guesses


def _by_costs(root: Node) -> dict[Node, float]:
    """Leaves out what lies below a light node."""
    total = (root.total_cost or 0) * COST_MILLISECONDS
    guesses = {root: total}
    pending = [(root, 1.0)] if total >= 1 else []
    for node, repeats in pending:
        for child in node.plans:
            times = repeats_of(child, node, repeats)
            guess = min((child.total_cost or 0) * COST_MILLISECONDS * times, guesses[node])
            if child.node_type == "Materialize" and child.parent_relationship == "SubPlan":
                guess = guesses[node]  # Its cost leaves out reading it again for each row.
            guesses[child] = guess
            if child.plans and guess >= total * LEAST_SHARE:
                pending.append((child, times))
    return guesses


def repeats_of(child: Node, parent: Node, repeats: float) -> float:
    if child.node_type in _RUN_ONCE:
        return repeats
    if child.parent_relationship == "Inner" and parent.node_type == "Nested Loop":
        return repeats * (parent.inputs[0].plan_rows or 1)
    subquery = child.facts.subquery if child.facts else None
    if subquery is not None and subquery.correlated:
        return repeats * (parent.plan_rows or 1)  # At least once for each row that is kept.
    return repeats
