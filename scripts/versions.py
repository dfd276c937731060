"""Which PostgreSQL to use: the one PG_CONFIG names, the system's, or a build from conda-forge."""

import os
import shutil
from pathlib import Path

from .commands import SetupError, run, say
from .postgres import Postgres
from .prerequisites import PACKAGES
from .state import Stamp, locked, state_folder

SUPPORTED = range(15, 19)


def chosen() -> Postgres:
    if major := os.environ.get("PG"):
        if major not in map(str, SUPPORTED):
            raise SetupError(f"PG={major} is not one of {', '.join(map(str, SUPPORTED))}")
        return version(int(major))
    if name := os.environ.get("PG_CONFIG"):
        return named(name)
    return next(iter(system_versions().values()), None) or named("pg_config")


def named(pg_config: str) -> Postgres:
    if not (path := shutil.which(pg_config)):
        raise SetupError(f"{pg_config} was not found\n{PACKAGES}")
    postgres = Postgres(Path(path).absolute())
    if postgres.major not in SUPPORTED:
        raise SetupError(
            f"Lantern needs PostgreSQL {SUPPORTED[0]} to {SUPPORTED[-1]}, and {path} belongs to "
            f"{postgres.major}; set PG_CONFIG, or try PG={SUPPORTED[-1]}"
        )
    return postgres


def system_versions() -> dict[int, Postgres]:
    """Debian's and Ubuntu's servers, newest first."""
    folders = {major: Path(f"/usr/lib/postgresql/{major}/bin") for major in reversed(SUPPORTED)}
    return {
        major: Postgres(folder / "pg_config")
        for major, folder in folders.items()
        if (folder / "postgres").exists()
    }


def version(major: int) -> Postgres:
    return system_versions().get(major) or from_conda_forge(major)


def from_conda_forge(major: int) -> Postgres:
    prefix = state_folder() / f"postgresql-{major}"
    complete = Stamp(prefix / "complete", "")
    with locked(state_folder() / "conda.lock"):
        if complete.stale:
            download(major, prefix)
            complete.save()
    return Postgres(prefix / "bin" / "pg_config")


def download(major: int, prefix: Path) -> None:
    if not shutil.which("micromamba"):
        raise SetupError(
            f"PostgreSQL {major} is not installed; install micromamba, which can fetch it, "
            "or set PG_CONFIG instead of PG"
        )
    say(f"Fetching PostgreSQL {major} from conda-forge into {prefix}")
    shutil.rmtree(prefix, ignore_errors=True)
    packages = [f"postgresql={major}", f"postgresql-plpython={major}"]
    packages += ["pgvector"] * (major == SUPPORTED[-1])  # For the tests. Debian 12 has none.
    channel = ("--override-channels", "--channel", "conda-forge")
    run("micromamba", "create", "--yes", "--prefix", prefix, *channel, *packages)
