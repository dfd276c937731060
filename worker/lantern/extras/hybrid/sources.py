"""The items of a FROM clause, and how each is joined to those before it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from sqlglot import exp, parse_one
from sqlglot.errors import SqlglotError
from sqlglot.optimizer.normalize_identifiers import normalize_identifiers

from lantern.database.script import literal
from lantern.database.tokens import (
    Mentions,
    Tokens,
    at,
    conjuncts,
    is_query,
    listed,
    read,
    spell,
    syntax_error,
)
from lantern.errors import LanternError
from lantern.extras.hybrid.record import About, quoted_list
from lantern.plan.expression import quoted

_TEXT_TYPES = ("text", "character varying", "bpchar", "citext")
_MOST_ARGUMENTS = 100  # Of any function.

FIRST, COMMA, CROSS, INNER, LEFT = "", ",", "CROSS JOIN", "JOIN", "LEFT JOIN"
_KINDS = {"cross": CROSS, "left": LEFT, "right": "RIGHT JOIN", "full": "FULL JOIN"}
MODIFIERS = {*_KINDS, "inner", "outer", "natural", "hybrid"}
IN_A_SUBQUERY = "Put the hybrid operation, or the rest of the joins, in a subquery."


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
            hint=f"It has {quoted_list(columns)}.",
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
            detail=f"It has {quoted_list(columns)}.",
            hint="Name it: text_column => 'name' in SQL, --text on the command line.",
        )
    return texts[0]


@dataclass(eq=False)
class Source:
    join: str
    item: str
    alias: str
    names: list[str]  # By which a model may be named for it. None for an item of Lantern's own.
    is_hybrid: bool = False
    on: list[Tokens] = field(default_factory=list)
    using: list[str] = field(default_factory=list)
    added: "Source | None" = None  # The documents of its HYBRID UNION.
    columns: dict[str, str] = field(default_factory=dict)  # With their types.
    documents: Documents | None = None

    @property
    def attributes(self) -> list[str]:
        return list(self.documents.attributes) if self.documents else []

    @property
    def visible(self) -> list[str]:
        """Its columns as the query sees them."""
        return list(dict.fromkeys([*self.columns, *self.attributes]))

    @property
    def keeps_unmatched_self(self) -> bool:
        return self.join in (_KINDS["right"], _KINDS["full"])

    def column(self, name: str) -> str:
        return f"{quoted(self.alias)}.{quoted(name)}"

    def is_in(self, mentions: Mentions) -> bool:
        return mentions.qualifies_with(self.alias) or bool(
            mentions.columns(self.alias, self.visible)
        )

    @property
    def is_lateral(self) -> bool:
        """Whether it might refer to the items before it."""
        tokens = read(self.item)
        return tokens[0].text != "(" and any(token.text == "(" for token in tokens)

    @property
    def links(self) -> list[Tokens]:
        """The conditions that join it, or the columns of its USING."""
        return self.on + [read(quoted(name)) for name in self.using]

    @property
    def references(self) -> list[Tokens]:
        """All of its SQL that may use the columns of other items."""
        given = [self.documents.known] if self.documents else []
        return [*self.links, *map(read, given + [self.item] * self.is_lateral)]

    @property
    def written(self) -> str:
        """As a part of FROM."""
        if self.using:
            return f"{self.join} {self.item} USING ({', '.join(map(quoted, self.using))})"
        if self.join in (FIRST, COMMA, CROSS):
            return f"{self.join} {self.item}".lstrip()
        return f"{self.join} {self.item} ON {all_of(self.on)}"


def all_of(conditions: list[Tokens]) -> str:
    return " AND ".join(f"({spell(condition)})" for condition in conditions) or "true"


def needs_extraction(sql: Tokens, sources: list[Source]) -> bool:
    mentions = Mentions(sql)
    return any(mentions.columns(source.alias, source.attributes) for source in sources)


def ordinary_links(source: Source, before: list[Source], where: list[Tokens]) -> list[Tokens]:
    """The conditions that tie it to an earlier item, and can be tested with no extraction."""
    mentioned = [(it, Mentions(it)) for it in source.links + where]
    return [
        condition
        for condition, mentions in mentioned
        if source.is_in(mentions)
        and any(other.is_in(mentions) for other in before)
        and not needs_extraction(condition, [*before, source])
    ]


def unsupported(what: str, hint: str = IN_A_SUBQUERY) -> LanternError:
    return LanternError(f"{what} is not supported", sqlstate="0A000", hint=hint)


def read_sources(tokens: Tokens) -> list[Source]:
    sources, joining, start = [], tokens[:0], 0
    for i, token in enumerate(tokens):
        if token.text == "," or token.keyword == "join":
            first = i
            while token.keyword and first - 1 > start and tokens[first - 1].keyword in MODIFIERS:
                first -= 1
            sources.append(_source(joining, tokens[start:first]))
            joining, start = tokens[first : i + 1], i + 1
    return [*sources, _source(joining, tokens[start:])]


def all_columns(sources: list[Source]) -> list[str]:
    """What * stands for: USING puts the columns that it merges first, and once."""
    done: list[tuple[str, str]] = []
    joined: list[tuple[str, str]] = []
    for source in sources:
        if source.join == COMMA:
            done, joined = done + joined, []
        joined += [(name, source.column(name)) for name in source.visible]
        lefts = {} if source.keeps_unmatched_self else dict(reversed(joined))
        merged = [(name, lefts.get(name, quoted(name))) for name in source.using]
        joined = merged + [column for column in joined if column[0] not in source.using]
    return [sql for _, sql in done + joined]


def _source(joining: Tokens, tokens: Tokens) -> Source:
    words = [token.keyword for token in joining]
    end = next((i for i, it in enumerate(tokens) if it.keyword in ("on", "using")), len(tokens))
    source = _united(tokens[:end])
    source.join = _kind(words)
    source.is_hybrid = "hybrid" in words
    if at(tokens, end).keyword == "on":
        source.on = conjuncts(tokens[end + 1 :])
    elif len(tokens) == end + 2:
        source.using = [at(name, 0).name for name in listed(tokens[-1].inner)]
    if "natural" in words:
        raise unsupported("NATURAL JOIN beside a hybrid operation", "Name the columns with USING.")
    if (source.join in (FIRST, COMMA, CROSS)) == bool(source.on or source.using):
        raise syntax_error(
            f'cannot tell how "{source.alias}" is joined',
            "Give each JOIN one ON or USING, straight after its table, and a CROSS JOIN none.",
        )
    return source


def _kind(words: list[str]) -> str:
    if not words:
        return FIRST
    return next((_KINDS[it] for it in words if it in _KINDS), INNER if words[-1] else COMMA)


def _united(tokens: Tokens) -> Source:
    unions = [i for i, token in enumerate(tokens) if token.keyword == "union"]
    if not unions:
        return _item(tokens)
    (union, *more), option = unions, at(tokens, unions[0] + 1).keyword
    if more or option == "distinct":
        raise unsupported(
            "this HYBRID UNION within FROM", "Write it as SELECT ... HYBRID UNION SELECT ...."
        )
    source = _item(tokens[: union - 1])
    source.added = _item(tokens[union + 1 + (option == "all") :])
    return source


def _item(tokens: Tokens) -> Source:
    """sqlglot is given the item without what its brackets hold, which may be beyond it."""
    if len(tokens) == 1 and tokens[0].text == "(":
        if is_query(tokens[0].inner):
            raise syntax_error("subquery in FROM must have an alias")
        raise unsupported("a join in brackets beside a hybrid operation")
    start = int(at(tokens, 0).keyword == "lateral")
    called = start + 2 * (at(tokens, start + 1).text == ".")
    function = at(tokens, called).name if at(tokens, called + 1).text == "(" else ""
    outline = [it._replace(inner=_stand_in(it.inner)) for it in tokens]
    if function:  # Or sqlglot would check the arguments of one that it knows.
        outline[called] = outline[called]._replace(text="f")
    try:
        query = parse_one(f"SELECT 1 FROM x CROSS JOIN {spell(outline)}", read="postgres")
        item = normalize_identifiers(query.args["joins"][0].this, dialect="postgres")
    except (SqlglotError, KeyError):
        raise syntax_error(f'cannot read "{spell(tokens)[:80]}" as a table') from None
    name = item.name if isinstance(item, exp.Table) else ""
    alias = item.alias or name or function  # One with no alias goes by its own name.
    names = [f"{item.db}.{name}", name] if name and item.db else [name or alias]
    return Source(FIRST, spell(tokens), alias, names)


def _stand_in(inner: Tokens) -> Tokens:
    return read("SELECT 1" if is_query(inner) else "x") if inner else inner
