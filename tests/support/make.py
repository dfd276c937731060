"""Running the make targets as a user does."""

import subprocess

from scripts.commands import CHECKOUT, environment
from scripts.state import state_folder


def make(target, **variables):
    """The finished process, with both streams in `stdout`."""
    if target in ("install", "uninstall"):
        for name in ("PG_CONFIG", "BINDIR"):
            assert variables[name].resolve().is_relative_to(state_folder()), "not a throw-away copy"
    assignments = [f"{name}={value}" for name, value in variables.items()]
    return subprocess.run(
        ["make", "--silent", target, *assignments],
        cwd=CHECKOUT,
        env=environment(),
        umask=0o077,  # The strictest that a user may have.
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
    )
