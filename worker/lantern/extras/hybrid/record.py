"""What a text model's file holds beside its graph."""

from collections.abc import Iterable, Sequence
from typing import Annotated

from msgspec import Meta, Struct, ValidationError, convert

from lantern.errors import LanternError
from lantern.extras.bundle import ModelError
from lantern.extras.store import Stored

KIND = "text"
GRAPH = "tagger.onnx"
TOKENIZER = "tokenizer.json"
_EXCERPT = 60  # Characters.

# By attribute, of one answer; the others are text. A type's name is written into users' queries.
Types = dict[str, Annotated[str, Meta(pattern=r"^[a-z][a-z0-9 ]*\Z")]]


class Marks(Struct, frozen=True):
    """The encoder's special tokens."""

    start: int
    separator: int
    mask: int
    padding: int


class Record(Struct, frozen=True):
    attributes: tuple[str, ...]
    context: tuple[str, ...]  # Columns that may be known, and are never extracted.
    several: tuple[str, ...]  # Attributes whose answer is a list.
    endings: dict[str, tuple[str, ...]]  # By attribute: what its labels leave off a word, as "ly".
    marks: Marks
    window: Annotated[int, Meta(ge=8)]  # Tokens of text that are read at once.
    cell: Annotated[int, Meta(ge=1)]  # Tokens of a known cell that are read.
    types: Types = {}
    conventions: dict[str, tuple[str, ...]] = {}  # By attribute: those that all its labels follow.


class About(Struct, frozen=True):
    """The model's entry in lantern.models, which is enough to rewrite a query."""

    text: str  # The column that held the examples' texts.
    attributes: tuple[str, ...]
    context: tuple[str, ...] = ()
    several: tuple[str, ...] = ()
    encoder: str = ""
    examples: int = 0
    f1: float | None = None  # On those that were held out.
    types: Types = {}

    def described(self, name: str) -> str:
        known = f", and may be told {quoted_list(self.context)}" if self.context else ""
        return f'Text model "{name}" extracts {quoted_list(self.attributes)}{known}.'


def about_of(stored: Stored) -> About:
    try:
        return convert(stored.about, About)
    except ValidationError:
        raise ModelError(
            f'text model "{stored.name}" was installed without its description',
            hint="Store it with `lantern learn text`.",
        ) from None


def choose(models: Sequence[Stored], name: str) -> Stored:
    """Among those that the caller may use; the others do not exist for them."""
    named = [model for model in models if model.name == name]
    if len(named) > 1:
        raise LanternError(
            f'there are {len(named)} text models named "{name}"',
            sqlstate="42725",
            hint="Drop all but one; `lantern models list` shows their tables.",
        )
    if not named:
        hint = f"The text models are {quoted_list(model.name for model in models)}."
        raise LanternError(
            f'text model "{name}" does not exist',
            sqlstate="42704",
            hint=hint
            if models
            else "There is none that you may use; `lantern learn text` makes one.",
        )
    return named[0]


def excerpt(text: str) -> str:
    """For a message: the start of the text, on one line and in quotation marks."""
    line = " ".join(text.split(maxsplit=_EXCERPT)[:_EXCERPT])
    return f'"{line}"' if len(line) <= _EXCERPT else f'"{line[:_EXCERPT]}..."'


def quoted_list(names: Iterable[str]) -> str:
    return ", ".join(f'"{name}"' for name in names)
