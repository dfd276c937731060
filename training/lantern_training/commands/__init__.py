"""The commands that train, a file for each, and what they share. They load without torch."""

from importlib.util import find_spec
from pathlib import Path

import click

from lantern.cli import LazyGroup
from lantern.errors import LanternError

_TRAINING_PACKAGES = ("torch", "onnx", "matplotlib", "sacrebleu", "sklearn", "transformers")

seed_option = click.option(
    "--seed", type=click.IntRange(0, 2**32 - 1), default=0, help="Seed for all that is random."
)
device_option = click.option(
    "--device",
    type=click.Choice(["auto", "cpu", "cuda"]),
    default="auto",
    help="Where to train; auto takes a GPU if there is one.",
)
plot_option = click.option(
    "--plot",
    type=click.Path(dir_okay=False, writable=True, path_type=Path),
    callback=lambda context, option, path: _picture(path),
    help="Draw the losses in this .png, .svg or .pdf file.",
)

COMMANDS = {name: f"{__name__}.{name}" for name in ("rows", "runtime", "text")}


def require_torch() -> None:
    """Call this before importing a trainer."""
    if missing := [name for name in _TRAINING_PACKAGES if not find_spec(name)]:
        raise LanternError(
            f"training needs {missing[0]}, which is not installed",
            hint="In Lantern's checkout, run pip install '.[train]'; or `make trainer`, for .venv.",
        )


def in_existing_folder(path: Path | None) -> Path | None:
    """A result that cannot be written should be known before the training, not after it."""
    if path and not path.parent.is_dir():
        raise click.BadParameter(f"there is no folder {click.format_filename(path.parent)}")
    return path


def _picture(path: Path | None) -> Path | None:
    if path and path.suffix.lower() not in (".png", ".svg", ".pdf"):
        raise click.BadParameter("the name must end in .png, .svg or .pdf")
    return in_existing_folder(path)


@click.group(cls=LazyGroup, modules=COMMANDS)
def learn() -> None:
    """Train a model on your own data, and store it in the database."""
