"""Errors, tables and progress, laid out as PostgreSQL's own programs lay them out."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager

import click

from lantern.errors import LanternError
from lantern.render.wrapping import columns, visible_lines

Row = Sequence[str | None]


def show_error(error: LanternError, source: str = "") -> None:
    """`source` names the file that the error is about."""
    _show("error", f"{source}: {error.message}" if source else error.message, "red")
    if error.detail:
        _show("detail", error.detail, "cyan")
    if error.hint:
        _show("hint", error.hint, "cyan")


def show_warning(text: str) -> None:
    _show("warning", text, "yellow")


def _show(level: str, text: str, colour: str) -> None:
    label = click.style(f"{level}:", fg=colour, bold=True)
    click.echo(
        f"lantern: {label} {visible_lines(text)}",
        err=True,
        color=False if os.environ.get("NO_COLOR") else None,
    )


def aligned(rows: Iterable[Row], *, ruled: bool = False) -> Iterator[str]:
    """`ruled` puts a line under the first row."""
    cells = [[" ".join(visible_lines(value or "").split()) for value in row] for row in rows]
    widths = [max(map(columns, column)) for column in zip(*cells, strict=True)]
    if ruled:
        cells.insert(1, ["-" * width for width in widths])
    for row in cells:
        padded = (it + " " * (width - columns(it)) for it, width in zip(row, widths, strict=True))
        yield "  ".join(padded).rstrip()


@contextmanager
def progress_bar() -> Iterator[Callable[[str, float, float], None]]:
    """Gives a function of a title, what is done and the whole. Only a terminal is shown the bar."""
    from rich.console import Console  # It takes longer to load than a plan to narrate.
    from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeElapsedColumn

    console = Console(stderr=True)
    columns = (TextColumn("{task.description}"), BarColumn(), TaskProgressColumn())
    with Progress(
        *(*columns, TimeElapsedColumn()),
        console=console,
        transient=True,
        refresh_per_second=4,
        disable=not console.is_terminal,
    ) as progress:
        task = progress.add_task("", total=None)
        yield lambda title, done, whole: progress.update(
            task, description=title, completed=done, total=whole
        )
