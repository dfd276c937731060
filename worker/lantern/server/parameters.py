"""For lantern.findings(): a statement with values in place of its parameters."""

import msgspec
from msgspec import Struct

from lantern.advice.parameters import Binder
from lantern.database.backend import Backend
from lantern.database.catalog import Catalog
from lantern.database.placeholders import filled, placeholders
from lantern.database.planner import Refused, decode_answer, made_up_write
from lantern.database.script import tokens, without_explain
from lantern.extras import Extras
from lantern.narration.parameters import values_told

_WRITES = frozenset({"insert", "update", "delete", "merge", "into", "create"})


class _Request(Struct):
    query: str
    run: bool


def bind(backend: Backend, extras: Extras, request: bytes) -> list[dict[str, str | None]]:
    """One statement for each choice of values, with a note that tells them."""
    asked = msgspec.json.decode(request, type=_Request)
    if not backend.replans or not placeholders(asked.query):
        return [{}]
    if asked.run and not _WRITES.isdisjoint(tokens(asked.query)):
        raise made_up_write()

    def types_of(text: str) -> list[str] | Refused:
        answer: list[str] | Refused = _decode_types(backend.ask("parameter types", text))
        return answer

    binder = Binder(
        types_of,
        lambda trial: decode_answer(backend.ask("replan", msgspec.json.encode(trial).decode())),
        Catalog(backend.ask),
    )
    binding = binder.bind(without_explain(asked.query), {})
    return [
        {"statement": filled(binding.text, it), "note": values_told(binding.drawn, it, place > 0)}
        for place, it in enumerate(binding.choices)
    ]


_decode_types = msgspec.json.Decoder(list[str] | Refused).decode
