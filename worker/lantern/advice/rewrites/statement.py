"""A statement's SELECTs, clause by clause, with their places in its text and their tables.

Edits replace stretches of the text, so all else keeps its layout, quoting and comments.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property
from itertools import count, pairwise

from msgspec import Struct

from lantern.advice.context import CheckContext
from lantern.advice.finding import CreateIndex, Message
from lantern.advice.predicates import calls_of
from lantern.advice.rewrites.text import (
    Edit,
    after,
    bare,
    before,
    comparison,
    direction_of,
    disjuncts,
    flat,
    is_qualified,
    without_alias,
    without_direction,
    words,
)
from lantern.database.catalog import Function, Table
from lantern.database.planner import Planned
from lantern.database.tokens import (
    Mentions,
    Token,
    Tokens,
    at,
    conjuncts,
    is_query,
    listed,
    read,
)
from lantern.errors import LanternError
from lantern.plan.expression import unquoted
from lantern.plan.partitions import named_table

_CLAUSES = (
    "select update delete from set where group having window order limit offset fetch for returning"
)
_JOIN_WORDS = frozenset({"natural", "inner", "left", "right", "full", "cross", "outer", "join"})


class Proposal(Struct):
    """A rewrite that gives the same rows, and has yet to be shown to the planner."""

    code: str
    edits: list[Edit]
    cause: Message
    reason: Message
    index: CreateIndex | None = None  # For if it does not pay by itself.
    scale: float = 1  # By which the planner is known to underestimate it.
    # Where costs do not show the gain: is this the plan that was meant?
    is_cured: Callable[[Planned], bool] | None = None
    is_sound: Callable[[Planned], bool] | None = None  # If not, a low cost is not to be believed.


class FromItem:
    """One table or subquery of a FROM clause."""

    def __init__(self, tokens: Tokens, statement: "Query") -> None:
        self.tokens = tokens  # With the comma or the JOIN before it, and its ON.
        opening = next(i for i in count() if not _opens_item(tokens, i))
        words = [it.keyword or it.text for it in tokens[:opening]]
        self.join = next((it for it in words if it in ("left", "right", "full")), "inner")
        end = next((i for i, it in enumerate(tokens) if it.keyword in ("on", "using")), len(tokens))
        self.item, self.on = tokens[opening:end], tokens[end + 1 :]
        self.merges = "natural" in words or at(tokens, end).keyword == "using"
        self.name = self.item[: 3 if at(self.item, 1).text == "." else 1]
        rest = [it for it in self.item[len(self.name) :] if it.keyword != "as"]
        # LATERAL, ONLY, a function, a sample or a list of column names makes it more than that.
        self.is_plain = len(rest) < 2 and all(it.name for it in rest) and bool(self.name)
        self.is_plain &= at(self.item, 0).keyword not in ("lateral", "only")
        self.alias = rest[0] if rest and self.is_plain else at(self.name, len(self.name) - 1)
        self._statement = statement

    @cached_property
    def table(self) -> Table | None:
        return self._statement.table(self.name) if self.is_plain and self.name[0].name else None

    @property
    def subquery(self) -> "Select | None":
        body = self.name[0].inner if self.is_plain else ()
        if self.is_plain and len(self.name) == 1 and self._statement.uses(self.name[0].name) == 1:
            body = self._statement.ctes.get(self.name[0].name, ((), ()))[1]
        return self._statement.select_of(body)

    def column(self, token: Token) -> str | None:
        """As the catalog spells it."""
        columns = self.table.columns if self.table else {}
        return next((it for it in columns if unquoted(it) == token.name), None)


class ColumnRef(Struct, frozen=True):
    item: FromItem
    name: str

    @property
    def type(self) -> str:
        facts = self.item.table.columns.get(self.name) if self.item.table else None
        return facts.type if facts else ""

    @property
    def fits_btree(self) -> bool:
        facts = self.item.table.columns.get(self.name) if self.item.table else None
        return facts is not None and facts.ordered and not facts.may_be_long

    def sql(self) -> str:
        return f"{self.item.alias.text}.{self.name}"


class Select:
    """Or an UPDATE or DELETE of one table."""

    def __init__(self, tokens: Tokens, statement: "Query") -> None:
        self.tokens, self.statement = tokens, statement
        starts = [i for i in range(len(tokens)) if _opens_clause(tokens, i)]
        clauses = (tokens[i:j] for i, j in pairwise([*starts, len(tokens)]))
        self.clauses = {it[0].keyword: it for it in clauses}  # Each with its keywords.
        self.is_query = "select" in self.clauses
        head = self.body("select")
        self.distinct = head[: 3 if at(head, 1).keyword == "on" else 1]
        self.distinct = self.distinct if at(head, 0).keyword == "distinct" else ()
        self.items = listed(head[len(self.distinct) :]) if head[len(self.distinct) :] else []
        self.group = listed(self.body("group")) if self.has("group") else []
        self.order = listed(self.body("order")) if self.has("order") else []
        self.conditions = conjuncts(self.body("where")) if self.has("where") else []

        tables = self.body("update") or self.body("from")
        cuts = [i for i in range(1, len(tables)) if _opens_item(tables, i)]
        cuts = [i for i in cuts if i - 1 not in cuts]
        self.sources = [
            FromItem(tables[i:j], statement) for i, j in pairwise([0, *cuts, len(tables)]) if tables
        ]
        if not self.is_query and (
            self.has("update") == self.has("from") or any(it.merges for it in self.sources)
        ):
            self.sources = []

    @property
    def is_whole(self) -> bool:
        """Was every part of it understood?"""
        parts = [*self.items, *self.group, *self.order, *self.conditions]
        return all(parts) and all(it.item for it in self.sources)

    def has(self, *clauses: str) -> bool:
        return any(it in self.clauses for it in clauses)

    def body(self, clause: str) -> Tokens:
        return self.clauses.get(clause, ())[2 if clause in ("group", "order") else 1 :]

    @property
    def is_limited(self) -> bool:
        return self.has("limit", "offset", "fetch")

    def column(self, tokens: Tokens) -> ColumnRef | None:
        """If that is all that the tokens are, and its table is known."""
        tokens = bare(tokens)
        tokens = tokens[2:] if words(tokens[1::2]) == [".", "."] else tokens  # Its schema.
        found = [it for it in self.sources if tokens and it.column(tokens[-1])]
        if len(tokens) == 3 and tokens[1].text == ".":
            found = [it for it in found if it.alias.name == tokens[0].name]
        elif len(tokens) != 1:
            return None
        return ColumnRef(found[0], found[0].column(tokens[-1]) or "") if len(found) == 1 else None

    def key_column(self, key: Tokens) -> ColumnRef | None:
        """The column that a key of ORDER BY or GROUP BY means, which may be by an output's name."""
        key = without_direction(key)
        if len(key) == 1 and key[0].text.isdecimal() and 0 < int(key[0].text) <= len(self.items):
            starred = any(it[-1].text == "*" for it in self.items)
            return None if starred else self.column(without_alias(self.items[int(key[0].text) - 1]))
        named = [it for it in self.items if len(key) == 1 and it[-1].name == key[0].name]
        columns = {self.column(without_alias(it)) for it in named} | {self.column(key)}
        return columns.pop() if len(columns) == 1 else None

    def mentions(self, *pieces: Tokens) -> set[FromItem]:
        """All that the pieces may take a value from."""
        names, found = Mentions(*pieces), set()
        for item in self.sources:
            alias = item.alias.name
            columns = map(unquoted, item.table.columns) if item.table else ()
            is_opaque = item.table is None and not all(map(is_qualified, pieces))
            starred = any(len(it) == 1 and it[0].text == "*" for it in pieces)
            if (
                is_opaque
                or starred
                or names.qualifies_with(alias)
                or names.whole_row(alias)
                or names.columns(alias, columns)
            ):
                found.add(item)
        return found

    def outputs(self) -> list[Tokens]:
        """All that is worked out from the joined rows."""
        return [*map(without_alias, self.items), self.body("having"), *self.order]

    def calls(self, tokens: Tokens) -> Iterator[Tokens]:
        """The aggregates and window functions, each with its FILTER and OVER."""
        for i, token in enumerate(tokens):
            end = i + 2
            while token.name and at(tokens, end).keyword in ("filter", "over"):
                end += 2
            kinds = {it.kind for it in self.statement.functions if it.name == token.name}
            if at(tokens, i + 1).text == "(" and kinds & {"a", "w"}:
                yield tokens[i:end]
            elif not is_query(token.inner):
                yield from self.calls(token.inner)

    def aggregates(self) -> list[Tokens]:
        return [call for piece in self.outputs() for call in self.calls(piece)]

    @property
    def multiplies_rows(self) -> bool:
        """By a set-returning function among its outputs."""
        names = {it.name for piece in self.outputs() for it in flat(piece)}
        return any(it.returns_set and it.name in names for it in self.statement.functions)

    @property
    def may_vary(self) -> bool:
        """Might its FROM and WHERE give other rows when they are written a second time?"""
        tokens = flat([*self.body("from"), *self.body("where")])
        return any(
            it.keyword in ("limit", "offset", "fetch", "tablesample", "over") for it in tokens
        )

    def is_preserved(self, item: FromItem) -> bool:
        """Does no outer join put nulls in its place?"""
        later = self.sources[self.sources.index(item) + 1 :]
        return item.join in ("inner", "right") and all(it.join in ("inner", "left") for it in later)

    def index_for_order(
        self, item: FromItem, meant: Sequence[ColumnRef | None] = ()
    ) -> CreateIndex | None:
        """One that gives the item's rows in the order that a LIMIT takes them.

        `meant` are the columns of the order's keys, if those are a subquery's.
        """
        columns, table = meant or [self.key_column(it) for it in self.order], item.table
        if (
            not table
            or not self.is_limited
            or not columns
            or not all(it and it.item is item and it.fits_btree for it in columns)
        ):
            return None
        keys = [
            f"{it.name}{direction_of(key)}"
            for it, key in zip(columns, self.order, strict=True)
            if it
        ]
        owner = next(it for it in self.statement.selects if item in it.sources)
        keys = [*dict.fromkeys([*owner.fixed_columns(item), *keys])]
        return CreateIndex(table.sql, keys, table.name, partitioned=table.kind == "p")

    def fixed_columns(self, item: FromItem) -> Iterator[str]:
        """Those that its WHERE holds equal to a value."""
        for left, operator, right in map(comparison, self.conditions):
            column = self.column(left) if operator == "=" else None
            if column and column.item is item and column.fits_btree and not self.mentions(right):
                yield column.name

    def narrowed(self, condition: str) -> list[Edit]:
        """Puts a condition before all those of its WHERE."""
        if not (where := self.body("where")):
            return [after(self.clauses["from"], f" WHERE {condition}")]
        opening, closing = ("(", ")") if len(disjuncts(where, opens=False)) > 1 else ("", "")
        return [before(where, f"{condition} AND {opening}"), after(where, closing)]


