"""Edits change what EXPLAIN (NARRATE) says, and never what it can be trusted to tell."""

import re

import pytest

from lantern.pipeline import narrate
from lantern.readers import read
from lantern.report import Options
from support.command import lantern

MODES = ["auto", "rule", "neural", "classic"]
JOIN = "SELECT * FROM pets LEFT JOIN owners ON owner_id = owners.id WHERE legs > 3"
METHODS = ("hashjoin", "mergejoin", "nestloop")


@pytest.fixture(scope="module", autouse=True)
def tables(module_db):
    module_db.execute(
        """CREATE TABLE owners AS SELECT g AS id FROM generate_series(1, 37) g;
        CREATE TABLE pets AS
            SELECT g AS tag, g % 50 AS owner_id, g % 5 AS legs FROM generate_series(1, 865) g;
        CREATE INDEX pets_by_tag ON pets (tag);
        ANALYZE"""
    )


def join_by(db, method):
    db.execute("; ".join(f"SET enable_{it} = {it == method}" for it in METHODS))


def steps(db, query, mode="rule"):
    told = db.explain_json(f"NARRATE {mode}, ANALYZE, TIMING off", query)["Lantern"]
    return [step["Text"].lower() for step in told["Steps"]]


def step_with(words, texts):
    (found,) = (text for text in texts if words in text)
    return found


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("description", ["zip together", "zip together $R1$ somehow"])
def test_a_reworded_join_loses_no_fact(pool, mode, method, description):
    pool(f"UPDATE pg SET desc = '{description}', cond = false WHERE type = 'binary'")
    pool("UPDATE pg SET desc = 'skim' WHERE name = 'seqscan'")
    join_by(pool.db, method)
    texts = steps(pool.db, JOIN, mode)
    join = step_with("zip together", texts)
    assert "owner_id" in join
    assert re.search(r"left|keep", join)
    assert "173" in join
    assert re.search(r"skim pets.*legs.*3", " ".join(texts))


@pytest.mark.parametrize("mode", MODES)
def test_reworded_unary_operators_keep_their_keys_and_index(pool, mode):
    pool("UPDATE pg SET desc = 'handle' WHERE type = 'unary'")
    pool.db.execute("SET enable_seqscan = off; SET enable_bitmapscan = off")
    query = "SELECT owner_id, max(legs) FROM pets WHERE tag < 77 GROUP BY 1 ORDER BY 2 LIMIT 13"
    texts = steps(pool.db, query, mode)
    assert all("handle" in text for text in texts)
    for fact in ("pets_by_tag", "77", "owner_id", "13"):
        assert fact in " ".join(texts)


def test_descriptions_take_turns_repeatably(pool):
    pool("UPDATE pg SET desc = ('skim', 'leaf through $R1$') WHERE name = 'seqscan'")
    query = "SELECT FROM owners a, owners b, pets c WHERE a.id = b.id AND b.id = c.owner_id"
    join_by(pool.db, "hashjoin")
    told = [pool.db.narrate(query).lower() for _ in range(2)]
    assert re.findall("skim|leaf", told[0]) == ["skim", "leaf", "skim"]
    assert told[0] == told[1]


def test_targets_decide_what_folds_into_a_step(pool):
    join_by(pool.db, "hashjoin")
    before = len(steps(pool.db, JOIN))
    pool("UPDATE pg SET target = null WHERE name = 'hash'")
    assert len(steps(pool.db, JOIN)) > before


def test_alias_and_definition_reach_the_glossary(pool):
    pool("UPDATE pg SET alias = 'page turner', defn = 'See lecture 2.' WHERE name = 'seqscan'")
    text = pool.db.narrate("TABLE owners", "DEFINITIONS")
    assert re.search(r"page turner.*page turner\W+See lecture 2\.", text, re.IGNORECASE)


@pytest.mark.parametrize(
    "edit",
    [
        "SELECT lantern.pool('DROP POPERATOR hashjoin FOR pg')",
        "DELETE FROM lantern.poperators WHERE name = 'hashjoin';"
        " INSERT INTO lantern.poperators (source, name, type) VALUES ('pg', 'hashjoin', 'binary')",
    ],
)
def test_an_operator_without_wording_is_still_told(pool, edit):
    pool.db.execute(edit)
    join_by(pool.db, "hashjoin")
    told = pool.db.explain_json("NARRATE rule", JOIN)["Lantern"]
    assert len(told["Unknown Operators"]) == 1
    assert "owner_id" in told["Steps"][-1]["Text"]


def test_plain_sql_changes_the_narration_on_commit(pool):
    student = pool.db.connect(user=pool.db.create_role())
    shipped = student.narrate("TABLE pg_am")
    pool.db.execute("BEGIN")
    pool.db.execute("UPDATE lantern.pdesc SET description = 'skim' WHERE name = 'seqscan'")
    assert student.narrate("TABLE pg_am") == shipped
    pool.db.execute("COMMIT")
    assert "Skim pg_am" in student.narrate("TABLE pg_am")
    pool.db.execute("TRUNCATE lantern.poem_edits")
    assert student.narrate("TABLE pg_am") == shipped


def test_a_custom_scan_takes_its_providers_wording(pool):
    pool("CREATE CUSTOM POPERATOR Citus Adaptive FOR pg (TYPE = 'unary', DESC = 'ask the shards')")
    plan = "Custom Scan (Citus Adaptive)  (cost=0.00..0.00 rows=100 width=4)"
    report = narrate(read(plan)[0], Options(), store=pool.store())
    assert report.steps[0].text.startswith("Ask the shards")


@pytest.mark.parametrize("form", ["text", "html"])
@pytest.mark.parametrize("command", ["explain", "workload"])
def test_commands_that_connect_use_the_edits(pool, command, form):
    pool("UPDATE pg SET desc = 'leaf through', defn = 'See lecture 6.' WHERE name = 'seqscan'")
    told = lantern(command, "-", "--definitions", "-f", form, "-d", pool.db.dsn, stdin="TABLE pets")
    assert "Leaf through" in told.stdout
    assert "See lecture 6." in told.stdout
