"""A residual MADE: masks let each column's prediction see only the columns before it."""

from collections.abc import Sequence
from itertools import accumulate

import torch
from torch import Tensor, nn
from torch.nn import functional

from lantern_training.export import to_onnx

EMBEDDING = 32
BLOCKS = 2


class MaskedLinear(nn.Linear):
    mask: Tensor

    def __init__(self, mask: Tensor) -> None:
        super().__init__(mask.shape[1], mask.shape[0])
        self.register_buffer("mask", mask.float())

    def forward(self, input: Tensor) -> Tensor:
        return functional.linear(input, self.weight * self.mask, self.bias)


class Network(nn.Module):
    """`counts` holds, for each column, the rows of each code. One more code is its wildcard."""

    wildcards: Tensor
    offsets: Tensor

    def __init__(self, counts: Sequence[Tensor], width: int) -> None:
        super().__init__()
        self.sizes = sizes = [len(column) for column in counts]
        self.register_buffer("wildcards", torch.tensor(sizes))
        starts = [0, *accumulate(size + 1 for size in sizes[:-1])]
        self.register_buffer("offsets", torch.tensor(starts))

        places = torch.arange(len(sizes)).repeat_interleave(EMBEDDING)
        # A unit of degree d sees the columns up to d, and is seen by those after d.
        degrees = torch.arange(width) * max(len(sizes) - 1, 1) // width
        within = degrees[:, None] >= degrees
        self.first = MaskedLinear(degrees[:, None] >= places)
        self.blocks = nn.ModuleList(
            nn.Sequential(nn.ReLU(), MaskedLinear(within), nn.ReLU(), MaskedLinear(within))
            for _ in range(BLOCKS)
        )
        self.last = MaskedLinear(places[:, None] > degrees)

        wildcard = torch.zeros(1, EMBEDDING)
        self.inputs = nn.Parameter(torch.cat([p for n in sizes for p in (_vectors(n), wildcard)]))
        self.outputs = nn.Parameter(torch.cat([_vectors(size) for size in sizes]) / 4)
        # Training starts from independent columns, and has only their correlations to learn.
        self.biases = nn.Parameter(torch.cat([(it / it.sum()).log() for it in counts]).float())

    def hidden(self, rows: Tensor) -> Tensor:
        state: Tensor = self.first(
            functional.embedding(rows + self.offsets, self.inputs).flatten(1)
        )
        for block in self.blocks:
            state = state + block(state)
        return state.relu()

    def loss(self, rows: Tensor) -> Tensor:
        """Wildcard skipping: each row hides a random share of its columns from the later ones."""
        hidden = torch.rand_like(rows, dtype=torch.float) < torch.rand_like(rows[:, :1].float())
        guesses = self.last(self.hidden(torch.where(hidden, self.wildcards, rows)))
        columns = zip(
            guesses.split(EMBEDDING, dim=1),
            torch.split(self.outputs, self.sizes),
            torch.split(self.biases, self.sizes),
            rows.T,
            strict=True,
        )
        losses = [
            functional.cross_entropy(functional.linear(guess, vectors, biases), truth)
            for guess, vectors, biases, truth in columns
        ]
        return torch.stack(losses).sum()


class _OneColumn(nn.Module):
    """What sampling asks: the chances of one column's codes, given the columns before it."""

    def __init__(self, network: Network) -> None:
        super().__init__()
        self.network = network
        last = network.last
        self.weights = nn.Parameter(
            (last.weight * last.mask).view(len(network.sizes), EMBEDDING, -1)
        )
        self.biases = nn.Parameter(last.bias.view(-1, EMBEDDING))

    def forward(self, rows: Tensor, column: Tensor, codes: Tensor) -> Tensor:
        network = self.network
        guess = functional.linear(
            network.hidden(rows), self.weights[column][0], self.biases[column]
        )
        return functional.linear(guess, network.outputs[codes], network.biases[codes]).softmax(1)


def export(network: Network) -> bytes:
    inputs = {
        "rows": network.wildcards.repeat(2, 1),
        "column": torch.tensor([0]),
        "codes": torch.arange(network.sizes[0]),
    }
    varying = {"rows": ["samples"], "codes": ["codes"]}
    return to_onnx(_OneColumn(network), inputs, ["chances"], varying)


def _vectors(size: int) -> Tensor:
    """Half waves over the codes' order, so that neighbours start alike, and half noise."""
    half = EMBEDDING // 2
    places = (torch.arange(size)[:, None] + 0.5) / size
    waves = torch.cos(torch.pi * places * 1.3 ** torch.arange(half))
    return torch.cat([waves, torch.randn(size, half) / 2], dim=1)
