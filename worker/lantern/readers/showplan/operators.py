"""A showplan's tree of operators, with their counters as EXPLAIN would give them."""

from collections.abc import Iterator
from xml.etree.ElementTree import Element

from lantern.plan.facts import Facts, RelOp, ShowplanWarning
from lantern.plan.tree import Node
from lantern.readers import limits
from lantern.readers.showplan.expressions import (
    column,
    columns,
    expression,
    figure,
    readable,
    scalar,
    seek_condition,
    unbracketed,
)

# The children that every RelOp may have. The one other child holds what is its operator's own.
_COMMON = {
    *("OutputList", "Warnings", "MemoryFractions", "InternalInfo"),
    *("RunTimeInformation", "RunTimePartitionSummary"),
}
_JOIN_TYPES = {
    "Inner Join": "Inner",
    "Cross Join": "Inner",
    "Left Outer Join": "Left",
    "Right Outer Join": "Right",
    "Full Outer Join": "Full",
    "Left Semi Join": "Semi",
    "Right Semi Join": "Right Semi",
    "Left Anti Semi Join": "Anti",
    "Right Anti Semi Join": "Right Anti",
}
# A hash join's left input is the one that it hashes, which PostgreSQL puts on the right.
_SIDES = {"Left": "Right", "Semi": "Right Semi", "Anti": "Right Anti"}
_MIRRORED = _SIDES | {right: left for left, right in _SIDES.items()}
_HASH_JOINS = ("Hash Match", "Adaptive Join")
_WRITES = ("Insert", "Update", "Delete", "Merge")
_TRUE = ("true", "1")


def read_tree(top: Element) -> Node:
    root = _node(top)
    visits = [(root, top, 1, False)]
    for node, element, depth, repeated in visits:
        if depth > limits.MAX_DEPTH:
            raise limits.too_deep()
        for position, child in enumerate(_inputs(element)):
            node.plans.append(_node(child))
            loops = node.node_type == "Nested Loops" and position == 1
            loops = loops or (node.node_type == "Adaptive Join" and position == 2)
            visits.append((node.plans[-1], child, depth + 1, repeated or loops))
    numbered = {element.get("NodeId"): node for node, element, *_ in visits}
    for node, element, _, repeated in reversed(visits):
        if node.showplan and (spool := element.find("*[@PrimaryNodeId]")) is not None:
            node.showplan.spool = numbered.get(spool.get("PrimaryNodeId"))
        _relate(node)
        count(node, element, repeated=repeated)
    return root


def _inputs(element: Element) -> Iterator[Element]:
    """Mostly its operator's children, but an expression may hold a subquery's plan too."""
    pending = list(reversed(element))
    while pending:
        below = pending.pop()
        if below.tag == "RelOp":
            yield below
        else:
            pending += reversed(below)


def _relate(node: Node) -> None:
    is_join = node.join_type is not None
    if is_join and node.node_type in _HASH_JOINS and len(node.plans) > 1:
        node.plans[:2] = node.plans[1], node.plans[0]
    for position, child in enumerate(node.plans):
        if is_join or len(node.plans) == 1:
            child.parent_relationship = "Inner" if position else "Outer"
        else:
            child.parent_relationship = "Member"


def _node(element: Element) -> Node:
    own = next((child for child in element if child.tag not in _COMMON), Element(""))
    node = Node(
        element.get("PhysicalOp", ""),
        showplan=_operation(element, own),
        plan_rows=figure(element, "EstimateRows"),
        total_cost=figure(element, "EstimatedTotalSubtreeCost"),
        output=columns(element, "OutputList"),
        index_cond=seek_condition(own),
        scan_direction=own.get("ScanDirection", "").title() or None,
        sort_key=tuple(map(_sort_key, own.iterfind("OrderBy/OrderByColumn"))),
        group_key=columns(own, "GroupBy") or columns(own, "PartitionColumns"),
        remote_sql=own.get("RemoteQuery"),
    )
    _name(node, own)
    if (logical := element.get("LogicalOp")) in _WRITES:
        node.operation = logical
    if join_type := _JOIN_TYPES.get(element.get("LogicalOp", "")):
        _join(node, own, join_type)
    elif own.get("StartupExpression") in _TRUE:
        node.one_time_filter = expression(own, "Predicate")
    else:
        node.filter = expression(own, "Predicate")
        node.group_key = node.group_key or columns(own, "HashKeysBuild") or columns(own, "HashKeys")
    return node


