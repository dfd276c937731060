"""What differs between database engines. Shared code asks its plan's engine, never which it is."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from functools import cache
from importlib import import_module
from typing import TYPE_CHECKING

from lantern.plan.counters import has_spilled
from lantern.plan.operators import operator_of
from lantern.plan.tree import Node, Plan

if TYPE_CHECKING:
    from lantern.advice.diagnosis import Checklist
    from lantern.narration.acts import Layout
    from lantern.narration.conditions import Conditions
    from lantern.narration.context import NarrationContext
    from lantern.narration.sentence import Sentence

Handler = Callable[[Node, "Sentence"], None]

# By the engine's name in the POEM store. Each package has an ENGINE.
PACKAGES = {"pg": "lantern.engines.postgres", "sqlserver": "lantern.engines.sqlserver"}


@dataclass(frozen=True)
class Engine:
    handlers: Mapping[str, Handler]  # By the operator's name in the store.
    any_operator: Handler  # For the rest.
    layout: "type[Layout]"
    conditions: "type[Conditions]"
    join_title: "Callable[[Node, NarrationContext], str]"
    quote: Callable[[str], str]  # An identifier, for a sentence.
    mark_early_stops: Callable[[Node], None]  # On the node's inputs.
    checks: "Checklist"
    vouches: bool  # Its checks are thorough enough to call a plan healthy.
    label: Callable[[Node], str]  # The node's name, as the engine's own tools show it.
    implied: Collection[str]  # Types of node that only follow from the scans and joins.
    operator_shown: Callable[[Node], str] = operator_of
    has_spilled: Callable[[Node], bool] = has_spilled


def engine_of(plan: Plan) -> Engine:
    return _engine(plan.source if plan.source in PACKAGES else "pg")


def finding_codes() -> list[str]:
    checks = [it for name in PACKAGES for it in _engine(name).checks.checks.values()]
    return sorted({code for it in checks for code in it.codes})


@cache
def _engine(name: str) -> Engine:
    engine: Engine = import_module(PACKAGES[name]).ENGINE
    return engine
