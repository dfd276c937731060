"""Reads EXPLAIN's fully parenthesised expressions, which SQL parsers reject or rewrite."""

import re
from itertools import islice
from typing import Final

from lantern.plan.expression import (
    Call,
    Cast,
    Column,
    Expression,
    Junction,
    Literal,
    Operation,
    Phrase,
    Prefixed,
    Selection,
    SubqueryUse,
    Symbol,
    Tested,
)

# Deeper expressions are repeated as they are, which keeps every walk over the tree shallow.
MAX_DEPTH: Final = 100
# So are longer ones, whose trees would take a hundred times the memory of their text.
MAX_TOKENS: Final = 200_000

_WORD: Final = r'(?:[^\W\d][\w$]*|"[^"]*(?:""[^"]*)*")'
_UNIT: Final = "(?:year|month|day|hour|minute|second)"
_TYPE: Final = (
    rf"{_WORD}(?:\.{_WORD})?(?: varying| precision| {_UNIT}(?: to {_UNIT})?)?"
    r"(?:\(\d+(?:,-?\d+)?\))?(?: with(?:out)? time zone)?(?:\[\])*"
)
_TOKEN: Final = re.compile(
    r" ?([(),\[\]]"
    r"|[a-z_][a-z0-9_]*\.[a-z_][a-z0-9_]*(?=[ ),]|$)"  # The commonest token, tried early for speed.
    r"|OPERATOR\([^()]{1,200}\)"
    # A literal ends at an odd run of quotes. A repeated group would take memory for each pair.
    r"|[BENX]?'(?:[^']*'(?!')|(?:(?s:.*?)[^'])??(?:'')*'(?!'))"
    r"|(?:alternatives: SubPlan \d+ or )?(?:hashed |rescan )?(?:Sub|Init)Plan \w+"
    rf"|ARRAY\[|[@#]?{_WORD}(?:\.(?:{_WORD}|\*))*\(?"
    rf"|::{_TYPE}|\.(?:{_WORD}|\*)"
    r"|\d[\w.]*(?:(?<=[eE])[-+]\d+)?|\$\d+"
    r"|[-+*/<>=~!@#%^&|`?]+|\S)"
)
_QUALIFIED: Final = re.compile(rf"({_WORD})\.({_WORD})")
_OPERATOR_CHARACTERS: Final = frozenset("-+*/<>=~!@#%^&|`?")
_KEYWORDS: Final = frozenset(
    "AND OR NOT IS ANY ALL IN LIKE BETWEEN ESCAPE DISTINCT FROM FOR WHEN THEN ELSE FILTER WHERE"  # noqa: SIM905
    " OVER WITHIN GROUP ORDER PARTITION BY ASC DESC NULLS FIRST LAST USING COLLATE AT TIME ZONE"
    " PARTIAL AS ON VARIADIC BOTH LEADING TRAILING PLACING SIMILAR TO TRUE FALSE UNKNOWN".split()
)
_CLOSERS: Final = {")": "(", "]": "[", "END": "E"}  # By the last character of the opener.
_TESTED: Final = ("NULL", "TRUE", "FALSE", "UNKNOWN")

# Join conditions and keys recur from plan to plan. Text that holds a user's literal is never kept.
_KNOWN: Final[dict[str, Expression]] = {}
_MOST_KNOWN: Final = 4096
_LONGEST_KNOWN: Final = 200
_NUMBER: Final = re.compile(r"\b\d")

Items = list[Expression | str]


def parse(text: str) -> Expression:
    """Never fails: text that is cut off, too long or nested too deeply becomes one Symbol.

    The tree may be shared with other callers, so it must not be changed.
    """
    expression = _KNOWN.get(text)
    if expression is None:
        expression = _parse(text)
        if len(text) <= _LONGEST_KNOWN and "'" not in text and not _NUMBER.search(text):
            if len(_KNOWN) >= _MOST_KNOWN:
                _KNOWN.clear()
            _KNOWN[text] = expression
    return expression


def _parse(text: str) -> Expression:
    items: Items = []
    open_groups: list[tuple[str, Items]] = []
    chained = 0
    for token in _TOKEN.findall(text) if len(text) <= MAX_TOKENS else _few_tokens(text):
        last = token[-1]
        if last == "(" or last == "[" or token == "CASE":
            if len(open_groups) == MAX_DEPTH:
                return Symbol(text)
            open_groups.append((token, items))
            items = []
        elif token in _CLOSERS:
            if not open_groups or open_groups[-1][0][-1] != _CLOSERS[token]:
                return Symbol(text)
            opener, outer = open_groups.pop()
            if opener == "(" and len(items) == 1 and isinstance(items[0], Expression):
                outer.append(_bracketed(items[0], outer))
            else:
                _close(opener, items, outer)
            chained += opener == "["
            items = outer
        elif token[0] in ":." and len(token) > 1 and items and isinstance(items[-1], Expression):
            items[-1] = _with_suffix(items[-1], token)
            chained += not isinstance(items[-1], Literal)
        else:
            items.append(_atom(token))
    if open_groups or not items:
        return Symbol(text)
    expression = _group(items)
    return Symbol(text) if chained > MAX_DEPTH and _too_deep(expression) else expression


def _few_tokens(text: str) -> list[str]:
    """None of them if there are too many."""
    tokens = [match[1] for match in islice(_TOKEN.finditer(text), MAX_TOKENS + 1)]
    return tokens if len(tokens) <= MAX_TOKENS else []


