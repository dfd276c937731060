"""Falling back from a GPU, with a stand-in for the driver and for a CUDA session."""

from pathlib import Path
from threading import Event
from types import SimpleNamespace

import pytest

from lantern.extras import onnx as runtime
from lantern.extras.bundle import Bundle, ModelError
from lantern.extras.runtime.text_model import TextModel
from support.workers import eventually

MODEL = Path(__file__).parents[1] / "times/format-1.runtime_text.model"
QUERY = "SELECT town FROM shops"


class Card:
    """It computes on the CPU, until it is given a fault."""

    def __init__(self):
        self.cuda, self.fault, self.runs = 13_000, None, 0
        self.started = Event()
        self.started.set()

    def cuInit(self, flags):
        return not self.started.wait(60)

    def cuDriverGetVersion(self, version):
        version._obj.value = self.cuda

    def session(self, onnx, threads, providers, real=runtime._session):
        session = real(onnx, threads, [runtime.CPU])

        def run(outputs, inputs):
            self.runs += 1
            if self.fault:
                raise RuntimeError(self.fault)
            return session.run(outputs, inputs)

        on_card = SimpleNamespace(run=run, get_providers=lambda: [runtime.CUDA, runtime.CPU])
        return session if providers == [runtime.CPU] else on_card


@pytest.fixture
def card(monkeypatch):
    card = Card()
    monkeypatch.setattr(runtime, "DEVICE", runtime.Device())
    monkeypatch.setattr(runtime, "_driver", lambda: card)
    monkeypatch.setattr(runtime, "_session", card.session)
    monkeypatch.setattr(runtime, "_start_cuda", runtime._start_cuda.__wrapped__)
    monkeypatch.setattr(runtime._library(), "cuda_version", "13.0")
    monkeypatch.setattr(runtime._library(), "preload_dlls", lambda: None)
    return card


@pytest.fixture
def model(card):
    return TextModel(Bundle(MODEL.read_bytes()))


def test_a_card_that_fails_only_when_it_runs_is_never_used(card, model):
    card.fault = "no kernel image is available"
    assert model.predict(QUERY) == model.predict(QUERY) > 0
    assert (runtime.DEVICE.provider, runtime.DEVICE.fallback_reason) == (runtime.CPU, card.fault)
    assert card.runs == 1


def test_a_card_that_fails_later_is_given_up(card, model):
    expected = model.predict(QUERY)
    assert model.predict(QUERY) == expected
    assert (runtime.DEVICE.provider, card.runs) == (runtime.CUDA, 2)
    card.fault = "out of memory"
    assert model.predict(QUERY) == model.predict(QUERY) == expected
    assert (runtime.DEVICE.fallback_reason, card.runs) == (card.fault, 3)


def test_bad_input_is_not_blamed_on_the_card(card, model):
    model.predict(QUERY)
    with pytest.raises(ModelError, match="failed to run"):
        model._graph.run(unknown=None)
    assert (runtime.DEVICE.provider, runtime.DEVICE.fallback_reason) == (runtime.CUDA, None)


def test_an_old_driver_is_named(card, model):
    card.cuda = 12_080
    assert model.predict(QUERY) > 0
    assert "driver 580 or later" in runtime.DEVICE.fallback_reason
    assert card.runs == 0


def test_the_worker_answers_on_the_cpu_while_cuda_starts(card, model):
    runtime.DEVICE.starts_aside = True
    card.started.clear()
    assert model.predict(QUERY) == model.predict(QUERY) > 0
    assert runtime.DEVICE.provider == runtime.CPU
    card.started.set()
    eventually(lambda: runtime.DEVICE.provider == runtime.CUDA)
