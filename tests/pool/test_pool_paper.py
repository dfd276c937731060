"""Section 4.2 of the paper: each statement as it is printed there."""

# ruff: noqa: RUF001


def test_create(pool):
    pool("DROP POPERATOR hashjoin FOR pg")
    assert pool(
        """CREATE POPERATOR hashjoin FOR pg
        (ALIAS = null,
        TYPE = ’binary’,
        DEFN = null,
        DESC = ’perform hash join’,
        COND = ’true’,
        TARGET = null)"""
    ) == ["CREATE POPERATOR"]
    assert pool.operator("hashjoin") == {
        "source": "pg",
        "name": "hashjoin",
        "alias": None,
        "type": "binary",
        "defn": None,
        "desc": ["perform hash join"],
        "cond": True,
        "target": [],
    }
    assert pool("SELECT target FROM pg WHERE name = 'hash'") == ["hashjoin"]


def test_zzjoin_is_in_db2_only(pool):
    assert pool("SELECT defn FROM pg WHERE name = ’zzjoin’") == []
    assert "There is one in db2" in pool.db.notices[-1]
    assert pool("SELECT alias FROM db2 WHERE name = ’ZZJOIN’") == ["zigzag join"]


def test_like(pool):
    found = pool.objects("SELECT * FROM pg WHERE name LIKE ’%join’")
    assert [it["name"] for it in found] == ["hashjoin", "mergejoin"]


def test_compose(pool):
    assert pool("COMPOSE hash FROM pg") == ["hash $R1$"]
    assert pool("COMPOSE hash, hashjoin FROM pg\nUSING hashjoin.desc = ’perform hash join’") == [
        "hash $R1$ and perform hash join on $R2$ and $R1$ on condition $cond$"
    ]


def test_update(pool):
    pool("UPDATE pg\nSET defn = ’a type of join algorithm...’\nWHERE name = ’hashjoin’")
    assert pool.operator("hashjoin")["defn"] == "a type of join algorithm..."


def test_transfer_between_sources(pool):
    pool("UPDATE pg SET desc = 'probe', desc = 'look up' WHERE name = 'hashjoin'")
    pool(
        """UPDATE db2
        SET desc = (SELECT desc
         FROM pg WHERE pg.name = ’hashjoin’)
        WHERE db2.name = ’hsjoin’"""
    )
    assert pool.operator("hsjoin", "db2")["desc"] == ["probe", "look up"]


def test_transfer_with_replace(pool):
    pool("UPDATE pg SET desc = 'do a hash join' WHERE name = 'hashjoin'")
    assert pool(
        """UPDATE pg
        SET desc = REPLACE((SELECT desc FROM pg AS pg2
        WHERE pg2.name = ’hashjoin’), ’hash’, ’nested loop’)
        WHERE pg.name = ’nested loop join’"""
    ) == ["UPDATE 1"]
    assert pool.operator("nestedloop")["desc"] == ["do a nested loop join"]
