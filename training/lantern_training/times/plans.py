"""Trains the model of plans.

Each network leaves one fold of the statements out. Its errors on that fold give the held-out score
and the width of the range, while the networks together still learn from every run.
"""

import math
import random
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from lantern.extras.bundle import pack
from lantern.extras.runtime import PLAN_KIND
from lantern.extras.runtime.features import PlanFeatures
from lantern.extras.runtime.plan_model import GRAPH, LEAST_COST, CostFit, Record
from lantern_training.export import to_onnx
from lantern_training.fitting import History, Schedule, fit
from lantern_training.times.examples import FOLDS, Example, q_errors, scored
from lantern_training.times.network import NETWORKS, Network

COVERAGE = 0.9
_BATCH = 48
_BATCH_ROWS = 20_000  # Once every plan is filled up to the size of the batch's largest.
_STEPS_PER_EPOCH = 100
_MOST_TRAITS = 2000
_RAREST_TRAIT = 2  # In statements.
_NOISE = 0.05  # Errors below this are squared, and those above it are not: outliers are common.
_INPUTS = ("figures", "traits", "triangles", "plans")

Floats = NDArray[np.float64]


class Trained(NamedTuple):
    content: bytes
    history: History
    errors: tuple[float, float]  # As `q_errors` gives them, on runs that were held out.
    baseline: tuple[float, float]  # Those of a fit to the planner's cost.
    coverage: float


class _Batch(NamedTuple):
    inputs: tuple[Tensor, ...]
    log_times: Tensor
    timed_out: Tensor
    learns: Tensor  # For each network and plan, 0 if it is held out.


class _Lessons:
    def __init__(self, examples: Sequence[Example], device: torch.device) -> None:
        self.examples, self.device = examples, device
        self.verbose = all(it.verbose for it in examples)
        self.sketches = [(self.verbose and it.verbose) or it.plain for it in examples]
        self.vocabulary = _vocabulary(examples, self.sketches)
        numbers = {trait: number for number, trait in enumerate(self.vocabulary, 1)}
        self._traits = [it.trait_numbers(numbers) for it in self.sketches]

    def in_order(self) -> list[_Batch]:
        return self._batches(range(len(self.examples)))

    def shuffled(self) -> list[_Batch]:
        count = len(self.examples)
        passes = min(math.ceil(_STEPS_PER_EPOCH * _BATCH / count), 8)
        return self._batches([i for _ in range(passes) for i in random.sample(range(count), count)])

    def _batches(self, order: Sequence[int]) -> list[_Batch]:
        groups: list[list[int]] = [[]]
        largest = 0
        for place in order:
            largest = max(largest, len(self.sketches[place]))
            if len(groups[-1]) == _BATCH or largest * len(groups[-1]) > _BATCH_ROWS:
                groups.append([])
                largest = len(self.sketches[place])
            groups[-1].append(place)
        return [self._batch(group) for group in groups]

    def _batch(self, places: list[int]) -> _Batch:
        """One forest. Each plan's null row stays, but all point at the first."""
        sketches = [self.sketches[i] for i in places]
        starts = np.cumsum([0, *map(len, sketches)])
        triangles = [
            np.where(it.triangles, it.triangles + starts[n], 0) for n, it in enumerate(sketches)
        ]
        plans = starts[:-1, None] + np.arange(1, max(map(len, sketches)))
        arrays = (
            np.concatenate([it.figures for it in sketches]),
            np.concatenate([self._traits[i] for i in places]),
            np.concatenate(triangles),
            np.where(plans < starts[1:, None], plans, 0),
        )
        examples = [self.examples[i] for i in places]
        folds = torch.tensor([it.fold for it in examples])
        return _Batch(
            tuple(torch.from_numpy(array).to(self.device) for array in arrays),
            torch.tensor([it.log_time for it in examples], device=self.device),
            torch.tensor([it.timed_out for it in examples], device=self.device),
            (folds != torch.arange(NETWORKS)[:, None] % FOLDS).float().to(self.device),
        )


