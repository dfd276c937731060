"""Naming what a build needs and the machine lacks."""

import shutil
from pathlib import Path

from .commands import SetupError
from .postgres import Postgres

PACKAGES = """\
The packages are called:
  Debian, Ubuntu  gcc postgresql-NN postgresql-server-dev-NN postgresql-plpython3-NN
  Fedora          gcc postgresql-server postgresql-server-devel postgresql-plpython3
  conda-forge     postgresql postgresql-plpython (with micromamba installed, add PG=18 to make)
PG_CONFIG names another installation."""


def require_complete(postgres: Postgres) -> None:
    present = {
        "a C compiler": postgres.has_own_compiler or shutil.which("cc"),
        "the server": postgres.program("postgres").exists(),
        "the server's headers": Path(postgres.config["INCLUDEDIR-SERVER"], "postgres.h").exists(),
        "PGXS": Path(postgres.config["PGXS"]).exists(),
        "PL/Python": (postgres.extensions / "plpython3u.control").exists(),
    }
    if missing := [name for name, found in present.items() if not found]:
        packages = PACKAGES.replace("NN", str(postgres.major))
        raise SetupError(f"missing for {postgres.pg_config}: {', '.join(missing)}\n{packages}")
