"""Cell F1 by the number of examples, with and without pre-training."""

from copy import deepcopy
from time import process_time

from benchmarks.text.pairs import pairs
from lantern.extras.bundle import Bundle
from lantern.extras.hybrid.extractor import Extractor
from lantern_training.commands.text import ENCODER, EPOCHS, LEARNING_RATE
from lantern_training.fitting import Schedule, prepare
from lantern_training.text.curriculum import Task
from lantern_training.text.examples import Example
from lantern_training.text.learner import Learner
from lantern_training.text.scoring import score, total

SCHEDULE = Schedule(EPOCHS, LEARNING_RATE, patience=EPOCHS)
SIZES = 16, 64, 256
PAIRS = 5000
SCORED = 600


def run(train: list[Example], test: list[Example]) -> None:
    plain, pretrained = Learner(ENCODER, prepare(0)), Learner(ENCODER, prepare(0))
    start = process_time()
    pretrained.pretrain(pairs(PAIRS), SCHEDULE)
    print(f"Pre-training took {process_time() - start:.0f} s of CPU time.\n")
    print("| Examples | F1 | F1 after pre-training | CPU seconds |\n|---|---|---|---|")
    for size in SIZES:
        start = process_time()
        content = model_file(deepcopy(plain), train[:size])
        seconds = process_time() - start
        both = content, model_file(deepcopy(pretrained), train[:size])
        scores = [total(score(Extractor(Bundle(it)), test[:SCORED]).values()).f1 for it in both]
        print(f"| {size} | {scores[0]:.2f} | {scores[1]:.2f} | {seconds:.0f} |", flush=True)


def model_file(learner: Learner, examples: list[Example]) -> bytes:
    prepare(0)
    task = Task("body", tuple(examples[0].cells))
    learner.fine_tune(task, examples, SCHEDULE)
    return learner.export(task, examples)
