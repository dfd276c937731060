import csv
import gzip
import random
import sys

import torch

from benchmarks.text import accuracy, speed
from lantern_training.text.examples import Example, example


def read(path: str) -> list[Example]:
    opener = gzip.open if path.endswith(".gz") else open
    with opener(path, "rt", encoding="utf-8", newline="") as file:
        (_, *columns), *rows = csv.reader(file)
    cells = [{c: [v] if v else [] for c, v in zip(columns, row[1:], strict=True)} for row in rows]
    examples = [example(row[0], it, columns) for row, it in zip(rows, cells, strict=True)]
    return random.Random(0).sample(examples, len(examples))


part, train, test = sys.argv[1:]
torch.set_num_threads(1)
{"f1": accuracy.run, "speed": speed.run}[part](read(train), read(test))
