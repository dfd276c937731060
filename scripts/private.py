"""This checkout's private server for one installation of PostgreSQL."""

import shutil
from pathlib import Path

from .cluster import Cluster
from .commands import SetupError, say
from .extension import install_extension
from .postgres import Postgres
from .prerequisites import require_complete
from .state import Stamp, checkout_folder, digest, locked, passable, sources
from .worker import private_worker

SOURCES = ("extension", "sql", "lantern.control", "worker", "pyproject.toml", "scripts")
CREATE = "CREATE EXTENSION lantern CASCADE"
# A dump leaves out the models that are tied to a table.
RECREATE = """
BEGIN;
CREATE TEMP TABLE tied AS SELECT * FROM lantern.model_files WHERE relation IS NOT NULL;
DROP EXTENSION lantern;
{create};
{stored}
SELECT lantern.install_model(kind, name, body, relation, columns, about, installed) FROM tied;
COMMIT
"""
SETTINGS = {"shared_preload_libraries": "lantern"}


class PrivateServer:
    def __init__(self, original: Postgres) -> None:
        name = f"{original.major}-{digest(original.config['BINDIR'])[:4]}"
        self.original = original
        self.folder = passable(checkout_folder() / name)
        self.root = self.folder / "root"
        self.build = self.folder / "build"
        self.cluster = Cluster(original.copy_at(self.root), self.folder / "main")

    def up(self, compiling: bool = False) -> Cluster:
        """Start the server, or restart it if anything that it runs has changed."""
        with locked(checkout_folder() / "lock"):
            python = private_worker(compiling)
            inputs = digest(sources(*SOURCES), self.original.config, python)
            stamp = Stamp(self.folder / "sources", inputs)
            if stamp.stale or not self.cluster.running:
                require_complete(self.original)
                self.cluster.stop()
                self.install(python)
                self.start()
                stamp.save()
        return self.cluster

    def install(self, python: Path) -> None:
        inputs = digest(self.original.config, sources("scripts/postgres.py"))
        stamp = Stamp(self.folder / "installation", inputs)
        if stamp.stale:
            shutil.rmtree(self.root, ignore_errors=True)
            shutil.rmtree(self.build, ignore_errors=True)
            self.original.copy_to(self.root)
            stamp.save()
        install_extension(self.original, python, self.build, self.root)

    def start(self) -> None:
        if not self.cluster.exists:
            self.cluster.create()
        has_statistics = (self.cluster.postgres.extensions / "pg_stat_statements.control").exists()
        preloaded = "lantern" + ", pg_stat_statements" * has_statistics
        self.cluster.configure(SETTINGS | {"shared_preload_libraries": preloaded})
        self.cluster.start()
        self.create_extension("postgres")
        say(f"PostgreSQL {self.original.major} is running; its log is {self.cluster.log_file}")

    def create_extension(self, database: str) -> None:
        """Create the extension, afresh if its script has been edited since."""
        scripts = sorted(self.cluster.postgres.extensions.glob("lantern--*.sql"))
        stamp = Stamp(self.folder / f"script-{database}", digest(*map(Path.read_bytes, scripts)))
        if not self.cluster.sql("SELECT 1 FROM pg_extension WHERE extname = 'lantern'", database):
            self.cluster.sql(CREATE, database)
        elif stamp.stale:
            self.recreate_extension(database)
        stamp.save()

    def recreate_extension(self, database: str) -> None:
        """What users stored comes along; if it no longer fits, nothing is changed."""
        options = ("--data-only", "--schema=lantern", self.cluster.dsn(database))
        stored = self.cluster.run("pg_dump", *options)
        try:
            self.cluster.sql(RECREATE.format(create=CREATE, stored=stored), database)
        except SetupError as error:
            remedy = "`make clean` discards the private server and its data"
            raise SetupError(f"could not update the extension: {error}\n{remedy}") from error


def private_clusters() -> list[Cluster]:
    """This checkout's servers of every version."""
    folders = checkout_folder().glob("*/main")
    return [
        Cluster(Postgres(pg_config), folder)
        for folder in folders
        for pg_config in folder.parent.glob("root/**/bin/pg_config")
    ]
