"""`lantern learn`: models that are trained on a database's own data. Each has a file here."""

import click

from lantern.cli.lazy import LazyGroup

COMMANDS: tuple[str, ...] = ("rows", "runtime", "text")


@click.group(cls=LazyGroup, package=__name__, names=COMMANDS)
def learn() -> None:
    """Train a model on your own data, and store it in the database."""
