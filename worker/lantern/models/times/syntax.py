"""A statement's text as counts, after Wang et al.'s features of questions.

SQL's token kinds stand in for parts of speech, and its syntax tree for the dependency tree. Every
literal is read as the same word, so nothing of it, not even its length, reaches a model.
"""

import logging
from collections import Counter
from collections.abc import Iterator, Mapping
from math import log2

from msgspec import Struct
from sqlglot import exp
from sqlglot.dialects.postgres import Postgres
from sqlglot.errors import SqlglotError
from sqlglot.tokenizer_core import Token, TokenType

from lantern.models.times.traits import hashed, table_trait

_LONGEST_TEXT = 100_000
_LONGEST_WORD = 16
_LITERAL_WORD = "?"
_POSTGRES = Postgres()

logging.getLogger("sqlglot").setLevel(logging.ERROR)  # It warns of each statement that it skips.


class Reading(Struct):
    kind: str  # Select, Update and so on.
    words: list[int]  # Hashed.
    counts: Counter[str]

    def features(self, corpus: Mapping[int, float]) -> dict[str, float]:
        """`corpus` gives each word's probability."""
        chances = [corpus[word] for word in self.words if word in corpus]
        return {**self.counts, "entropy": -sum(chance * log2(chance) for chance in chances)}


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
