"""The `lantern` command. Each subcommand has a file, loaded only when it is asked for."""

import os
import sys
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
@click.group(
    cls=_Main,
    package=__name__,
    names=COMMANDS,
    context_settings={"help_option_names": ["-?", "--help"]},
)
@click.version_option(__version__, "-V", "--version", message="lantern %(version)s")
def main() -> None:
    """Tell query plans in English.

    Start with narrate for a saved plan, or explain for a query. The commands from learn on are
    extras that train or use models.
    """