def _too_deep(expression: Expression) -> bool:
    level = [expression]
    for _ in range(3 * MAX_DEPTH):
        level = [child for member in level for child in member.children()]
    return bool(level)


def _atom(token: str) -> Expression | str:
    if token[-1] == "'" and len(token) > 1:
        return Literal(token) if token[0] == "'" else Symbol(token)
    if token[-1] in _OPERATOR_CHARACTERS and token[0] in _OPERATOR_CHARACTERS:
        return token
    qualifier, _, name = token.partition(".")
    if name and name.isidentifier() and qualifier.isidentifier():
        return Column(qualifier, name)
    if token in _KEYWORDS or token == ",":
        return token
    if token[0].isdigit() or token in ("true", "false", "NULL"):
        return Literal(token)
    if '"' not in token and " " in token:
        name = " ".join(token.split()[-2:])
        return SubqueryUse(name, token.startswith("hashed"))
    if qualified := _QUALIFIED.fullmatch(token):
        return Column(qualified[1], qualified[2])
    named = token[-1] == '"' or (token.isidentifier() and not token.isupper())
    return Column("", token) if named else Symbol(token)


def _bracketed(only: Expression, before: Items) -> Expression:
    if isinstance(only, Literal) and not (before and before[-1] in ("ANY", "ALL")):
        return Literal(only.text, only.type, carried=True)
    return only


def _with_suffix(operand: Expression, suffix: str) -> Expression:
    if suffix[0] == ":":
        if isinstance(operand, Literal) and not operand.type:
            return Literal(operand.text, suffix[2:])
        if isinstance(operand, Literal):  # Its brackets were the cast's.
            operand = Literal(operand.text, operand.type)
        return Cast(operand, suffix[2:])
    if isinstance(operand, SubqueryUse) and re.fullmatch(r"\.col\d{1,4}", suffix):
        return SubqueryUse(operand.name, operand.hashed, int(suffix[4:]))
    return Selection(operand, Symbol(suffix))


def _close(opener: str, items: Items, outer: Items) -> None:
    """Add a finished bracket to the items around it."""
    if opener == "CASE":
        outer.append(Phrase(["CASE", *items, "END"], closed=True))
    elif opener == "(" and outer and outer[-1] in ("FILTER", "OVER", "GROUP"):
        outer.append(Call("", [Phrase(items, closed=True)]))
    elif opener == "(" and items and "," not in items:
        outer.append(_reduce(items))
    elif opener == "[" and outer and isinstance(outer[-1], Expression):
        outer[-1] = Selection(outer[-1], Call("", _split(items, ","), "[]"))
    else:
        outer.append(Call(opener[:-1], _split(items, ","), "[]" if opener[-1] == "[" else "()"))


def _group(items: Items) -> Expression:
    return Call("", _split(items, ","), "") if "," in items else _reduce(items)


def _split(items: Items, separator: str) -> list[Expression]:
    groups: list[Items] = [[]]
    for item in items:
        if item == separator:
            groups.append([])
        else:
            groups[-1].append(item)
    return [_reduce(group) for group in groups] if items else []


def _reduce(items: Items) -> Expression:
    """One pair of brackets holds at most one operator, or a chain of AND or of OR."""
    if len(items) == 1:
        return Symbol(items[0]) if isinstance(items[0], str) else items[0]
    if len(items) == 3:
        left, operator, right = items
        if isinstance(operator, str) and isinstance(left, Expression):
            if operator[0] in _OPERATOR_CHARACTERS and isinstance(right, Expression):
                return Operation(left, operator, right)
    if "BETWEEN" not in items:
        for junction in ("OR", "AND"):
            if junction in items:
                return Junction(junction, _split(items, junction))
    return _reduce_keywords(_join_calls(items))


def _reduce_keywords(items: Items) -> Expression:
    match items:
        case [Expression() as only]:
            return only
        case [("NOT" | "ANY" | "ALL" | "-") as operator, Expression() as operand]:
            return Prefixed(operand, str(operator))
        case [Expression() as left, str(operator), Expression() as right] if (
            operator[0] in _OPERATOR_CHARACTERS
        ):
            return Operation(left, operator, right)
        case [Expression() as left, str(operator), ("ANY" | "ALL") as each, Expression() as right]:
            return Operation(left, operator, right, str(each))
        case [Expression() as left, "IS", "DISTINCT", "FROM", Expression() as right]:
            return Operation(left, "IS DISTINCT FROM", right)
        case [Expression() as operand, "IS", *negation, last] if negation in ([], ["NOT"]):
            word = last.text if isinstance(last, Literal) else last
            if word in _TESTED:
                return Tested(operand, f"IS NOT {word}" if negation else f"IS {word}")
    return Phrase(items)


def _join_calls(items: Items) -> Items:
    """Make one operand of a call and its PARTIAL, WITHIN GROUP, FILTER and OVER."""
    joined: Items = []
    index = 0
    while index < len(items):
        item = items[index]
        length = 3 if item == "WITHIN" else 2
        if item in ("FILTER", "OVER", "WITHIN") and joined:
            call = joined.pop()
            head = call.parts if isinstance(call, Phrase) and call.closed else [call]
            head += items[index : index + length]
            joined.append(Phrase(head, closed=True))
            index += length
        else:
            # Whether a value is partial is told by the step, not by each of its functions.
            if item != "PARTIAL":
                joined.append(item)
            index += 1
    return joined
