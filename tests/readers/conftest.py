import pytest

from support.saved import SCHEMA


@pytest.fixture(scope="module")
def shop(module_db):
    module_db.execute(SCHEMA)
    return module_db
