"""Training, exporting and loading, on a model that is small enough to check by eye."""

import random
import subprocess
import sys

import numpy as np
import pytest
import torch

from lantern.extras import bundle
from lantern.extras.bundle import Bundle, ModelError, pack
from lantern.extras.onnx import Graph
from lantern_training.export import to_onnx
from lantern_training.fitting import Schedule, fit, prepare
from lantern_training.plot import plot_losses

X = torch.linspace(-1, 1, 20)[:, None]


def line(schedule, held_out_slope=3):
    device = prepare(seed=1)
    model = torch.nn.Linear(1, 1).to(device)

    def loss(slope):
        return ((model(X.to(device)) - slope * X.to(device)) ** 2).mean()

    return model, fit(model, loss, lambda: [3] * 20, [held_out_slope], schedule)


def exported(model):
    return to_onnx(model, {"x": X}, ["y"], {"x": ["batch"]})


def test_a_trained_model_runs_from_its_file(tmp_path):
    model, history = line(Schedule(epochs=10, learning_rate=0.2))
    content = pack("line", {"unit": "m"}, {"line.onnx": exported(model)})
    assert Bundle(content).record("line", dict) == {"unit": "m"}
    (y,) = Graph(Bundle(content).part("line.onnx")).run(x=np.float32([[2]]))
    assert y.item() == pytest.approx(6, abs=0.05)
    plot_losses(history, tmp_path / "loss.svg")
    assert "validation" in (tmp_path / "loss.svg").read_text()


def test_training_is_repeatable():
    assert exported(line(Schedule(epochs=2))[0]) == exported(line(Schedule(epochs=2))[0])


def test_training_stops_early_and_keeps_the_best_weights():
    model, history = line(Schedule(epochs=50, learning_rate=0.05, patience=2), held_out_slope=-3)
    assert len(history.validation) == 3
    assert ((model.cpu()(X) + 3 * X) ** 2).mean().item() == pytest.approx(history.validation[0])


def test_a_damaged_file_is_refused_or_reads_as_it_did():
    content, rng = pack("line", [1, 2], {"weights": b"0123456789"}), random.Random(0)
    for _ in range(2000):
        changed = bytearray(content)
        changed[rng.randrange(len(content))] = rng.randrange(256)
        try:
            opened = Bundle(bytes(changed[: rng.choice([None, rng.randrange(len(content))])]))
            assert (opened.record("line", list), opened.part("weights")) == ([1, 2], b"0123456789")
        except ModelError:
            pass


def test_a_newer_format_is_refused(monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(bundle, "FORMAT", bundle.FORMAT + 1)
        content = pack("line", {}, {})
    with pytest.raises(ModelError, match="newer release"):
        Bundle(content)


def test_the_worker_starts_without_heavy_libraries():
    code = "import sys, lantern.server.__main__; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"numpy", "onnxruntime", "torch"} & set(loaded)
