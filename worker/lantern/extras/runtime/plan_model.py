"""Predicts a plan's execution time with tree convolution, or says why it cannot."""

from math import exp, log

import numpy as np
from msgspec import Struct

from lantern.extras.bundle import Bundle
from lantern.extras.onnx import Graph
from lantern.extras.runtime import PLAN_KIND
from lantern.extras.runtime.features import PlanFeatures, features_of
from lantern.extras.runtime.work import is_priced, operator_trait, table_trait
from lantern.plan.tree import Node, Plan
from lantern.report import Outcome, Prediction, Unfamiliar

GRAPH = "network.onnx"
MOST_NODES = 5000
LEAST_COST = 0.01

_REACH = 4  # How many times more work than it has seen the model is trusted with.
_NEGLIGIBLE = 0.05  # Of a plan's work. So small a part may be new to the model.
_MOST_DISCORD = log(3)  # Between the networks, leaving out the highest and the lowest.


class CostFit(Struct, frozen=True):
    """A straight line through the logarithms of cost and time: what there is without a model."""

    slope: float
    intercept: float

    def time(self, cost: float) -> float:
        return exp(self.intercept + self.slope * log(max(cost, LEAST_COST)))


class Record(Struct):
    """What is stored beside the network. Traits are hashes of names, as in `traits`."""

    verbose: bool  # The plans that it learned from listed their outputs.
    vocabulary: list[int]  # The traits that the network knows, numbered from 1.
    efforts: dict[int, float]  # As in PlanFeatures, over all of those plans.
    essentials: frozenset[int]
    costs: tuple[float, float]  # Their least and greatest.
    bounds: tuple[float, float]  # Of the range, in units of the network's own expected error.
    cost_fit: CostFit
    timeout: float | None = None  # Milliseconds, if it cut any run short.


class PlanModel:
    def __init__(self, bundle: Bundle) -> None:
        self.record = bundle.record(PLAN_KIND, Record)
        self._graph = Graph(bundle.part(GRAPH))
        self._vocabulary = {trait: n for n, trait in enumerate(self.record.vocabulary, 1)}

    def predict(self, plan: Plan) -> Outcome:
        nodes = plan.root.walk()
        if len(nodes) > MOST_NODES:
            return Unfamiliar("large")
        if not is_priced(nodes):
            return Unfamiliar("shape")
        if plan.root.facts and plan.root.facts.creates:  # Its plan is that of the bare query.
            return Unfamiliar("write")
        drawn = features_of(plan, self.record.verbose)
        return self._novelty(drawn, nodes) or self._run(drawn)

    def try_out(self) -> None:
        result = Node("Result", startup_cost=0, total_cost=1, plan_rows=1, plan_width=4)
        self._run(features_of(Plan(result), self.record.verbose))

    def _novelty(self, drawn: PlanFeatures, nodes: list[Node]) -> Unfamiliar | None:
        record = self.record
        for trait, function in drawn.essentials.items():
            if trait not in record.essentials:
                return Unfamiliar("function" if function else "write", function)
        least = _NEGLIGIBLE * max(drawn.efforts.values())
        notable = {trait: effort for trait, effort in drawn.efforts.items() if effort >= least}
        if unseen := notable.keys() - record.efforts.keys():
            return _first_with(unseen, nodes)
        if drawn.cost > _REACH * record.costs[1]:
            return Unfamiliar("large")
        if drawn.cost < record.costs[0] / _REACH:
            return Unfamiliar("small")
        if any(effort > _REACH * record.efforts[trait] + 1 for trait, effort in notable.items()):
            return Unfamiliar("shape")
        return None

    def _run(self, drawn: PlanFeatures) -> Outcome:
        times, errors = self._graph.run(
            figures=drawn.figures,
            traits=drawn.trait_numbers(self._vocabulary),
            triangles=drawn.triangles,
            plans=np.arange(1, len(drawn), dtype=np.int64)[None],
        )
        guesses = sorted(times.ravel().tolist())[1:-1]
        if not guesses[-1] - guesses[0] <= _MOST_DISCORD:
            return Unfamiliar("shape")
        middle, error = sum(guesses) / len(guesses), float(errors.mean())
        below, above = self.record.bounds
        low = exp(min(middle + below * error, guesses[0]))
        high = exp(max(middle + above * error, guesses[-1]))
        if (timeout := self.record.timeout) and high > timeout:
            return Prediction(exp(middle), min(low, timeout), None)
        return Prediction(exp(middle), low, high)


def _first_with(traits: set[int], nodes: list[Node]) -> Unfamiliar:
    """A table is the plainer reason, so it comes before an operator."""
    for node in nodes:
        if node.relation_name and table_trait(node.relation_name) in traits:
            return Unfamiliar("table", node.relation_name)
    return Unfamiliar(
        "operator", next(it.node_type for it in nodes if operator_trait(it) in traits)
    )
