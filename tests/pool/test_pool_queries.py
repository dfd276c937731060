"""SELECT and COMPOSE, on a small source of the test's own."""

# ruff: noqa: RUF001

import pytest

from lantern.poem.store import builtin_operators


@pytest.fixture
def toy(pool):
    pool(
        "CREATE POPERATOR big join FOR toy (TYPE = 'binary', COND = true, ALIAS = 'hash join',"
        " DESC = 'pair up', DESC = 'match $R1$ to $R2$')"
    )
    pool("CREATE POPERATOR update FOR toy (TYPE = 'unary', DESC = 'write', DEFN = 'It’s Mine')")
    pool(
        "CREATE POPERATOR order FOR toy (TYPE = 'unary', DESC = ('rank', 'line up'),"
        " TARGET = 'Big Join', TARGET = 'update')"
    )
    return pool


ANSWERS = {
    "SELECT name FROM toy": ["bigjoin", "order", "update"],
    "sElEcT NAME from TOY order by name DESC;": ["update", "order", "bigjoin"],
    "SELECT name FROM toy ORDER BY type DESC, desc DESC": ["update", "order", "bigjoin"],
    "SELECT alias FROM toy": ["hash join", None, None],
    "SELECT cond FROM toy": ["true", "false", "false"],
    "SELECT desc FROM toy WHERE name = 'order'": ["rank", "line up"],
    "SELECT desc FROM toy WHERE desc LIKE '% up'": ["pair up", "line up"],
    "SELECT target FROM toy WHERE name = 'order'": ["bigjoin", "update"],
    "SELECT name FROM toy WHERE target = 'BIG JOIN'": ["order"],
    "SELECT name FROM toy WHERE 'Big Join' = name": ["bigjoin"],
    "SELECT name FROM toy WHERE name LIKE 'Big J%'": ["bigjoin"],
    "SELECT name FROM toy WHERE name NOT LIKE '%r%'": ["bigjoin", "update"],
    "SELECT name FROM toy WHERE defn LIKE '%mine'": [],
    "SELECT name FROM toy WHERE defn ILIKE '%mine'": ["update"],
    "SELECT name FROM toy WHERE defn = ‘It’s Mine’": ["update"],
    "SELECT name FROM toy WHERE defn = ’It’’s Mine’": ["update"],
    "SELECT name FROM toy WHERE alias <> 'hash join'": ["order", "update"],
    "SELECT name FROM toy WHERE alias IS NULL AND target IS NOT NULL": ["order"],
    "SELECT name FROM toy WHERE alias = null": ["order", "update"],
    "SELECT name FROM toy WHERE type = 'Binary' OR cond = false AND desc = 'write'": [
        "bigjoin",
        "update",
    ],
    "SELECT name FROM toy WHERE (type = 'binary' OR cond = false) AND desc = 'write'": ["update"],
    "SELECT name FROM toy WHERE NOT (name = 'order' OR cond = 'true')": ["update"],
    "SELECT name FROM toy WHERE name NOT IN ('Order', 'update')": ["bigjoin"],
    "SELECT name FROM toy WHERE name IN (SELECT target FROM toy)": ["bigjoin", "update"],
    "SELECT name FROM toy t WHERE alias = (SELECT alias FROM db2 WHERE type = t.type)": ["bigjoin"],
    "SELECT name FROM toy WHERE REPLACE(desc, 'up', 'out') = 'line out'": ["order"],
    "SELECT name FROM toy t WHERE name = (SELECT target FROM toy ORDER BY t.name)": [
        "bigjoin",
        "update",
    ],
    "SELECT pg.name FROM pg, toy WHERE pg.name = toy.alias": ["hashjoin"],
    "SELECT b.name FROM toy a INNER JOIN toy b ON a.target = b.name": ["bigjoin", "update"],
    "SELECT /* a; 'b */ name -- c'\nFROM\xa0“Toy” WHERE source = 'TOY' AND cond = true": [
        "bigjoin"
    ],
    "SELECT name FROM PostgreSQL WHERE name = 'Seq Scan'": ["seqscan"],
    "COMPOSE update FROM toy": ["write $R1$"],
    'COMPOSE "Big Join" FROM toy': ["pair up on $R2$ and $R1$ on condition $cond$"],
    "COMPOSE big join FROM toy USING desc LIKE 'm%'": ["match $R1$ to $R2$"],
    "COMPOSE order, update FROM toy": ["rank $R1$ and write $R1$"],
    "COMPOSE order, big join FROM toy USING order.desc = 'line up' AND bigjoin.desc <> 'pair up'": [
        "line up on $R1$ and match $R1$ to $R2$"
    ],
}


def test_answers(toy):
    assert {statement: toy(statement) for statement in ANSWERS} == ANSWERS


def test_several_attributes_are_one_object_for_each_operator(toy):
    assert toy.objects("SELECT name AS it, desc FROM toy WHERE target LIKE '%'") == [
        {"it": "order", "desc": ["rank", "line up"]}
    ]


def test_a_join_names_the_source_of_each_attribute(toy):
    (found,) = toy.objects("SELECT toy.*, d.name FROM toy, db2 d WHERE toy.alias = d.alias")
    assert (len(found), found["toy.name"], found["d.name"]) == (9, "bigjoin", "hsjoin")


@pytest.mark.parametrize("source", ["pg", "sqlserver", "db2"])
def test_every_built_in_operator_is_defined_and_composes(pool, source):
    operators = builtin_operators(source)
    assert pool(f"SELECT name FROM {source} WHERE defn IS NOT NULL") == sorted(operators) != []
    for name, operator in operators.items():
        assert set(operator.targets) <= set(operators)
        assert "$" in pool(f"COMPOSE {name} FROM {source}")[0]


@pytest.mark.parametrize(
    ("description", "completed"),
    [
        ("skim", "skim $R1$"),
        ("skim quickly", "skim quickly on $R1$"),
        ("leaf through", "leaf through $R1$"),
        ("do a full scan. ", "do a full scan on $R1$"),
        ("skim where $cond$", "skim where $cond$"),
    ],
)
def test_completing_a_description(pool, description, completed):
    pool(f"UPDATE pg SET desc = '{description}' WHERE name = 'seqscan'")
    assert pool("COMPOSE seqscan FROM pg") == [completed]
