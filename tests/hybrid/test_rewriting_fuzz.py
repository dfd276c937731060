"""Mangled queries are rewritten or refused; the rewriter itself never fails."""

import random
from contextlib import suppress

from lantern.database.tokens import read, spell
from lantern.errors import LanternError
from lantern.extras.hybrid.binding import Scope
from lantern.extras.hybrid.rewriting import is_hybrid, rewrite
from lantern.extras.store import Stored

MODELS = [Stored("r", "", 0, {"text": "body", "attributes": ["cause"], "context": ["id"]})]
SEEDS = [
    "WITH w AS ( SELECT 1 ) SELECT * , r . cause FROM i LEFT HYBRID JOIN r ON r . id = i . id , c"
    " JOIN LATERAL f ( r . cause ) AS l ( x ) USING ( id ) WHERE id BETWEEN 1 AND 2 AND cause"
    " ORDER BY i . id LIMIT 1",
    "SELECT cause FROM i HYBRID UNION r WHERE id"
    " HYBRID UNION ALL ( SELECT cause FROM r ) ORDER BY 1",
    "SELECT ( SELECT r FROM c HYBRID JOIN ( TABLE r ) r USING ( cause ) ) FROM s . t",
]
ODD = "; ' \" $$ -- /* */ [ ] é NATURAL FULL ONLY 1e5 E'\\'' ()"
WORDS = " ".join([*SEEDS, ODD]).split()


def scope():
    return Scope(lambda query: [("id", "integer"), ("body", "text"), ("cause", "text")], MODELS)


def test_mangled_queries():
    rng, rewritten = random.Random(0), 0
    for _ in range(3000):
        words = rng.choice(SEEDS).split()
        for _ in range(rng.randrange(4)):
            place = rng.randrange(len(words))
            words[place : place + rng.randrange(3)] = rng.choices(WORDS, k=rng.randrange(3))
        query = " ".join(words)
        is_hybrid(query)
        with suppress(LanternError):
            rewrite(query, scope())
            rewritten += 1
    assert rewritten > 500


def test_tokens_keep_their_spelling():
    query = (
        "SELECT 1e5, 1.e-2, .5, 0x1F, 1_000, a#>>'{b}', x<->y, $1, $$a;b$$, $t$ $$ $t$, U&'\\0041',"
        " B'01', e'\\\\', 'a'\n'b', \"a\"\"b\", a[1:2], a::int[],"
        " /* x /* y */ ) */ N'é', ~~* -- (\n 1"
    )
    assert spell(read(query)) == query
