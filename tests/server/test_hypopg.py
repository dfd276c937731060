"""A plan that uses one of HypoPG's hypothetical indexes is told like any other."""

import pytest

from support.workers import changed_worker, is_narration

QUERY = "SELECT * FROM items WHERE id = 7"


@pytest.fixture(params=["lantern, hypopg", "hypopg, lantern"])
def start(request, server, new_cluster):
    if not (server.postgres.extensions / "hypopg.control").exists():
        pytest.skip("this server has no HypoPG; conda-forge does not build it")

    def session(settings=None):
        db = new_cluster({"shared_preload_libraries": request.param} | (settings or {})).connect()
        db.execute("""
            CREATE EXTENSION lantern CASCADE; CREATE EXTENSION hypopg;
            CREATE TABLE items AS SELECT generate_series(1, 20000) AS id; ANALYZE items;
            SELECT hypopg_create_index('CREATE INDEX ON items (id)');
            PREPARE one AS SELECT * FROM items WHERE id = $1""")
        db.notices.clear()
        return db

    return session


def test_it_is_narrated(start):
    db = start()
    for options in ("", "VERBOSE", "PLAN", "ALTERNATIVES", "SUMMARY"):
        for query in (QUERY, "EXECUTE one (7)"):
            assert "btree_items_id" in db.narrate(query, options)
    told = db.explain_json("NARRATE, ALTERNATIVES", QUERY)["Lantern"]
    assert "bitmap" in told["Alternatives"][0].lower()  # That plan uses the index too.
    assert "btree_items_id" not in db.narrate(QUERY, "ANALYZE")
    assert not db.notices


def test_after_a_failure_the_plain_plan_is_given(start, python, open_folder):
    db = start({"lantern.python": changed_worker(open_folder, python, "services.explain = None")})
    for options in ("NARRATE", "NARRATE, ALTERNATIVES"):
        rows = db.explain(options, QUERY)
        assert not is_narration(rows)
        assert rows == db.explain("", QUERY)
        assert "btree_items_id" in rows[0]
