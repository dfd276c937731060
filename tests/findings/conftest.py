import pytest


@pytest.fixture
def session(module_db):
    """A new connection to an empty schema public, without JIT or parallel plans."""
    module_db.execute("DROP SCHEMA public CASCADE; CREATE SCHEMA public")
    module_db.execute("GRANT USAGE ON SCHEMA public TO PUBLIC")
    fresh = module_db.connect()
    fresh.execute("SET jit = off; SET max_parallel_workers_per_gather = 0")
    fresh.execute("SET lantern.timeout = '30s'")
    yield fresh
    fresh.close()
