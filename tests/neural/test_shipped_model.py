"""The model in the package, and its verifier. If it is out of date, run `make model`."""

import random
from pathlib import Path

import pytest

from lantern import saved
from lantern.english.catalogue import PHRASES, compile_template, phrasebook_for
from lantern.extras import installing, onnx
from lantern.extras.bundle import Bundle
from lantern.extras.neural.lexicon import BREAK, verified, words
from lantern.extras.neural.model import SHIPPED, Model, shipped
from lantern.narration.wording import wording_of
from lantern.report import Options
from lantern_training.wording.acts import builtin_phrases
from lantern_training.wording.claims import shown
from lantern_training.wording.grammar import BUILTIN_GRAMMAR, read_grammar

HASH = "put $R1$ in a hash table, and look up $each2$ in it, matching $match$"
ANTI = ". Keep only the rows of $kept$ that have no match in $other$"
SCAN = "read all of $R1$"


@pytest.fixture(scope="module")
def acts():
    """Each phrase in each variant, at a random place in a random act."""
    model, rng = shipped(), random.Random(0)
    phrases = list(model.lexicon.record.wordings)
    acts = []
    for variant in range(model.variants):
        left = rng.sample(phrases, len(phrases))
        while left:
            length = rng.randint(1, 8)
            acts.append((tuple(left[:length]), variant))
            del left[:length]
    return acts


def is_admitted(phrases, said):
    lexicon = shipped().lexicon
    parts = [[*map(lexicon.words.index, words(compile_template(it))), BREAK] for it in said]
    output = [token for part in parts for token in part]
    return verified(tuple(map(compile_template, phrases)), output, lexicon) is not None


def test_it_is_small():
    assert SHIPPED.stat().st_size <= 8_000_000


def test_it_knows_nearly_all_of_the_narrators_phrases():
    known = shipped().lexicon.record.wordings
    unknown = [shown(phrase) for phrase in builtin_phrases() if phrase not in known]
    assert len(unknown) <= 0.02 * len(known), unknown


def test_it_has_no_wording_that_the_grammar_has_dropped():
    known = shipped().lexicon.record.wordings
    for phrase, wordings in read_grammar(BUILTIN_GRAMMAR).items():
        assert set(known.get(phrase, ())) <= {phrase, *wordings}


def test_it_words_acts_that_it_has_never_seen(acts):
    model = shipped()
    outputs = zip(acts, model.outputs(acts), strict=True)
    right = [list(output) == model.lexicon.target(*act) for act, output in outputs]
    assert sum(right) >= 0.99 * len(right)


def test_a_sentence_does_not_depend_on_its_batch(acts):
    model = shipped()
    assert model.outputs(acts[:20]) == [model.outputs([act])[0] for act in acts[:20]]


def test_the_gpu_agrees_with_the_cpu(acts, monkeypatch):
    outputs = {}
    for device in ("cpu", "auto"):
        monkeypatch.setattr(onnx.DEVICE, "wanted", device)
        model = Model(Bundle(SHIPPED.read_bytes()))
        model.try_out()  # A graph moves to the GPU after its first run.
        outputs[device] = model.outputs(acts[:100])
    if onnx.DEVICE.provider != onnx.CUDA:
        pytest.skip(onnx.DEVICE.fallback_reason)
    assert outputs["auto"] == outputs["cpu"]


def test_the_verifier_admits_a_true_sentence():
    probe = "build a hash table from $R1$, then probe it with $R2$ to match $match$"
    assert is_admitted([HASH, ANTI], [probe, ANTI])


@pytest.mark.parametrize(
    ("phrases", "said"),
    [
        # Swapped inputs
        ([HASH], ["build a hash table from $R2$, then probe it with $R1$ to match $match$"]),
        ([ANTI], [". Keep only the rows of $other$ that have no match in $kept$"]),
        # Wrong operators
        ([HASH], ["walk through $R2$ alongside $R1$, matching $match$"]),
        ([SCAN], ["read a sample of $R1$"]),
        ([ANTI], [". Keep only the rows of $kept$ that have at least one match in $other$"]),
        # Dropped, doubled and foreign tags
        ([HASH], ["build a hash table from $R1$, then probe it with $R2$"]),
        ([SCAN], ["read all of $R1$ $R1$"]),
        ([SCAN], ["read all of $index$"]),
        # A weaker claim, a wrong tense, a wrong place, and phrases left out, added or reordered
        ([SCAN], ["read $R1$"]),
        ([SCAN, ": $estimate$."], [SCAN, ". That gave $estimate$."]),
        ([SCAN, "for $each$, "], [SCAN, "Now, for $each$, "]),
        ([HASH, ANTI], [HASH]),
        ([HASH], [HASH, ANTI]),
        ([HASH, ANTI], [ANTI, HASH]),
        ([SCAN], []),
    ],
)
def test_the_verifier_refuses(phrases, said):
    assert not is_admitted(phrases, said)


def test_a_model_from_the_first_release_still_works(db):
    """The file is a tiny model of two phrases. Never remake it."""
    db.execute("SELECT lantern.pool($$UPDATE pg SET desc = 'skim $R1$' WHERE name = 'seqscan'$$)")
    installing.install(db.connection, Path(__file__).with_name("format-1.model").read_bytes())
    told = {db.explain("NARRATE neural, COSTS off", "TABLE pg_am")[2] for _ in range(2)}
    assert told == {"1. Leaf through pg_am.", "1. Skim pg_am."}


def test_a_mended_phrase_keeps_its_wordings(monkeypatch):
    def wordings():
        shipped.cache_clear()
        wording_of.cache_clear()
        phrasebook_for.cache_clear()
        plan = "Seq Scan on t  (cost=0.00..1.00 rows=5 width=4)\n  Filter: (a = 1)\n"
        return [it.steps[0] for it in saved.narrate(plan * 12, Options("neural"))]

    before = wordings()
    with monkeypatch.context() as patched:
        patched.setitem(PHRASES, "scan.filter", ", keeping just rows where %(cond)s")
        after = wordings()
    wordings()
    assert {it.wording for it in after} == {"neural"}
    assert [it.text.replace("just rows", "rows") for it in after] == [it.text for it in before]
    assert any("keeping just rows" in it.text for it in after)
