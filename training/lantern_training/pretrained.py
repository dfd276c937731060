"""Pretrained models, by their Hugging Face name or from a folder."""

from importlib import import_module
from pathlib import Path
from typing import Any

from lantern.errors import LanternError


def load_pretrained(name: str, *classes: str, hint: str = "", **options: Any) -> tuple[Any, Any]:
    """The tokenizer, and the model as the first of these Auto classes that suits it.

    `options` are for the model. No code of its publisher is run.
    """
    if name.startswith((".", "/")) and not Path(name).is_dir():
        raise LanternError(f'there is no folder "{name}"', hint=hint)
    transformers = import_module("transformers")  # It takes seconds, and few trainings need it.
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    safely = {"trust_remote_code": False}
    for auto in classes:
        try:
            load = getattr(transformers, auto).from_pretrained
            model = load(name, dtype="float32", **options, **safely)
            return transformers.AutoTokenizer.from_pretrained(name, **safely), model.eval()
        except (OSError, ValueError) as error:
            cause = str(error).partition("\n")[0]
    raise LanternError(f'could not load the pretrained model "{name}"', detail=cause, hint=hint)
