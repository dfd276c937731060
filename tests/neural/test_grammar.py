"""The phrase grammar, and the screen that every paraphrase passes before it is learned."""

import re
from unittest.mock import MagicMock

import pytest

from lantern.english.catalogue import compile_template
from lantern.errors import LanternError
from lantern_training.wording import paraphraser
from lantern_training.wording.acts import builtin_phrases
from lantern_training.wording.claims import objection, shown
from lantern_training.wording.grammar import BUILTIN_GRAMMAR, read_grammar
from lantern_training.wording.paraphraser import Screen

HASH = "put $R1$ in a hash table, and look up $each2$ in it, matching $match$"
ANTI = ". Keep only the rows of $kept$ that have no match in $other$"
SCAN = "read all of $R1$, keeping rows where $cond$"


def test_every_key_is_still_something_that_the_narrator_says():
    run = re.compile(f"({'|'.join(map(re.escape, builtin_phrases()))})+")
    assert [shown(key) for key in read_grammar(BUILTIN_GRAMMAR) if not run.fullmatch(key)] == []


@pytest.mark.parametrize(
    ("phrase", "wording", "reason"),
    [
        (HASH, "put $R2$ in a hash table, and look up $R1$ in it, matching $match$", "role"),
        (HASH, "look up $R1$ in a hash table made from $R2$, matching $match$", "role"),
        (ANTI, ". A row of $other$ is kept only if it has no match in $kept$", "role"),
        ("compare $R2$ with $R1$", "compare $R1$ with $R2$", "role"),
        (HASH, "sort $R1$, and look up $each2$ in it, matching $match$", "hash, sort"),
        (SCAN, "read all of the index on $R1$, keeping rows where $cond$", "index"),
        (SCAN, "read $R1$, keeping rows where $cond$", "whole"),
        (SCAN, "read all of $R1$, dropping rows where $cond$", "drop"),
        (ANTI, ". Keep only the rows of $kept$ that have a match in $other$", "negation"),
        (SCAN, "read all of $R1$", "tags"),
        (SCAN, "read all of $R1$, keeping rows of $R1$ where $cond$", "tags"),
        (SCAN, "read all of $each1$, keeping rows where $cond$", "form of a tag"),
        (SCAN, "keep rows where $cond$ from all of $R1$", "comma"),
    ],
)
def test_a_paraphrase_that_changes_the_meaning_is_refused(phrase, wording, reason):
    assert reason in objection(compile_template(phrase), compile_template(wording))


@pytest.mark.parametrize(
    ("phrase", "wording", "admitted"),
    [
        ("sort $R1$ by $keys$", "arrange $R1$ according to $keys$", True),
        ("sort $R1$ by $keys$", "sort $R1$ by $keys$, descending", False),
        ("sort $R1$ by $keys$", "the rows sort $R1$ by $keys$", False),
        ("read $R1$ eagerly", "scan $R1$ eagerly", True),
        ("read $R1$ eagerly", "scan $R1$", False),
        ("combine $R1$ into $values$", "complete $R1$ with $values$", False),
        ("fetch them in table order", "fetch it in table order", False),
        ("read the stored rows of $R1$", "read the rows of $R1$", False),
    ],
)
def test_a_language_model_must_also_keep_to_known_words(phrase, wording, admitted):
    screen = Screen(read_grammar(BUILTIN_GRAMMAR))
    assert screen.admits(compile_template(phrase), compile_template(wording)) == admitted


def test_choices_are_expanded_after_each_line_has_had_a_turn(tmp_path):
    (path := tmp_path / "grammar").write_text("read $R1$: ['{scan|skim} $R1$', 'see 5% of $R1$']")
    (wordings,) = read_grammar(path).values()
    assert list(map(shown, wordings)) == ["scan $R1$", "see 5% of $R1$", "skim $R1$", "read $R1$"]


@pytest.mark.parametrize("text", ["read $R1$: [scan]", "read $R1$: scan", "[", "- a"])
def test_a_faulty_grammar_is_named(tmp_path, text):
    (path := tmp_path / "mine.yaml").write_text(text)
    with pytest.raises(LanternError, match=r"mine\.yaml"):
        read_grammar(path)


def test_a_paraphrasers_answers_get_their_tags_back_and_are_screened(monkeypatch):
    tokenizer, model = MagicMock(chat_template=None), MagicMock()
    tokenizer.batch_decode.return_value = ['"Order X by Y."\nMore', "Order Y by X.", "100%", ""]
    monkeypatch.setattr(paraphraser, "load_pretrained", lambda *_: (tokenizer, model))
    phrase, screen = compile_template("sort $R1$ by $keys$"), Screen(read_grammar(BUILTIN_GRAMMAR))
    found = paraphraser.paraphrases([phrase, ", and "], "any", 4, screen, "cpu")
    assert tokenizer.call_args.args[0].endswith("sort X by Y.\n")
    assert found == {phrase: [compile_template("order $R1$ by $keys$")]}
