"""The extraction of a hybrid query, which PostgreSQL runs as a window function."""

import re
from typing import Final

from lantern.narration.quoting import without_implicit_casts
from lantern.narration.sentence import Sentence
from lantern.plan.expression import Call, Column, Literal, Phrase, array_elements
from lantern.plan.expression_parser import parse
from lantern.plan.tree import Node

_FUNCTIONS: Final = {"lantern.hybrid_join": "hybrid.join", "lantern.hybrid_union": "hybrid.union"}
_ARGUMENTS: Final = 4
# The attributes' names, above a row of their types.
_FIRST_ROW: Final = re.compile(r"""^'\{(\{(?:"(?:[^"\\]|\\.)*"|[^"}])*\}).*""", re.DOTALL)


def extractions(node: Node) -> list[Call]:
    if node.node_type != "WindowAgg":
        return []
    outputs = [parse(it) for it in node.output if it.startswith("lantern.hybrid_")]
    calls = [it.parts[0] for it in outputs if isinstance(it, Phrase)]
    return [
        call
        for call in calls
        if isinstance(call, Call) and call.name in _FUNCTIONS and len(call.arguments) == _ARGUMENTS
    ]


def title_key(calls: list[Call]) -> str:
    return _FUNCTIONS[calls[0].name]


def tell(node: Node, calls: list[Call], s: Sentence) -> None:
    readings = s.phrases.series([_reading(call, s) for call in calls])
    s.add("hybrid.extract", each=s.sole_input(node)["each1"], readings=readings)
    s.title = s.phrases[title_key(calls)]


def _reading(call: Call, s: Sentence) -> str:
    model, document, _, wanted = call.arguments
    value = s.telling.quoter.value
    attributes = None
    if isinstance(wanted, Literal):
        attributes = array_elements(Literal(_FIRST_ROW.sub(r"'\1'", wanted.text), wanted.type))
    # Above a UNION, EXPLAIN names a column by its first input, which has no documents.
    is_named = isinstance(without_implicit_casts(document), Column)
    return s.phrases.say(
        "hybrid.reading" if is_named else "hybrid.any_document",
        attributes=s.phrases.series([s.names.quote(it.value) for it in attributes or []])
        or value(wanted),
        document=value(document),
        model=value(model),
    )
