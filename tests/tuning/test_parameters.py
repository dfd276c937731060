"""`$1` in every command and in lantern.findings, as clients and pg_stat_statements write it."""

import json
from random import Random

import psycopg2
import pytest

from lantern.database.placeholders import filled, masked, mended, placeholders
from lantern.database.script import without_explain
from support.command import lantern

NORMALISED = [
    "SELECT * FROM orders WHERE placed > now() - interval $1",
    "SELECT * FROM orders WHERE placed > now() - INTERVAL $1 DAY TO HOUR AND placed < date $2",
    "SELECT * FROM orders WHERE placed BETWEEN timestamp with time zone $1 AND timestamp $2",
    "SELECT placed AT TIME ZONE $1 FROM orders WHERE extract($2 FROM placed) = $3"
    " LIMIT $4 OFFSET $5",
    "SELECT date_trunc($1, placed), count($2) FROM orders GROUP BY date_trunc($3, placed)",
    "SELECT sum(CASE WHEN state = $1 THEN $2 ELSE $3 END) FROM orders WHERE $4 = $5",
    "SELECT CASE WHEN total > $1 THEN $2 ELSE $3 END, count(*) FROM orders"
    " GROUP BY CASE WHEN total > $4 THEN $5 ELSE $6 END",
    "SELECT date_trunc($1, placed), sum(CASE WHEN gone <= placed + interval $2 THEN $3 ELSE $4 END)"
    " FROM orders WHERE placed > timestamptz $5 - interval $6 GROUP BY date_trunc('day', placed)",
    "SELECT DISTINCT total / $1 FROM orders WHERE id > $2 ORDER BY total / 10 LIMIT $3",
    "SELECT * FROM generate_series($1, $2) g JOIN orders ON id = g * $3 + $4",
    "SELECT json_build_object($1, id), $2 AS one FROM orders WHERE $3 IS NULL OR person = $4",
    "SELECT * FROM orders WHERE person IN ($1 /*, ... */) AND total = ANY ($2)",
    f"SELECT * FROM orders WHERE person IN ({', '.join(f'${n}' for n in range(1, 900))})",
    "SELECT * FROM orders WHERE (placed, id) > ($2, $7) FETCH FIRST $9 ROWS ONLY",
    "SELECT * FROM people WHERE mail ILIKE $1 || $2 || $3 OR mail ~ $4 OR code = $5",
    "SELECT * FROM people WHERE mood = $1 AND tags @> $2 AND doc ->> $3 = $4 AND doc @> $5",
    "SELECT * FROM people WHERE to_tsvector($1, mail) @@ plainto_tsquery($2, $3) -- ; $8",
    "SELECT round(avg(total) / $1, $2), ';' FROM orders WHERE coalesce(total, $3) <> $4",
    "INSERT INTO people VALUES ($1, $2, $3, $4, $5, $6, $7)"
    " ON CONFLICT (id) DO UPDATE SET seen = $8",
    "INSERT INTO orders (id, person, state) SELECT $1, id, $2 FROM people WHERE id = $3",
    "UPDATE orders SET total = v.total FROM (VALUES ($1, $2), ($3, $4)) v (id, total)"
    " WHERE orders.id = v.id",
    "WITH RECURSIVE n (i) AS (SELECT $1 UNION ALL SELECT i + $2 FROM n WHERE i < $3) TABLE n",
    "SELECT format(s, n) FROM (VALUES ($1, $2), ($3, $4)) v (c, s), generate_series($5, c) n",
    "SELECT sum(CASE WHEN total > $1 THEN $2 END), sum(CASE WHEN id > $3 THEN $4 END) FROM orders",
    "SELECT id FROM orders WHERE total > $1 UNION ALL SELECT $2",
]


def explained(db, query, *options):
    done = lantern("explain", "-d", db.dsn, "-f", "json", *options, query)
    assert done.exit_code == 0, done.stderr
    return [json.loads(line) for line in done.stdout.splitlines()]


@pytest.mark.parametrize("query", NORMALISED, ids=lambda it: it[:50])
def test_normalised_text_is_planned(module_shop, query):
    assert explained(module_shop, query)[0]["Steps"]
    module_shop.rows("SELECT * FROM lantern.findings(%s)", query)
    assert not module_shop.notices


def test_common_and_rare_values_are_both_told(module_shop):
    common, rare = explained(module_shop, "SELECT * FROM orders WHERE state = $1", "-a")
    assert (common["Parameters"], common["Findings"]) == ({"1": "'done'::text"}, [])
    assert rare["Parameters"] == {"1": "'open'::text"}
    assert rare["Findings"][0]["Code"] == "missing_index"


