"""Training QEP2Seq, on networks and lexicons that are small enough to be quick."""

import gzip
import random
from pathlib import Path

import numpy as np
import pytest
import torch
import transformers
from msgspec.structs import replace

from lantern.errors import LanternError
from lantern.extras.neural.lexicon import BREAK, DECODER, ENCODER, PAD, START, Lexicon, Record
from lantern.extras.neural.search import search
from lantern.extras.onnx import Graph
from lantern_training.wording import trainer
from lantern_training.wording.config import Embedding, read_config
from lantern_training.wording.embeddings import word_vectors
from lantern_training.wording.network import Network, graphs
from lantern_training.wording.queries import QueryMaker
from lantern_training.wording.schema import read_schema
from lantern_training.wording.vector_files import read_vectors
from support.command import lantern

LEXICON = Lexicon(Record({"a": ["read %(R1)s", "Scan all"], "b": ["sort the rows"]}, [], 2, 4))
TABLES = """
    CREATE TABLE "Own ers" (id int PRIMARY KEY, "it's" text, born date, picture bytea);
    CREATE TABLE pets (tag int, owner int REFERENCES "Own ers", tame boolean, note json);
    INSERT INTO "Own ers" SELECT g, 'O''Neil 5%' || g, date '2020-01-01' + g
        FROM generate_series(1, 50) g;
    INSERT INTO pets SELECT g, g % 50 + 1, g % 2 = 0 FROM generate_series(1, 500) g;
    ANALYZE"""
TINY = """
random_queries: 40
variants: 2
cells: 64
embedding: {size: 32}
batches: 50
schedule: {epochs: 6, learning_rate: 2e-2}
"""


@pytest.mark.parametrize("share_weights", [False, True])
@torch.no_grad()
def test_torch_and_onnx_runtime_agree(share_weights):
    torch.manual_seed(0)
    config = replace(read_config(None), cells=16, share_weights=share_weights)
    network = Network(LEXICON, torch.randn(len(LEXICON.words), 8), config)
    assert (network.encoder is network.decoder) == share_weights
    source = np.array([LEXICON.source("aba", 0), [*LEXICON.source("bb", 1), PAD]])
    target = np.array([LEXICON.target("aba", 0)[:8], LEXICON.target("bb", 1)])
    expected = network(torch.tensor(source), torch.tensor(target)).log_softmax(-1).topk(4)

    encoder, decoder = (Graph(graphs(network)[name]) for name in (ENCODER, DECODER))
    memory, keys, hidden = encoder.run(source=source)
    state = {"hidden": hidden, "cell": 0 * hidden, "token": np.full(2, START)}
    for step in range(8):
        place = (target[:, :step] == BREAK).sum(1)
        scores, tokens, state["hidden"], state["cell"] = decoder.run(
            place=place, source=source, memory=memory, keys=keys, **state
        )
        state["token"] = target[:, step].copy()
        np.testing.assert_allclose(scores, expected.values[:, step], atol=1e-4)
        assert tokens.tolist() == expected.indices[:, step].tolist()


def test_the_beam_finds_what_a_greedy_search_misses():
    class Chain:
        """Token 3 is likelier than 4 at first, but only 4 is sure to be followed by the end."""

        def run(self, source, token=None, **_):
            state = np.zeros((len(source), 1))
            if token is None:
                return state, state, state
            after = {START: ([0.6, 0.4], [3, 4]), 3: ([0.5, 0.5], [BREAK, 3])}
            odds, tokens = zip(
                *(after.get(it, ([1, 1e-9], [BREAK, 3])) for it in token), strict=True
            )
            return np.log(odds), np.array(tokens), state, state

    assert search(Chain(), Chain(), [[3, 5], [3, 5, 5]])[0] == (4, BREAK)


def test_random_queries_are_valid_and_of_many_kinds(db):
    db.execute(TABLES)
    maker = QueryMaker(read_schema(db.cursor), random.Random(0))
    queries = [maker.query() for _ in range(150)]
    plans = "\n".join(line for query in queries for line in db.column(f"EXPLAIN {query}"))
    for sign in ("Join", "Group Key", "Sort Key", "SubPlan", "WindowAgg", "Limit", "O''Neil"):
        assert sign in plans


def test_a_users_queries_are_planned_and_never_run(db, tmp_path):
    db.execute(TABLES)
    (tmp_path / "a.sql").write_text("TABLE pets; COMMIT; DROP TABLE pets;\nTABLE nowhere")
    (tmp_path / "b.sql").write_text("-- all\r\nDELETE FROM pets;\r\n", "utf-16")
    (config := tmp_path / "config.yaml").write_text("random_queries: 0")
    options = ["--queries", str(tmp_path), "--config", str(config), "-d", db.dsn]
    output = lantern("train", "--score", *options).output
    assert 'a.sql:2: relation "nowhere" does not exist' in output
    assert "3 distinct acts" in output
    assert db.value("SELECT count(*) FROM pets") == 500


