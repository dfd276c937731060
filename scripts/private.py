"""This checkout's private server for one installation of PostgreSQL."""

import shutil
from pathlib import Path

from .cluster import Cluster
from .commands import CHECKOUT, say
from .extension import install_extension
from .postgres import Postgres
from .state import Stamp, checkout_folder, digest, locked, passable, sources
from .worker import private_worker

SOURCES = ("extension", "sql", "lantern.control", "worker", "pyproject.toml", "scripts")
HAS_EXTENSION = (CHECKOUT / "extension/Makefile").exists()
SETTINGS = {"shared_preload_libraries": "lantern"} if HAS_EXTENSION else {}


class PrivateServer:
    def __init__(self, original: Postgres) -> None:
        name = f"{original.major}-{digest(original.config['BINDIR'])[:4]}"
        self.original = original
        self.folder = passable(checkout_folder() / name)
        self.root = self.folder / "root"
        self.build = CHECKOUT / "build" / name
        self.cluster = Cluster(original.copy_at(self.root), self.folder / "main")

    def up(self) -> Cluster:
        """Start the server, or restart it if anything that it runs has changed."""
        with locked(checkout_folder() / "lock"):
            stamp = Stamp(self.folder / "sources", digest(sources(*SOURCES), self.original.config))
            if stamp.stale or not self.cluster.running:
                self.down()
                self.install(private_worker())
                self.start()
                stamp.save()
        return self.cluster

    def down(self) -> None:
        self.cluster.stop()

    def install(self, python: Path) -> None:
        stamp = Stamp(self.folder / "installation", digest(self.original.config, python))
        if stamp.stale:
            shutil.rmtree(self.root, ignore_errors=True)
            shutil.rmtree(self.build, ignore_errors=True)
            self.original.copy_to(self.root)
            stamp.save()
        if HAS_EXTENSION:
            install_extension(self.original, python, self.build, self.root)

    def start(self) -> None:
        if not self.cluster.exists:
            self.cluster.create()
        self.cluster.configure(SETTINGS)
        self.cluster.start()
        if HAS_EXTENSION:
            self.create_extension("postgres")
        say(f"PostgreSQL {self.original.major} is running; its log is {self.cluster.log_file}")

    def create_extension(self, database: str) -> None:
        """Create the extension, afresh if its script has been edited since."""
        scripts = sorted(self.cluster.postgres.extensions.glob("lantern--*.sql"))
        stamp = Stamp(self.folder / f"script-{database}", digest(*map(Path.read_bytes, scripts)))
        if stamp.stale:
            self.cluster.sql("DROP EXTENSION IF EXISTS lantern CASCADE", database)
        self.cluster.sql("CREATE EXTENSION IF NOT EXISTS lantern CASCADE", database)
        stamp.save()
