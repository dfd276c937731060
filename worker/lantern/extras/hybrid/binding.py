"""Finding the columns of a FROM clause's items, and the models for its documents."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace

from lantern.errors import LanternError
from lantern.extras.hybrid.record import About, about_of, choose
from lantern.extras.hybrid.sources import (
    Documents,
    Source,
    attribute_types,
    known_cells,
    text_column,
    unsupported,
)
from lantern.extras.store import Stored
from lantern.plan.expression import quoted

_TEXT, _KNOWN = "hybrid_text", "hybrid_known"


@dataclass(frozen=True)
class Scope:
    """What a query is rewritten against."""

    describe: Callable[[str], list[tuple[str, str]]]  # A SELECT's columns and their types.
    models: list[Stored]
    model: str | None = None  # As given in the call.
    text_column: str | None = None
    with_clauses: tuple[str, ...] = ()  # From the outermost inwards.
    used: dict[str, About] = field(default_factory=dict)

    def within(self, with_clause: str) -> "Scope":
        return replace(self, with_clauses=(*self.with_clauses, with_clause))

    def columns(self, source: Source, before: list[Source]) -> dict[str, str]:
        items = ", ".join([*map(_stand_in, before), source.item])
        query = f"SELECT {quoted(source.alias)}.* FROM {items}"
        for with_clause in reversed(self.with_clauses):
            query = f"{with_clause} SELECT * FROM ({query}) AS item"
        return dict(self.describe(query))

    def model_for(self, source: Source) -> tuple[str, About, str]:
        """Its name, what it knows, and the column that it reads."""
        stored = choose(self.models, self.model) if self.model else self._named_for(source)
        about = self.used[stored.name] = about_of(stored)
        column = text_column(source.names[-1], source.columns, about, self.text_column)
        return stored.name, about, source.column(column)

    def _named_for(self, source: Source) -> Stored:
        names = [name for name in source.names if any(it.name == name for it in self.models)]
        try:
            return choose(self.models, (names or source.names[::-1])[0])
        except LanternError as error:
            if self.models and not names:
                error.hint += " Name one in the call: model => 'name', or --model."
            raise


def bind(sources: list[Source], scope: Scope) -> None:
    for i, source in enumerate(sources):
        source.columns = scope.columns(source, sources[:i])
        if source.is_hybrid and source.added:
            raise unsupported("HYBRID JOIN of a HYBRID UNION", "Join it with a plain JOIN.")
        if source.added:
            source.added.columns = scope.columns(source.added, [])
        if source.is_hybrid:
            source.documents = _linked(source, sources[:i], scope)


def _linked(source: Source, before: list[Source], scope: Scope) -> Documents:
    name, about, text = scope.model_for(source)
    known = {it: sql for it in about.context if (sql := _context(it, before, source))}
    known |= {it: source.column(it) for it in about.attributes if it in source.columns}
    function = "lantern.hybrid_join" if source.join else "lantern.hybrid_union"
    types = attribute_types(about, source.columns)
    return Documents(function, name, types, about.several, text, known_cells(known))


def _context(column: str, before: list[Source], documents: Source) -> str | None:
    if column in documents.columns:
        return documents.column(column)
    having = [it for it in before if column in it.columns and column not in it.using]
    if len(having) > 1:
        raise LanternError(
            f'the model\'s known column "{column}" is ambiguous',
            sqlstate="42702",
            detail=f'Both "{having[0].alias}" and "{having[1].alias}" have it.',
            hint="Leave it out of one of them with a subquery.",
        )
    return having[0].column(column) if having else None


def unite(table: Source, added: Source, wanted: list[str], scope: Scope) -> None:
    """Give the table a row for each document, whose attributes are still to be filled in."""
    name, about, text = scope.model_for(added)
    attributes = {it: table.columns[it] for it in about.attributes if it in table.columns}
    if not attributes:
        raise LanternError(
            f'"{table.names[-1]}" has no column for an attribute of text model "{name}"',
            sqlstate="42703",
            hint=about.described(name),
        )
    cells = (*about.context, *about.attributes)
    known = known_cells({it: added.column(it) for it in cells if it in added.columns})
    own = [*map(table.column, wanted), f"NULL::text AS {_TEXT}", f"NULL::jsonb AS {_KNOWN}"]
    new = [
        f"CAST({added.column(it) if it in added.columns else 'NULL'} AS {table.columns[it]})"
        for it in wanted
    ]
    table.item = (
        f"(SELECT {', '.join(own)} FROM {table.item} UNION ALL"
        f" SELECT {', '.join([*new, f'{text}::text', known])} FROM {added.item})"
        f" AS {quoted(table.alias)}"
    )
    table.columns = {it: table.columns[it] for it in wanted}
    table.documents = Documents(
        "lantern.hybrid_union",
        name,
        {it: kind for it, kind in attributes.items() if it in wanted},
        about.several,
        table.column(_TEXT),
        table.column(_KNOWN),
    )


def _stand_in(source: Source) -> str:
    """With a column for each attribute, to which a later LATERAL item may refer."""
    if not source.documents:
        return source.item
    types = {**source.documents.attributes, **source.columns}
    columns = ", ".join(f"NULL::{kind} AS {quoted(it)}" for it, kind in types.items())
    return f"(SELECT {columns}) AS {quoted(source.alias)}"