def test_a_user_retrains_on_their_own_wording(db, tmp_path, monkeypatch):
    # With a few phrases in place of hundreds, the training takes seconds.
    monkeypatch.chdir(tmp_path)
    Path("few.yaml").write_text("': $estimate$.': ['. Expect $estimate$.']")
    monkeypatch.setattr(trainer, "BUILTIN_GRAMMAR", Path("few.yaml"))
    monkeypatch.setattr(trainer, "builtin_phrases", list)
    monkeypatch.setattr(QueryMaker, "query", lambda self: "SELECT * FROM pets ORDER BY 1")
    Path("mine.yaml").write_text("skim $R1$: [leaf through $R1$]")
    Path("tiny.yaml").write_text(TINY + "grammars: [mine.yaml]")
    db.execute(TABLES)
    db.execute("SELECT lantern.pool($$UPDATE pg SET desc = 'skim $R1$' WHERE name = 'seqscan'$$)")

    def train(*options):
        return lantern("train", "-d", db.dsn, "--config", "tiny.yaml", *options)

    assert "Installed" in train("--plot", "loss.png").output
    assert Path("loss.png").exists()
    told = {db.explain("NARRATE neural", "TABLE pets")[2] for _ in range(4)}
    assert told == {"1. Leaf through pets. The result is about 500 rows.", told_by_rule(db)}
    assert "100.00% of outputs verified" in train("--score").output

    installed = db.value("SELECT hash FROM lantern.models")
    Path("tiny.yaml").write_text(TINY.replace("batches: 50", "batches: 1"))
    assert "not installed" in train().output
    assert db.value("SELECT hash FROM lantern.models") == installed


def told_by_rule(db):
    return db.explain("NARRATE rule", "TABLE pets")[2]


@pytest.mark.parametrize("text", ["cell: 3", "cells: 0", "embedding: {kind: elmo}", "- 1", "a: ["])
def test_a_faulty_configuration_is_named(tmp_path, text):
    (path := tmp_path / "mine.yaml").write_text(text)
    with pytest.raises(LanternError, match=r"mine\.yaml"):
        read_config(path)


VECTOR_FILES = {
    "glove.txt": b"\xef\xbb\xbfread 1 2\r\nat home 0 0\r\nscan 3 4\r\n",
    "word2vec.vec": b"2 2\nread 1.0 2.0 \nscan 3e0 4 \n\n",
    "word2vec.bin": b"2 2\nread %b\nscan %b" % (*map(bytes, np.float32([[1, 2], [3, 4]])),),
}


@pytest.mark.parametrize("name", VECTOR_FILES)
@pytest.mark.parametrize("suffix", ["", ".gz"])
def test_vector_files_are_read(tmp_path, name, suffix):
    content = VECTOR_FILES[name]
    (path := tmp_path / (name + suffix)).write_bytes(gzip.compress(content) if suffix else content)
    found = read_vectors(path, {"read", "Scan", "at", "2"})
    assert {word: it.tolist() for word, it in found.items()} == {"read": [1, 2], "Scan": [3, 4]}


@pytest.mark.parametrize("name", VECTOR_FILES)
def test_a_damaged_vector_file_gives_a_message_or_vectors(tmp_path, name):
    rng, refused = random.Random(0), 0
    for _ in range(300):
        content = bytearray(VECTOR_FILES[name])
        content[rng.randrange(len(content))] = rng.choice(b" \n9x\xff-")
        (tmp_path / name).write_bytes(content)
        try:
            found = read_vectors(tmp_path / name, {"read", "scan"})
        except LanternError:
            refused += 1
        else:
            assert all(vector.isfinite().all() for vector in found.values())
    assert refused


def test_each_kind_of_embedding_gives_every_word_a_vector(tmp_path):
    (tmp_path / "glove.txt").write_bytes(VECTOR_FILES["glove.txt"])
    tokens = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", "read", "sort", "row", "##s"]
    transformers.BertTokenizer({it: n for n, it in enumerate(tokens)}).save_pretrained(tmp_path)
    tiny = transformers.BertConfig(
        vocab_size=9, hidden_size=12, num_hidden_layers=1, intermediate_size=4
    )
    transformers.BertModel(tiny).save_pretrained(tmp_path)
    sources = {"random": "", "self": "", "file": tmp_path / "glove.txt", "encoder": tmp_path}
    shapes = [word_vectors(LEXICON, Embedding(k, str(it), 5)).shape for k, it in sources.items()]
    assert shapes == [(len(LEXICON.words), size) for size in (5, 5, 2, 12)]
