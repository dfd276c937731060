"""Fixtures that give tests a real server. PG or PG_CONFIG picks its version, as for make."""

import os
import signal
from contextlib import ExitStack, closing
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest

from scripts.private import SETTINGS, PrivateServer
from scripts.state import state_folder
from scripts.versions import chosen
from support.clusters import ScratchCluster
from support.database import Database, unique

# A shell's background job ignores Ctrl-C, and so would the commands that the tests interrupt.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(scope="session")
def server():
    """The cluster of `make up`, brought up to date. Tests share it, so leave it running."""
    return PrivateServer(chosen()).up()


@pytest.fixture(scope="session")
def admin(server):
    with closing(Database(server.dsn())) as session:
        yield session


@pytest.fixture(scope="session")
def template(admin, server):
    name = unique("template")
    admin.execute(f"CREATE DATABASE {name} TEMPLATE template0 ENCODING 'UTF8'")
    try:
        server.sql("CREATE EXTENSION lantern CASCADE", name)
        yield name
    finally:
        admin.execute(f"DROP DATABASE {name} WITH (FORCE)")


@pytest.fixture
def db(admin, server, template):
    """A superuser's session in a new database that has the extension."""
    name = unique("test")
    admin.execute(f"CREATE DATABASE {name} TEMPLATE {template} STRATEGY file_copy")
    with closing(Database(server.dsn(name))) as session:
        yield session
    admin.execute(f"DROP DATABASE {name} WITH (FORCE)")
    for role in session.roles:
        admin.execute(f"DROP ROLE IF EXISTS {role}")


module_db = pytest.fixture(db.__wrapped__, scope="module", name="module_db")


@pytest.fixture
def open_folder():
    """Like tmp_path, but with a short name, and the server's user can read what is put there."""
    umask = os.umask(0o022)
    with TemporaryDirectory(prefix="test-", dir=state_folder()) as name:
        Path(name).chmod(0o755)
        yield Path(name)
    os.umask(umask)


@pytest.fixture
def bare_postgres(open_folder):
    """A throw-away copy of the installation, without Lantern."""
    return chosen().copy_to(open_folder / "copy")


@pytest.fixture
def new_cluster(server, open_folder):
    """Starts throw-away clusters: new_cluster({"work_mem": "64kB"}).connect().

    Lantern is preloaded unless the settings say otherwise; CREATE EXTENSION is left to the test.
    """
    numbers = count()

    def start(settings=None, *, standby_of=None, postgres=server.postgres, initdb=()):
        cluster = ScratchCluster(postgres, open_folder / f"cluster{next(numbers)}")
        cleanup.callback(cluster.discard)
        if standby_of:
            cluster.create_standby_of(standby_of)
        else:
            cluster.create(*initdb)
        cluster.configure(SETTINGS | (settings or {}))
        cluster.start()
        return cluster

    with ExitStack() as cleanup:
        yield start
