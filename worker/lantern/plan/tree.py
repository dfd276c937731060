"""The plan tree. Readers of every format and engine fill it under EXPLAIN's own key names."""

from typing import Any

from msgspec import Struct, field

from lantern.plan.facts import Facts, RelOp, Showplan


def _explain_key(attribute: str) -> str:
    return attribute.replace("_", " ").title().replace(" By ", " by ")


def _unreadable_key(attribute: str) -> str:
    """No saved plan has such a key, so none can supply what we work out."""
    return f"<{attribute}>"


class Printed(Struct, rename=_explain_key, eq=False):
    """A group of EXPLAIN properties: `sort_key` holds "Sort Key"."""


class Worker(Printed):
    """What one parallel worker reported about a node."""

    sort_method: str | None = None
    sort_space_used: int = 0
    sort_space_type: str | None = None
    disk_usage: int = 0
    exact_heap_blocks: int = 0
    lossy_heap_blocks: int = 0
    cache_hits: int = 0
    cache_misses: int = 0


class GroupingSet(Printed):
    sort_key: tuple[str, ...] = ()
    group_keys: tuple[tuple[str, ...], ...] = ()
    hash_keys: tuple[tuple[str, ...], ...] = ()


class Properties(Printed):
    """What was read about one operator. Sizes are in kilobytes and times in milliseconds.

    The fields are in the order that EXPLAIN prints them, which is the quickest to decode.
    """

    node_type: str
    plans: list["Node"] = []
    strategy: str | None = None
    partial_mode: str | None = None
    operation: str | None = None
    command: str | None = None
    parent_relationship: str | None = None
    subplan_name: str | None = None
    custom_plan_provider: str | None = None
    parallel_aware: bool = False
    async_capable: bool = False
    join_type: str | None = None

    scan_direction: str | None = None
    index_name: str | None = None
    relation_name: str | None = None
    cte_name: str | None = field(name="CTE Name", default=None)
    function_name: str | None = None
    table_function_name: str | None = None
    tuplestore_name: str | None = None
    schema: str | None = None
    alias: str | None = None

    # The planner's estimates, for one loop in one process.
    startup_cost: float | None = None
    total_cost: float | None = None
    plan_rows: float | None = None
    plan_width: int | None = None

    # Measurements. EXPLAIN prints rows and times as rounded averages over the loops.
    actual_startup_time: float | None = None
    actual_total_time: float | None = None
    actual_rows: float | None = None
    actual_loops: float | None = None

    # What the operator works with, each beside what was counted of it.
    disabled: bool = False
    output: tuple[str, ...] = ()
    inner_unique: bool = False
    function_call: str | None = None
    sampling_method: str | None = None
    sampling_parameters: tuple[str, ...] = ()
    repeatable_seed: str | None = None
    index_cond: str | None = None
    recheck_cond: str | None = None
    rows_removed_by_index_recheck: float = 0
    order_by: str | None = field(name="Order By", default=None)
    tid_cond: str | None = field(name="TID Cond", default=None)
    hash_cond: str | None = None
    merge_cond: str | None = None
    join_filter: str | None = None
    rows_removed_by_join_filter: float = 0
    one_time_filter: str | None = field(name="One-Time Filter", default=None)
    window: str | None = None
    run_condition: str | None = None
    sort_key: tuple[str, ...] = ()
    presorted_key: tuple[str, ...] = ()
    group_key: tuple[str, ...] = ()
    grouping_sets: tuple[GroupingSet, ...] = ()
    cache_key: str | None = None
    filter: str | None = None
    rows_removed_by_filter: float = 0
    relations: str | None = None
    remote_sql: str | None = field(name="Remote SQL", default=None)
    workers_planned: int | None = None
    workers_launched: int | None = None
    single_copy: bool = False
    subplans_removed: int = 0

    conflict_resolution: str | None = None
    conflict_arbiter_indexes: tuple[str, ...] = ()
    conflict_filter: str | None = None
    tuples_inserted: float | None = None
    tuples_updated: float | None = None
    tuples_deleted: float | None = None
    tuples_skipped: float | None = None
    conflicting_tuples: float | None = None

    heap_fetches: int | None = None
    exact_heap_blocks: int = 0
    lossy_heap_blocks: int = 0
    sort_method: str | None = None
    sort_space_used: int = 0
    sort_space_type: str | None = None
    hash_batches: int | None = None
    hashagg_batches: int | None = field(name="HashAgg Batches", default=None)
    cache_hits: int | None = None
    cache_misses: int | None = None
    peak_memory_usage: int = 0
    disk_usage: int = 0
    workers: tuple[Worker, ...] = ()

    # Totals over the loops, inputs included.
    shared_hit_blocks: int = 0
    shared_read_blocks: int = 0
    local_hit_blocks: int = 0
    local_read_blocks: int = 0
    temp_written_blocks: int = 0
    io_read_time: float = field(name="I/O Read Time", default=0)  # Before version 17.
    shared_io_read_time: float = field(name="Shared I/O Read Time", default=0)

    facts: Facts | None = None  # Given by the extension; a saved plan has no more than its totals.
    showplan: RelOp | None = None  # Only for SQL Server's engine and its reader.


