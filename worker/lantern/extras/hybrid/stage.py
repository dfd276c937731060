"""One round of extraction, placed between what can be done before it and what needs its result.

    SELECT <the user's list>
    FROM (SELECT i.id, lantern.hybrid_join(...) OVER () AS r
          FROM <the ordinary joins> WHERE <the ordinary filters>) AS hybrid
    CROSS JOIN LATERAL (SELECT hybrid.id) AS i
    CROSS JOIN LATERAL (SELECT hybrid.r ->> 'cause' AS cause) AS r
    <the other joins> WHERE <the other filters> <GROUP BY and the rest>

The LATERAL items give the tables their names back, so the user's text needs no change. The planner
dissolves them, and moves no filter across a window function.
"""

from dataclasses import replace
from itertools import chain, count

from lantern.database.tokens import Mentions, Select, Tokens, read, spell
from lantern.extras.hybrid.sources import (
    COMMA,
    CROSS,
    FIRST,
    INNER,
    LEFT,
    Source,
    all_of,
    needs_extraction,
    ordinary_links,
    unsupported,
)
from lantern.plan.expression import quoted

_LONGEST_NAME = 55  # PostgreSQL's 63, less room for a number.


def staged(select: Select, sources: list[Source]) -> str:
    """The query, in as many rounds as its hybrid operations need."""
    while any(source.documents for source in sources):
        select, sources = _Stage(select, sources).rewritten()
    return _written(spell(select.head), sources, select.conditions, spell(select.tail))


def _written(head: str, sources: list[Source], conditions: list[Tokens], tail: str = "") -> str:
    first, *others = (source.written for source in sources)
    where = f"WHERE {all_of(conditions)}" if conditions else ""
    return "\n".join(filter(None, [head, f"FROM {first}", *others, where, tail]))


class _Stage:
    def __init__(self, select: Select, sources: list[Source]) -> None:
        self._select = select
        cut = next(i for i, source in enumerate(sources) if source.documents) + 1
        while cut < len(sources) and self._can_go_first(sources[cut], sources[:cut]):
            cut += 1
        self._before, self._after = sources[:cut], sources[cut:]
        self._check()
        self._alias = _unused("hybrid", {source.alias for source in sources})
        self._carried: dict[str, str] = {}  # The inner query's outputs, with their names.

    def rewritten(self) -> tuple[Select, list[Source]]:
        select = self._select
        late = [it for it in select.conditions if not self._is_early(it)]
        mentions = Mentions(
            *(select.head, *late, select.tail),
            *(it for source in self._before for it in self._late_links(source)),
            *(it for source in self._after for it in source.references),
        )
        renamed = [self._renamed(source, mentions) for source in self._before if source.names]
        inner = Source(FIRST, f"({self._inner()}) AS {self._alias}", self._alias, names=[])
        return select._replace(conditions=late), [inner, *renamed, *self._after]

    def _can_go_first(self, source: Source, before: list[Source]) -> bool:
        """A join that needs no attribute may discard rows, and so spare their extraction."""
        if source.keeps_unmatched_self:
            return False
        is_linked = bool(ordinary_links(source, before, self._select.conditions))
        return is_linked and not any(needs_extraction(it, before) for it in source.references)

    def _check(self) -> None:
        has_comma = any(source.join == COMMA for source in self._before)
        has_using = any(source.using for source in self._before)
        for source in self._before + self._after:
            if source.keeps_unmatched_self and (
                has_comma or (has_using and source in self._before)
            ):
                raise unsupported(f"{source.join} with a comma or USING and a hybrid operation")
        for source in self._before:
            links = [it for it in source.links if self._needs_result(it, source)]
            if links and (source.using or source.join != INNER):
                raise unsupported(
                    f'a test of an attribute in the {source.join} of "{source.alias}"',
                    "Test the attribute in WHERE or in the select list.",
                )

    def _needs_result(self, link: Tokens, source: Source) -> bool:
        """A join's condition sees no source after its own."""
        return needs_extraction(link, self._before[: self._before.index(source) + 1])

    def _is_early(self, condition: Tokens) -> bool:
        mentions = Mentions(condition)
        waits = any(it.keeps_unmatched_self or it.is_in(mentions) for it in self._after)
        return not waits and not needs_extraction(condition, self._before)

    def _late_links(self, source: Source) -> list[Tokens]:
        return [it for it in source.links if source.using or self._needs_result(it, source)]

    def _inner(self) -> str:
        outputs = [f"{sql} AS {quoted(name)}" for sql, name in self._carried.items()]
        sources = [
            replace(source, on=[it for it in source.on if not self._needs_result(it, source)])
            for source in self._before
        ]
        early = [it for it in self._select.conditions if self._is_early(it)]
        return _written(f"SELECT {', '.join(outputs)}", sources, early)

    def _renamed(self, source: Source, mentions: Mentions) -> Source:
        """The source under its own name again, with the columns that are still wanted."""
        wanted = mentions.columns(source.alias, source.visible)
        extracted = [column for column in wanted if column in source.attributes]
        values = [f"{self._value(source, it, extracted)} AS {quoted(it)}" for it in wanted]
        item = f"LATERAL (SELECT {', '.join(values)}) AS {quoted(source.alias)}"
        on = [] if source.using else self._late_links(source)
        join = source.join if on or source.using or source.join == COMMA else CROSS
        if join == CROSS and mentions.whole_row(source.alias) and self._has_outer_join():
            # A row that an outer join did not find is NULL, not a row of NULLs.
            found = f"pg_catalog.num_nonnulls({quoted(source.alias)}.*) = 1"
            join, on = LEFT, [read(self._carry(found, f"{source.alias} was found"))]
        columns = dict.fromkeys(wanted, "")
        return replace(source, item=item, join=join, on=on, columns=columns, documents=None)

    def _has_outer_join(self) -> bool:
        return any(source.join == LEFT or source.keeps_unmatched_self for source in self._before)

    def _value(self, source: Source, column: str, extracted: list[str]) -> str:
        stored = None
        if column in source.columns:
            stored = self._carry(source.column(column), f"{source.alias}.{column}")
        if source.documents is None or column not in extracted:
            return str(stored)
        call = f"{source.documents.call(extracted)} OVER ({self._order()})"
        value = source.documents.value(self._carry(call, f"extracted from {source.alias}"), column)
        return f"coalesce({stored}, {value})" if stored else value

    def _order(self) -> str:
        """Rows that come in the order asked for let LIMIT end the extraction early."""
        keys = self._select.leading_order()
        for key in keys:
            mentions = Mentions(key)
            owners = [it for it in self._before if mentions.columns(it.alias, it.visible)]
            if len(owners) != 1 or not self._is_early(key) or mentions.whole_row(owners[0].alias):
                return ""
        return f"ORDER BY {', '.join(map(spell, keys))}" if keys else ""

    def _carry(self, sql: str, name: str) -> str:
        """The inner query gives this value. Its name there must mean nothing in the outer one."""
        if sql not in self._carried:
            taken = {it for source in self._before + self._after for it in source.visible}
            name = name if len(name.encode()) < _LONGEST_NAME else "long name"
            self._carried[sql] = _unused(name, taken | {*self._carried.values()})
        return f"{self._alias}.{quoted(self._carried[sql])}"


def _unused(name: str, taken: set[str]) -> str:
    numbered = (f"{name}{number}" for number in count(2))
    return next(it for it in chain([name], numbered) if it not in taken)
