"""No string in a literal becomes SQL or breaks a template, and no text crashes the compiler."""

# ruff: noqa: RUF001

import psycopg2
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from lantern.errors import LanternError
from lantern.poem import wording_file
from lantern.poem.pool.compiler import compile_pool
from lantern.poem.pool.script import split
from lantern.poem.store import BUILTIN, PLACEHOLDER
from lantern.poem.wording_file import Edit
from support.pool import quoted


def seeded(examples):
    return settings(
        max_examples=examples,
        derandomize=True,
        deadline=None,
        database=None,
        suppress_health_check=list(HealthCheck),
    )


AWKWARD = [
    *"'\"’‘“”;\\%_${}(),:#\n\r\t\x85\u2028 ",
    *("--", "/*", "*/", "$$", "$1", "E'", "null", "%s", "%(R1)s", "%%", "{0}", "{R1}"),
    *("\\1", "\\g<0>", "$R1$", "$R2$", "$cond$", "$keys$", "$R3$"),
    "'); DROP TABLE lantern.poem_edits; --",
    "' OR '' = '",
]
CHARACTERS = st.characters(codec="utf-8", exclude_characters="\0")
TEXTS = st.lists(st.sampled_from(AWKWARD) | CHARACTERS, max_size=8).map("".join)

WITH_A_LITERAL = [
    "SELECT * FROM pg WHERE name = {0} OR desc LIKE {0} OR alias IN ({0}, 'x')",
    "COMPOSE hash FROM pg USING desc <> {0}",
    "UPDATE pg SET desc = REPLACE((SELECT desc FROM db2 WHERE defn = {0}), {0}, {0}), defn = {0}",
    "CREATE CUSTOM POPERATOR {0} FOR pg (TYPE = 'unary', DESC = {0})",
]


@seeded(200)
@given(TEXTS)
def test_a_literal_never_changes_the_sql(text):
    for statement in WITH_A_LITERAL:
        usual, odd = (
            compile_pool(statement.format(quoted(f"Q{it}")), BUILTIN) for it in ("", text)
        )
        assert odd.statements == usual.statements
        assert f"Q{text}" in odd.parameters


@seeded(150)
@given(TEXTS)
def test_a_literal_is_stored_and_narrated_as_text(pool, text):
    text = f"Alpha{text}omega"
    edit = f"UPDATE pg SET desc = {quoted(text)}, defn = {quoted(text)} WHERE name = 'seqscan';"
    assert [piece.text for piece in split(edit * 2)] == [edit, edit]
    assert pool(edit) == ["UPDATE 1"]
    assert pool(f"SELECT desc FROM pg WHERE defn = {quoted(text)}") == [text]
    assert pool("COMPOSE seqscan FROM pg")[0].startswith(text)
    for mode in ("rule", "classic"):
        told = pool.db.explain_json(f"NARRATE {mode}", "SELECT * FROM pg_am WHERE amname > 'zq'")
        sentence = told["Lantern"]["Steps"][0]["Text"]
        assert "pg_am" in sentence
        assert "'zq'" in sentence
        for words in PLACEHOLDER.split(text)[::2]:
            assert words in sentence


@seeded(200)
@given(TEXTS)
def test_any_text_survives_a_wording_file(text):
    wording = {text: {text: Edit(alias=text, desc=[text, f"a{text}b " * 20])}}
    assert wording_file.read(wording_file.write(wording).encode()) == wording


STATEMENTS = [
    "SELECT p . name , d . desc AS x FROM pg AS p JOIN db2 d ON p . alias = d . alias"
    " WHERE NOT ( p . type = 'unary' OR d . target IS NULL ) ORDER BY p . desc DESC",
    "SELECT * FROM pg WHERE name IN ( SELECT target FROM pg q WHERE q . desc LIKE pg . desc )",
    "COMPOSE hash , hashjoin FROM pg USING hash . desc = 'hash' AND hashjoin . target = null",
    "UPDATE pg SET desc = ( desc , REPLACE ( ( SELECT desc FROM db2 WHERE name = 'sort' ) ,"
    " 'a' , alias ) ) , cond = true , target = null WHERE name = 'sort'",
    "UPDATE pg SET alias = REPLACE ( alias , 'a' , 'b' ) WHERE desc <> 'hash'",
    "CREATE CUSTOM POPERATOR x FOR pg ( TYPE = 'unary' , DESC = 'x' , TARGET = ( 'sort' ) )",
    "DROP POPERATOR IF EXISTS hash FOR pg ;",
    "RESET POPERATOR hash FOR pg",
]
TOKENS = sorted({*" ".join(STATEMENTS).split(), "''", '""', "source", "defn", "'", "’", "/*"})


@st.composite
def mutants(draw):
    tokens = draw(st.sampled_from(STATEMENTS)).split()
    for _ in range(draw(st.integers(1, 2))):
        at = draw(st.integers(0, len(tokens)))
        removed = draw(st.integers(0, 2))
        tokens[at : at + removed] = draw(st.lists(st.sampled_from(TOKENS), max_size=2))
    return " ".join(tokens)


@seeded(600)
@given(mutants() | TEXTS)
def test_whatever_compiles_is_valid_sql(pool, statement):
    try:
        compile_pool(statement, BUILTIN)
    except LanternError:
        return
    pool.db.execute("BEGIN")
    try:
        pool(statement)
    except psycopg2.Error as error:
        assert error.pgcode[:2] in ("21", "22", "23", "P0") or error.pgcode in ("42P17", "42704")
    finally:
        pool.db.execute("ROLLBACK")
