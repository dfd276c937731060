"""Predicts a statement's execution time from its text alone, by support vector regression.

The features follow Wang et al.'s of questions. SQL's token kinds stand in for parts of speech, and
its syntax tree for the dependency tree. Every literal is read as the same word, so nothing of it,
not even its length, reaches a model.
"""

import logging
import math
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray
from sqlglot import exp
from sqlglot.dialects.postgres import Postgres
from sqlglot.errors import SqlglotError
from sqlglot.tokenizer_core import Token, TokenType

from lantern.extras.bundle import Bundle
from lantern.extras.onnx import Graph
from lantern.extras.runtime import TEXT_KIND
from lantern.extras.runtime.work import hashed, table_trait

_LONGEST_TEXT = 100_000
_LONGEST_WORD = 16
_LITERAL_WORD = "?"
_POSTGRES = Postgres()

GRAPH = "regression.onnx"

logging.getLogger("sqlglot").setLevel(logging.ERROR)  # It warns of each statement that it skips.


class Reading(Struct):
    kind: str  # Select, Update and so on.
    words: list[int]  # Hashed.
    counts: Counter[str]

    def features(self, corpus: Mapping[int, float]) -> dict[str, float]:
        """`corpus` gives each word's probability."""
        chances = [corpus[word] for word in self.words if word in corpus]
        return {**self.counts, "entropy": -sum(chance * math.log2(chance) for chance in chances)}


def read(text: str) -> Reading | None:
    """None unless it is one statement that can be parsed."""
    if len(text) > _LONGEST_TEXT:
        return None
    try:
        tokens = _POSTGRES.tokenize(text)
        trees = _POSTGRES.parser().parse(tokens, text)
    except (SqlglotError, RecursionError):
        return None
    statements = [it for it in trees if it and not isinstance(it, exp.Semicolon)]
    if len(statements) != 1 or not isinstance(statements[0], exp.Query | exp.DML):
        return None
    tokens = [token for token in tokens if token.token_type is not TokenType.SEMICOLON]
    words = list(map(_word, tokens))
    counts = Counter(name for pair in zip(tokens, words, strict=True) for name in _lexical(*pair))
    _count_relations(statements[0], counts)
    kind = "Select" if isinstance(statements[0], exp.Query) else type(statements[0]).__name__
    return Reading(kind, [hashed(word.lower()) for word in words], counts)


def is_triple(feature: str) -> bool:
    return feature.startswith("triple ")


def _is_literal(token: Token) -> bool:
    kind = token.token_type
    return kind in (TokenType.NUMBER, TokenType.TRUE, TokenType.FALSE) or "STRING" in kind.name


def _word(token: Token) -> str:
    return _LITERAL_WORD if _is_literal(token) else token.text


def _lexical(token: Token, word: str) -> Iterator[str]:
    yield "words"
    yield f"length {min(len(word), _LONGEST_WORD)}"
    yield "token literal" if _is_literal(token) else f"token {token.token_type.name}"
    if word.isupper():
        yield "upper case"
    if "_" in word:  # SQL's hyphen.
        yield "compound"
    if word.isalpha() and token.token_type not in (TokenType.VAR, TokenType.IDENTIFIER):
        yield "stop word"


def _count_relations(root: exp.Expr, counts: Counter[str]) -> None:
    level = [root]
    while level:
        counts["height"] += 1
        pairs = [(parent, child) for parent in level for child in parent.iter_expressions()]
        for parent, child in pairs:
            counts[f"relation {child.arg_key}"] += 1
            counts[f"triple {parent.key} {child.arg_key} {child.key}"] += 1
            if isinstance(child, exp.Table):  # Unlike a question's nouns, tables decide the time.
                counts[f"table {table_trait(child.name.lower())}"] += 1
        level = [child for _, child in pairs]


class Record(Struct):
    features: list[str]
    corpus: dict[int, float]  # Each word's probability, by its hash.
    kinds: list[str]  # Of the statements that it learned from.


def vectors(
    readings: Sequence[Reading], features: Sequence[str], corpus: Mapping[int, float]
) -> NDArray[np.float32]:
    found = (reading.features(corpus) for reading in readings)
    return np.log1p(np.array([[it.get(name, 0) for name in features] for it in found], np.float32))


class TextModel:
    def __init__(self, bundle: Bundle) -> None:
        self._record = bundle.record(TEXT_KIND, Record)
        self._graph = Graph(bundle.part(GRAPH))

    def predict(self, statement: str) -> float | None:
        """Milliseconds; None for a kind of statement that it has not seen, or cannot parse."""
        reading, record = read(statement), self._record
        if reading is None or reading.kind not in record.kinds:
            return None
        (times,) = self._graph.run(features=vectors([reading], record.features, record.corpus))
        return math.exp(times[0])

    def try_out(self) -> None:
        self._graph.run(features=np.zeros((1, len(self._record.features)), np.float32))