class Query:
    def __init__(self, text: str, ctx: CheckContext) -> None:
        self.text, self.ctx, self.tokens = text, ctx, read(text)
        self.ctes: dict[str, tuple[Tokens, Tokens]] = {}  # From its AS up to its body, and that.
        self.selects: list[Select] = []
        self._names = [it.name for it in flat(self.tokens)]
        pending: list[Tokens] = [self.tokens]
        for level in pending:
            pending += [it.inner for it in level if it.inner]
            self._read_level(level)

    def _read_level(self, level: Tokens) -> None:
        words = [it.keyword for it in level]
        start = next(
            (
                i
                for i, it in enumerate(words)
                if it in ("select", "update", "delete", "insert", "merge")
            ),
            None,
        )
        if words[:1] == ["with"]:
            for cte in listed(level[1 + (words[1:2] == ["recursive"]) : start]):
                fence = next((i for i, it in enumerate(cte) if it.keyword == "as"), 0)
                self.ctes[at(cte, 0).name] = cte[fence:-1], at(cte, len(cte) - 1).inner
        if start is not None and {
            "union",
            "intersect",
            "except",
            "insert",
            "merge",
            "into",
        }.isdisjoint(words):
            if (select := Select(level[start:], self)).is_whole:
                self.selects.append(select)

    def select_of(self, tokens: Tokens) -> Select | None:
        return next((it for it in self.selects if tokens and it.tokens[0] is tokens[0]), None)

    def uses(self, cte: str) -> int:
        """How many FROM items have the name, and 0 if no WITH query has."""
        return sum(1 for _ in self._references(cte)) - 1 if cte in self.ctes else 0

    def _references(self, name: str) -> Iterator[Token]:
        tokens = list(flat(self.tokens))
        return (
            it for i, it in enumerate(tokens) if it.name == name and at(tokens, i + 1).text != "."
        )

    def table(self, name: Tokens) -> Table | None:
        """The plan tells which schema the name led to, unless it could have led to a view."""
        if len(name) == 1 and name[0].name in self.ctes:
            return None
        scans = {named_table(it): it for it in self.ctx.plan.nodes if it.relation_name}
        fitting = [
            it
            for (schema, table), it in scans.items()
            if table == name[-1].name and (len(name) == 1 or schema == name[0].name)
        ]
        table = self.ctx.table(fitting[0]) if len(fitting) == 1 else None
        return (
            table
            if table and table.kind in "rpm" and not (table.has_namesake and len(name) == 1)
            else None
        )

    @cached_property
    def functions(self) -> tuple[Function, ...]:
        tokens = list(flat(self.tokens))
        names = {it.name for it, following in pairwise(tokens) if it.name and following.text == "("}
        return self.ctx.functions(names)

    def fresh(self, name: str) -> str:
        """A name that can hide nothing."""
        return next(
            it for n in count(1) if (it := f"{name}_{n}" if n > 1 else name) not in self._names
        )

    def spelled(self, tokens: Tokens) -> str:
        return self.text[tokens[0].start : tokens[-1].end] if tokens else ""

    def all_of(self, conditions: Iterable[Tokens | str]) -> str:
        """Joined with AND, and an OR in brackets."""
        present = [it for it in conditions if it]
        return " AND ".join(
            it
            if isinstance(it, str)
            else f"({self.spelled(it)})"
            if len(present) > 1 and len(disjuncts(it, opens=False)) > 1
            else self.spelled(it)
            for it in present
        )

    def edited(self, edits: Iterable[Edit]) -> str:
        text = self.text[: self.tokens[-1].end]  # A comment at its end would hide a semicolon.
        for start, end, new in sorted(edits, key=lambda it: it[:2], reverse=True):
            text = text[:start] + new + text[end:]
        return text


