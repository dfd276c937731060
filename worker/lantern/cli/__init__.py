"""The `lantern` command. Each subcommand has a file, loaded only when it is asked for."""

from importlib import import_module
from typing import Any

import click

from lantern import __version__
from lantern.cli.messages import show_error
from lantern.errors import LanternError

# The module `lantern.cli.NAME` holds a click command in the variable NAME.
COMMANDS = (
    "narrate",
    "compare",
    "pool",
    "doctor",
    "models",
)


class _LazyGroup(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        command: click.Command = getattr(import_module(f"lantern.cli.{cmd_name}"), cmd_name)
        return command

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except LanternError as error:
            show_error(error)
            ctx.exit(1)


# As in psql, -h is the host and -? asks for help.
@click.group(cls=_LazyGroup, context_settings={"help_option_names": ["-?", "--help"]})
@click.version_option(__version__, "-V", "--version", message="lantern %(version)s")
def main() -> None:
    """Tell query plans in English."""
