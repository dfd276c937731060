"""The scans of a plan for which a model's row count is far from the planner's."""

from collections.abc import Iterator
from contextlib import suppress
from typing import TYPE_CHECKING

import msgspec

from lantern.database import Database
from lantern.database.backend import Backend
from lantern.engines import engine_of
from lantern.errors import LanternError, stop_if_cancelled
from lantern.extras import Extras
from lantern.extras.rows.questions import Listed, Questions
from lantern.extras.store import ModelStore, require_libraries
from lantern.plan.expression import Column, Expression, conjuncts, quoted
from lantern.plan.expression_parser import parse
from lantern.plan.measure import measure
from lantern.plan.operators import APPENDS
from lantern.plan.tree import Node, Plan, Properties
from lantern.report import LearnedEstimate

if TYPE_CHECKING:
    from lantern.extras.rows.estimate import Estimate
    from lantern.extras.rows.estimator import Estimator

FAR_APART = 10  # Times. The model's own error is seldom over 3.
_FEWEST_ROWS = 100  # The larger count must be at least this,
_FEWEST_SAMPLED = 30  # and stand for at least this many rows of the model's sample.
_SCANS = ("Seq Scan", "Index Scan", "Index Only Scan", "Bitmap Heap Scan")

Table = tuple[str, str]


def ask_the_worker(plan: Plan, database: Database) -> list[LearnedEstimate]:
    """For a command, whose role may use a row model but seldom read it."""
    answer = database.ask(
        "row estimates", msgspec.json.encode({"Plan": _as_read(plan.root)}).decode()
    )
    found = []
    for table, places, expected, rows, columns in msgspec.json.decode(answer or "[]"):
        scans = [plan.nodes[place] for place in places]
        found.append(
            LearnedEstimate(table, scans, _counted_node(scans), expected, rows, tuple(columns))
        )
    return found


def _as_read(node: Node) -> dict[str, object]:
    fields = zip(Properties.__struct_encode_fields__, Properties.__struct_fields__, strict=True)
    return {key: getattr(node, name) for key, name in fields} | {
        "Plans": [*map(_as_read, node.plans)]
    }


def row_estimates(backend: Backend, extras: Extras, request: bytes) -> list[object]:
    """The worker's side of that."""
    plan = msgspec.json.decode(request, type=Plan)
    measure(plan, engine_of(plan).mark_early_stops)
    return [
        (it.table, [*map(plan.nodes.index, it.scans)], it.expected, it.rows, it.correlated)
        for it in second_opinions(plan, extras.models)
    ]


def second_opinions(plan: Plan, models: ModelStore) -> list[LearnedEstimate]:
    """A model that cannot answer, for any reason, has no opinion."""
    reads, estimators = list(_reads(plan)), {}
    with suppress(LanternError):
        for listed in Questions(models).models({table for table, _ in reads}) if reads else ():
            with suppress(LanternError):
                if listed.hash:
                    estimators[listed.schema, listed.name] = estimator_of(listed, models)
    opinions = []
    told: set[Node] = set()
    for table, scans in reads:
        stop_if_cancelled()
        # A partition may have a model of its own as well as its parent's.
        if table in estimators and told.isdisjoint(scans):
            with suppress(LanternError):
                if opinion := _opinion(table, scans, estimators[table]):
                    opinions.append(opinion)
                    told.update(scans)
    return opinions


def estimator_of(listed: Listed, models: ModelStore) -> "Estimator":
    """Nothing heavy is loaded until a table has a model."""
    require_libraries()
    from lantern.extras.rows.estimator import Estimator

    return Estimator(listed, models)


def _counted_node(scans: list[Node]) -> Node:
    """The node that has the planner's estimate for all of the scans."""
    return (scans[0].parent if len(scans) > 1 else None) or scans[0]


