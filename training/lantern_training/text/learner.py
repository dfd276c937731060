"""From an encoder and examples to a model's file."""

from collections.abc import Sequence

import torch
from torch import Tensor
from torch.nn.functional import cross_entropy

from lantern.errors import LanternError
from lantern.extras.bundle import pack
from lantern.extras.hybrid.pairing import Pair, Pairing, windows
from lantern.extras.hybrid.record import GRAPH, KIND, TOKENIZER, Record
from lantern_training.export import in_half_precision, to_onnx
from lantern_training.fitting import History, Schedule, fit
from lantern_training.text import network
from lantern_training.text.curriculum import Task
from lantern_training.text.examples import Example, conventions, endings
from lantern_training.text.lessons import (
    BATCH_PAIRS,
    UNGRADED,
    Batch,
    Course,
    FineTuning,
    Pretraining,
)
from lantern_training.text.variation import Thesaurus, Variation

_CELL_TOKENS = 12
_WINDOW_TOKENS = 48, 160  # The least and the most.
_EPOCH_BATCHES = 12, 48


class Learner:
    def __init__(self, encoder: str, device: torch.device) -> None:
        self._tagger, tokenizer, marks = network.load(encoder)
        self._pairing = Pairing(tokenizer, marks, _CELL_TOKENS)
        self._thesaurus = Thesaurus(tokenizer, self._tagger.embeddings)
        self._device = device

    def pretrain(self, examples: Sequence[Example], schedule: Schedule) -> History:
        stage = Pretraining(examples)
        return self._train(stage, self._window(examples, stage.widest), schedule)

    def fine_tune(self, task: Task, examples: Sequence[Example], schedule: Schedule) -> History:
        stage = FineTuning(examples, task.attributes, task.context)
        return self._train(stage, self._window(examples, task.context + task.attributes), schedule)

    def export(self, task: Task, examples: Sequence[Example]) -> bytes:
        record = Record(
            task.attributes,
            task.context,
            task.several,
            {column: endings(examples, column) for column in task.attributes},
            self._pairing.marks,
            self._window(examples, task.context + task.attributes),
            self._pairing.cell,
            task.types,
            {column: conventions(examples, column) for column in task.types},
        )
        tokenizer = self._pairing.tokenizer.to_str().encode()
        return pack(KIND, record, {GRAPH: self._graph(), TOKENIZER: tokenizer})

    def _window(self, examples: Sequence[Example], columns: Sequence[str]) -> int:
        """No longer than the examples, so that a long document is read in pieces like them."""
        row = sum(len(self._pairing.heading(it)) + self._pairing.cell + 1 for it in columns)
        least, most = _WINDOW_TOKENS
        if (room := self._tagger.positions - row - 2) < least:
            raise LanternError(
                f"a row of {len(columns)} columns leaves the encoder no room for the text",
                sqlstate="54011",
                hint="Leave some out with --ignore, and learn another model for them.",
            )
        longest = max(len(self._pairing.tokens(example.text).ids) for example in examples)
        return min(max(longest, least), most, room)

    def _train(self, stage: Pretraining | FineTuning, window: int, schedule: Schedule) -> History:
        course = Course(stage, Variation(stage.examples, self._thesaurus), self._pairing, window)
        least, most = _EPOCH_BATCHES
        count = min(max(len(stage.examples) // BATCH_PAIRS, least), most)
        tagger = self._tagger.to(self._device)
        return fit(tagger, self._loss, lambda: course.batches(count), [], schedule)

    def _loss(self, batch: Batch) -> Tensor:
        inputs = {name: tensor.to(self._device) for name, tensor in batch.inputs.items()}
        with torch.autocast(self._device.type, torch.bfloat16, _has_bfloat16(self._device)):
            scores = self._tagger(**inputs)
        tags = batch.tags.to(self._device).flatten()
        total = cross_entropy(
            scores.float().flatten(0, 2), tags, ignore_index=UNGRADED, reduction="sum"
        )
        return total / batch.inputs["cells"].sum()  # For each masked cell.

    def _graph(self) -> bytes:
        paired = self._pairing.pair("a b c d e f g h", {"one": None, "two": None})
        pairs = [Pair(paired, windows(length, length)[0]) for length in (3, 5, 8)]
        inputs = {name: torch.from_numpy(it) for name, it in self._pairing.inputs(pairs).items()}
        varying = {name: ["pair", "position"] for name in inputs}
        varying["cells"] = ["pair", "cell", "position"]
        return in_half_precision(to_onnx(self._tagger, inputs, ["scores"], varying))


def _has_bfloat16(device: torch.device) -> bool:
    """Without instructions for it, it is far slower than single precision."""
    if device.type == "cuda":
        return bool(torch.cuda.is_bf16_supported(including_emulation=False))
    return bool(torch.cpu._is_avx512_bf16_supported())
