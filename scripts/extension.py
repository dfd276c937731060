"""Building the extension out of tree with PGXS."""

import os
import sys
from pathlib import Path

from .commands import CHECKOUT, run
from .postgres import Postgres


def install_extension(postgres: Postgres, python: Path, build: Path, destdir: Path | str) -> None:
    """Build in `build`, with `python` as the default of lantern.python, and install."""
    build.mkdir(parents=True, exist_ok=True)
    checkout = build / "checkout"  # make cannot work with a path that has spaces.
    if not checkout.is_symlink():
        checkout.symlink_to(CHECKOUT)
    make = ("make", "--silent", "-C", build, "-f", checkout / "extension/Makefile")
    # JIT has nothing to gain from inlining this library, so bitcode would only need clang.
    variables: tuple[str, ...] = (
        f"PG_CONFIG={postgres.pg_config}",
        f"PYTHON={python}",
        "with_llvm=no",
    )
    if not postgres.has_own_compiler:
        variables += for_system_compiler(postgres, build)
    run(*make, *variables, f"-j{os.cpu_count() or 1}", "all", stderr_shown=True)
    run(*make, *variables, f"DESTDIR={destdir}", "install")


def for_system_compiler(postgres: Postgres, build: Path) -> tuple[str, ...]:
    """conda-forge builds with a newer gcc and an older C library, and PGXS remembers both."""
    if sys.platform == "linux" and not (build / "xlocale.h").exists():
        (build / "xlocale.h").write_text("#include <locale.h>\n")
    flags = postgres.config["CFLAGS"].replace("-Wmissing-variable-declarations", "")
    return "CC=cc", f"CFLAGS={flags}"
