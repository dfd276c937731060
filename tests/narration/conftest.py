from pathlib import Path

import pytest


@pytest.fixture(scope="module")
def shop(module_db):
    module_db.execute(Path(__file__).with_name("shop.sql").read_text())
    module_db.execute("VACUUM ANALYZE")
    module_db.execute("SET jit = off; SET max_parallel_workers_per_gather = 0")
    return module_db
