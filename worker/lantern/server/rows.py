"""The services that use row models: lantern.estimate_rows(), and the command's second opinions."""

import re

import msgspec
from msgspec import Struct

from lantern.errors import LanternError
from lantern.models.rows.constants import Unsupported
from lantern.models.rows.opinions import Placed, second_opinions
from lantern.models.rows.questions import Listed
from lantern.plan.expression import conjuncts
from lantern.plan.expression_parser import parse
from lantern.plan.measure import measure
from lantern.plan.tree import Node, Plan
from lantern.server.backend import Backend

_QUOTED = re.compile(r"'[^']*'" r'|"[^"]*"')
_COLLATE = re.compile(r"\bcollate\b", re.IGNORECASE)


class Request(Struct):
    schema: str
    name: str
    condition: str
    explained: tuple[Plan]


def rows(backend: Backend, request: bytes) -> float:
    asked = msgspec.json.decode(request, type=Request)
    models = backend.row_models
    (listed,) = models.listed([(asked.schema, asked.name)])
    if listed.hash is None:
        raise _no_model(listed)
    estimator = models.estimator(listed)
    estimator.require_unchanged_table()
    # The plan would not show it.
    if _COLLATE.search(_QUOTED.sub(" ", asked.condition)):
        raise Unsupported("It has a COLLATE clause.", "A model knows each column's own order only.")
    scan = asked.explained[0].root
    if scan.one_time_filter == "false":
        return 0
    _require_plain_scan(scan)
    return estimator.estimate(conjuncts(parse(scan.filter)) if scan.filter else []).rows


def opinions(backend: Backend, request: bytes) -> list[Placed]:
    plan = msgspec.json.decode(request, type=Plan)
    measure(plan)
    places = {node: place for place, node in enumerate(plan.nodes)}
    return [
        Placed(it.table, [places[scan] for scan in it.scans], it.expected, it.rows, it.correlated)
        for it in second_opinions(plan, backend.row_models)
    ]


def _require_plain_scan(scan: Node) -> None:
    if scan.node_type != "Function Scan" or scan.plans:
        raise Unsupported("It has a subquery, another clause, or a test that is about no column.")


def _no_model(table: Listed) -> LanternError:
    if table.readable:
        return LanternError(
            f'table "{table.name}" has no row model',
            sqlstate="42704",
            hint="Train one with: lantern learn rows TABLE",
        )
    return LanternError(
        f'permission denied to estimate the rows of table "{table.name}"',
        sqlstate="42501",
        detail="It has no row model that you may use. That takes the right to read all of the"
        " model's columns, with no row security.",
    )
