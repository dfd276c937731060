"""A group of commands that imports each one only when it is asked for."""

from importlib import import_module
from typing import Any

import click


class LazyGroup(click.Group):
    """For each of `names`, the module `package`.NAME holds a command in the variable NAME."""

    def __init__(self, *args: Any, package: str, names: tuple[str, ...], **options: Any) -> None:
        super().__init__(*args, **options)
        self._package = package
        self._names = names

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self._names)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self._names:
            return None
        command: click.Command = getattr(import_module(f"{self._package}.{cmd_name}"), cmd_name)
        return command
