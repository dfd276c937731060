"""The services behind lantern.extract() and lantern.hybrid().

Each asks for patience before it imports its libraries, which a short lantern.timeout could not
wait for.
"""

from hashlib import blake2b
from typing import TYPE_CHECKING, NamedTuple
from weakref import WeakKeyDictionary

import msgspec
from msgspec import Raw, Struct

from lantern.database.backend import Backend
from lantern.errors import LanternError
from lantern.extras import Extras
from lantern.extras.hybrid.record import KIND, Record, choose, excerpt, quoted_list
from lantern.extras.hybrid.values import NUMBER_TYPES, read
from lantern.extras.store import require_libraries
from lantern.render.wrapping import visible

if TYPE_CHECKING:
    from lantern.extras.hybrid.extractor import Answer, Document

LONGEST_DOCUMENT = 2**20  # Characters.
_ANSWERS_KEPT = 10_000

# A join can bring one document many times. Its answers last until the connection's next query.
_recent: "WeakKeyDictionary[Backend, dict[bytes, dict[str, Answer]]]" = WeakKeyDictionary()


class _Extraction(Struct):
    model: str | None
    documents: list[tuple[str | None, Raw]]
    continues: bool = False  # It is a later batch of the same query.
    checks: bool = False  # It comes from extension/hybrid.c, which goes through each row's _Checks.
    # The attributes that a query uses, and their types. A view made by 0.1.0 has only the names.
    wanted: list[str | list[str]] | None = None


class _Check(NamedTuple):
    """Only the backend knows what a type's input function accepts."""

    type: str
    literal: str | None  # None if it is unreadable already.
    instead: dict[str, None]  # To put into the answer if it is unreadable.
    detail: str  # To tell the user then.


def extract(backend: Backend, extras: Extras, request: bytes) -> list[object]:
    backend.keep_waiting()
    require_libraries()
    from lantern.extras.hybrid.extractor import Extractor

    asked = msgspec.json.decode(request, type=_Extraction)
    if asked.model is None:
        raise LanternError("the model's name cannot be null", sqlstate="22004")
    stored = choose(extras.models.listing(KIND), asked.model)
    extractor = extras.models.load(stored.hash, Extractor)
    types = _types(asked, extractor.record)
    recent = _recent.get(backend, {})
    if not asked.continues or len(recent) > _ANSWERS_KEPT:
        recent = _recent[backend] = {}
    keys = [
        blake2b(msgspec.json.encode([stored.hash, types, it])).digest() for it in asked.documents
    ]
    new = {
        key: _document(text, known, stored.name, extractor.record)
        for key, (text, known) in zip(keys, asked.documents, strict=True)
        if key not in recent
    }
    found = extractor.extract([*new.values()], backend.keep_waiting, types)
    recent.update(zip(new, found, strict=True))
    if not asked.checks:
        return [recent[key] for key in keys]
    return [
        _typed(recent[key], text or "", types, extractor.record)
        for key, (text, _) in zip(keys, asked.documents, strict=True)
    ]


def _types(asked: _Extraction, record: Record) -> dict[str, str]:
    """Of one answer, by attribute. One that is left out stays as its text spells it."""
    if record.types and not asked.checks:
        raise LanternError(
            f'text model "{asked.model}" needs a newer version of the extension',
            sqlstate="55000",
            hint="Run ALTER EXTENSION lantern UPDATE.",
        )
    types = record.types
    match asked.wanted:
        case [list(names), list(given)]:
            types = dict(zip(names, given, strict=True))
        case list(names):
            types = {it: type for it, type in types.items() if it in names}
    return {
        it: type.removesuffix("[]") if it in record.several else type for it, type in types.items()
    }


def _typed(
    spans: "dict[str, Answer]", text: str, types: dict[str, str], record: Record
) -> list[object]:
    """A row of the reply: the answer, and then its checks."""
    answer: dict[str, object] = dict(spans)
    checks = []
    for attribute, type in types.items():
        if type == "text" or not (found := spans.get(attribute)):
            continue
        values: list[object] = []
        for span in [found] if isinstance(found, str) else found:
            literal = read(span, type, record.conventions.get(attribute, ()))
            values.append(Raw(literal) if literal and type in NUMBER_TYPES else literal)
            detail = (
                f'Attribute "{attribute}" is {excerpt(span)} in the document {excerpt(text)},'
                f" which is not clearly a value of type {type}."
            )
            checks.append(_Check(type, literal, {attribute: None}, visible(detail)))
        answer[attribute] = values[0] if isinstance(found, str) else values
    return [answer, *checks]


def hybrid(backend: Backend, extras: Extras, request: bytes) -> dict[str, str | None]:
    backend.keep_waiting()
    from lantern.extras.hybrid.binding import Scope
    from lantern.extras.hybrid.rewriting import rewrite

    def describe(query: str) -> list[tuple[str, str]]:
        answer = backend.ask("columns", query)
        return msgspec.json.decode(answer, type=list[tuple[str, str]])

    query, model, column = msgspec.json.decode(request, type=list[str | None])
    if query is None:
        raise LanternError("the query cannot be null", sqlstate="22004")
    scope = Scope(describe, extras.models.listing(KIND), model, column)
    sql = rewrite(query, scope)
    attributes = " ".join(about.described(name) for name, about in scope.used.items())
    return {"sql": sql, "attributes": attributes or None}


def _document(text: str | None, known: Raw, model: str, record: Record) -> "Document":
    if text and len(text) > LONGEST_DOCUMENT:
        message = f"a document cannot be longer than {LONGEST_DOCUMENT:,} characters"
        raise LanternError(message, sqlstate="54000")
    try:
        cells = msgspec.json.decode(known, type=dict[str, Raw] | None) or {}
    except msgspec.ValidationError:
        raise LanternError("the known cells must be a JSON object") from None
    existing = (*record.attributes, *record.context)
    for name in cells.keys() - existing:
        raise LanternError(
            f'text model "{model}" has no attribute "{name}"',
            sqlstate="42703",
            hint=f"It has {quoted_list(existing)}.",
        )
    return text, {name: written for name, cell in cells.items() if (written := _written(cell))}


def _written(cell: Raw) -> str:
    """As the examples' cells were: numbers with their own digits, and lists with commas."""
    content = bytes(cell).decode()
    if content.startswith("["):
        return ", ".join(filter(None, map(_written, msgspec.json.decode(cell, type=list[Raw]))))
    if content.startswith('"'):
        return msgspec.json.decode(cell, type=str).strip()
    return "" if content == "null" else content
