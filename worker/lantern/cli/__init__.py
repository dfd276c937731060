"""The `lantern` command. Each subcommand has a file, loaded only when it is asked for."""

import os
import sys
from difflib import get_close_matches
from importlib import import_module
from typing import Any

import click

from lantern import __version__
from lantern.cli.terminal import show_error
from lantern.errors import LanternError

_NAMES = "tune narrate explain compare workload pool doctor learn train hybrid models"
COMMANDS = {name: f"{__name__}.{name}" for name in _NAMES.split()} | {
    "learn": "lantern_training.commands",
    "train": "lantern_training.commands.train",
}


class LazyGroup(click.Group):
    """`modules` says for each command which module has it, in a variable of the command's name."""

    def __init__(self, *args: Any, modules: dict[str, str], **options: Any) -> None:
        super().__init__(*args, **options)
        self._modules = modules

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self._modules)

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        """click suggests only commands that have been imported."""
        if args[0] not in self._modules and not ctx.resilient_parsing:
            for meant in get_close_matches(args[0], self._modules, n=1):
                ctx.fail(f"No such command {args[0]!r}. Did you mean {meant!r}?")
        return super().resolve_command(ctx, args)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self._modules:
            return None
        command: click.Command = getattr(import_module(self._modules[cmd_name]), cmd_name)
        return command


class _Main(LazyGroup):
    def invoke(self, ctx: click.Context) -> Any:
        # Python has None for a stream that was closed before it started.
        sys.stdin = sys.stdin or open(os.devnull)  # noqa: SIM115
        sys.stdout = sys.stdout or open(os.devnull, "w")  # noqa: SIM115
        try:
            return super().invoke(ctx)
        except BrokenPipeError:
            raise  # click leaves quietly.
        except LanternError as error:
            show_error(error)
        except OSError as error:
            show_error(LanternError(error.strerror or str(error)), str(error.filename or ""))
        except UnicodeEncodeError as error:
            show_error(_unencodable(error))
        sys.exit(1)


def _unencodable(error: UnicodeEncodeError) -> LanternError:
    if error.encoding == "utf-8":  # Python keeps an argument's stray bytes as lone surrogates.
        return LanternError("an argument is not valid UTF-8")
    return LanternError(
        f"the output's encoding has no character U+{ord(error.object[error.start]):04X}",
        hint="Use a UTF-8 locale, or set PYTHONIOENCODING=utf-8.",
    )


# As in psql, -h is the host and -? asks for help.
@click.group(cls=_Main, modules=COMMANDS, context_settings={"help_option_names": ["-?", "--help"]})
@click.version_option(__version__, "-V", "--version", message="lantern %(version)s")
def main() -> None:
    """Tell query plans in English.

    Start with tune for a slow database, explain for a query, or narrate for a saved plan. The
    commands from learn on are extras that train or use models.
    """
