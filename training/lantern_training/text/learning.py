"""A whole training: pre-train, fine-tune, export, and score the file that will be served."""

from collections.abc import Sequence
from dataclasses import dataclass

from lantern.extras.bundle import Bundle
from lantern.extras.hybrid.extractor import Extractor
from lantern.extras.hybrid.record import About
from lantern_training.fitting import CONSOLE, Schedule, prepare
from lantern_training.text.curriculum import Task, hold_out
from lantern_training.text.examples import Example
from lantern_training.text.learner import Learner
from lantern_training.text.scoring import Score, score, total


@dataclass(frozen=True)
class Settings:
    encoder: str
    epochs: int
    learning_rate: float
    held_out: float
    seed: int
    device: str


@dataclass(frozen=True)
class Learned:
    content: bytes
    about: About
    held_out: int
    scores: dict[str, Score]
    overall: Score


def learn(
    task: Task, examples: Sequence[Example], pairs: Sequence[Example], settings: Settings
) -> Learned:
    learner = Learner(settings.encoder, prepare(settings.seed, settings.device))
    schedule = Schedule(settings.epochs, settings.learning_rate, patience=settings.epochs)
    taught, held = hold_out(examples, settings.held_out)
    held_texts = {example.text for example in held}
    # The score would flatter a model that had met those texts in pre-training.
    if pairs := [pair for pair in pairs if pair.text not in held_texts and pair.mentions]:
        CONSOLE.print(f"Pre-training on {len(pairs):,} rows.")
        learner.pretrain(pairs, schedule)
    CONSOLE.print(f"Learning from {len(taught):,} examples.")
    learner.fine_tune(task, taught, schedule)
    content = learner.export(task, taught)
    scores = score(Extractor(Bundle(content)), held)
    overall = total(scores.values())
    f1 = overall.f1 and round(overall.f1, 3)
    columns = task.text, task.attributes, task.context, task.several
    about = About(*columns, settings.encoder, len(taught), f1, task.types)
    return Learned(content, about, len(held), scores, overall)