def _name(node: Node, own: Element) -> None:
    target = own.find("Object")
    names = {} if target is None else {key: unbracketed(it) for key, it in target.items()}
    node.schema = names.get("Schema")
    node.relation_name = names.get("Table") or own.get("RemoteObject") or own.get("RemoteSource")
    node.index_name = names.get("Index")
    node.alias = names.get("Alias") or node.relation_name
    node.function_name = own.get("UDXName")
    if own.tag == "TableValuedFunction":
        node.function_name, node.relation_name = node.relation_name, None
        arguments = ", ".join(map(scalar, own.iterfind("ParameterList/ScalarOperator")))
        node.function_call = node.function_name and f"{node.function_name}({arguments})"


def _sort_key(key: Element) -> str:
    return "".join(columns(key, ".")) + ("" if key.get("Ascending") in _TRUE else " DESC")


def _join(node: Node, own: Element, join_type: str) -> None:
    hashed = node.node_type in _HASH_JOINS
    node.join_type = _MIRRORED.get(join_type, join_type) if hashed else join_type
    node.hash_cond = _equal(columns(own, "HashKeysProbe"), columns(own, "HashKeysBuild"))
    node.merge_cond = _equal(
        columns(own, "OuterSideJoinColumns"), columns(own, "InnerSideJoinColumns")
    )
    places = ("Predicate", "ProbeResidual", "BuildResidual", "Residual")
    tests = [test for place in places if (test := expression(own, place))]
    # A residual often only repeats the keys, since different keys can share a hash value.
    keys = _equalities(node.hash_cond or node.merge_cond or "")
    tests = [test for test in tests if not _equalities(test) <= keys]
    node.join_filter = " AND ".join(f"({t})" if len(tests) > 1 else t for t in tests) or None


def _equal(outer: tuple[str, ...], inner: tuple[str, ...]) -> str | None:
    return " AND ".join(map(" = ".join, zip(outer, inner, strict=False))) or None


def _equalities(condition: str) -> set[frozenset[str]]:
    return {frozenset(test.split(" = ")) for test in condition.split(" AND ")}


def _operation(element: Element, own: Element) -> RelOp:
    objects = own.findall("Object")
    return RelOp(
        logical=element.get("LogicalOp", ""),
        lookup=own.get("Lookup") in _TRUE,
        ordered=own.get("Ordered") in _TRUE,
        columnstore=any(it.get("Storage") == "ColumnStore" for it in [own, *objects[:1]]),
        other_indexes=tuple(unbracketed(it.get("Index", "")) for it in objects[1:]),
        defined=tuple(_defined(own)),
        assignments=expression(own, "SetPredicate"),
        constants=tuple(map(_row, own.iterfind("Values/Row"))),
        pass_through=expression(own, "PassThru"),
        probe="".join(columns(own, "ProbeColumn")) or None,
        top=_top(own),
        offset=expression(own, "OffsetExpression"),
        percent=own.get("IsPercent") in _TRUE,
        with_ties=own.get("WithTies") in _TRUE,
        partitioning=own.get("PartitioningType"),
        chosen_join=element.get("EstimatedJoinType"),
        threshold=figure(element, "AdaptiveThresholdRows"),
        warnings=tuple(warnings_of(element)),
    )


def _row(row: Element) -> str:
    return f"({', '.join(map(scalar, row.iterfind('ScalarOperator')))})"


