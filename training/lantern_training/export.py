"""From a torch module to an ONNX graph that holds its own weights."""

import warnings
from io import BytesIO

import torch
from torch import Tensor, nn


def to_onnx(
    module: nn.Module,
    inputs: dict[str, Tensor],
    outputs: list[str],
    varying: dict[str, list[str]],
) -> bytes:
    """Trace the module on example `inputs`, which are in the order that `forward` takes them.

    `varying` names the leading axes of an input whose size may change: {"x": ["batch", "time"]}.
    The module is left on the CPU.
    """
    graph = BytesIO()
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        # The tracing exporter: the newer one fails on its second LSTM in one process.
        torch.onnx.export(
            module.cpu().eval(),
            tuple(example.cpu() for example in inputs.values()),
            graph,  # type: ignore[arg-type]
            input_names=list(inputs),
            output_names=outputs,
            dynamic_axes={name: dict(enumerate(axes)) for name, axes in varying.items()},
            opset_version=17,
            dynamo=False,
        )
    return graph.getvalue()
