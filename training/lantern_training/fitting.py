"""The one training loop: seeded, on a GPU if there is one, with progress and early stopping."""

import math
import random
from collections.abc import Callable, Iterable, Sequence
from copy import deepcopy
from dataclasses import dataclass, field
from time import monotonic
from typing import Annotated, TypeVar

import numpy as np
import torch
from msgspec import Meta, Struct
from rich.console import Console
from rich.progress import Progress, TaskID
from torch import Tensor, nn

from lantern.errors import LanternError

Batch = TypeVar("Batch")

CONSOLE = Console(stderr=True, highlight=False, markup=False, soft_wrap=True)
_WARM_UP_SHARE = 0.05


class Schedule(Struct, frozen=True, forbid_unknown_fields=True):
    epochs: Annotated[int, Meta(ge=1)] = 20  # At most.
    learning_rate: Annotated[float, Meta(gt=0)] = 2e-3  # AdamW's, at its peak.
    weight_decay: Annotated[float, Meta(ge=0)] = 0.0
    patience: Annotated[int, Meta(ge=1)] = 5  # Epochs in a row that may gain less than min_gain.
    min_gain: float = 0.0


@dataclass
class History:
    """Mean losses, by epoch."""

    training: list[float] = field(default_factory=list)
    validation: list[float] = field(default_factory=list)
    seconds: float = 0.0

    def has_stalled(self, schedule: Schedule) -> bool:
        before, lately = (
            self.validation[: -schedule.patience],
            self.validation[-schedule.patience :],
        )
        return bool(before) and min(before) - min(lately) <= schedule.min_gain


def prepare(seed: int, device: str = "auto") -> torch.device:
    """Call this before making a model. `device` is auto, cpu or cuda."""
    random.seed(seed)
    np.random.seed(seed)
    torch.manual_seed(seed)
    torch.set_flush_denormal(True)  # They slow a CPU down many times once a loss is small.
    if device == "cuda" and not torch.cuda.is_available():
        raise LanternError("torch finds no CUDA device", hint="Leave the device on auto.")
    return torch.device("cuda" if device != "cpu" and torch.cuda.is_available() else "cpu")


def fit(
    model: nn.Module,
    loss_of: Callable[[Batch], Tensor],
    batches: Callable[[], Sequence[Batch]],
    validation: Sequence[Batch],
    schedule: Schedule,
) -> History:
    """Train, and leave the model in evaluation mode with the weights that validated best.

    `batches` is called for each epoch. `loss_of` moves its batch to the model's device. With no
    validation batches, the training loss stands in for theirs.
    """
    history, start = History(), monotonic()
    best = None
    with Progress(console=CONSOLE, transient=True, disable=not CONSOLE.is_terminal) as progress:
        stepper = _Stepper(model, schedule, progress)
        while len(history.training) < schedule.epochs and not history.has_stalled(schedule):
            trained = stepper.epoch(loss_of, batches())
            validated = mean_loss(model, loss_of, validation) if validation else trained
            if validated < min(history.validation, default=math.inf):
                best = deepcopy(model.state_dict())
            history.training.append(trained)
            history.validation.append(validated)
            checked = f", validation {validated:.4f}" if validation else ""
            CONSOLE.print(f"epoch {len(history.training)}: loss {trained:.4f}{checked}")
    if best is None:
        raise LanternError("the training diverged", hint="Lower the learning rate.")
    model.load_state_dict(best)
    model.eval()
    history.seconds = monotonic() - start
    return history


@torch.no_grad()
def mean_loss(
    model: nn.Module, loss_of: Callable[[Batch], Tensor], batches: Iterable[Batch]
) -> float:
    model.eval()
    return torch.stack([loss_of(batch) for batch in batches]).mean().item()


class _Stepper:
    """The learning rate rises briefly, then falls along a cosine to the last epoch's end."""

    def __init__(self, model: nn.Module, schedule: Schedule, progress: Progress) -> None:
        self._model = model
        self._schedule = schedule
        self._progress = progress
        self._task: TaskID = progress.add_task("Training", total=1)
        self._done = 0.0  # As a share of all epochs.
        self._weights = [weights for weights in model.parameters() if weights.requires_grad]
        self._optimizer = torch.optim.AdamW(
            self._weights, weight_decay=schedule.weight_decay, fused=True
        )

    def epoch(self, loss_of: Callable[[Batch], Tensor], batches: Sequence[Batch]) -> float:
        self._model.train()
        share = 1 / (len(batches) * self._schedule.epochs)
        return torch.stack([self._step(loss_of(batch), share) for batch in batches]).mean().item()

    def _step(self, loss: Tensor, share: float) -> Tensor:
        middle = self._done + share / 2
        factor = min(middle / _WARM_UP_SHARE, (1 + math.cos(math.pi * middle)) / 2)
        self._optimizer.param_groups[0]["lr"] = self._schedule.learning_rate * factor
        self._optimizer.zero_grad()
        torch.autograd.backward(loss)
        nn.utils.clip_grad_norm_(self._weights, 1.0)
        self._optimizer.step()
        self._done += share
        self._progress.update(self._task, completed=self._done)
        return loss.detach()
