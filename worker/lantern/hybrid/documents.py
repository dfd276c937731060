"""The model that reads a table's documents, and what it is given."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from lantern.errors import LanternError
from lantern.hybrid.tokens import literal
from lantern.models.text.record import About, quoted

_TEXT_TYPES = ("text", "character varying", "bpchar", "citext")
_MOST_ARGUMENTS = 100  # Of any function.


@dataclass
class Documents:
    """Each piece of SQL in it is for the query that has the ordinary joins."""

    function: str  # lantern.hybrid_join or lantern.hybrid_union.
    model: str
    attributes: dict[str, str]  # With their types.
    several: Sequence[str]
    text: str
    known: str = "NULL"

    def call(self, wanted: Sequence[str]) -> str:
        rows = wanted, [self.attributes[it] for it in wanted]
        names, types = (", ".join(map(literal, row)) for row in rows)
        attributes = f"ARRAY[[{names}], [{types}]]"
        arguments = literal(self.model), f"{self.text}::pg_catalog.text", self.known, attributes
        return f"{self.function}({', '.join(arguments)})"

    def value(self, found: str, attribute: str) -> str:
        """An attribute's, from the result of that call, which holds only what the cast accepts."""
        key = literal(attribute)
        is_list = attribute in self.several
        value = f"lantern.answers({found}, {key})" if is_list else f"{found} ->> {key}"
        return f"CAST({value} AS {self.attributes[attribute]})"


def attribute_types(about: About, columns: Mapping[str, str]) -> dict[str, str]:
    """That of the column which it fills in, or else the one that it had in the examples."""
    return {
        it: columns.get(it) or about.types.get(it, "text") + "[]" * (it in about.several)
        for it in about.attributes
    }


def known_cells(cells: Mapping[str, str]) -> str:
    pairs = [f"{literal(name)}, {sql}" for name, sql in cells.items()]
    step = _MOST_ARGUMENTS // 2
    objects = [", ".join(pairs[i : i + step]) for i in range(0, len(pairs), step)]
    return " || ".join(f"pg_catalog.jsonb_build_object({it})" for it in objects) or "NULL"


def text_column(table: str, columns: Mapping[str, str], about: About, given: str | None) -> str:
    """The one that is named, or is named as in the model's examples, or the only one possible."""
    if given is not None and given not in columns:
        raise LanternError(
            f'"{table}" has no column "{given}"',
            sqlstate="42703",
            hint=f"It has {quoted(columns)}.",
        )
    if (given or about.text) in columns:
        return given or about.text
    cells = (*about.attributes, *about.context)
    types = {it: type.rpartition(".")[2] for it, type in columns.items() if it not in cells}
    texts = [it for it, type in types.items() if type in _TEXT_TYPES]
    if len(texts) != 1:
        raise LanternError(
            f'cannot tell which column of "{table}" holds its documents',
            sqlstate="42702",
            detail=f"It has {quoted(columns)}.",
            hint="Name it: text_column => 'name' in SQL, --text on the command line.",
        )
    return texts[0]
