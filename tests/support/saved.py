"""Tables and queries whose plans, between them, have most of what EXPLAIN can print."""

import subprocess

import msgspec
from psycopg2.extras import register_default_json

from lantern.plan.tree import Node

SCHEMA = '''
CREATE TABLE customers AS SELECT g AS id, 'city ' || g % 10 AS city FROM generate_series(1, 300) g;
CREATE TABLE orders AS
  SELECT g AS id, g % 300 + 1 AS customer_id, g % 7 AS kind FROM generate_series(1, 3000) g;
ALTER TABLE customers ADD PRIMARY KEY (id);
ALTER TABLE orders ADD PRIMARY KEY (id), ADD FOREIGN KEY (customer_id) REFERENCES customers;
CREATE INDEX ON orders (customer_id);
CREATE TABLE events (day int, kind int) PARTITION BY RANGE (day);
CREATE TABLE events_1 PARTITION OF events FOR VALUES FROM (0) TO (10);
CREATE TABLE events_2 PARTITION OF events FOR VALUES FROM (10) TO (20);
INSERT INTO events SELECT g % 20, g % 3 FROM generate_series(1, 400) g;
CREATE SCHEMA "my. schema";
CREATE TABLE "my. schema"."a on b: (cost=1) [x]" ("it's, ""x""" int, "名前" text);
CREATE INDEX "using -> on (y)" ON "my. schema"."a on b: (cost=1) [x]" ("it's, ""x""");
ANALYZE;
'''

ODD_NAMES = '''SELECT * FROM "my. schema"."a on b: (cost=1) [x]" AS "c on d"
    WHERE "it's, ""x""" = 1 AND "名前" <> '東京, a) + <b> & "c"' ORDER BY "名前", 1'''
JOIN = """SELECT city, count(*) FROM customers c JOIN orders o ON o.customer_id = c.id
    WHERE city <> 'city 3' AND kind + 1 IN (2, 3, 5) GROUP BY city ORDER BY 2 DESC, 1 LIMIT 3"""

QUERIES = [
    JOIN,
    ODD_NAMES,
    "SELECT 1",
    "SELECT * FROM orders WHERE false",
    "SELECT * FROM orders WHERE customer_id = 3 OR id < 5",
    "SELECT id FROM orders ORDER BY id DESC LIMIT 2",
    "SELECT * FROM orders ORDER BY customer_id, kind DESC NULLS LAST LIMIT 30",
    "SELECT * FROM orders TABLESAMPLE bernoulli (10) REPEATABLE (1)",
    "SELECT * FROM orders WHERE ctid = '(0,1)' FOR UPDATE",
    "SELECT * FROM customers c LEFT JOIN orders o ON o.customer_id = c.id AND o.kind > c.id",
    "SELECT * FROM customers c FULL JOIN orders o USING (id)",
    "SELECT * FROM customers c WHERE NOT EXISTS (SELECT FROM orders WHERE customer_id = c.id)",
    "SELECT * FROM customers c WHERE id IN (SELECT kind FROM orders)",
    "SELECT * FROM customers c WHERE id NOT IN (SELECT kind FROM orders) AND id < (SELECT 9)",
    "SELECT (SELECT max(id) FROM orders WHERE customer_id = c.id) FROM customers c WHERE id < 4",
    "SELECT * FROM customers c JOIN orders o ON o.id = c.id WHERE c.city = 'nowhere'",
    "SELECT kind, customer_id, count(*) FROM orders GROUP BY CUBE (kind, customer_id)",
    "SELECT kind, id % 2 FROM orders GROUP BY GROUPING SETS ((kind), (id % 2), (kind, id % 2))",
    "SELECT DISTINCT ON (kind) kind, rank() OVER (PARTITION BY kind ORDER BY id) FROM orders",
    "SELECT id FROM orders EXCEPT ALL SELECT id FROM customers INTERSECT SELECT day FROM events",
    "SELECT kind, count(*) FROM events WHERE kind > 0 GROUP BY kind HAVING count(*) > 1",
    "SELECT * FROM events WHERE day = (SELECT 3)",
    "SELECT unnest(ARRAY[a, 2]), b FROM generate_series(1, 3) a, (VALUES (1), (2)) v (b)",
    "SELECT * FROM generate_series(1, 3) a, generate_series(1, 2) generate_series",
    "SELECT * FROM (SELECT id FROM orders LIMIT 5) s WHERE id > 2",
    'WITH "my cte" AS MATERIALIZED (SELECT id FROM customers) TABLE "my cte"',
    "WITH RECURSIVE r (n) AS (SELECT 1 UNION SELECT n + 1 FROM r WHERE n < 4) TABLE r",
    "INSERT INTO orders VALUES (1, 1, 1) ON CONFLICT (id) DO UPDATE SET id = 1 WHERE orders.id > 0",
    "INSERT INTO orders VALUES (-1, 1, 1)",
    "UPDATE events SET kind = 1 WHERE kind = 2",
    "DELETE FROM orders WHERE id < 3 RETURNING id",
    "MERGE INTO orders o USING customers c ON o.id = c.id WHEN MATCHED THEN UPDATE SET kind = 0",
    "MERGE INTO events USING customers ON day = id + 9 WHEN MATCHED THEN UPDATE SET kind = 0",
    "SELECT * FROM customers WHERE city = E'two\\nlines'",
]


def explain(db, options, query):
    """EXPLAIN's output as the server wrote it, even if it is JSON."""
    register_default_json(db.connection, loads=str)
    return "\n".join(db.explain(options, query))


def psql(server, db, script):
    command = [server.postgres.program("psql"), "--no-psqlrc", "--quiet", db.dsn]
    environment = {"PGCLIENTENCODING": "UTF8"}
    done = subprocess.run(
        command, input=script, capture_output=True, encoding="utf-8", env=environment, check=True
    )
    assert not done.stderr
    return done.stdout


def contents(plan):
    """What a plan says, in a form that can be compared."""
    blank = Node("")
    nodes = [
        {
            name: len(value) if name == "plans" else msgspec.to_builtins(value)
            for name in Node.__struct_fields__
            if (value := getattr(node, name)) != getattr(blank, name)
        }
        for node in plan.root.walk()
    ]
    return {"nodes": nodes, "cut off": plan.cut_off}
