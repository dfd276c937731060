"""Errors on standard error, laid out as PostgreSQL's own programs lay them out."""

import os

import click

from lantern.errors import LanternError
from lantern.render.controls import visible_lines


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
