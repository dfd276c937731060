"""Splitting a file of SQL into statements."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lantern.database.script import split

WHOLE = [
    "SELECT 'a;''b', \"c;\"\"d\"",
    r"SELECT E'a\';b', 'c\'",
    "SELECT $$a;b$$, $x$ $$; $x$, $1, a$b$",
    "SELECT /* a; /* b; */ c; */ 1 -- d;\n + 2",
    "(SELECT 1) UNION (SELECT 2)",
    "SELECT (1",
    "SELECT begin atomic FROM t",
    "CREATE RULE r AS ON INSERT TO t DO (DELETE FROM a; DELETE FROM b)",
    "CREATE FUNCTION f() RETURNS int BEGIN ATOMIC SELECT CASE WHEN a THEN 1 END; SELECT 2; END",
]


def texts(script):
    return [statement.text for statement in split(script)]


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.lists(st.sampled_from(WHOLE)), st.sampled_from([";", " ;;\n", "; -- it's\n", "\\g\n"]))
def test_statements_come_out_as_they_went_in(statements, separator):
    assert texts(separator.join(statements)) == statements


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.text("aE;'\"$\\/*-()\n.g "))
def test_any_text_gives_pieces_of_itself_in_order(script):
    position = 0
    for statement in split(script):
        assert statement.text
        position = script.index(statement.text, position) + len(statement.text)


@pytest.mark.parametrize("opening", ["'", '"', "$$", "/*", "E'\\'"])
def test_what_is_left_open_goes_to_the_server_which_names_it(opening):
    assert texts(f"SELECT 1; {opening} a; b") == ["SELECT 1", f"{opening} a; b"]


def test_lines_commands_and_data():
    script = (
        "\ufeff-- a\n\\timing on\nCOPY t FROM stdin;\nit's; DELETE FROM t\n\\.\n\n  TABLE t \\gx\n"
    )
    assert [(it.line, it.text, it.has_plan) for it in split(script)] == [
        (2, "\\timing on", False),
        (3, "COPY t FROM stdin", False),
        (7, "TABLE t", True),
    ]


@pytest.mark.parametrize(
    ("text", "has_plan"),
    [
        ("create temp table t (a, b) as select 1, 2", True),
        ("CREATE MATERIALIZED VIEW v AS TABLE t", True),
        ("SELEC 1", True),
        ("CREATE TABLE t (a int GENERATED ALWAYS AS (1) STORED)", False),
        ("CREATE VIEW v AS TABLE t", False),
        ("CREATE FUNCTION f() RETURNS TABLE (a int) AS 'SELECT 1'", False),
        ("Commit", False),
    ],
)
def test_which_statements_have_a_plan(text, has_plan):
    assert next(split(text)).has_plan == has_plan
