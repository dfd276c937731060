"""The tree of an expression that EXPLAIN printed. Names keep their quotes, literals their text."""

import re
from collections.abc import Iterator
from itertools import islice

from msgspec import Struct

# The comparison that means the same once its operands have changed sides.
MIRRORED = {"=": "=", "<>": "<>", "<": ">", "<=": ">=", ">": "<", ">=": "<="}
# The operators that EXPLAIN prints for these keywords.
KEYWORD_OPERATORS = {"~~": "LIKE", "!~~": "NOT LIKE", "~~*": "ILIKE", "!~~*": "NOT ILIKE"}

INTEGER_TYPES = ("smallint", "integer", "bigint")
NUMBER_TYPES = frozenset({*INTEGER_TYPES, "numeric", "real", "double precision"})

# The casts that the parser adds unasked to make an operator's operands alike.
IMPLICIT_CASTS = frozenset(
    {"text", "bpchar", "character varying", "name", "text[]", "numeric", "double precision"}
)

_ARRAY_ELEMENT = re.compile(r'"([^"\\]*(?:\\.[^"\\]*)*)"|([^,"{}]+)', re.DOTALL)
_ESCAPED = re.compile(r"\\(.)", re.DOTALL)
MOST_ELEMENTS = 50_000


class Expression(Struct, gc=False):
    def children(self) -> "list[Expression]":
        return []

    def walk(self) -> "Iterator[Expression]":
        pending: list[Expression] = [self]
        while pending:
            expression = pending.pop()
            yield expression
            pending += expression.children()[::-1]


class Column(Expression):
    qualifier: str  # Empty when EXPLAIN printed none.
    name: str


class Literal(Expression):
    text: str  # With its quotes, if it has any.
    type: str = ""
    # It is a column that EXPLAIN prints as the constant that once filled it. An outer join may
    # have made it NULL since, or a UNION's other branches may fill it with something else.
    carried: bool = False

    @property
    def value(self) -> str:
        return self.text[1:-1].replace("''", "'") if self.text[0] == "'" else self.text


class Symbol(Expression):
    """Text to repeat as it is: `$1`, `*`, `CURRENT_DATE`, or what could not be parsed."""

    text: str


class SubqueryUse(Expression):
    name: str  # "SubPlan 1" or "InitPlan 2".
    hashed: bool = False
    column: int = 0  # From 1; 0 when the whole result is meant.


class Wrapper(Expression):
    """An expression with one operand."""

    operand: Expression

    def children(self) -> list[Expression]:
        return [self.operand]


class Cast(Wrapper):
    type: str


class Prefixed(Wrapper):
    operator: str  # NOT, a sign, or the ANY or ALL around a subquery's test.


class Tested(Wrapper):
    test: str  # "IS NULL", "IS NOT TRUE" and the like.


class Operation(Expression):
    left: Expression
    operator: str
    right: Expression
    quantifier: str = ""  # ANY or ALL, when `right` is an array.

    def children(self) -> list[Expression]:
        return [self.left, self.right]


class Junction(Expression):
    operator: str  # AND or OR.
    terms: list[Expression]

    def children(self) -> list[Expression]:
        return self.terms


class Call(Expression):
    """A function call. A row or other bracketed list is one with no name."""

    name: str
    arguments: list[Expression]
    brackets: str = "()"

    def children(self) -> list[Expression]:
        return self.arguments


class Selection(Wrapper):
    """A field (`.name`) or an element (`[1]`) of its operand."""

    selector: Expression

    def children(self) -> list[Expression]:
        return [self.operand, self.selector]


class Phrase(Expression):
    """Keywords and operands whose grammar we have no need to know: CASE, FILTER, AT TIME ZONE."""

    parts: list[Expression | str]
    closed: bool = False  # It binds as tightly as a function call.

    def children(self) -> list[Expression]:
        return [part for part in self.parts if not isinstance(part, str)]


def conjuncts(expression: Expression) -> list[Expression]:
    """The conditions that must all hold."""
    if isinstance(expression, Junction) and expression.operator == "AND":
        return [part for term in expression.terms for part in conjuncts(term)]
    return [expression]


def array_elements(array: Literal) -> list[Literal] | None:
    """As `each_element`; None if there are none, or too many to be worth their memory."""
    elements = list(islice(each_element(array), MOST_ELEMENTS + 1))
    return elements if 0 < len(elements) <= MOST_ELEMENTS or array.text == "'{}'" else None


def each_element(array: Literal) -> Iterator[Literal]:
    """The elements of a one-dimensional array literal, as literals of their own."""
    text, kind = array.text, array.type[:-2]
    if array.type.endswith("[]") and text[:2] == "'{" and text[2:3] != "{" and text[-2:] == "}'":
        for element in _ARRAY_ELEMENT.finditer(text, 2, len(text) - 2):
            value = element[2] or _ESCAPED.sub(r"\1", element[1])
            yield Literal("NULL" if element[2] == "NULL" else f"'{value}'", kind)


def quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def unquoted(name: str) -> str:
    """A name that has no quotes stays as it is."""
    return name[1:-1].replace('""', '"') if name.startswith('"') else name


def without_implicit_casts(expression: Expression) -> Expression:
    while isinstance(expression, Cast) and expression.type in IMPLICIT_CASTS:
        expression = expression.operand
    return expression
