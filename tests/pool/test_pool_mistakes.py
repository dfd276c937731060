"""A mistake gives its place, what was expected and a near match, and changes nothing."""

import pytest

from lantern.poem.pool.parser import MAX_GROUPS, MAX_LENGTH, MAX_NESTING

NEW = "CREATE POPERATOR x FOR toy"

# The statement, with ^ at the mistake; the SQLSTATE; and words of the error.
PLACED = [
    ("^", "42601", "Expected COMPOSE, CREATE, DROP, RESET, SELECT or UPDATE"),
    ("^SELCT name FROM pg", "42601", 'Did you mean "SELECT"?'),
    ("SELECT name ^FORM pg", "42601", 'Did you mean "FROM"?'),
    ("SELECT name FROM pg WHER ^name = 'x'", "42601", 'Did you mean "WHERE"?'),
    ("SELECT name FROM pg WHERE^ -- none", "42601", "at end of input"),
    ("SELECT name FROM pg WHERE name = ^'x", "42601", "unterminated quoted string"),
    ("SELECT name FROM pg ^/* x", "42601", "unterminated comment"),
    ("SELECT name FROM pg WHERE name = ^3", "42601", "a name or a string"),
    ("SELECT name FROM pg; ^DROP TABLE t", "42601", "one statement at a time"),
    ("SELECT ^nme FROM pg", "42703", 'Did you mean "name"?'),
    ('SELECT name FROM pg WHERE name = ^"sort"', "42703", "single quotes"),
    ("SELECT name FROM ^pgg", "42704", 'Did you mean "pg"?'),
    ("SELECT ^name FROM pg, db2", "42702", "Expected pg.name or db2.name"),
    ("SELECT ^pg.name FROM pg AS p", "42P01", "Expected p."),
    ("SELECT * FROM pg, ^pg", "42712", "alias"),
    ("SELECT name AS a, defn AS ^a FROM pg", "42701", "two different"),
    ("SELECT * FROM pg ^LEFT JOIN db2 ON db2.cond = true", "0A000", "only inner joins"),
    ("SELECT * FROM pg a, pg b, pg c, pg d, ^pg e", "54000", "more than 4"),
    ("COMPOSE ^hashjion FROM pg", "42704", 'Did you mean "hashjoin"?'),
    ("COMPOSE ^sequential scan FROM pg", "42704", 'Did you mean "seqscan"?'),
    ("COMPOSE ^hashjoin, hash FROM pg", "42809", "COMPOSE hash, hashjoin"),
    ("COMPOSE ^hash, mergejoin FROM pg", "42809", "are: hashjoin"),
    ("COMPOSE ^hash FROM pg USING desc = 'no'", "P0002", "no description satisfies USING"),
    ("CREATE POPERATOR ^hashjion FOR pg (TYPE = 'unary')", "42704", 'Did you mean "hashjoin"?'),
    ("CREATE POPERATOR ^columnar FOR pg (TYPE = 'unary')", "42704", "CREATE CUSTOM POPERATOR"),
    ("CREATE POPERATOR ^hash FOR pg (TYPE = 'unary')", "42710", "DROP POPERATOR first"),
    ("CREATE POPERATOR x FOR ^sqlsever (TYPE = 'unary')", "42704", 'Did you mean "sqlserver"?'),
    ("CREATE POPERATOR ^x FOR toy (DESC = 'x')", "42P17", "needs a TYPE"),
    ("CREATE POPERATOR ^x FOR toy (TYPE = 'unary')", "42P17", "needs a DESC"),
    (f"{NEW} (TYPE = ^null, DESC = 'x')", "42P17", "TYPE cannot be null"),
    (f"{NEW} (TYPE = ^'unery', DESC = 'x')", "22023", 'Did you mean "unary"?'),
    (f"{NEW} (TYPE = 'unary', DESC = 'x', COND = ^'maybe')", "22023", "'true' or 'false'"),
    (f"{NEW} (TYPE = 'unary', DESC = 'x', TARGET = ^'hash')", "42704", "There is one in pg"),
    (f"{NEW} (TYPE = 'unary', DESC = ^alias)", "42703", "subquery"),
    (f"{NEW} (TYPE = 'unary', ^TYPE = 'binary')", "42601", "more than once"),
    ("UPDATE pg SET ^name = 'x'", "0A000", "cannot be set"),
    ("UPDATE pg SET desc = 'x' WHERE name = ^'sortt'", "42704", 'Did you mean "sort"?'),
    ("UPDATE pg SET desc = (SELECT ^* FROM db2)", "42601", "only one attribute"),
    ("DROP POPERATOR ^srot FOR pg", "42704", 'Did you mean "sort"?'),
    ("RESET POPERATOR ^srot FOR pg", "42704", 'Did you mean "sort"?'),
]


