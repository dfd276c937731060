import json

import pytest

from support.command import lantern

SHOP = """
    CREATE TYPE mood AS ENUM ('calm', 'cross');
    CREATE TABLE people (id int PRIMARY KEY, mail varchar(80) NOT NULL, seen timestamptz,
        code char(5), mood mood, tags int[], doc jsonb) WITH (autovacuum_enabled = off);
    INSERT INTO people SELECT g, 'P' || g || '@x.example', '2025-01-01'::date + g % 9000,
        'c' || g % 900, 'calm', ARRAY[g], jsonb_build_object('k', g)
    FROM generate_series(1, 20000) g;
    CREATE TABLE orders (id int PRIMARY KEY, person int NOT NULL, state text NOT NULL, total int,
                         placed timestamptz, gone timestamptz) WITH (autovacuum_enabled = off);
    INSERT INTO orders SELECT g, g % 5000, CASE WHEN g % 500 = 0 THEN 'open' ELSE 'done' END,
        g % 997, '2025-01-01'::timestamptz + g * interval '1 min',
        CASE WHEN g % 100 > 0 THEN now() END
    FROM generate_series(1, 60000) g;
    CREATE VIEW buyers AS SELECT person AS buyer, total FROM orders"""


@pytest.fixture
def shop(db):
    db.execute(SHOP)
    db.execute("VACUUM ANALYZE")
    return db


module_shop = pytest.fixture(
    lambda module_db: shop.__wrapped__(module_db), scope="module", name="module_shop"
)


@pytest.fixture
def tune():
    """The JSON for a script, or with none for pg_stat_statements."""

    def run(db, script=None, *options, status=0):
        source = [] if script is None else ["-"]
        done = lantern("tune", *source, "-d", db.dsn, "-f", "json", *options, stdin=script)
        assert done.exit_code == status, done.stderr
        told = json.loads(done.stdout)
        told["new"] = sorted(it["Fix"][0].partition(" ON public.")[2] for it in told["Indexes"])
        return told

    return run
