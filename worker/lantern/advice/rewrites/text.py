"""Reading the tokens of an expression, and edits of the text that they stand in."""

from collections.abc import Iterator

from lantern.database.tokens import Token, Tokens, at, is_query, listed, split

Edit = tuple[int, int, str]  # The text from one offset up to another, and what replaces it.
_DIRECTIONS = ("asc", "desc", "nulls", "first", "last")
# Words that would be taken for a column where they end an expression.
_CLOSING = ("end", "null", "true", "false", "isnull", "notnull")
_OPERATORS = "and or not is like ilike in between then else when case distinct zone collate from"


def instead(tokens: Tokens, text: str) -> Edit:
    return tokens[0].start, tokens[-1].end, text


def before(tokens: Tokens, text: str) -> Edit:
    return tokens[0].start, tokens[0].start, text


def after(tokens: Tokens, text: str) -> Edit:
    return tokens[-1].end, tokens[-1].end, text


def without(tokens: Tokens) -> Edit:
    """The space before them goes too, unless a comment needs it."""
    gap = tokens[0].gap
    return tokens[0].start - (0 if gap.strip() else len(gap)), tokens[-1].end, ""


def flat(tokens: Tokens) -> Iterator[Token]:
    for token in tokens:
        yield token
        yield from flat(token.inner)


def words(tokens: Tokens) -> list[str]:
    return [it.keyword or it.text for it in tokens]


def bare(tokens: Tokens) -> Tokens:
    """Without brackets around the whole."""
    while (
        len(tokens) == 1
        and tokens[0].text == "("
        and not is_query(tokens[0].inner)
        and len(listed(tokens[0].inner)) == 1
    ):
        tokens = tokens[0].inner
    return tokens


def disjuncts(condition: Tokens, opens: bool = True) -> list[Tokens]:
    condition = bare(condition) if opens else condition
    depth, cuts = 0, set()
    for i, token in enumerate(condition):
        depth += (token.keyword == "case") - (token.keyword == "end")
        if token.keyword == "or" and not depth:
            cuts.add(i)
    arms = split(condition, cuts.__contains__)
    return [part for it in arms for part in disjuncts(it)] if cuts else arms


def comparison(condition: Tokens) -> tuple[Tokens, str, Tokens]:
    """Its sides and its operator, if it is one comparison and no more."""
    condition = bare(condition)
    places = [
        i for i, it in enumerate(condition) if it.text in ("=", "<", ">", "<=", ">=", "<>", "!=")
    ]
    if len(places) != 1 or any(it.keyword in _OPERATORS.split() for it in condition):
        return (), "", ()
    return (
        condition[: places[0]],
        condition[places[0]].text.replace("!=", "<>"),
        condition[places[0] + 1 :],
    )


def without_direction(key: Tokens) -> Tokens:
    while len(key) > 1 and key[-1].keyword in _DIRECTIONS:
        key = key[:-1]
    return key


def direction_of(key: Tokens) -> str:
    return "".join(f" {it.text.upper()}" for it in key[len(without_direction(key)) :])


def without_alias(item: Tokens) -> Tokens:
    if at(item, len(item) - 2).keyword == "as":
        return item[:-2]
    ends_value = len(item) > 1 and (item[-2].name or item[-2].text[0] in "('0123456789")
    is_label = item[-1].name and item[-1].keyword not in _CLOSING
    return (
        item[:-1]
        if ends_value and is_label and item[-2].keyword not in (*_OPERATORS.split(), "over")
        else item
    )


def is_qualified(tokens: Tokens) -> bool:
    """Is every name that could be a column given with its table?"""
    for i, token in enumerate(tokens):
        neighbours = at(tokens, i - 1).text, at(tokens, i + 1).text
        is_word = token.keyword in (*_OPERATORS.split(), *_CLOSING, *_DIRECTIONS)
        if (
            token.name
            and not is_word
            and "." not in neighbours
            and neighbours[0] != "::"
            and neighbours[1] != "("
        ):
            return False
        if not is_qualified(token.inner):
            return False
    return True
