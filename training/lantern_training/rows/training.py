"""From a table's sample to a trained network."""

from collections.abc import Callable

import torch
from torch import Tensor

from lantern.extras.rows.record import Coding
from lantern_training.fitting import History, Schedule, fit
from lantern_training.rows.coding import Sampled, encode_all
from lantern_training.rows.network import Network, export

BATCH = 512
LEARNING_RATE = 4e-3
_WIDTH_PER_COLUMN = 32
_MOST_WIDTH = 256
_EPOCHS = 10  # Each is a tenth of the steps, whatever the table's size.
_STEPS_PER_COLUMN = 400
_MOST_STEPS = 5000


def train(
    columns: list[Sampled],
    table_rows: int,
    steps: int | None,
    device: torch.device,
    each_epoch: Callable[[], None],
) -> tuple[list[Coding], bytes, History]:
    """The codings, in the network's order, and the network as ONNX."""
    codings, codes = encode_all(sorted(columns, key=_order), table_rows)
    rows = torch.from_numpy(codes).to(device)
    counts = [torch.tensor(coding.edges).diff() for coding in codings]
    width = min(_WIDTH_PER_COLUMN * len(columns), _MOST_WIDTH)
    network = Network(counts, width).to(device)

    steps = steps or min(_STEPS_PER_COLUMN * len(columns), _MOST_STEPS)
    epochs = min(_EPOCHS, steps)
    schedule = Schedule(epochs=epochs, learning_rate=LEARNING_RATE, patience=epochs)

    def batches() -> list[Tensor]:
        each_epoch()
        return _batches(rows, steps // epochs)

    # No rows are held back: the model is asked about these very rows, in ways that it has not seen.
    history = fit(network, network.loss, batches, [], schedule)
    return codings, export(network), history


def _order(column: Sampled) -> tuple[bool, int]:
    """Columns that are tested for equality come first, where they need only one sample."""
    return column.type.kind in ("number", "time") or column.has_many_values, len(column.values)


def _batches(rows: Tensor, count: int) -> list[Tensor]:
    passes = -(-count * BATCH // len(rows))
    order = torch.cat([torch.randperm(len(rows)) for _ in range(passes)])
    return list(torch.split(rows[order[: count * BATCH]], BATCH))
