"""The `lantern` command. Each subcommand has a file, loaded only when it is asked for."""

from typing import Any

import click

from lantern import __version__
from lantern.cli.lazy import LazyGroup
from lantern.cli.messages import show_error
from lantern.errors import LanternError

# The module `lantern.cli.NAME` holds a click command in the variable NAME.
COMMANDS = (
    "narrate",
    "explain",
    "compare",
    "workload",
    "pool",
    "doctor",
    "learn",
    "train",
    "hybrid",
    "models",
)


class _Main(LazyGroup):
    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except LanternError as error:
            show_error(error)
            ctx.exit(1)


# As in psql, -h is the host and -? asks for help.
@click.group(
    cls=_Main,
    package=__name__,
    names=COMMANDS,
    context_settings={"help_option_names": ["-?", "--help"]},
)
@click.version_option(__version__, "-V", "--version", message="lantern %(version)s")
def main() -> None:
    """Tell query plans in English."""
