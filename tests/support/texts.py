"""Text models that need no training, and so answer alike on every machine."""

import json
import string

from scripts.commands import CHECKOUT

# Frozen as 0.1.0 reads it: `word_list_model` with the words of demo/incidents.sql.
FORMAT_1 = CHECKOUT / "tests" / "hybrid" / "format-1.text.model"
DOCUMENT = "A full disk took billing down for 25 minutes."
ANSWER = {"service": "billing", "cause": "full disk", "downtime": "25 minutes"}


def install_text_model(session, name="reports", relation=None):
    """Then lantern.extract(name, DOCUMENT) gives ANSWER. A `relation` needs no certain columns."""
    install(session, name, FORMAT_1.read_bytes(), {"attributes": list(ANSWER)}, relation)


def install(session, name, content, about, relation=None):
    statement = "SELECT lantern.install_model('text', %s, %s, %s::regclass, about => %s)"
    session.execute(statement, name, content, relation, json.dumps({"text": "body", **about}))


def word_list_model(words, **record):
    """A model's file. Each attribute's answers are the runs of its `words`; "0" is any digits."""
    from tokenizers import Tokenizer, models, normalizers, pre_tokenizers

    from lantern.extras.bundle import pack

    digits = [*string.digits, *(f"##{digit}" for digit in string.digits)]
    lists = {
        attribute: [it for word in listed.split() for it in (digits if word == "0" else [word])]
        for attribute, listed in words.items()
    }
    tokens = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *lists]
    tokens = list(dict.fromkeys(tokens + [token for listed in lists.values() for token in listed]))
    ids = {token: i for i, token in enumerate(tokens)}
    tokenizer = Tokenizer(models.WordPiece(ids, unk_token="[UNK]"))
    tokenizer.normalizer = normalizers.BertNormalizer()
    tokenizer.pre_tokenizer = pre_tokenizers.BertPreTokenizer()
    marks = {"padding": 0, "start": 2, "separator": 3, "mask": 4}
    usual = {"context": [], "several": [], "endings": {}, "marks": marks, "window": 48, "cell": 12}
    parts = {"tagger.onnx": _graph(tokens, lists), "tokenizer.json": tokenizer.to_str().encode()}
    return pack("text", {"attributes": list(words), **usual, **record}, parts)


def _graph(tokens, lists):
    """A cell's heading picks the list in which each token is looked up."""
    import numpy as np
    from onnx import numpy_helper, parser

    model = parser.parse_model("""
        <ir_version: 8, opset_import: ["": 17]>
        tagger (int64[P, T] ids, int64[P, T] parts, float[P, C, T] cells)
            => (float[P, C, T, 3] scores) {
            named = Gather(headings, ids)
            asked = MatMul(cells, named)
            tagged = Gather(tags, ids)
            scores = Einsum <equation = "pca,ptak->pctk"> (asked, tagged)
        }""")
    headings = [[token == attribute for attribute in lists] for token in tokens]
    tags = [[(0, 1, 2) if token in it else (99, 0, 0) for it in lists.values()] for token in tokens]
    for name, table in {"headings": headings, "tags": tags}.items():
        model.graph.initializer.append(numpy_helper.from_array(np.array(table, np.float32), name))
    return model.SerializeToString()