@pytest.mark.parametrize(("marked", "sqlstate", "words"), PLACED)
def test_a_mistake_in_the_text(pool, marked, sqlstate, words):
    error = pool.failure(marked.replace("^", ""))
    assert error.sqlstate == sqlstate
    assert error.message_primary.endswith(f"(line 1, column {marked.index('^') + 1})")
    assert words in f"{error.message_primary} {error.message_detail} {error.message_hint}"


def test_the_caret_is_under_the_mistake_in_a_long_line(pool):
    error = pool.failure(f"UPDATE pg\n\tSET defn = '{'long ' * 50}', dsc = '{'x' * 99}'")
    _, line, caret = error.message_detail.splitlines()
    assert line.startswith("LINE 2: ...")
    assert line[caret.index("^") :].startswith("dsc")
    assert len(line) < 100


@pytest.mark.parametrize(
    ("assignment", "sqlstate"),
    [
        ("desc = null", "42P17"),
        ("desc = ' '", "22023"),
        ("desc = (SELECT desc FROM db2 WHERE alias = 'no')", "P0002"),
        ("defn = (SELECT defn FROM db2 WHERE alias = name)", "P0002"),
        ("alias = (SELECT alias FROM db2)", "21000"),
        ("type = name", "22023"),
        ("target = 'sort'", "42P17"),
        ("target = (SELECT name FROM db2 WHERE name = 'zzjoin')", "42704"),
        (f"defn = '{'x' * 10_001}'", "54000"),
        (f"desc = {tuple(map(str, range(101)))}", "54000"),
    ],
    ids=lambda it: it[:40],
)
def test_a_mistake_in_the_values_undoes_the_rows_before_it(pool, assignment, sqlstate):
    assert pool.failure(f"UPDATE pg SET cond = true, {assignment}").sqlstate == sqlstate


def test_a_dropped_operator_points_to_reset(pool):
    pool("DROP POPERATOR sort FOR pg")
    assert "RESET POPERATOR sort FOR pg" in pool.failure("COMPOSE sort FROM pg").message_hint


def test_the_limit_on_length(pool):
    longest = "COMPOSE hash FROM pg".ljust(MAX_LENGTH)
    assert pool(longest) == ["hash $R1$"]
    assert pool.failure(longest + " ").sqlstate == "54000"


def test_a_long_flat_condition(pool):
    tests = " OR ".join(f"alias = '{number}'" for number in range(2000))
    assert pool(f"SELECT name FROM pg WHERE {tests} OR name = 'sort'") == ["sort"]


@pytest.mark.parametrize(
    "layer", ["name = (SELECT name FROM pg WHERE {})", "(cond = true OR cond = false AND {})"]
)
def test_the_limit_on_nesting(pool, layer):
    condition = "name = 'sort'"
    for _ in range(MAX_NESTING):
        condition = layer.format(condition)
    assert "sort" in pool(f"SELECT name FROM pg WHERE {condition}")
    assert pool.failure(f"SELECT name FROM pg WHERE ({condition})").sqlstate == "54001"


def test_the_limit_on_parentheses(pool):
    tests = " OR ".join(["name IN ('sort', 'hash')"] * MAX_GROUPS)
    assert pool(f"SELECT name FROM pg WHERE {tests}") == ["hash", "sort"]
    assert pool.failure(f"SELECT name FROM pg WHERE ({tests})").sqlstate == "54001"
