"""The names in a POOL statement: sources, operators and attributes, and the scope of each."""

from __future__ import annotations

from collections.abc import Iterator

from msgspec import Struct

from lantern.plan.operators import operator_name
from lantern.poem.pool.syntax import (
    UNDEFINED_OBJECT,
    Attribute,
    Mistake,
    Name,
    did_you_mean,
    one_of,
    shortened,
)
from lantern.poem.store import Store, builtin_operators, builtin_sources

ATTRIBUTES = ("source", "name", "alias", "type", "defn", "desc", "cond", "target")
# The attributes that hold several values, and their columns in the store.
LISTS = {"desc": "descriptions", "target": "targets"}

_ATTRIBUTE_SYNONYMS = {"description": "desc", "targets": "target"}  # As the views spell them.
_SOURCE_SYNONYMS = {"postgres": "pg", "postgresql": "pg", "mssql": "sqlserver"}


def attribute_named(name: Name) -> str:
    spelled = name.text.lower()
    attribute = _ATTRIBUTE_SYNONYMS.get(spelled, spelled)
    if attribute in ATTRIBUTES:
        return attribute
    raise Mistake(
        f'attribute "{shortened(name.text)}" does not exist',
        name.at,
        "42703",
        detail=one_of(ATTRIBUTES),
        hint=did_you_mean(spelled, ATTRIBUTES, 0.7) or "If it is a value, put it in single quotes.",
    )


def source_key(spelling: str) -> str:
    key = operator_name(spelling)
    return _SOURCE_SYNONYMS.get(key, key)


class Names:
    """The names that one store knows."""

    def __init__(self, store: Store) -> None:
        self.store = store

    def source(self, name: Name) -> str:
        key, known = source_key(name.text), self.store.sources()
        if key in known:
            return key
        message = f'source "{shortened(name.text)}" does not exist'
        hint = did_you_mean(key, known)
        raise Mistake(message, name.at, UNDEFINED_OBJECT, detail=one_of(known), hint=hint)

    def key(self, source: str, spelling: str) -> str:
        """The operator need not exist. "Nested loop join" is the operator nestedloop."""
        key = operator_name(spelling)
        known = builtin_operators(source) | self.store.operators(source)
        stem = key.removesuffix("join")
        return stem if key not in known and stem in known and known[stem].type == "binary" else key

    def exists(self, source: str, key: str) -> bool:
        return key in self.store.operators(source)

    def operator(self, source: str, name: Name) -> str:
        """The key of an operator that exists."""
        key = self.key(source, name.text)
        if not self.exists(source, key):
            raise self.missing(source, name)
        return key

    def operator_even_if_dropped(self, source: str, name: Name) -> str:
        key = self.key(source, name.text)
        return key if key in builtin_operators(source) else self.operator(source, name)

    def missing(self, source: str, name: Name) -> Mistake:
        return Mistake(
            f'operator "{shortened(name.text)}" does not exist in {source}',
            name.at,
            UNDEFINED_OBJECT,
            detail=f"Expected an operator of {source}.",
            hint=self._remedy(source, self.key(source, name.text)),
        )

    def _remedy(self, source: str, key: str) -> str:
        if key in builtin_operators(source):
            return f"It was dropped. RESET POPERATOR {key} FOR {source} brings it back."
        homes = [it for it in self.store.sources() if self.exists(it, key)]
        elsewhere = f"There is one in {homes[0]}." if homes else ""
        hint = f"{elsewhere} {self._near_match(source, key)}".strip()
        return hint or f"SELECT name FROM {source} lists the operators."

    def _near_match(self, source: str, key: str) -> str:
        known = builtin_operators(source) | self.store.operators(source)
        aliases = {operator_name(it.alias): name for name, it in known.items() if it.alias}
        return did_you_mean(key, aliases | {name: name for name in known})

    def new_operator(self, source: Name, name: Name, *, custom: bool) -> tuple[str, str]:
        """Where CREATE puts an operator. Without CUSTOM, a name that looks mistyped is refused."""
        home = source_key(source.text)
        key = self.key(home, name.text)
        if self.exists(home, key):
            message = f'operator "{key}" already exists in {home}'
            hint = "Change it with UPDATE, or DROP POPERATOR first."
            raise Mistake(message, name.at, "42710", hint=hint)
        if not custom:
            self._check_new_source(home, source)
            self._check_supported(home, key, name)
        return home, key

    def _check_new_source(self, key: str, name: Name) -> None:
        known = self.store.sources()
        if key not in known and (match := did_you_mean(key, known, 0.75)):
            hint = f"{match} If it is a new source, write CREATE CUSTOM POPERATOR."
            raise Mistake(f'source "{key}" does not exist', name.at, UNDEFINED_OBJECT, hint=hint)

    def _check_supported(self, source: str, key: str, name: Name) -> None:
        if source in builtin_sources() and key not in builtin_operators(source):
            custom = "For an extension's operator, write CREATE CUSTOM POPERATOR."
            raise Mistake(
                f'{source} has no operator called "{shortened(name.text)}"',
                name.at,
                UNDEFINED_OBJECT,
                detail=f"Expected an operator of {source}.",
                hint=f"{self._near_match(source, key)} {custom}".strip(),
            )


class Range(Struct, frozen=True):
    """One mention of a source. It has a row for each description and target of each operator."""

    alias: str  # In the SQL.
    source: str
    label: str  # In the POOL statement.
    spellings: tuple[str, ...]  # What may stand before the dot.

    def objects(self) -> str:
        return f"lantern.poem_objects AS {self.alias}"

    def spread(self, *attributes: str) -> str:
        """An empty list counts as one null, so that its operator keeps a row."""
        return ", ".join(
            f"unnest(coalesce(nullif({self.whole(it)}, '{{}}'), '{{NULL}}'))"
            f" WITH ORDINALITY AS {self.alias}_{it}(value, place)"
            for it in attributes or LISTS
        )

    def whole(self, attribute: str) -> str:
        return f"{self.alias}.{LISTS.get(attribute, attribute)}"

    def value(self, attribute: str) -> str:
        if attribute in LISTS:
            return f"{self.alias}_{attribute}.value"
        return f'{self.alias}.{attribute}::text COLLATE "default"'

    def place(self, attribute: str) -> str:
        return f"{self.alias}_{attribute}.place"


class Scope(Struct, frozen=True):
    ranges: tuple[Range, ...] = ()
    outer: Scope | None = None

    def resolve(self, attribute: Attribute) -> tuple[Range, str]:
        name = attribute_named(attribute.name)
        if attribute.table:
            return self.named(attribute.table), name
        if len(self.ranges) == 1:
            return self.ranges[0], name
        at = attribute.name.at
        if not self.ranges:
            hint = "Put a value in single quotes, or copy one with a subquery."
            raise Mistake(f'there is no operator to take "{name}" from', at, "42703", hint=hint)
        choices = one_of(f"{it.label}.{name}" for it in self.ranges)
        raise Mistake(f'attribute "{name}" is ambiguous', at, "42702", detail=choices)

    def named(self, name: Name) -> Range:
        key = operator_name(name.text)
        for candidate in self._visible():
            if key in candidate.spellings:
                return candidate
        labels = [it.label for it in self._visible()]
        raise Mistake(
            f'"{shortened(name.text)}" is not named in this statement',
            name.at,
            "42P01",
            detail=one_of(labels) if labels else "",
            hint=did_you_mean(key, labels),
        )

    def _visible(self) -> Iterator[Range]:
        yield from self.ranges
        if self.outer:
            yield from self.outer._visible()
