"""The store's views, and plain SQL on them."""

import json

import msgspec
import psycopg2
import pytest

from lantern.poem.store import builtin_operators, builtin_sources

HASHJOIN = "source = 'pg' AND name = 'hashjoin'"


def own(pool):
    return pool.store().operators("pg")["hashjoin"].user


def test_the_views_hold_the_yaml(pool):
    shipped = [
        (source, name, it)
        for source in builtin_sources()
        for name, it in builtin_operators(source).items()
    ]
    assert sorted(pool.db.rows("TABLE lantern.poperators")) == sorted(
        (source, name, it.alias, it.type, it.defn, it.cond, list(it.targets))
        for source, name, it in shipped
    )
    assert sorted(pool.db.rows("TABLE lantern.pdesc")) == sorted(
        (source, name, voice, description)
        for source, name, it in shipped
        for voice in ("plain", "classic")
        for description in getattr(it, voice)
    )
    assert pool.changes() == "[]"


def test_changes_hold_the_whole_of_just_the_operators_that_differ(pool):
    pool("UPDATE pg SET alias = 'x', desc = 'y' WHERE name = 'hashjoin'")
    pool("UPDATE pg SET type = 'unary' WHERE name = 'sort'")
    assert len(json.loads(pool.changes())) == 1
    expected = msgspec.structs.replace(builtin_operators("pg")["hashjoin"], alias="x", user=("y",))
    assert pool.store().operators("pg") == builtin_operators("pg") | {"hashjoin": expected}


def test_changes_do_not_depend_on_the_order_of_edits(pool):
    edits = [f"UPDATE pg SET alias = 'x' WHERE name = '{name}'" for name in ("sort", "hash")]
    seen = set()
    for order in (edits, reversed(edits)):
        for statement in ("RESET", *order):
            pool(statement)
        seen.add(pool.changes())
    assert len(seen) == 1


@pytest.mark.parametrize(
    "edit",
    [
        "SELECT lantern.pool($$UPDATE pg SET alias = 'mine' WHERE name = 'hashjoin'$$)",
        f"UPDATE lantern.poperators SET alias = 'mine' WHERE {HASHJOIN}",
    ],
)
def test_an_edit_leaves_other_attributes_to_later_releases(pool, edit):
    pool.db.execute("BEGIN")
    pool.db.execute(edit)
    later = """SELECT jsonb_agg(it || '{"alias": "new", "defn": "new", "classic": ["new"]}')::text
               FROM jsonb_array_elements(lantern.poem_shipped()) AS it"""
    pool.db.execute(
        "CREATE OR REPLACE FUNCTION lantern.poem_shipped() RETURNS jsonb RETURN %s::jsonb;"
        " REFRESH MATERIALIZED VIEW lantern.poem_builtin",
        pool.db.value(later),
    )
    found = pool.operator("hashjoin")
    assert (found["alias"], found["defn"], found["desc"]) == ("mine", "new", ["new"])


def test_insert_and_delete_operators(pool):
    assert pool.db.rows(
        "INSERT INTO lantern.poperators (source, name, type, targets)"
        " VALUES ('PG', 'My Scan', 'unary', '{Hash Join}') RETURNING *"
    ) == [("pg", "myscan", None, "unary", None, False, ["hashjoin"])]
    assert pool.failure("COMPOSE myscan FROM pg").sqlstate == "P0002"
    pool.db.execute("INSERT INTO lantern.pdesc VALUES ('pg', 'My Scan', NULL, 'read')")
    assert pool("COMPOSE myscan FROM pg") == ["read $R1$"]
    pool.db.execute("DELETE FROM lantern.poperators WHERE name IN ('myscan', 'seqscan')")
    assert json.loads(pool.changes()) == [["pg", "seqscan", None]]


def test_updating_a_built_in_description_makes_it_the_users(pool):
    for text in ("probe", "look up"):
        pool.db.execute(f"UPDATE lantern.pdesc SET description = %s WHERE {HASHJOIN}", text)
        assert own(pool) == (text,)
    pool.db.execute(f"DELETE FROM lantern.pdesc WHERE {HASHJOIN}")
    assert pool.db.rows("TABLE lantern.poem_edits") == []


def test_a_description_can_take_the_text_that_another_gives_up(pool):
    pool("UPDATE pg SET desc = ('a', 'aa') WHERE name = 'hashjoin'")
    pool.db.execute("UPDATE lantern.pdesc SET description = description || 'a' WHERE voice IS NULL")
    assert sorted(own(pool)) == ["aa", "aaa"]
    pool.db.execute("DELETE FROM lantern.pdesc WHERE description = 'aa'")
    assert own(pool) == ("aaa",)


@pytest.mark.parametrize(
    ("statement", "sqlstate"),
    [
        ("INSERT INTO lantern.poperators (source, name) VALUES ('pg', 'x')", "23502"),
        (
            "INSERT INTO lantern.poperators (source, name, type) VALUES ('pg','sort','unary')",
            "42710",
        ),
        ("INSERT INTO lantern.pdesc VALUES ('pg', 'x', NULL, 'x')", "42704"),
        ("INSERT INTO lantern.pdesc VALUES ('pg', 'sort', NULL, NULL)", "22023"),
        (f"UPDATE lantern.poperators SET name = 'x' WHERE {HASHJOIN}", "0A000"),
        (f"UPDATE lantern.poperators SET type = NULL WHERE {HASHJOIN}", "22023"),
        (f"UPDATE lantern.poperators SET targets = '{{NULL}}' WHERE {HASHJOIN}", "42704"),
        (f"UPDATE lantern.pdesc SET name = 'sort' WHERE {HASHJOIN}", "0A000"),
        (
            "INSERT INTO lantern.poem_edits (source, name, targets) VALUES ('', '', '{{a}}')",
            "23514",
        ),
    ],
)
def test_plain_sql_keeps_the_rules(pool, statement, sqlstate):
    with pytest.raises(psycopg2.Error) as caught:
        pool.db.execute(statement)
    assert caught.value.pgcode == sqlstate
