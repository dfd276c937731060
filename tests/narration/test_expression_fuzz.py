"""The expression parser and its tellers take any text, and never alter a literal."""

from hypothesis import given, settings
from hypothesis import strategies as st

from lantern.pipeline import narrate
from lantern.plan.tree import Node, Plan
from lantern.report import Options

WORDS = r"""( ) [ ] , ' " '' . :: ::text ::int[] ::date = <> < >= ~~ !~~* - * $1 1 1.5 'a%' '{1,2}'
'{' t.a b f( EXISTS( ARRAY[ AND OR NOT IS NULL TRUE DISTINCT FROM ANY ALL CASE WHEN END FILTER OVER
WITHIN GROUP PARTIAL DESC BETWEEN .col1 ? \ % é"""
PIECES = st.sampled_from([*WORDS.split(), "SubPlan 1", "hashed SubPlan 1", "InitPlan 2", " "])
quick = settings(max_examples=400, derandomize=True, deadline=None, database=None)


def told(text, wording="rule"):
    scan = Node("Seq Scan", relation_name="t", alias="t", filter=text)
    sort = Node("Sort", plans=[scan], sort_key=(text,))
    join = Node("Hash Join", plans=[sort, Node("Result", output=(text,))], hash_cond=text)
    return [step.text for step in narrate(Plan(join), Options(wording=wording)).steps]


@quick
@given(st.lists(PIECES, min_size=1, max_size=14), st.sampled_from(["", " "]))
def test_any_text_is_told(pieces, between):
    for wording in ("rule", "classic"):
        assert len(told(f"({between.join(pieces)})", wording)) == 4


@quick
@given(st.text(max_size=30))
def test_a_literal_is_never_altered(value):
    literal = "'" + value.replace("'", "''") + "'"
    first = told(f"((t.a)::text = {literal}::text)")[0]
    assert first == f"Read all of t, keeping rows where a = {literal}."


def test_long_chains_neither_recurse_nor_hang():
    for text in ("(" * 50_000, "a" + "::int" * 50_000, "a" + "[1]" * 20_000, "'" * 99_999):
        assert len(told(text)) == 4
