"""Pretrained models, by their Hugging Face name or from a folder."""

from importlib import import_module
from typing import Any

from lantern.errors import LanternError


def load_pretrained(name: str, *classes: str) -> tuple[Any, Any]:
    """The tokenizer, and the model as the first of these Auto classes that suits it."""
    transformers = import_module("transformers")  # It takes seconds, and few trainings need it.
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    safely = {"trust_remote_code": False}
    for auto in classes:
        try:
            model = getattr(transformers, auto).from_pretrained(name, dtype="float32", **safely)
            return transformers.AutoTokenizer.from_pretrained(name, **safely), model.eval()
        except (OSError, ValueError) as error:
            cause = str(error).partition("\n")[0]
    raise LanternError(f'could not load the pretrained model "{name}"', detail=cause)
