"""The sources that one level of a statement reads, and which of them an attribute belongs to."""

from __future__ import annotations

from collections.abc import Iterator

from msgspec import Struct

from lantern.poem.pool.mistakes import Mistake, did_you_mean, one_of, shortened
from lantern.poem.pool.names import LISTS, attribute_named
from lantern.poem.pool.syntax import Attribute, Name
from lantern.poem.store import operator_name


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