def _reads(plan: Plan) -> Iterator[tuple[Table, list[Node]]]:
    """Each reading of a table through a condition, as the scans that do it."""
    for node in plan.nodes:
        if node.node_type in APPENDS:
            tables = {_partitioned(scan) for scan in node.inputs}
            distinct = len({scan.relation_name for scan in node.inputs}) == len(node.inputs)
            if len(tables) == 1 and distinct and (table := tables.pop()):
                yield table, list(node.inputs)
        elif _is_filtered(node):
            parent = _partitioned(node)
            if not parent or not _is_appended(node):
                own = node.schema or "", node.relation_name or ""
                yield from ((table, [node]) for table in (own, parent) if table)


def _is_filtered(node: Node) -> bool:
    return node.node_type in _SCANS and bool(node.filter or node.index_cond or node.recheck_cond)


def _partitioned(scan: Node) -> Table | None:
    parent = scan.facts.parent if scan.facts and _is_filtered(scan) else None
    return (parent.schema, parent.name) if parent and parent.partitioned else None


def _is_appended(node: Node) -> bool:
    while node.parent is not None and node.node_type not in APPENDS:
        node = node.parent
    return node.node_type in APPENDS


def _opinion(table: Table, scans: list[Node], estimator: "Estimator") -> LearnedEstimate | None:
    tests = _common_tests(scans)
    # A plan does not show which collation a comparison uses.
    if not tests or any(map(estimator.orders_text, tests)):
        return None
    estimate = estimator.estimate(tests)
    counted = _counted_node(scans)
    if counted.plan_rows is None:
        return None
    expected = counted.plan_rows
    most = expected * (counted.processes if counted.shared else 1)
    if not _are_far_apart(estimate, expected, most, estimator) or not _apply(scans, estimator):
        return None
    estimator.require_unchanged_table()
    return LearnedEstimate(
        table[1], scans, counted, expected, estimate.rows, _correlated(estimate, most)
    )


def _common_tests(scans: list[Node]) -> list[Expression]:
    """Nothing unless all the scans apply the same tests, and to their own rows alone."""
    tests = _tests(scans[0])
    wanted = set(map(repr, tests))
    return tests if all(set(map(repr, _tests(scan))) == wanted for scan in scans[1:]) else []


def _tests(scan: Node) -> list[Expression]:
    conditions = filter(None, (scan.index_cond, scan.recheck_cond, scan.filter))
    tests = [test for condition in conditions for test in conjuncts(parse(condition))]
    alias = scan.alias or ""
    for column in (it for test in tests for it in test.walk() if isinstance(it, Column)):
        if column.qualifier not in (alias, quoted(alias)):
            return []
        column.qualifier = ""
    return tests


def _are_far_apart(estimate: "Estimate", least: float, most: float, model: "Estimator") -> bool:
    """The planner expects from `least` to `most` rows in all."""
    if max(estimate.rows, least) < max(_FEWEST_ROWS, _FEWEST_SAMPLED * model.resolution):
        return False
    if estimate.rows >= FAR_APART * most:
        return estimate.at_least() >= FAR_APART * most
    if least < FAR_APART * estimate.rows:
        return False
    # Rows that the model has not seen may be the very ones that are asked for.
    return least >= FAR_APART * (estimate.at_most() + model.changed_rows)


def _apply(scans: list[Node], estimator: "Estimator") -> bool:
    """Do the scans read the rows that the model counts?

    A model takes in a table's children, and a plan leaves out what a partial index implies.
    """
    state = estimator.state
    if any(scan.index_name in state.partial_indexes for scan in scans):
        return False
    return not state.has_children or all(map(_partitioned, scans))


def _correlated(estimate: "Estimate", expected: float) -> tuple[str, ...]:
    """The planner's mistake must be the one that independence makes."""
    independent = max(estimate.if_independent, 1)
    if estimate.rows > expected and max(independent / expected, expected / independent) <= 3:
        return estimate.columns if len(estimate.columns) > 1 else ()
    return ()
