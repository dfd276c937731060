"""A PostgreSQL cluster that listens only on a socket in a folder closed to other users."""

import os
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from .commands import SetupError, run, run_as_server, server_user
from .postgres import Postgres

SUPERUSER = "postgres"
PORT = 5432
LONGEST_SOCKET_PATH = 103


def quoted(value: object) -> str:
    """A value as both a connection string and postgresql.conf read it."""
    return "'" + str(value).replace("\\", "\\\\").replace("'", "\\'") + "'"


@dataclass(frozen=True)
class Cluster:
    postgres: Postgres
    folder: Path

    @property
    def data(self) -> Path:
        return self.folder / "data"

    @property
    def log_file(self) -> Path:
        return self.folder / "log"

    @property
    def exists(self) -> bool:
        return (self.data / "PG_VERSION").exists()

    @property
    def running(self) -> bool:
        try:
            self.pg_ctl("status")
        except SetupError:
            return False
        return True

    def dsn(self, database: str = "postgres") -> str:
        host = quoted(self.folder) if " " in str(self.folder) else self.folder
        return f"host={host} port={PORT} user={SUPERUSER} dbname={database}"

    def log(self) -> str:
        return self.log_file.read_text("utf-8", "replace")

    def create(self, *options: str) -> None:
        self.make_folder()
        defaults = ("--auth=trust", "--encoding=UTF8", "--locale=C", "--no-sync")
        self.run("initdb", *defaults, "--username", SUPERUSER, *options, self.data)
        self.write("postgresql.conf", "include 'private.conf'\n", append=True)

    def create_standby_of(self, primary: "Cluster") -> None:
        self.make_folder()
        options = ("--write-recovery-conf", "--checkpoint=fast", "--no-sync")
        self.run("pg_basebackup", *options, "--dbname", primary.dsn(), "--pgdata", self.data)

    def make_folder(self) -> None:
        if len(os.fsencode(self.folder / f".s.PGSQL.{PORT}")) > LONGEST_SOCKET_PATH:
            raise SetupError(f"{self.folder} is too long for a socket; shorten LANTERN_STATE")
        self.folder.mkdir(mode=0o700, exist_ok=True)
        os.chown(self.folder, server_user().pw_uid, -1)

    def configure(self, settings: Mapping[str, object]) -> None:
        """Replace the cluster's settings, from its next start or reload."""
        private = {"listen_addresses": "", "unix_socket_directories": f'"{self.folder}"'}
        settings = {**private, "port": PORT, "fsync": "off", **settings}
        lines = (f"{name} = {quoted(value)}\n" for name, value in settings.items())
        self.write("private.conf", "".join(lines))

    def start(self) -> None:
        try:
            self.pg_ctl("start", "--log", self.log_file)
        except SetupError as error:
            last_lines = self.log().splitlines()[-10:] if self.log_file.exists() else []
            raise SetupError("\n".join([str(error), *last_lines])) from error

    def stop(self, mode: str = "fast") -> None:
        if self.running:
            self.pg_ctl("stop", "--mode", mode)

    def restart(self) -> None:
        self.stop()
        self.start()

    def sql(self, script: str, database: str = "postgres") -> str:
        options = ("--no-psqlrc", "--quiet", "--no-align", "--tuples-only", "-vON_ERROR_STOP=1")
        return run(self.postgres.program("psql"), *options, self.dsn(database), input=script)

    def pg_ctl(self, *arguments: str | Path) -> str:
        return self.run("pg_ctl", "--pgdata", self.data, *arguments)

    def run(self, program: str, *arguments: str | Path) -> str:
        """Run one of PostgreSQL's programs as the cluster's owner."""
        return run_as_server(self.postgres.program(program), *arguments)

    def write(self, name: str, text: str, append: bool = False) -> None:
        run_as_server("tee", *(["-a"] if append else []), self.data / name, input=text)
