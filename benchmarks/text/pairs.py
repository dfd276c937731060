"""Rows with texts about them, made from the templates in pairs.yaml."""

import random
import re
from pathlib import Path

import msgspec
from msgspec import Struct

from lantern_training.text.examples import Example, example

_SYLLABLES = [a + b for a in "bdfghklmnprstvz" for b in ("a", "e", "i", "o", "an", "el", "or")]
_SLOT = re.compile(r"\{(\w+)\}")


class _Field(Struct):
    openings: list[str]
    clauses: list[str]
    values: dict[str, list[str]]


def pairs(count: int) -> list[Example]:
    content = Path(__file__).with_name("pairs.yaml").read_bytes()
    fields = list(msgspec.yaml.decode(content, type=dict[str, _Field]).values())
    rng = random.Random(0)
    return [_pair(rng.choice(fields), rng) for _ in range(count)]


def _pair(field: _Field, rng: random.Random) -> Example:
    def name(_: object) -> str:
        return "".join(rng.choices(_SYLLABLES, k=rng.randint(1, 3))).capitalize()

    first, *others = rng.sample(field.clauses, rng.randint(1, 4))
    template = f"{rng.choice(field.openings)} {first}"
    template += "".join(rng.choice([", ", " and ", ", and also "]) + it for it in others) + "."
    row = {column: re.sub(r"\*", name, rng.choice(it)) for column, it in field.values.items()}
    told = _SLOT.findall(template)
    cells = {column: [value] if column in told else [] for column, value in row.items()}
    return example(template.format(**row), cells, cells)