def _opens_clause(tokens: Tokens, i: int) -> bool:
    word, earlier = tokens[i].keyword, at(tokens, i - 1).keyword
    if word in ("group", "order"):
        return at(tokens, i + 1).keyword == "by"
    if word in ("select", "update", "delete"):
        return i == 0
    if word == "set":
        return tokens[0].keyword == "update" and all(it.keyword != "set" for it in tokens[:i])
    return word in _CLAUSES.split() and (word, earlier) not in (
        ("from", "distinct"),
        ("for", "collation"),
    )


def _opens_item(tokens: Tokens, i: int) -> bool:
    token = at(tokens, i)
    is_function = token.keyword in ("left", "right") and at(tokens, i + 1).text == "("
    return token.text == "," or (token.keyword in _JOIN_WORDS and not is_function)


def query_of(ctx: CheckContext) -> Query | None:
    """None if the user could not paste an edit of it, or if its results vary by themselves."""
    if not ctx.planner.source or ctx.planner.source.prepared:
        return None
    try:
        query = Query(ctx.planner.statement, ctx)
    except LanternError:
        return None
    if not query.tokens or not all(it.text.isprintable() for it in flat(query.tokens)):
        return None  # Laying it out would change a literal that has a line break.
    called = ctx.functions({name for node in ctx.plan.nodes for name in calls_of(node)})
    return None if any(it.volatility == "v" for it in (*query.functions, *called)) else query