def train(examples: Sequence[Example], epochs: int, device: torch.device) -> Trained:
    lessons, places = _Lessons(examples, device), scored(examples)
    truths = np.array([examples[i].log_time for i in places])
    costs = np.log([max(examples[i].plain.cost, LEAST_COST) for i in places])
    folds = np.array([examples[i].fold for i in places])
    figures = torch.from_numpy(np.concatenate([it.figures[1:] for it in lessons.sketches]))
    network = Network(len(lessons.vocabulary), figures, math.exp(np.median(truths - costs)))
    network.to(device)

    schedule = Schedule(epochs, learning_rate=6e-3, weight_decay=1.0, patience=epochs)
    everything = lessons.in_order()
    history = fit(
        network, lambda batch: _loss(network, batch), lessons.shuffled, everything, schedule
    )
    guesses, expected = (it[folds, places] for it in _guesses(network, everything))
    misses = (truths - guesses) / expected

    record = _record(lessons, _bounds(misses), _cost_fit(costs, truths))
    inputs = dict(zip(_INPUTS, everything[0].inputs, strict=True))
    varying = {name: ["rows"] for name in _INPUTS} | {"plans": ["plans", "nodes"]}
    content = pack(
        PLAN_KIND, record, {GRAPH: to_onnx(network, inputs, ["times", "errors"], varying)}
    )
    baseline = q_errors(_held_out_fits(costs, truths, folds), truths)
    return Trained(content, history, q_errors(guesses, truths), baseline, _coverage(misses, folds))


def _loss(network: Network, batch: _Batch) -> Tensor:
    """In evaluation, the error on the runs that each network does not learn from."""
    guesses, expected = network(*batch.inputs)
    misses = batch.log_times - guesses
    # Of a run that was cut short we know only that it takes longer.
    misses = torch.where(batch.timed_out, misses.relu(), misses)
    losses = torch.nn.functional.smooth_l1_loss(
        misses, torch.zeros_like(misses), reduction="none", beta=_NOISE
    )
    # Laplace's likelihood, which adds to the gradient but not to the loss that is shown.
    surprise = (misses.detach().abs() / expected + expected.log()) * ~batch.timed_out
    losses = losses + 0.1 * (surprise - surprise.detach())
    weights = batch.learns if network.training else 1 - batch.learns
    return torch.div((losses * weights).sum(), weights.sum().clamp(min=1))


@torch.no_grad()
def _guesses(network: Network, batches: list[_Batch]) -> list[Floats]:
    outputs = [network(*batch.inputs) for batch in batches]
    return [torch.cat(it, 1).double().cpu().numpy() for it in zip(*outputs, strict=True)]


def _bounds(misses: Floats) -> tuple[float, float]:
    """Conformal prediction: the range that held most of the held-out runs."""
    tail = (1 - COVERAGE) / 2
    low, high = np.quantile(misses, [tail, 1 - tail], method="weibull")
    return min(float(low), 0.0), max(float(high), 0.0)


def _coverage(misses: Floats, folds: NDArray[np.int64]) -> float:
    """Each fold is tested against the range that the other folds give."""
    low, high = np.array([_bounds(misses[folds != fold]) for fold in range(FOLDS)])[folds].T
    return round(float(np.mean((low <= misses) & (misses <= high))), 3)


def _cost_fit(costs: Floats, times: Floats) -> CostFit:
    """Logarithms in. A dearer plan is never taken for a quicker one, whatever a few runs show."""
    slope = float(np.cov(costs, times, bias=True)[0, 1] / (costs.var() + 1e-9))
    slope = min(max(slope, 0.1), 2.0)
    return CostFit(slope, float(times.mean() - slope * costs.mean()))


def _held_out_fits(costs: Floats, times: Floats, folds: NDArray[np.int64]) -> list[float]:
    fits = [_cost_fit(costs[folds != fold], times[folds != fold]) for fold in range(FOLDS)]
    return [
        math.log(fits[fold].time(math.exp(cost))) for cost, fold in zip(costs, folds, strict=True)
    ]


def _vocabulary(examples: Sequence[Example], sketches: Sequence[PlanFeatures]) -> list[int]:
    uses = {
        (trait, example.statement)
        for example, sketch in zip(examples, sketches, strict=True)
        for row in sketch.traits
        for trait in row
    }
    counts = Counter(sorted(trait for trait, _ in uses))
    return [trait for trait, count in counts.most_common(_MOST_TRAITS) if count >= _RAREST_TRAIT]


def _record(lessons: _Lessons, bounds: tuple[float, float], cost_fit: CostFit) -> Record:
    efforts: dict[int, float] = {}
    for sketch in lessons.sketches:
        efforts |= {it: max(effort, efforts.get(it, 0.0)) for it, effort in sketch.efforts.items()}
    essentials = frozenset(trait for sketch in lessons.sketches for trait in sketch.essentials)
    costs = [sketch.cost for sketch in lessons.sketches]
    timeouts = [math.exp(it.log_time) for it in lessons.examples if it.timed_out and it.chosen]
    return Record(
        *(lessons.verbose, lessons.vocabulary, efforts, essentials),
        *((min(costs), max(costs)), bounds, cost_fit, min(timeouts, default=None)),
    )
