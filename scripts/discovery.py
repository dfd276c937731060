"""Finding the clusters that run from an installation, and asking them questions."""

import json
import os
import pwd
import re
import shutil
import signal
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from .cluster import SUPERUSER, quoted
from .commands import SetupError, run, run_as
from .postgres import Postgres

SUPERVISOR_TITLE = re.compile(rb"postgres: (.*: )?lantern supervisor[ \0]*")
AS_JSON = "SELECT coalesce(json_agg(answer), '[]') FROM ({}) AS answer"


@dataclass(frozen=True)
class FoundCluster:
    postgres: Postgres
    data: Path

    def rows(self, query: str, database: str = "template1") -> list[dict[str, Any]]:
        """Asks over the cluster's own socket, as its owner, whom peer authentication admits."""
        owner = pwd.getpwuid(self.data.stat().st_uid)
        if not (self.data / "postmaster.pid").exists():
            raise SetupError("it is not running")
        port, host = (self.data / "postmaster.pid").read_text().splitlines()[3:5]
        if not host:
            raise SetupError("it has no Unix socket")
        socket = host if host.startswith("@") else self.data / host
        dsn = f"host={quoted(socket)} port={port} dbname={quoted(database)} connect_timeout=10"
        dsn += " options=-csearch_path=pg_catalog client_encoding=UTF8"
        psql = (self.postgres.program("psql"), "-XAtw", "-c", AS_JSON.format(query))
        with suppress(SetupError):
            return list(json.loads(run_as(owner, *psql, f"{dsn} user={SUPERUSER}")))
        return list(json.loads(run_as(owner, *psql, dsn)))


def clusters_of(postgres: Postgres) -> list[FoundCluster]:
    folders = {*(folder for _, folder in processes(postgres)), *registered(postgres)}
    return [FoundCluster(postgres, folder) for folder in sorted(folders)]


def is_packaged(postgres: Postgres) -> bool:
    """Whether this is Debian's or Ubuntu's server, whose stopped clusters are on record too."""
    debian = f"/usr/lib/postgresql/{postgres.major}/bin"
    return postgres.config["BINDIR"] == debian and shutil.which("pg_lsclusters") is not None


def registered(postgres: Postgres) -> Iterator[Path]:
    if is_packaged(postgres):
        for cluster in json.loads(run("pg_lsclusters", "--json")):
            if str(cluster["version"]) == str(postgres.major):
                yield Path(cluster["pgdata"]).resolve()


def stop_supervisors(postgres: Postgres) -> None:
    """Their workers end with them. The next narration, if there is one, starts both afresh."""
    for process, _ in processes(postgres):
        with suppress(OSError):
            if SUPERVISOR_TITLE.fullmatch((process / "cmdline").read_bytes()):
                os.kill(int(process.name), signal.SIGTERM)


def processes(postgres: Postgres) -> Iterator[tuple[Path, Path]]:
    """Each server process's folder in /proc, and the data directory, in which it works."""
    server = str(postgres.program("postgres").resolve())
    for process in Path("/proc").glob("[0-9]*"):
        with suppress(OSError, KeyError, SetupError):  # Ended by now, or not ours to look at.
            if (process / "comm").read_text().strip() in ("postgres", "postmaster"):
                # In a container, even root may see only its own processes' links.
                owner = pwd.getpwuid(process.stat().st_uid)
                links = run_as(owner, "readlink", process / "exe", process / "cwd")
                program, folder = links.splitlines()
                if program.removesuffix(" (deleted)") == server:
                    yield process, Path(folder)
