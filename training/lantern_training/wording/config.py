"""The settings of `lantern train`. defaults.yaml explains them; a user's file overrides any."""

from pathlib import Path
from typing import Annotated, Any, Literal, TypeVar

import msgspec
from msgspec import Meta, Struct

from lantern.errors import LanternError
from lantern_training.fitting import Schedule

T = TypeVar("T")
Count = Annotated[int, Meta(ge=1)]

DEFAULTS = Path(__file__).with_name("defaults.yaml")


class Embedding(Struct, forbid_unknown_fields=True):
    kind: Literal["random", "self", "file", "encoder"]
    source: str
    size: Count


class Config(Struct, forbid_unknown_fields=True):
    random_queries: Annotated[int, Meta(ge=0)]
    grammars: list[str]
    paraphraser: str
    paraphraser_samples: Count
    variants: Annotated[int, Meta(ge=1, le=64)]
    cells: Count
    share_weights: bool
    embedding: Embedding
    batch_size: Count
    batches: Count
    schedule: Schedule


def read_config(path: Path | None) -> Config:
    settings = read_yaml(DEFAULTS, dict[str, Any])
    for name, value in (read_yaml(path, dict[str, Any]) if path else {}).items():
        is_group = isinstance(value, dict) and isinstance(settings.get(name), dict)
        settings[name] = settings[name] | value if is_group else value
    try:
        # Not strictly, since YAML reads 1e-3 as text.
        return msgspec.convert(settings, Config, strict=False)
    except msgspec.ValidationError as error:
        raise LanternError(f"{path}: {error}", hint=f"{DEFAULTS} lists the settings.") from error


def read_yaml(path: Path, shape: type[T]) -> T:
    try:
        return msgspec.convert(msgspec.yaml.decode(path.read_bytes()) or {}, shape)
    except OSError as error:
        raise LanternError(f"{path}: {error.strerror}") from error
    except (msgspec.DecodeError, RecursionError) as error:
        raise LanternError(f"{path}: {' '.join(str(error).split())}") from error
