"""`lantern learn runtime`: models of how long statements take on this database."""

from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from random import Random
from typing import TYPE_CHECKING

import click
from psycopg2.extensions import connection

from lantern import readers
from lantern.cli import scripts
from lantern.cli.connection import Server, connection_options
from lantern.cli.files import encoding_option, naming, shown_name, text_of
from lantern.cli.terminal import progress_bar, show_warning
from lantern.database.irreversible import with_hazards
from lantern.database.script import Statement
from lantern.database.statements import with_settings
from lantern.errors import LanternError
from lantern.extras import installing
from lantern.extras.runtime import TEXT_KIND
from lantern.extras.store import DEFAULT
from lantern.workload.running import Pool
from lantern_training.commands import device_option, plot_option, require_torch, seed_option
from lantern_training.times.runs import Run, Stopwatch, logged_runs

if TYPE_CHECKING:
    from lantern_training.times import plans, texts

_MOST_WARNINGS = 10
_PASSES = {
    "first": "Timing the statements",
    "other": "Timing other plans",
    "again": "Timing the quick ones again",
}


@click.command(short_help="Learn how long statements take.")
@click.argument("files", metavar="FILE...", nargs=-1, required=True)
@scripts.timeout_option("30s")
@scripts.irreversible_option
@click.option(
    "--runs",
    type=click.IntRange(1, 7),
    default=2,
    show_default=True,
    help="How often to run each statement that takes under a second.",
)
@click.option(
    "--alternatives/--no-alternatives",
    default=True,
    help="Also run each of those under one plan that the planner passed over.",
)
@click.option("--epochs", type=click.IntRange(1), default=12, show_default=True)
@encoding_option
@seed_option
@device_option
@plot_option
@connection_options
def runtime(
    files: tuple[str, ...],
    timeout: float,
    allow_irreversible: bool,
    runs: int,
    alternatives: bool,
    epochs: int,
    encoding: str | None,
    seed: int,
    device: str,
    plot: Path | None,
    server: Server,
) -> None:
    """Learn how long statements take, so that EXPLAIN (NARRATE) can predict it.

    A FILE is a log with auto_explain's plans, or a file of statements. Statements are really run,
    one at a time, each in a transaction that is rolled back. The models that are stored hold none
    of their constants.
    """
    require_torch()
    from lantern_training import fitting
    from lantern_training.times import examples, plans, texts

    chosen_device = fitting.prepare(seed, device)
    with server.connect() as opened:
        installing.require_installer(opened)
        random = Random(seed) if alternatives else None
        sources = _Sources(opened, encoding, timeout, allow_irreversible, runs, random)
        lessons = examples.sample(sources.runs_of(files), seed)
    statements = len({it.statement for it in lessons})
    click.echo(f"Learning from {len(lessons):,} runs of {statements:,} statements.", err=True)
    by_plan, by_text = plans.train(lessons, epochs, chosen_device), texts.train(lessons)
    # A connection of its own: the first might not have outlasted the training.
    with server.connect() as opened:
        _store(opened, by_plan, by_text, statements)
    _print_scores(by_plan, by_text)
    if plot:
        from lantern_training.plot import plot_losses

        plot_losses(by_plan.history, plot)


@dataclass
class _Sources:
    database: connection
    encoding: str | None
    timeout: float
    allow_irreversible: bool
    repeats: int
    random: Random | None
    warnings: int = 0

    def runs_of(self, files: Sequence[str]) -> Iterator[Run]:
        """Every file is read before anything is run, so that a bad one costs no time."""
        names: dict[Statement, str] = {}
        for file in files:
            with naming(file):
                yield from self._read(file, names)
        if names:
            yield from self._time(names)
        if self.warnings > _MOST_WARNINGS:
            show_warning(f"{self.warnings - _MOST_WARNINGS:,} more were left out")

    def _read(self, file: str, names: dict[Statement, str]) -> Iterator[Run]:
        name = shown_name(file)
        with text_of(file, self.encoding) as stream:
            if scripts.is_log(head := stream.read(scripts.HEAD)):
                yield from logged_runs(readers.lines_of(head, stream), partial(self._warn, name))
                return
            statements = scripts.read_script(head, stream)
        if not self.allow_irreversible:
            statements = with_hazards(self.database, statements)
        kept = with_settings(self.database, statements, partial(self._warn_of, name))
        # The plan of CREATE TABLE AS shows the query and not the writing.
        names |= {it: name for it in kept if it.has_plan and it.keyword != "create"}

    def _time(self, names: dict[Statement, str]) -> list[Run]:
        def on_error(statement: Statement, error: LanternError) -> None:
            self._warn_of(names[statement], statement, error)

        click.echo(f"Running {len(names):,} statements, and rolling each back.", err=True)
        with closing(Pool(self.database, 1)) as pool, progress_bar() as show:
            watch = Stopwatch(pool, self.timeout, on_error, lambda it, *n: show(_PASSES[it], *n))
            runs = list(watch.runs(list(names), self.repeats, self.random))
        if slow := sum(run.timed_out and run.chosen for run in runs):
            show_warning(
                f"{slow:,} of the runs reached the timeout, and count as at least that long"
            )
        return runs

    def _warn_of(self, name: str, statement: Statement, error: LanternError) -> None:
        self._warn(f"{name}:{statement.line}", error)

    def _warn(self, place: str, error: LanternError) -> None:
        self.warnings += 1
        if self.warnings <= _MOST_WARNINGS:
            show_warning(f"{place}: left out: {error.message}")


def _store(
    opened: connection, by_plan: "plans.Trained", by_text: "texts.Trained | None", statements: int
) -> None:
    """Both or neither, so that an old model of texts never stays beside a new one of plans."""
    with opened, opened.cursor() as cursor:
        about = {"statements": statements, "q_error": by_plan.errors, "coverage": by_plan.coverage}
        installing.install(opened, by_plan.content, about=about)
        if by_text:
            about = {"statements": by_text.statements, "q_error": by_text.errors}
            installing.install(opened, by_text.content, about=about)
        else:
            drop = "SELECT lantern.drop_model(kind) FROM lantern.models WHERE (kind, name) = %s"
            cursor.execute(drop, [(TEXT_KIND, DEFAULT)])


def _print_scores(by_plan: "plans.Trained", by_text: "texts.Trained | None") -> None:
    scores = {
        "from the plan (tree convolution)": by_plan.errors,
        "from the planner's cost alone": by_plan.baseline,
        **({"from the text alone (SVR)": by_text.errors} if by_text else {}),
    }
    click.echo(f"{'Times off, on held-out statements':36}  median  95th percentile")
    for name, (median, tail) in scores.items():
        click.echo(f"  {name:34}  {median:6.2f}  {tail:15.2f}")
    click.echo(f"The predicted range held {by_plan.coverage:.0%} of their runs.")
    if by_text:
        click.echo("Stored the models runtime and runtime_text.")
    else:
        click.echo(
            "Stored the model runtime. Too few runs came with a text to learn from that too."
        )
