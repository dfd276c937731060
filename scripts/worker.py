"""The Python environment that a server starts its worker from."""

import os
import shutil
import sys
from pathlib import Path

from .commands import CHECKOUT, SetupError, run, run_as_server, say
from .state import Stamp, checkout_folder, sources


def install_worker(environment: Path) -> Path:
    """Install the package into a virtual environment of its own; returns the interpreter."""
    python = environment / "bin/python"
    base = Path(sys.executable).resolve()
    run(base, "-m", "venv", environment)
    extra = os.environ.get("GPU_EXTRA")
    run(python, "-m", "pip", "install", "--quiet", f"{CHECKOUT}[{extra}]" if extra else CHECKOUT)
    if not server_can_run(python):
        shutil.rmtree(environment)
        raise SetupError(
            f"the server's user cannot run {base} in {environment}; "
            "set PYTHON to an interpreter that all users can read"
        )
    return python


def server_can_run(python: Path) -> bool:
    try:
        run_as_server(python, "-I", "-c", "import lantern.errors, msgspec.json")
    except SetupError:
        return False
    return True


def private_worker() -> Path:
    """The checkout's own environment, or a copy if the server's user cannot read that."""
    if server_can_run(python := CHECKOUT / ".venv/bin/python"):
        return python
    environment = checkout_folder() / "worker"
    stamp = Stamp(environment / "stamp", sources("worker", "pyproject.toml"))
    if stamp.stale:
        say(f"The server's user cannot use {CHECKOUT}/.venv; installing into {environment}")
        install_worker(environment)
        stamp.save()
    return environment / "bin/python"
