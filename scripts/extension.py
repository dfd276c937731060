"""Building the extension out of tree with PGXS."""

import os
from pathlib import Path

from .commands import CHECKOUT, run
from .postgres import Postgres


def install_extension(postgres: Postgres, python: Path, build: Path, destdir: Path | str) -> None:
    """Build in `build`, with `python` as the default of lantern.python, and install."""
    build.mkdir(parents=True, exist_ok=True)
    make = ("make", "-C", build, "-f", CHECKOUT / "extension/Makefile")
    # JIT has nothing to gain from inlining this library, so bitcode would only need clang.
    variables = (f"PG_CONFIG={postgres.pg_config}", f"PYTHON={python}", "with_llvm=no")
    run(*make, *variables, f"-j{os.cpu_count() or 1}", "all", stderr_shown=True)
    run(*make, *variables, f"DESTDIR={destdir}", "install")
