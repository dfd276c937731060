"""A hybrid join beside a question-answering model, which is asked once for each attribute."""

import os
from collections.abc import Callable
from itertools import count
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import onnx
import torch
from onnxruntime.quantization import quantize_dynamic
from psycopg2.extras import execute_values
from torch import Tensor, nn
from transformers import AutoModelForQuestionAnswering, AutoTokenizer

from benchmarks.text.accuracy import model_file
from lantern.cli.connection import Server
from lantern.extras import installing
from lantern.extras.hybrid.record import About
from lantern.extras.onnx import Graph
from lantern_training.commands.text import ENCODER
from lantern_training.export import to_onnx
from lantern_training.fitting import prepare
from lantern_training.text.examples import Example
from lantern_training.text.learner import Learner
from scripts.private import PrivateServer
from scripts.versions import chosen

BASELINE = "distilbert/distilbert-base-cased-distilled-squad"
ROWS = 200
ROUNDS = 3  # After one that loads the models.
_JOIN = "SELECT r.* FROM places p HYBRID JOIN reviews r ON r.id = p.id"


class _Answerer(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.model = AutoModelForQuestionAnswering.from_pretrained(
            BASELINE, attn_implementation="eager"
        )

    def forward(self, ids: Tensor, present: Tensor) -> Tensor:
        scores = self.model(ids, (1.0 - present[:, None, None, :].float()) * -1e4)
        return torch.stack([scores.start_logits, scores.end_logits])


def run(train: list[Example], test: list[Example]) -> None:
    texts = list(dict.fromkeys(example.text for example in test))[:ROWS]
    attributes = tuple(train[0].cells)
    content = model_file(Learner(ENCODER, prepare(0)), train[:16])
    with Server(PrivateServer(chosen()).up().dsn()).connect() as opened, opened.cursor() as cursor:
        cursor.execute(
            "BEGIN; CREATE TEMP TABLE reviews (id integer, body text)"
        )  # Never committed.
        execute_values(cursor, "INSERT INTO reviews VALUES %s", list(zip(count(), texts)))
        cursor.execute("CREATE TEMP TABLE places AS SELECT id FROM reviews")
        installing.install(opened, content, "reviews", about=About("body", attributes))
        cursor.execute("SELECT worker_pid, pg_backend_pid() FROM lantern.status()")
        processes = (*cursor.fetchall()[0], os.getpid())
        actions = {
            "hybrid join": lambda: cursor.execute("SELECT lantern.hybrid(%s)", (_JOIN,)),
            "question answering, int8": _baseline(texts, attributes),
        }
        rounds = [[_cost(it, processes) for it in actions.values()] for _ in range(ROUNDS + 1)]
    for name, seconds in zip(actions, zip(*rounds[1:], strict=True), strict=True):
        print(f"{name}: {len(texts) / median(seconds):.0f} rows for a second of CPU time")


def _cost(action: Callable[[], None], processes: tuple[int, ...]) -> float:
    """CPU time, because a busy machine does not slow the server and this process alike."""

    def used() -> float:
        stats = [Path(f"/proc/{it}/stat").read_text().rpartition(")")[2] for it in processes]
        return sum(int(it) for stat in stats for it in stat.split()[11:13]) / os.sysconf(
            "SC_CLK_TCK"
        )

    before = used()
    action()
    return used() - before


def _baseline(texts: list[str], attributes: tuple[str, ...]) -> Callable[[], None]:
    """A batch for each text, which needs almost no padding. Reading the spans is not counted."""
    example = {name: torch.ones(2, 9, dtype=torch.int64) for name in ("ids", "present")}
    exact = to_onnx(_Answerer(), example, ["scores"], {name: ["row", "token"] for name in example})
    with TemporaryDirectory() as folder:
        quantize_dynamic(onnx.load_from_string(exact), path := Path(folder, "int8.onnx"))
        graph = Graph(path.read_bytes())
    tokenizer = AutoTokenizer.from_pretrained(BASELINE)
    questions = [f"What is the {attribute.replace('_', ' ')}?" for attribute in attributes]

    def ask() -> None:
        for text in texts:
            pairs = tokenizer(questions, [text] * len(questions), padding=True, return_tensors="np")
            graph.run(ids=pairs["input_ids"], present=pairs["attention_mask"])

    return ask
