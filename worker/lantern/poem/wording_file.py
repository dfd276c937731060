"""The YAML file that carries a database's edits. Every release reads every earlier format."""

from collections.abc import Iterable
from typing import Any, Literal

import msgspec
import yaml
from msgspec import UNSET, Struct, UnsetType

from lantern.errors import LanternError
from lantern.poem.pool.syntax import LIMIT_EXCEEDED, did_you_mean

FORMAT = 1
MAX_BYTES = 2_000_000
MAX_NESTING = 10

_HEADING = '# Wording for Lantern. "lantern pool import FILE" loads it.\n'


class Edit(Struct, omit_defaults=True, forbid_unknown_fields=True):
    """One operator's edits. An attribute that is left out is left alone; null takes it away."""

    kind: Literal["changed", "created", "dropped"] = "changed"
    alias: str | UnsetType | None = UNSET
    type: Literal["unary", "binary"] | UnsetType = UNSET
    defn: str | UnsetType | None = UNSET
    desc: list[str] | str | UnsetType = UNSET
    cond: bool | UnsetType = UNSET
    target: list[str] | str | UnsetType | None = UNSET


Wording = dict[str, dict[str, Edit]]  # By source and name.


class _Document(Struct, forbid_unknown_fields=True):
    format: int
    sources: dict[str, dict[str, Any]]


def write(wording: Wording) -> str:
    document = msgspec.to_builtins(_Document(FORMAT, wording))
    return _HEADING + yaml.dump(document, None, _Dumper, allow_unicode=True, sort_keys=False)


class _Dumper(yaml.SafeDumper):
    """Outside double quotes, PyYAML writes some line breaks in a way that reads back as spaces."""

    def represent_scalar(self, tag: str, value: str, style: str | None = None) -> yaml.ScalarNode:
        return super().represent_scalar(tag, value, style if value.isprintable() else '"')


def read(content: bytes) -> Wording:
    document = _load(content)
    if not isinstance(document, dict) or "format" not in document:
        hint = f'It should start with "format: {FORMAT}", as "lantern pool export" writes it.'
        raise LanternError("not a file of Lantern's wording", hint=hint)
    if document["format"] not in (FORMAT, str(FORMAT)):
        message = f"the file has format {document['format']!r}, and this Lantern reads {FORMAT}"
        raise LanternError(message, sqlstate="0A000", hint="A later release may read it.")
    try:
        sources = msgspec.convert(document, _Document, strict=False).sources
    except msgspec.ValidationError as error:
        raise LanternError("the file is not laid out as an export is", detail=str(error)) from None
    return {
        source: {name: _edit(f"{source}.{name}", it) for name, it in operators.items()}
        for source, operators in sources.items()
    }


def _edit(where: str, entry: Any) -> Edit:
    try:
        edit = msgspec.convert(entry, Edit, strict=False)
    except msgspec.ValidationError as error:
        fields = Edit.__struct_fields__
        strange = (
            [str(key) for key in entry if key not in fields] if isinstance(entry, dict) else []
        )
        hint = did_you_mean(strange[0], fields) if strange else ""
        raise LanternError(f"invalid entry for {where}", detail=str(error), hint=hint) from None
    if edit.kind == "dropped" and edit != Edit("dropped"):
        raise LanternError(f"{where} is dropped, so it cannot have attributes")
    return edit


def _load(content: bytes) -> Any:
    if len(content) > MAX_BYTES:
        raise _too_large()
    try:
        _check_size(yaml.parse(content, _Loader))
        return yaml.load(content, _Loader)
    except (yaml.YAMLError, ValueError) as error:
        raise LanternError("the file is not valid YAML", detail=str(error)) from None


def _too_large() -> LanternError:
    message = f"a wording file cannot exceed {MAX_BYTES:,} bytes, with its aliases written out"
    return LanternError(message, sqlstate=LIMIT_EXCEEDED)


def _check_size(events: Iterable[yaml.Event]) -> None:
    """Before anything is built: a few aliases can stand for gigabytes, or for themselves."""
    size = 0
    anchored: dict[str | None, int] = {}
    starts: list[tuple[str | None, int]] = []
    for event in events:
        if isinstance(event, yaml.CollectionStartEvent):
            starts.append((event.anchor, size))
            anchored[event.anchor] = MAX_BYTES + 1
            size += 1
        elif isinstance(event, yaml.CollectionEndEvent):
            anchor, start = starts.pop()
            anchored[anchor] = size - start
        elif isinstance(event, yaml.ScalarEvent):
            anchored[event.anchor] = len(event.value) + 1
            size += anchored[event.anchor]
        elif isinstance(event, yaml.AliasEvent):
            size += anchored.get(event.anchor, 0)
        if size > MAX_BYTES:
            raise _too_large()
        if len(starts) > MAX_NESTING:
            message = f"a wording file cannot nest more than {MAX_NESTING} deep"
            raise LanternError(message, sqlstate=LIMIT_EXCEEDED)


class _Loader(yaml.SafeLoader):
    """PyYAML would keep the last of two equal keys, and lose the other's wording."""

    def compose_mapping_node(self, anchor: Any) -> yaml.MappingNode:
        node = super().compose_mapping_node(anchor)
        seen = set()
        for key, _ in node.value:
            if isinstance(key, yaml.ScalarNode):
                if key.value in seen:
                    raise yaml.YAMLError(f'line {key.start_mark.line + 1} repeats "{key.value}"')
                seen.add(key.value)
        return node