def _top(own: Element) -> str | None:
    """Old versions put a Top of 0 rows under every write, only so that SET ROWCOUNT can act."""
    if own.get("RowCount") in _TRUE:
        return None
    return expression(own, "TopExpression") or own.get("Rows")


def _defined(own: Element) -> Iterator[tuple[str, str]]:
    for value in own.iterfind("DefinedValues/DefinedValue"):
        name, definition = value.find("ColumnReference"), expression(value, ".")
        if (
            name is not None
            and definition
            and definition not in (column(name), f"ANY({column(name)})")
        ):
            yield column(name), definition


def warnings_of(element: Element) -> Iterator[ShowplanWarning]:
    """Some warnings are attributes of <Warnings>, and the others are its children."""
    for warnings in element.iterfind("Warnings"):
        yield from (ShowplanWarning(kind) for kind, value in warnings.items() if value in _TRUE)
        for warning in warnings:
            subjects = tuple(
                tuple(unbracketed(it.get(part, "")) for part in ("Schema", "Table", "Column"))
                for it in warning.iterfind("ColumnReference")
            )
            values = tuple((key, readable(value)) for key, value in warning.items())
            yield ShowplanWarning(warning.tag, values, subjects)


def count(node: Node, element: Element, *, repeated: bool) -> None:
    """`repeated`: the node is on the inner side of a loop. Its inputs have been counted."""
    threads = element.findall("RunTimeInformation/RunTimeCountersPerThread")
    if not threads:
        _pass_on(node)
        return
    executions = _values(threads, "ActualExecutions") or [1.0]
    # Threads that share one pass over the rows each count it as an execution.
    node.actual_loops = sum(executions) if repeated else max(executions)
    loops = node.actual_loops or 1
    rows = sum(_values(threads, "ActualRows"))
    node.actual_rows = rows / loops
    removed, elapsed = max(_examined(node, threads) - rows, 0), _elapsed(node, threads)
    node.facts = Facts(rows if node.actual_loops else 0, elapsed, removed)
    if elapsed is not None:
        node.actual_total_time = elapsed / loops
    if node.showplan:
        # Thread 0 only coordinates when there are others.
        working = [it for it in threads if it.get("Thread") != "0" or len(threads) == 1]
        node.showplan.threads = sum(map(bool, _values(working, "ActualExecutions")))
        node.showplan.finished = sum(_values(threads, "ActualEndOfScans")) >= sum(executions)
        node.showplan.chosen_join = threads[-1].get("ActualJoinType", node.showplan.chosen_join)


def _values(threads: list[Element], counter: str) -> list[float]:
    return [value for thread in threads if (value := figure(thread, counter)) is not None]


def _total(node: Node, average: float | None) -> float:
    return (average or 0) * (node.actual_loops or 0)


def _examined(node: Node, threads: list[Element]) -> float:
    if node.filter is None:
        return 0
    if node.node_type == "Filter":
        return sum(_total(child, child.actual_rows) for child in node.plans)
    return sum(_values(threads, "ActualRowsRead"))


def _elapsed(node: Node, threads: list[Element]) -> float | None:
    """In row mode an operator's time includes its inputs', and in batch mode it does not."""
    times = _values(threads, "ActualElapsedms")
    if not times:
        return None
    inputs = sum(_total(child, child.actual_total_time) for child in node.plans)
    in_batches = any(thread.get("ActualExecutionMode") == "Batch" for thread in threads)
    return max(times) + (inputs if in_batches else 0)


def _pass_on(node: Node) -> None:
    """A Compute Scalar whose work was put off has no counters: its input's rows pass through."""
    if node.node_type == "Compute Scalar" and len(node.plans) == 1:
        source = node.plans[0]
        node.actual_loops, node.actual_rows = source.actual_loops, source.actual_rows
        node.actual_total_time, node.facts = source.actual_total_time, source.facts
