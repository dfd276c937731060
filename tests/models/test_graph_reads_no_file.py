"""ONNX lets any tensor name a file for its data. A stored model must never get to read one."""

from types import SimpleNamespace

import pytest
from onnx import TensorProto, helper

from lantern.extras import onnx as runtime
from lantern.extras.bundle import ModelError
from lantern.extras.onnx import Graph

IN_FILE = TensorProto(name="w", data_type=TensorProto.UINT8, dims=[6], data_location="EXTERNAL")
IN_FILE.external_data.add(key="location", value="data")
SPARSE = helper.make_sparse_tensor(
    IN_FILE, helper.make_tensor("places", TensorProto.INT64, [6], range(6)), [6]
)


def graph(operator, inputs, held=None, output="y", **attributes):
    node = helper.make_node(operator, inputs, [output], **attributes)
    outputs = [helper.make_tensor_value_info(output, TensorProto.UINT8, None)]
    return helper.make_graph([node], "graph", [], outputs, **held or {})


BRANCH = graph("Identity", ["w"], {"initializer": [IN_FILE]}, output="z")
TRUE = helper.make_tensor("true", TensorProto.BOOL, [], [True])
GRAPHS = {
    "weights": graph("Identity", ["w"], {"initializer": [IN_FILE]}),
    "sparse weights": graph("Identity", ["w"], {"sparse_initializer": [SPARSE]}),
    "constant": graph("Constant", [], value=IN_FILE),
    "branch": graph(
        "If", ["true"], {"initializer": [TRUE]}, then_branch=BRANCH, else_branch=BRANCH
    ),
}


@pytest.mark.parametrize("place", GRAPHS)
def test_a_graph_cannot_read_files(place, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "data").write_bytes(b"secret")
    opsets = [helper.make_opsetid("", 18)]
    model = helper.make_model(GRAPHS[place], ir_version=9, opset_imports=opsets).SerializeToString()
    with pytest.raises(ModelError):
        Graph(model).run()

    # The graph itself is sound: with a real folder to look in, it does read the file.
    monkeypatch.setattr(runtime, "os", SimpleNamespace(devnull=str(tmp_path)))
    assert Graph(model).run()[0].tobytes() == b"secret"
