"""From a torch module to an ONNX graph that holds its own weights."""

import warnings
from io import BytesIO

import numpy as np
import onnx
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


def in_half_precision(graph: bytes) -> bytes:
    """Half the size: matrices are stored in 16 bits, and widened again when the graph is loaded."""
    model = onnx.load_from_string(graph)
    for weights in model.graph.initializer:
        if weights.data_type == onnx.TensorProto.FLOAT and len(weights.dims) > 1:
            name, halved = weights.name, onnx.numpy_helper.to_array(weights).astype(np.float16)
            weights.CopyFrom(onnx.numpy_helper.from_array(halved, f"{name}.half"))
            widen = onnx.helper.make_node("Cast", [weights.name], [name], to=onnx.TensorProto.FLOAT)
            model.graph.node.insert(0, widen)
    content: bytes = model.SerializeToString()
    return content
