"""A cluster that these tests share, and may reconfigure or rob of its worker."""

from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest

from scripts.private import CREATE, SETTINGS
from scripts.state import state_folder
from support.clusters import ScratchCluster
from support.database import Database
from support.workers import changed_worker, eventually, workers


@pytest.fixture(scope="session")
def python(admin):
    return admin.value("SHOW lantern.python")


@pytest.fixture(scope="session")
def own_cluster(server):
    with TemporaryDirectory(prefix="test-", dir=state_folder()) as name:
        Path(name).chmod(0o755)
        cluster = ScratchCluster(server.postgres, Path(name) / "cluster")
        cluster.create()
        cluster.configure(SETTINGS)
        cluster.start()
        try:
            cluster.sql(CREATE)
            yield cluster
        finally:
            cluster.discard()


@pytest.fixture
def own(own_cluster):
    """A superuser's session there, with an empty schema `public`."""
    with closing(Database(own_cluster.dsn())) as session:
        session.execute("SET client_min_messages = warning")
        session.execute("DROP SCHEMA public CASCADE; CREATE SCHEMA public")
        yield session


@pytest.fixture(scope="module")
def run_worker(own_cluster, python):
    """run_worker(statements) changes the worker until the next call or the module's end."""

    def replace(change=None):
        folder = own_cluster.folder.parent
        program = python if change is None else changed_worker(folder, python, change)
        if str(program) != own_cluster.sql("SHOW lantern.python").strip():
            old = set(eventually(lambda: workers(own_cluster)))
            own_cluster.configure(SETTINGS | {"lantern.python": program})
            own_cluster.pg_ctl("reload")
            eventually(lambda: old.isdisjoint(workers(own_cluster)))

    yield replace
    replace()
