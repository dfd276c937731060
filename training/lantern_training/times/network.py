"""Tree convolution (Mou et al. 2014; Marcus et al. 2019), as several networks side by side.

Every tensor's first axis is the network, so that they train in one pass and run as one graph.
"""

import torch
from torch import Tensor, nn
from torch.nn.functional import leaky_relu

from lantern.extras.runtime.features import AMOUNTS, FIGURES

NETWORKS = 5
WIDTH = 32
LAYERS = 2
_LEAST_ERROR = 0.01


class Linear(nn.Module):
    """One linear layer for each network."""

    def __init__(self, inputs: int, outputs: int, gain: float = 1.0) -> None:
        super().__init__()
        self.weight = nn.Parameter(torch.randn(NETWORKS, inputs, outputs) * gain * inputs**-0.5)
        self.bias = nn.Parameter(torch.zeros(NETWORKS, 1, outputs))

    def forward(self, rows: Tensor) -> Tensor:
        return rows @ self.weight + self.bias


class TreeConvolution(nn.Module):
    """A triangular kernel: gather each node with its two children, and step over them in threes."""

    def __init__(self) -> None:
        super().__init__()
        self.kernel = Linear(3 * WIDTH, WIDTH, gain=0.5)

    def forward(self, nodes: Tensor, triangles: Tensor) -> Tensor:
        stacked = nodes.index_select(1, triangles.flatten()).reshape(NETWORKS, -1, 3 * WIDTH)
        return leaky_relu(self.kernel(stacked))


class Network(nn.Module):
    """Times add up, which pooling by the maximum cannot express.

    So each node is given prices for its cost, its rows and its runs, and the plan's time is the sum
    of these, times a correction from the pooled tree.
    """

    centre: Tensor
    spread: Tensor
    usual_prices: Tensor

    def __init__(self, traits: int, figures: Tensor, time_per_cost: float) -> None:
        super().__init__()
        self.register_buffer("centre", figures.mean(0))
        self.register_buffer("spread", figures.std(0).clamp(min=1))
        prices = time_per_cost * torch.tensor([0.5, 0.005, 0.005, 0.05])
        self.register_buffer("usual_prices", prices.log())
        self.figures = Linear(FIGURES, WIDTH, gain=0.5)
        self.traits = nn.Embedding(traits + 1, NETWORKS * WIDTH, padding_idx=0)
        nn.init.zeros_(self.traits.weight)
        self.layers = nn.ModuleList(TreeConvolution() for _ in range(LAYERS))
        self.prices = Linear(WIDTH, AMOUNTS, gain=0.1)
        self.correction = Linear(WIDTH, 1, gain=0)
        self.error = Linear(WIDTH, 1, gain=0)

    def forward(
        self, figures: Tensor, traits: Tensor, triangles: Tensor, plans: Tensor
    ) -> tuple[Tensor, Tensor]:
        """The logarithm of each plan's time, and its expected error. `plans` lists their rows."""
        is_node = (triangles[:, :1] > 0).float()
        named = self._sum_of_traits(traits).reshape(-1, NETWORKS, WIDTH).transpose(0, 1)
        nodes = leaky_relu(self.figures((figures - self.centre) / self.spread) + named) * is_node
        for layer in self.layers:
            nodes = (nodes + layer(nodes, triangles)) * is_node
        amounts = figures[:, :AMOUNTS].clamp(max=40).exp() - 1
        own_times = (amounts * (self.prices(nodes) + self.usual_prices).clamp(max=20).exp()).sum(-1)
        pooled = nodes.relu()[:, plans].max(2).values
        times = (own_times[:, plans].sum(2) + 1e-6).log() + self.correction(pooled)[..., 0]
        errors = (self.error(pooled.detach())[..., 0] - 2).clamp(max=1).exp() + _LEAST_ERROR
        return times, errors

    def _sum_of_traits(self, traits: Tensor) -> Tensor:
        if self.training:  # The same sum, much sooner, but not in a form that ONNX has.
            return nn.functional.embedding_bag(
                traits, self.traits.weight, mode="sum", padding_idx=0
            )
        return self.traits.weight[traits].sum(1)
