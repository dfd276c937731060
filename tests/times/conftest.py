"""A model that is trained on real plans and made-up times, so that no test depends on a clock."""

import pytest

from support import command
from support.times import SCHEMA, log_of, queries


@pytest.fixture(scope="session")
def lantern():
    return command.lantern


@pytest.fixture(scope="session")
def lessons():
    """Holds the one training that the tests share: its output and its files."""
    return {}


@pytest.fixture(scope="module")
def trained(module_db, lantern, lessons):
    module_db.execute(SCHEMA)
    if not lessons:
        log = log_of(module_db, queries(150, seed=1))
        result = lantern("learn", "runtime", "-", "--epochs=6", "-d", module_db.dsn, stdin=log)
        assert result.exit_code == 0, result.output
        lessons["output"] = result.stdout
        lessons["files"] = module_db.rows("SELECT kind, body FROM lantern.model_files")
    for kind, body in lessons["files"]:
        module_db.execute("SELECT lantern.install_model(%s, 'default', %s)", kind, body)
    return module_db


@pytest.fixture
def shop(db):
    db.execute(SCHEMA)
    return db
