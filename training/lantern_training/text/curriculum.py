"""What a table of examples has to teach, and what is amiss in it."""

import random
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from lantern.errors import LanternError
from lantern.extras.hybrid.record import excerpt
from lantern_training.text.examples import Example, example
from lantern_training.text.tables import Table

_LEAST_FOUND_SHARE = 0.2  # A key such as 1 is in some texts by chance.
_ABSENT_SHOWN = 5
_MOST_HELD_OUT = 500


@dataclass(frozen=True)
class Task:
    text: str  # The column.
    attributes: tuple[str, ...]
    context: tuple[str, ...] = ()
    several: tuple[str, ...] = ()
    types: dict[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Roles:
    """The user's say on the columns of the examples."""

    text: str
    known: Sequence[str] = ()
    several: Sequence[str] = ()
    ignored: Sequence[str] = ()


def read_examples(
    table: Table, roles: Roles, report: Callable[[str], object]
) -> tuple[Task, list[Example]]:
    text = table.column(roles.text)
    known, several, ignored = (
        {table.column(name) for name in names}
        for names in (roles.known, roles.several, roles.ignored)
    )
    named = [text, *known, *several, *ignored]
    if twice := [column for column in named if named.count(column) > 1]:
        raise LanternError(f'column "{twice[0]}" is named by two options')
    context = [column for column in table.columns if column in known]
    sought = [column for column in table.columns if column not in {text, *known, *ignored}]
    rows = table.rows(text, context + sought) if sought else []
    examples = [example(text, cells, sought, table.types) for text, cells in rows]
    attributes = [column for column in sought if _is_in_texts(column, examples, report)]
    if not any(it.mentions for it in examples) or not attributes:
        raise LanternError(
            f"no column of {table.name} has values that stand in its texts",
            hint="A label must be a part of its text, in any letter case.",
        )
    lists = [column for column in attributes if column in several or column in table.arrays]
    types = {column: table.types[column] for column in attributes if column in table.types}
    task = Task(text, tuple(attributes), tuple(context), tuple(lists), types)
    return task, [example(text, cells, attributes, types) for text, cells in rows]


def read_pairs(table: Table, text: str) -> list[Example]:
    """For pre-training, where any column may be masked."""
    text = table.column(text)
    columns = [column for column in table.columns if column != text]
    rows = table.rows(text, columns) if columns else []
    examples = [example(text, cells, columns, table.types) for text, cells in rows]
    if not any(it.mentions for it in examples):
        raise LanternError(f"no column of {table.name} has values that stand in its texts")
    return examples


def hold_out(examples: Sequence[Example], share: float) -> tuple[list[Example], list[Example]]:
    """Those to learn from, and those to score. Rows with the same text stay together."""
    texts = sorted({example.text for example in examples})
    count = min(round(share * len(texts)), _MOST_HELD_OUT, len(texts) - 1)
    held = set(random.sample(texts, count))
    return [it for it in examples if it.text not in held], [
        it for it in examples if it.text in held
    ]


def _is_in_texts(column: str, examples: Sequence[Example], report: Callable[[str], object]) -> bool:
    labels = sum(len(example.cells[column]) for example in examples)
    absent = [(value, example.text) for example in examples for value in example.absent(column)]
    is_kept = labels - len(absent) >= _LEAST_FOUND_SHARE * labels
    if not labels:
        report(f'"{column}" is always NULL, so the model will never find it.')
    elif absent:
        outcome = (
            "They are not learned, and score as missed" if is_kept else "The column is left out"
        )
        report(f'"{column}": {len(absent)} of {labels} labels are not in their texts. {outcome}.')
        for value, text in absent[:_ABSENT_SHOWN]:
            report(f"  {excerpt(value)} is not in {excerpt(text)}")
    return is_kept