class Node(Properties, rename=_unreadable_key):
    """An operator with what `measure` works out. Counts are totals over all loops and processes."""

    operator: str = ""  # Read it through `operator_of`.
    parent: "Node | None" = None
    inputs: tuple["Node", ...] = ()  # Outer first, without the subplans.
    subplans: tuple["Node", ...] = ()  # InitPlans, CTEs and SubPlans.
    users: tuple["Node", ...] = ()  # Of an InitPlan or CTE: the nodes that read its result.
    rows: float | None = None
    removed: float = 0  # By `filter`.
    rounded: bool = False  # The counts come from rounded averages and may be off by loops / 2.
    processes: int = 1  # How many processes had this node in their plan.
    shared: bool = False  # The processes split the rows between them.
    duplicated: bool = False  # Each of several processes produces all of the rows for itself.
    stops_early: str = ""  # Why it may not have been read to the end: LIMIT, MATCH or MERGE.
    may_stop: bool = False  # The plan does not show whether it is read to the end.
    time: float | None = None  # Its share of the elapsed time, inputs included.
    own_time: float | None = None  # The same, without its inputs and subplans.
    members: tuple["Node", ...] = ()  # The alike nodes that this one stands for: see `partitions`.
    folded: "list[Node] | None" = None  # Read it through `folded_inputs`.

    def __repr__(self) -> str:
        return f"<{self.node_type} {self.alias or ''}>"

    @property
    def is_cte(self) -> bool:
        return self.subplan_name is not None and self.subplan_name.startswith("CTE ")

    def conditions(self) -> list[str]:
        """Every test that the node applies to rows."""
        tests = (self.filter, self.index_cond, self.join_filter, self.hash_cond, self.merge_cond)
        rare = (self.one_time_filter, self.recheck_cond, self.tid_cond, self.run_condition)
        return [test for test in (*tests, *rare, self.order_by) if test]

    def runs(self) -> "list[Node | Worker]":
        """Everyone who reported on memory and disk: each alike node, and each parallel worker."""
        nodes = self.members or (self,)
        return [*nodes, *(worker for node in nodes for worker in node.workers)]

    def walk(self) -> list["Node"]:
        """This node and all below it, in the order EXPLAIN prints them."""
        nodes, pending = [], [self]
        while pending:
            node = pending.pop()
            nodes.append(node)
            if node.plans:
                pending += node.plans[::-1]
        return nodes


class Trigger(Printed):
    trigger_name: str | None = None
    constraint_name: str | None = None
    relation: str | None = None
    time: float | None = None
    calls: float = 0


class Jit(Printed):
    functions: int = 0
    timing: dict[str, Any] = {}


class Serialization(Printed):
    time: float | None = None


class Runs(Struct):
    """The entries of a log that share a plan's shape. The plan is the slowest of them."""

    slowest: float
    line: int  # Where the slowest is in the log.
    count: int = 0
    total: float = 0
    share: float = 0  # Of the time of all the plans in the log.


class Plan(Printed):
    """One statement's plan."""

    root: Node = field(name="Plan")
    source: str = "pg"  # The engine, by its name in the POEM store.
    query_text: str | None = None
    planning_time: float | None = None
    execution_time: float | None = None
    triggers: tuple[Trigger, ...] = ()
    jit: Jit | None = field(name="JIT", default=None)
    serialization: Serialization | None = None  # Of the result, under SERIALIZE.
    cut_off: bool = False  # The saved text ends before the plan does.
    runs: Runs | None = None
    showplan: Showplan | None = None
    # From the outside in: ("procedure", name), ("then", test), ("else", test) or ("cursor", role).
    context: tuple[tuple[str, str], ...] = ()
    is_planned: bool = True  # False if its one node only stands for a statement such as PRINT.
    is_cursor: bool = False  # Not run, and nobody knows how many of its rows will be fetched.
    returns_rows: bool = True  # False if its top node's rows are known not to be a result.
    resolution: float = 0  # Of its times: a step that shows none may have taken this long.

    cpu_time: float | None = field(name="<cpu>", default=None)  # Of the backend, while it ran.
    origin: Any = field(name="<origin>", default=None)  # By which its Database can plan it again.
    nodes: list[Node] = field(name="<nodes>", default_factory=list)  # This and the next: `measure`.
    other_time: float | None = field(name="<other>", default=None)  # That belongs to no node.

    @property
    def analyzed(self) -> bool:
        return self.root.actual_loops is not None
