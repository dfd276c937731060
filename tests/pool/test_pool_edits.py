"""UPDATE, CREATE, DROP and RESET."""

import json

import pytest

MERGE = "WHERE name = 'mergejoin'"


@pytest.mark.parametrize(
    ("edit", "descriptions"),
    [
        (f"desc = 'x' {MERGE}", ["x"]),
        (f"desc = (desc, 'x') {MERGE}", ["a 1", "b 1", "x"]),
        (f"desc = 'x', desc = 'y', desc = 'x' {MERGE}", ["x", "y"]),
        (f"desc = 'x' {MERGE} AND desc = 'a 1'", ["x", "b 1"]),
        (f"desc = null {MERGE} AND desc LIKE 'a%'", ["b 1"]),
        (f"pg.desc = REPLACE(REPLACE(desc, '1', '2'), 'a', 'c') {MERGE}", ["c 2", "b 2"]),
        (f"desc = alias {MERGE}", ["merge join"]),
    ],
)
def test_descriptions(pool, edit, descriptions):
    pool(f"UPDATE pg SET desc = ('a 1', 'b 1') {MERGE}")
    assert pool(f"UPDATE pg SET {edit}") == ["UPDATE 1"]
    assert pool(f"SELECT desc FROM pg {MERGE}") == descriptions


def test_targets(pool):
    pool("UPDATE pg SET target = (target, 'Nested Loop Join') WHERE name = 'hash'")
    assert pool.operator("hash")["target"] == ["hashjoin", "nestedloop"]
    pool("UPDATE pg SET target = null WHERE name = 'hash' AND target = 'hashjoin'")
    assert pool.operator("hash")["target"] == ["nestedloop"]
    pool("UPDATE pg SET target = null WHERE name = 'hash'")
    assert pool.operator("hash")["target"] == []


def test_assignments_read_the_old_values(pool):
    before = pool.operator("mergejoin")
    pool(f"UPDATE pg SET alias = defn, defn = alias, cond = false, type = 'UNARY' {MERGE}")
    swapped = {"alias": before["defn"], "defn": before["alias"], "cond": False, "type": "unary"}
    assert pool.operator("mergejoin") == before | swapped
    assert pool("COMPOSE mergejoin FROM pg") == ["perform merge join on $R1$"]


@pytest.mark.parametrize("nothing", ["null", "''", "' '"])
def test_an_alias_can_be_taken_away(pool, nothing):
    pool(f"UPDATE pg SET alias = {nothing} {MERGE}")
    assert pool.operator("mergejoin")["alias"] is None


def test_a_correlated_subquery(pool):
    pool(
        "UPDATE db2 SET defn = (SELECT defn FROM pg WHERE pg.alias = db2.alias)"
        " WHERE alias IN ('hash join', 'index scan')"
    )
    assert pool.operator("hsjoin", "db2")["defn"] == pool.operator("hashjoin")["defn"]
    assert pool.operator("ixscan", "db2")["defn"] == pool.operator("indexscan")["defn"]


def test_replace_edits_only_where_it_finds_the_text(pool):
    pool("UPDATE pg SET desc = REPLACE(desc, 'merge join', 'zip'), alias = REPLACE(alias, '?', '')")
    assert pool.db.rows("SELECT name, alias, descriptions FROM lantern.poem_edits") == [
        ("mergejoin", None, ["perform zip"])
    ]


def test_a_dropped_target_is_hidden_until_it_is_back(pool):
    pool("DROP POPERATOR hash join FOR pg")
    assert pool.operator("hash")["target"] == []
    assert ["pg", "hashjoin", None] in json.loads(pool.changes())
    assert pool("RESET POPERATOR hash join FOR pg") == ["RESET 1"]
    assert pool.operator("hash")["target"] == ["hashjoin"]


def test_a_recreated_operator_inherits_nothing(pool):
    pool("UPDATE pg SET defn = 'mine' WHERE name = 'sort'")
    pool("DROP POPERATOR sort FOR pg")
    pool("CREATE POPERATOR sort FOR pg (TYPE = 'unary', DESC = 'rank')")
    assert pool("SELECT defn, target FROM pg WHERE name = 'sort'") == [
        '{"defn": null, "target": []}'
    ]
    described = "SELECT voice, description FROM lantern.pdesc WHERE (source, name) = ('pg', 'sort')"
    assert pool.db.rows(described) == [(None, "rank")]


def test_create_can_copy_from_another_source(pool):
    pool(
        "CREATE POPERATOR hashjoin FOR mysql (TYPE = (SELECT type FROM db2 WHERE name = 'hsjoin'),"
        " DESC = (SELECT desc FROM db2 WHERE name = 'hsjoin'))"
    )
    assert pool("COMPOSE hashjoin FROM mysql") == ["perform hash join on $R2$ and $R1$"]


def test_a_source_lasts_while_it_has_operators(pool):
    pool("CREATE CUSTOM POPERATOR scan FOR pg2 (TYPE = 'unary', DESC = 'read')")
    assert pool("SELECT source FROM pg2") == ["pg2"]
    for _ in range(2):
        pool("DROP POPERATOR IF EXISTS scan FOR pg2")
    assert pool.failure("SELECT name FROM pg2").sqlstate == "42704"
    assert pool.db.rows("TABLE lantern.poem_edits") == []


@pytest.mark.parametrize(
    ("statement", "left"),
    [
        ("RESET", []),
        ("RESET ALL", []),
        ("RESET pg", ["hsjoin"]),
        ("RESET limit FOR pg", ["hsjoin", "myscan", "unique"]),
        ("reset poperator My Scan for pg", ["hsjoin", "limit", "unique"]),
    ],
)
def test_reset(pool, statement, left):
    pool("UPDATE db2 SET alias = 'x' WHERE name = 'hsjoin'")
    pool("UPDATE pg SET desc = 'x' WHERE name = 'limit'")
    pool("DROP POPERATOR unique FOR pg")
    pool("CREATE CUSTOM POPERATOR myscan FOR pg (TYPE = 'unary', DESC = 'x')")
    assert pool(statement) == [f"RESET {4 - len(left)}"]
    assert pool.db.column("SELECT name FROM lantern.poem_edits ORDER BY source, name") == left


def test_a_near_placeholder_gets_a_notice(pool):
    pool(f"UPDATE pg SET desc = 'zip $R_1$ for $5 and $R2$' {MERGE}")
    (notice,) = pool.db.notices
    assert 'Did you mean "$R1$"?' in notice
