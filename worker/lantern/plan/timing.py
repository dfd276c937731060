"""Shares the elapsed time out among the nodes, so that none is negative and all of it adds up."""

from heapq import heappop, heappush

from lantern.plan.tree import Node, Plan

_NOTICEABLE_MILLISECONDS = 10


class _Hosts:
    """Nodes whose own time may hold an InitPlan's. The one that has the most gives first."""

    def __init__(self, nodes: list[Node]) -> None:
        self._heap: list[tuple[float, int, Node]] = []
        self._added = 0
        self.add(nodes)

    def add(self, nodes: list[Node]) -> None:
        for node in nodes:
            if node.own_time:
                self._added += 1
                heappush(self._heap, (-node.own_time, self._added, node))

    def take(self, missing: float) -> float:
        """Returns what is still missing."""
        while missing > 0 and self._heap:
            listed, _, host = heappop(self._heap)
            if host.own_time == -listed:
                taken = min(missing, -listed)
                host.own_time = -listed - taken
                missing -= taken
            self.add([host])
        return missing


def share_out_time(plan: Plan) -> None:
    root = plan.root
    if root.actual_total_time is None:
        return
    total = _elapsed(root) if plan.execution_time is None else plan.execution_time
    told = min(_elapsed(root), total)
    plan.other_time = total - told
    pending = _divide(root, told)
    hosts: dict[Node, _Hosts] = {}  # Below each node that InitPlans hang from.
    while pending:
        # Later InitPlans may use earlier ones, whose time is then part of their own.
        init_plan = pending.pop()
        pending += _divide(init_plan, _reclaim(init_plan, plan, hosts))
        if (siblings := hosts.get(init_plan.parent or root)) is not None:
            siblings.add(init_plan.walk())


def compiling(plan: Plan) -> float:
    """JIT's share of the elapsed time. Parallel processes each compile, at the same time."""
    jit = plan.jit.timing.get("Total") if plan.jit else None
    if not isinstance(jit, int | float):
        return 0.0
    total = (plan.root.time or 0.0) + (plan.other_time or 0.0)
    return min(jit / max(node.processes for node in plan.nodes), total)


def waiting(plan: Plan) -> float:
    """The steps' time off the CPU. A leader also waits for its workers, which is no fault."""
    if plan.cpu_time is None or any(node.workers_launched for node in plan.nodes):
        return 0.0
    return max(0.0, (plan.root.time or 0.0) - plan.cpu_time)


def not_work(plan: Plan) -> tuple[str, float] | None:
    """What most of a run's time went on, if that is no step's own doing."""
    least = max(((plan.root.time or 0.0) + (plan.other_time or 0.0)) / 2, _NOTICEABLE_MILLISECONDS)
    serializing = plan.serialization.time or 0.0 if plan.serialization else 0.0
    spent = [("waiting", waiting(plan)), ("compiling", compiling(plan)), ("sending", serializing)]
    return next((it for it in spent if it[1] >= least), None)


def _elapsed(node: Node) -> float:
    """Parallel processes run at the same time, so their times are averaged rather than added."""
    if node.facts is not None and node.facts.time is not None:
        return node.facts.time / node.processes
    return max(0.0, (node.actual_total_time or 0.0) * (node.actual_loops or 0.0)) / node.processes


def _divide(top: Node, time: float) -> list[Node]:
    """Split `time` over a tree, apart from its InitPlans, which are returned."""
    init_plans = []
    top.time = time
    pending = [top]
    while pending:
        node = pending.pop()
        available = node.time or 0.0
        children = node.plans
        if node.subplans:
            init_plans += [c for c in children if c.parent_relationship == "InitPlan"]
            children = [c for c in children if c.parent_relationship != "InitPlan"]
        claimed = 0.0
        for child in children:
            child.time = elapsed = _elapsed(child)
            claimed += elapsed
        if claimed > available:
            _squeeze(children, available)
        node.own_time = max(0.0, available - claimed)
        pending += children
    return init_plans


def _squeeze(children: list[Node], available: float) -> None:
    """Rounding can make the parts exceed the whole. Take the excess from the rounded ones."""
    exact = [child for child in children if not child.rounded]
    exact_time = sum(child.time or 0.0 for child in exact)
    if exact_time <= available:
        children = [child for child in children if child.rounded]
        available -= exact_time
    claimed = sum(child.time or 0.0 for child in children)
    for child in children:
        child.time = (child.time or 0.0) * available / claimed if claimed else 0.0


def _reclaim(init_plan: Node, plan: Plan, hosts: dict[Node, _Hosts]) -> float:
    """An InitPlan or CTE runs inside whichever node first needs it. Take its time from there."""
    wanted = _elapsed(init_plan)
    users = [user for user in init_plan.users if user.own_time]
    if init_plan.processes == 1:
        # A Gather works out the value before it starts the workers that use it.
        users = [_gather_above(user) for user in users]
    missing = wanted
    if init_plan.is_cte and len(users) > 1:
        missing = _Hosts(_first_readers(users)).take(missing)
    missing = _Hosts(users).take(missing)
    if init_plan.node_type == "ModifyTable":
        # A writing CTE is run to its end after the main plan has finished.
        late = min(missing, plan.other_time or 0.0)
        plan.other_time = (plan.other_time or 0.0) - late
        missing -= late
    if missing > 0:
        owner = init_plan.parent or plan.root
        if owner not in hosts:
            hosts[owner] = _Hosts(owner.walk())
        missing = hosts[owner].take(missing)
    return wanted - missing


def _first_readers(readers: list[Node]) -> list[Node]:
    """Those whose time is surely a WITH query's: an Append's first, or else the idle ones."""
    first = readers[0]
    append = first.parent
    if append is not None and append.node_type == "Append" and not first.stops_early:
        if all(reader.parent is append for reader in readers):
            return [first]
    return [it for it in readers if not it.filter and not any("(" in o for o in it.output)]


def _gather_above(node: Node) -> Node:
    while node.processes > 1 and node.parent is not None:
        node = node.parent
    return node
