"""A node's line in the text format, turned into the properties that the other formats give."""

import re
from typing import Any

from lantern.plan.expression import unquoted
from lantern.plan.tree import Node

_JOIN_TYPES = ("Left", "Right", "Full", "Semi", "Anti", "Right Semi", "Right Anti")
_STRATEGIES = {"": "Plain", "Group": "Sorted", "Hash": "Hashed", "Mixed": "Mixed"}
_SET_COMMANDS = ("Intersect", "Intersect All", "Except", "Except All")
_WRITES = ("Insert", "Update", "Delete", "Merge")
_SAME_IN_ALL_FORMATS = """
    Append, BitmapAnd, BitmapOr, Bitmap Heap Scan, Bitmap Index Scan, CTE Scan, Custom Scan,
    Function Scan, Gather, Gather Merge, Group, Hash, Incremental Sort, Limit, LockRows,
    Materialize, Memoize, Merge Append, Named Tuplestore Scan, ProjectSet, Recursive Union, Result,
    Sample Scan, Seq Scan, Sort, Subquery Scan, Table Function Scan, Tid Range Scan, Tid Scan,
    Unique, Values Scan, WindowAgg, WorkTable Scan"""

# What each name in the text format stands for.
_OPERATORS: dict[str, dict[str, str]] = {
    **{name.strip(): {"node_type": name.strip()} for name in _SAME_IN_ALL_FORMATS.split(",")},
    **{
        f"{scan}{suffix}": {"node_type": scan, "scan_direction": direction}
        for scan in ("Index Scan", "Index Only Scan")
        for suffix, direction in (("", "Forward"), (" Backward", "Backward"))
    },
    **{
        name: {"node_type": join, "join_type": kind}
        for join in ("Nested Loop", "Hash Join", "Merge Join")
        for kind in ("Inner", *_JOIN_TYPES)
        for name in [join if kind == "Inner" else f"{join.removesuffix(' Join')} {kind} Join"]
    },
    **{
        f"{step}{prefix}Aggregate": {
            "node_type": "Aggregate",
            "strategy": strategy,
            "partial_mode": step.strip() or "Simple",
        }
        for prefix, strategy in _STRATEGIES.items()
        for step in ("", "Partial ", "Finalize ")
    },
    **{
        f"{prefix}SetOp {command}": {"node_type": "SetOp", "strategy": strategy, "command": command}
        for prefix, strategy in (("", "Sorted"), ("Hash", "Hashed"))
        for command in _SET_COMMANDS
    },
    **{write: {"node_type": "ModifyTable", "operation": write} for write in _WRITES},
    **{f"Foreign {write}": {"node_type": "Foreign Scan", "operation": write} for write in _WRITES},
    "Foreign Scan": {"node_type": "Foreign Scan", "operation": "Select"},
}

# Where the name after "on" goes, if not to `relation_name`. None: it is only an alias.
_TARGETS = {
    "Bitmap Index Scan": "index_name",
    "CTE Scan": "cte_name",
    "Function Scan": "function_name",
    "Named Tuplestore Scan": "tuplestore_name",
    "Subquery Scan": None,
    "Table Function Scan": "table_function_name",
    "Values Scan": None,
    "WorkTable Scan": "cte_name",
}

_NAME = r'"[^"]*(?:""[^"]*)*"|[^\s".()]+'
_OPERATOR = re.compile(r"(Parallel )?(Async )?(.*?)(?= using | on | ?\(|\s\s|\s?$)", re.DOTALL)
_REST = re.compile(
    rf"(?: \((?!cost=|actual |never )(?P<provider>[^()]*)\))?(?: using (?P<index>{_NAME}))?"
    rf"(?: on (?:(?P<schema>{_NAME})\.)?(?P<target>{_NAME})(?: (?P<alias>{_NAME}))?)?"
)
# These match with the spaces taken out, since a wrapped line may have lost or gained one.
_NUMBER = r"(\d{1,150}(?:\.\d{1,20})?)"
_ESTIMATE = re.compile(rf"\(cost={_NUMBER}\.\.{_NUMBER}rows={_NUMBER}width=(\d{{1,12}})\)")
_ACTUAL = re.compile(rf"\(actual(?:time={_NUMBER}\.\.{_NUMBER})?rows={_NUMBER}loops={_NUMBER}\)")
FIGURES = re.compile(r"\((?:cost=|actual (?:time|rows)=|never executed)")


def starts_plan(line: str) -> bool:
    """Whether a line without an arrow is a node, rather than SQL or prose."""
    if not line[:1].isupper():
        return False
    if (figures := FIGURES.search(line)) and ":" not in line[: figures.start()].partition('"')[0]:
        return True
    operator = _match(_OPERATOR, line[:100])
    if operator[3] not in _OPERATORS:
        return False
    rest = line[_match(_REST, line, operator.end()).end() :].strip()
    return "(cost=".startswith(rest) or "(actual time=".startswith(rest)


def read_heading(line: str) -> Node:
    """Raises ValueError if the line has figures that cannot be read."""
    if line.startswith("Subquery Scan ") and not line.startswith(("on ", "(", " "), 14):
        line = f"Subquery Scan on {line[14:]}"  # Before version 9 there was no "on".
    operator = _match(_OPERATOR, line)
    fields: dict[str, Any] = _OPERATORS.get(operator[3]) or {"node_type": operator[3]}
    node = Node(parallel_aware=bool(operator[1]), async_capable=bool(operator[2]), **fields)
    rest = _match(_REST, line, operator.end())
    _name(node, rest)
    _count(node, "".join(line[rest.end() :].split()))
    return node


def _match(pattern: re.Pattern[str], line: str, start: int = 0) -> re.Match[str]:
    found = pattern.match(line, start)
    assert found  # Every part of these patterns is optional.
    return found


def _name(node: Node, rest: re.Match[str]) -> None:
    if node.node_type == "Custom Scan":
        node.custom_plan_provider = rest["provider"]
    node.index_name = _unquoted(rest["index"])
    node.schema = _unquoted(rest["schema"])
    target = _unquoted(rest["target"])
    if field := _TARGETS.get(node.node_type, "relation_name"):
        setattr(node, field, target)
    if field != "index_name":
        node.alias = _unquoted(rest["alias"]) or target


def _unquoted(name: str | None) -> str | None:
    return name and unquoted(name)


def _count(node: Node, figures: str) -> None:
    if estimate := _ESTIMATE.search(figures):
        node.startup_cost, node.total_cost, node.plan_rows = map(float, estimate.groups()[:3])
        node.plan_width = int(estimate[4])
    if actual := _ACTUAL.search(figures):
        node.actual_rows, node.actual_loops = float(actual[3]), float(actual[4])
        if actual[1]:
            node.actual_startup_time, node.actual_total_time = float(actual[1]), float(actual[2])
    elif "(neverexecuted)" in figures:
        node.actual_rows = node.actual_loops = 0.0
    elif re.search(r"\(actual[^()]*\)", figures):
        raise ValueError("the measurements of this node cannot be read")
    if not estimate and re.search(r"\(cost=[^()]*\)", figures):
        raise ValueError("the estimates of this node cannot be read")
