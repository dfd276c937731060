"""`lantern learn rows`: a model of one table, for a second opinion on row counts."""

from pathlib import Path

import click

from lantern.cli import scripts
from lantern.cli.connection import Server, connection_options
from lantern.extras import installing
from lantern_training import commands as training


@click.command(short_help="Learn a table, for a second opinion on row counts.")
@click.argument("table")
@click.option(
    "-c",
    "--columns",
    multiple=True,
    metavar="A,B,...",
    help="The columns to learn, as in SQL. The default is all that a model can hold.",
)
@click.option(
    "--sample",
    type=click.IntRange(1000, 5_000_000),
    default=200_000,
    show_default=True,
    help="Of a larger table, learn from about this many rows.",
)
@click.option(
    "--steps",
    type=click.IntRange(1, 1_000_000),
    help="Batches to train on. The default grows with the number of columns.",
)
@scripts.timeout_option(None)
@training.seed_option
@training.device_option
@training.plot_option
@connection_options
def rows(
    table: str,
    columns: tuple[str, ...],
    sample: int,
    steps: int | None,
    timeout: float | None,
    seed: int,
    device: str,
    plot: Path | None,
    server: Server,
) -> None:
    """Learn how TABLE's columns go together, to estimate the rows that meet a condition.

    The model serves lantern.estimate_rows() and EXPLAIN (NARRATE). The planner never uses it.
    """
    with server.connect(timeout) as connection:
        installing.require_installer(connection)
        training.require_torch()
        from lantern_training.rows.learn import Choices, learn

        choices = Choices(table, ",".join(columns), sample, steps, seed, device, plot)
        click.echo(learn(connection, choices))
