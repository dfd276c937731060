"""One SELECT, cut into the clauses that the rewriting moves."""

from typing import NamedTuple

from lantern.hybrid.tokens import Tokens, at, listed, split

AFTER_WHERE = {"group", "having", "window", "order", "limit", "offset", "fetch", "for"}
_DIRECTIONS = {"asc", "desc", "nulls", "first", "last"}


class Select(NamedTuple):
    head: Tokens  # From SELECT up to FROM.
    sources: Tokens
    conditions: list[Tokens]  # Those that WHERE joins with AND.
    tail: Tokens  # From GROUP BY on.

    def leading_order(self) -> list[Tokens]:
        """The keys of ORDER BY, if they are plain columns and only the first rows are wanted."""
        ends = [i for i, it in enumerate(self.tail) if it.keyword in ("limit", "fetch", "offset")]
        if not ends or at(self.tail, 0).keyword != "order":
            return []
        keys = listed(self.tail[2 : ends[0]])
        return keys if all(map(_is_column_key, keys)) else []


def read_select(tokens: Tokens) -> Select:
    places = range(len(tokens))
    end = next((i for i in places if _opens_tail(tokens, i)), len(tokens))
    where = next((i for i in places[:end] if tokens[i].keyword == "where"), end)
    start = next((i for i in places[:where] if _opens_sources(tokens, i)), where)
    conditions = conjuncts(tokens[where + 1 : end]) if where < end else []
    return Select(tokens[:start], tokens[start + 1 : where], conditions, tokens[end:])


def conjuncts(condition: Tokens) -> list[Tokens]:
    if len(condition) == 1 and condition[0].text == "(" and not is_query(condition[0].inner):
        if len(listed(condition[0].inner)) == 1:
            return conjuncts(condition[0].inner)
    cuts, open_cases, in_between = set(), 0, False
    for i, token in enumerate(condition):
        open_cases += (token.keyword == "case") - (token.keyword == "end")
        if open_cases:
            continue
        if token.keyword == "or":
            return [condition]
        if token.keyword == "and" and not in_between:
            cuts.add(i)
        if token.keyword in ("and", "between"):
            in_between = token.keyword == "between"
    if not cuts:
        return [condition]
    return [part for term in split(condition, cuts.__contains__) for part in conjuncts(term)]


def is_query(tokens: Tokens) -> bool:
    opening = at(tokens, 0)
    if opening.text == "(":
        return is_query(opening.inner)
    return opening.keyword in ("select", "with", "values", "table")


def _opens_sources(tokens: Tokens, i: int) -> bool:
    compares = at(tokens, i - 1).keyword == "distinct" and i > 2
    return tokens[i].keyword == "from" and not compares


def _opens_tail(tokens: Tokens, i: int) -> bool:
    if tokens[i].keyword == "group":  # Not WITHIN GROUP.
        return at(tokens, i + 1).keyword == "by"
    return tokens[i].keyword in AFTER_WHERE and at(tokens, i - 1).keyword != "collation"


def _is_column_key(key: Tokens) -> bool:
    column = [token for token in key if token.keyword not in _DIRECTIONS]
    return ["name" if it.name else it.text for it in column] in (["name"], ["name", ".", "name"])
