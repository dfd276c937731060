import pytest

from support.pool import Pool


@pytest.fixture
def pool(module_db):
    """Runs POOL in a database whose store is as shipped. `pool.db` is the session."""
    yield Pool(module_db)
    module_db.execute("ROLLBACK")
    module_db.execute("RESET ALL; DELETE FROM lantern.poem_edits")
    module_db.notices.clear()
