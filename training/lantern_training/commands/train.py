"""`lantern train`: QEP2Seq, the model behind neural wording."""

from collections.abc import Iterable
from pathlib import Path
from random import Random
from typing import TYPE_CHECKING

import click
from psycopg2.extensions import connection

from lantern.cli.connection import Server, connection_options
from lantern.cli.files import naming, text_of
from lantern.cli.scripts import read_script, timeout_option
from lantern.cli.terminal import show_warning
from lantern.database.client import Client, read_store
from lantern.database.script import Statement
from lantern.errors import LanternError
from lantern.extras import Extras, installing
from lantern.extras.neural.lexicon import KIND
from lantern.extras.neural.model import Model, shipped
from lantern.plan.tree import Plan
from lantern.poem.store import Store
from lantern_training.commands import (
    device_option,
    in_existing_folder,
    plot_option,
    require_torch,
    seed_option,
)

if TYPE_CHECKING:
    from lantern_training.wording.trainer import Trained

# Below this, a user would see the rule wording so often that the old model is the better one.
_LEAST_VERIFIED = 0.9


@click.command(short_help="Train neural wording on a database's own descriptions.")
@click.option(
    "--config",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="A YAML file of settings that differ from the defaults.",
)
@click.option(
    "--queries",
    type=click.Path(exists=True, path_type=Path),
    multiple=True,
    help="A file of queries to plan as well, or a folder of .sql files. Repeatable.",
)
@click.option(
    "-o",
    "--output",
    type=click.Path(dir_okay=False, writable=True, path_type=Path),
    callback=lambda context, option, path: in_existing_folder(path),
    help="Write the model to this file, and leave the database as it is.",
)
@click.option("--score", is_flag=True, help="Only measure the model that the database now uses.")
@timeout_option(None)
@seed_option
@device_option
@plot_option
@connection_options
def train(
    config: Path | None,
    queries: tuple[Path, ...],
    output: Path | None,
    score: bool,
    timeout: float | None,
    seed: int,
    device: str,
    plot: Path | None,
    server: Server,
) -> None:
    """Train neural wording on a database's own descriptions, and install it there.

    The examples come from the plans of random queries over its tables. No query is run.
    """
    require_torch()
    from lantern_training.plot import plot_losses
    from lantern_training.wording import trainer
    from lantern_training.wording.config import read_config
    from lantern_training.wording.plans import plans_of_script, random_plans

    settings = read_config(config)
    scripts = {file: _script(file) for path in queries for file in _files(path)}
    with server.connect(timeout) as opened:
        if not output and not score:
            installing.require_installer(opened)
        store = read_store(opened)
        plans = list(random_plans(opened, settings.random_queries, Random(seed)))
        for file, script in scripts.items():
            plans += plans_of_script(opened, script, file)
        if score:
            click.echo(_scores(opened, plans, store))
            return
    trained = trainer.train(plans, store, settings, seed, device)
    click.echo(f"Trained in {trained.history.seconds:.0f} s. Held out: {trained.scores}.")
    if plot:
        plot_losses(trained.history, plot)
    if output:
        output.write_bytes(trained.content)
    else:
        _install(trained, server)


def _files(path: Path) -> list[str]:
    return [str(file) for file in (sorted(path.rglob("*.sql")) if path.is_dir() else [path])]


def _script(file: str) -> list[Statement]:
    with naming(file), text_of(file, None) as stream:
        return read_script("", stream)


def _scores(opened: connection, plans: Iterable[Plan], store: Store) -> str:
    from lantern_training.wording.acts import Acts
    from lantern_training.wording.scores import score

    model = Extras(Client(opened, show_warning)).models.default(KIND, Model) or shipped()
    return str(score(model, Acts(plans, store, model.lexicon.record.wordings).counts))


def _install(trained: "Trained", server: Server) -> None:
    """On a new connection: the first might not have outlived the training."""
    if trained.scores.verified < _LEAST_VERIFIED:
        raise LanternError(
            "the model was not installed, because the verifier refuses too much of what it writes",
            hint="Train for more epochs.",
        )
    with server.connect() as opened:
        about = {name: round(value, 3) for name, value in trained.scores._asdict().items()}
        installing.install(opened, trained.content, about=about)
    click.echo("Installed. `lantern models drop wording` brings the shipped model back.")
