"""The service behind lantern.estimate_rows(): a planned condition in, a row count out."""

import re

import msgspec
from msgspec import Struct

from lantern.database.backend import Backend
from lantern.errors import LanternError
from lantern.extras import Extras
from lantern.extras.rows.opinions import estimator_of
from lantern.extras.rows.questions import Listed, Questions
from lantern.plan.expression import conjuncts
from lantern.plan.expression_parser import parse
from lantern.plan.tree import Plan

_QUOTED = re.compile(r"'[^']*'" r'|"[^"]*"')
_COLLATE = re.compile(r"\bcollate\b", re.IGNORECASE)


class Request(Struct):
    schema: str
    name: str
    condition: str
    explained: tuple[Plan]


def estimate_rows(backend: Backend, extras: Extras, request: bytes) -> float:
    asked = msgspec.json.decode(request, type=Request)
    (listed,) = Questions(extras.models).models([(asked.schema, asked.name)])
    if listed.hash is None:
        raise _no_model(listed)
    estimator = estimator_of(listed, extras.models)
    from lantern.extras.rows.conditions import Unsupported

    estimator.require_unchanged_table()
    # The plan would not show it.
    if _COLLATE.search(_QUOTED.sub(" ", asked.condition)):
        raise Unsupported("It has a COLLATE clause.", "A model knows each column's own order only.")
    scan = asked.explained[0].root
    if scan.one_time_filter == "false":
        return 0
    if scan.node_type != "Function Scan" or scan.plans:
        raise Unsupported("It has a subquery, another clause, or a test that is about no column.")
    return estimator.estimate(conjuncts(parse(scan.filter)) if scan.filter else []).rows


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
