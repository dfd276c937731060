"""What a run-time model sees of a node: its traits, and the work that it is expected to do."""

import re
from functools import lru_cache
from zlib import crc32

from msgspec import Struct

from lantern.plan.operators import READ_EVERYTHING, SUBPLANS, operator_of
from lantern.plan.tree import Node

_WORD = re.compile(
    r"""'[^']*'|[\d$][\w.]*|\b(?:true|false)\b"""  # Literals, which are passed over.
    r"""|((?:"[^"]*")+|\w[\w$]*|[-+*/<>=~!@#%^&|?]+)([.(]?)"""
)
_DIGITS = re.compile(r"\d+")
# These take so little that it does not matter whether the model has met them.
_CHEAP_FUNCTIONS = """abs avg ceil char coalesce count date_part date_trunc extract floor greatest
    least length lower max min now nullif numeric round row substr substring sum upper varying"""
_CHEAP = frozenset(_CHEAP_FUNCTIONS.split())

_FILLED_ONCE = frozenset({"Materialize", "Hash"})
_PENALTY = 1e10


def hashed(name: str) -> int:
    return crc32(name.encode(errors="replace"))


def operator_trait(node: Node) -> int:
    return hashed(f"operator {operator_of(node)}")


@lru_cache(maxsize=4096)
def table_trait(name: str) -> int:
    """Without its digits, so that next month's partition is as familiar as this month's."""
    return hashed(f"table {_DIGITS.sub('', name)}")


def write_trait(node: Node) -> int:
    return hashed(f"{node.operation} {table_trait(node.relation_name or '')}")


class Mentions:
    """Collects the traits of a plan's nodes, and the functions that they call."""

    def __init__(self, verbose: bool) -> None:
        self.functions: dict[int, str] = {}
        self._verbose = verbose  # Whether to read what only VERBOSE prints.

    def traits(self, node: Node) -> list[int]:
        found = [operator_trait(node), hashed(f"as {node.parent_relationship}")]
        found += [hashed(it) for it in (node.join_type, node.partial_mode) if it]
        found += [table_trait(it) for it in (node.relation_name, node.index_name) if it]
        if node.operation:
            found.append(write_trait(node))
        if node.function_name:
            found.append(self._call(node.function_name))
        if conditions := node.conditions():
            found += self._words("test", conditions)
        if keys := node.sort_key + node.group_key:
            found += self._words("key", [*keys])
            found += self._words("first key", [keys[0]])
        if self._verbose and (computed := _computed(node)):
            found += self._words("output", computed)
        return found

    def _words(self, role: str, expressions: list[str]) -> list[int]:
        return [
            self._call(word) if after else hashed(f"{role} {word}")
            for word, after in _WORD.findall(" ".join(expressions))
            if word and after != "."
        ]

    def _call(self, name: str) -> int:
        name = name.strip('"')
        trait = hashed(f"function {name}")
        if name.lower() not in _CHEAP and (name[:1].isalnum() or "_" in name):
            self.functions[trait] = name
        return trait


def _computed(node: Node) -> list[str]:
    """A node also lists what it only passes on, in one more pair of brackets."""
    if not (expressions := [it for it in node.output if "(" in it]):
        return []
    given = {it for child in node.plans for it in child.output}
    return [it for it in expressions if it not in given and it[1:-1] not in given]


class Work(Struct, gc=False):
    """Totals over all of a node's runs, in one process."""

    node: Node
    runs: float
    part: float  # How much of its output is wanted in each run.
    cost: float  # With everything below it.
    rows: float
    own_cost: float = 0.0
    rows_in: float = 0.0
    below: range = range(0)  # The places of its inputs and then its subplans.

    @property
    def effort(self) -> float:
        """The cost alone would miss the nodes that the planner takes to be free."""
        return self.own_cost + 0.01 * (self.rows_in + self.rows)


def is_priced(nodes: list[Node]) -> bool:
    """Before version 18, a method that is switched off adds a round sum that swamps the costs."""
    starts = (node.startup_cost or 0.0 for node in nodes)
    penalised = any(cost >= _PENALTY and cost % _PENALTY < _PENALTY / 100 for cost in starts)
    return nodes[0].total_cost is not None and not penalised


def expected_work(root: Node) -> list[Work]:
    """For each node, breadth first."""
    works = [_work(root, 1.0, 1.0)]
    for work in works:
        below = _below(work) if work.node.plans else []
        charged = sum([it.cost for it in below])
        if charged > work.cost:  # A merge join or a semi join expects to stop early.
            _scale(below, work.cost / charged)
        work.own_cost = max(0.0, work.cost - charged)
        work.rows_in = sum([it.rows for it in below])
        work.below = range(len(works), len(works) + len(below))
        works += below
    return works


def _work(node: Node, runs: float, part: float) -> Work:
    startup, total = node.startup_cost or 0.0, node.total_cost or 0.0
    cost = runs * (startup + part * max(0.0, total - startup))
    return Work(node, runs, part, cost, runs * part * (node.plan_rows or 0.0))


def _below(parent: Work) -> list[Work]:
    node = parent.node
    inputs = [child for child in node.plans if child.parent_relationship not in SUBPLANS]
    below = [_work(child, parent.runs, _part(child, parent)) for child in inputs]
    if node.node_type == "Nested Loop" and len(below) == 2:
        below[1] = _inner_side(inputs[1], parent, below[0])
    elif node.node_type == "Memoize" or node.node_type in _FILLED_ONCE:
        below = [_paid_for(child, parent.cost, parent.runs) for child in inputs]
    if len(inputs) < len(node.plans):
        below += _subplans(node, parent.cost - sum([it.cost for it in below]))
    return below


def _part(child: Node, parent: Work) -> float:
    node = parent.node
    if node.node_type in READ_EVERYTHING or node.strategy in ("Plain", "Hashed"):
        return 1.0
    startup, total = child.startup_cost or 0.0, child.total_cost or 0.0
    if node.node_type == "Limit" and total > startup:
        return min(1.0, max(0.0, ((node.total_cost or 0.0) - startup) / (total - startup)))
    return parent.part


def _inner_side(inner: Node, loop: Work, outer: Work) -> Work:
    work = _work(inner, max(1.0, outer.rows), 1.0)
    if inner.node_type in _FILLED_ONCE:
        work.cost, work.runs = (inner.total_cost or 0.0) * loop.runs, loop.runs
    work.cost = min(work.cost, max(0.0, loop.cost - outer.cost))
    return work


def _subplans(node: Node, spare_cost: float) -> list[Work]:
    """How often a SubPlan runs shows only in what its parent was charged."""
    subplans = [child for child in node.plans if child.parent_relationship == "SubPlan"]
    once = [_work(it, 1.0, 1.0) for it in node.plans if it.parent_relationship == "InitPlan"]
    each = (spare_cost - sum([it.cost for it in once])) / max(1, len(subplans))
    tests = " ".join([*node.conditions(), *node.output])
    return once + [
        _paid_for(it, each, 1.0 if f"hashed {it.subplan_name}" in tests else 1e100)
        for it in subplans
    ]


def _paid_for(node: Node, cost: float, most_runs: float) -> Work:
    return _work(node, max(1.0, min(most_runs, cost / (node.total_cost or 0.01))), 1.0)


def _scale(works: list[Work], factor: float) -> None:
    for work in works:
        work.cost *= factor
        work.rows *= factor
        work.part *= factor