@pytest.mark.parametrize("given", [["7", "it's"], ["2=it's", "1=7"], ["$1=7", "it's"]])
def test_the_users_values_are_used_as_text(module_shop, given):
    options = [part for it in given for part in ("--param", it)]
    query = "SELECT * FROM orders WHERE person = $1 AND state <> $2"
    (told,) = explained(module_shop, query, "--analyze", *options)
    assert "Returned 12 rows" in told["Summary"] and "'it''s'" in told["Steps"][0]["Text"]


def test_findings_reach_a_column_through_a_view(module_shop):
    query = "SELECT text, fix FROM lantern.findings('SELECT * FROM buyers WHERE buyer = $1', %s)"
    for run in (False, True):
        ((text, fix),) = module_shop.rows(query, run)
        assert fix == ["CREATE INDEX CONCURRENTLY ON public.orders (person)"]
        assert "Lantern chose these" in text and "$1 = '" in text


def test_no_index_holds_a_guess(module_shop, tune):
    for query in ("doc ->> $1 = $2", "left(mail, $1) = $2", "to_tsvector($1, mail) @@ $2"):
        query = f"SELECT * FROM people WHERE {query}"
        assert tune(module_shop, query)["new"] == []
        assert not any(module_shop.column("SELECT fix FROM lantern.findings(%s, true)", query))


def test_a_write_is_not_run_with_made_up_values(module_shop):
    query = "UPDATE orders SET total = $1 WHERE id = $2"
    assert "made-up values" in lantern("explain", "-d", module_shop.dsn, "-a", query).stderr
    with pytest.raises(psycopg2.Error, match="made-up values"):
        module_shop.rows("SELECT * FROM lantern.findings(%s, true)", query)
    assert explained(module_shop, query, "-a", "--param", "1", "--param", "2")


def test_a_second_statement_is_never_run(shop):
    query = "SELECT $1::int; COMMIT; DROP TABLE people"
    assert lantern("explain", "-d", shop.dsn, query).exit_code == 1
    with pytest.raises(psycopg2.Error, match="more than one statement"):
        shop.rows("SELECT * FROM lantern.findings(%s)", query)
    assert shop.value("SELECT count(*) FROM people")


def test_values_that_the_caller_may_not_read_are_not_drawn(shop):
    role = shop.create_role()
    shop.execute(f"""GRANT SELECT ON people TO {role}; ALTER TABLE people ENABLE ROW LEVEL SECURITY;
        CREATE POLICY own ON people USING (id = 1)""")
    told = explained(shop.connect(user=role), "SELECT * FROM people WHERE mail = $1")
    assert "x.example" not in json.dumps(told)


def test_a_workload_drops_explain_and_draws_values(module_shop):
    script = (
        "EXPLAIN (ANALYZE, FORMAT JSON) SELECT * FROM orders WHERE person = $1; SELECT $1 + nope"
    )
    done = lantern("workload", "-", "-d", module_shop.dsn, stdin=script)
    assert (
        "Lantern chose these values" in done.stdout and "ON public.orders (person)" in done.stdout
    )
    assert done.exit_code == 1 and '"nope" does not exist' in done.stderr


@pytest.mark.parametrize(
    ("text", "left"),
    [
        ("explain analyse verbose TABLE t", "TABLE t"),
        ("EXPLAIN /* (x */ (costs off) (SELECT 1)", "(SELECT 1)"),
        ("EXPLAIN ((SELECT 1)) UNION SELECT 2", "((SELECT 1)) UNION SELECT 2"),
        ("SELECT 'explain'", "SELECT 'explain'"),
    ],
)
def test_without_explain(text, left):
    assert without_explain(text) == left


def test_only_real_placeholders_are_filled():
    text = "SELECT $1, '$1', \"$1\", a$1, $q$ $1 $q$, $10 /* $1 */ -- $1"
    assert filled(text, {1: "x"}) == text.replace("$1", "x", 1)
    assert masked("select 1 from t where a in ($1, $2)") == masked(
        "SELECT 'x' FROM t WHERE a IN (7)"
    )


def test_any_text_can_be_scanned():
    words = (
        "$1 $2 $ $$ ' \" ( ) , interval extract from day to /* */ /*, ... */ -- \n time zone with"
    )
    random = Random(15)
    for _ in range(3000):
        text = " ".join(random.choices(words.split(" "), k=random.randrange(12)))
        numbers = {it.number for it in placeholders(text)}
        assert numbers <= {it.number for it in placeholders(mended(text))}
