"""Conditions in English where that is exact, and quoted as SQL where it is not."""

import re
from collections.abc import Iterable
from typing import Final

from lantern.english.catalogue import Phrasebook
from lantern.narration.quoting import MOST_ITEMS, Quoter
from lantern.plan.expression import (
    MIRRORED,
    NUMBER_TYPES,
    Call,
    Cast,
    Column,
    Expression,
    Junction,
    Literal,
    Operation,
    Prefixed,
    SubqueryUse,
    Symbol,
    Tested,
    conjuncts,
    each_element,
    without_implicit_casts,
)
from lantern.plan.expression_parser import parse

_MOST_TERMS: Final = 40
_TEXT_TYPES: Final = ("text", "bpchar", "name", "character varying", "citext")
_TIME_TYPES: Final = ("date", "timestamp without time zone", "timestamp with time zone")
_ORDERING: Final = ("<", "<=", ">", ">=")
# A pattern can be put into words only if its one wildcard is % at an end, and nothing is escaped.
_SIMPLE_PATTERN: Final = re.compile(r"'(%?)([^%_\\]+)(%?)'")
_PATTERN_KINDS: Final = {("%", "%"): "contains", ("", "%"): "starts", ("%", ""): "ends"}


class Conditions:
    def __init__(self, quoter: Quoter, phrases: Phrasebook) -> None:
        self._quoter = quoter
        self._subplans = quoter.subplans
        self._phrases = phrases

    def english(self, text: str) -> str:
        return self._tell(parse(text))

    def value(self, text: str) -> str:
        return self._quoter.value(parse(text))

    def join(self, text: str) -> tuple[str, str]:
        """A join condition as "a = b", and as "a to b" when it only equates."""
        condition = parse(text)
        equations, pairs = [], []
        for term in conjuncts(condition):
            if not isinstance(term, Operation) or term.operator != "=" or term.quantifier:
                told = self._tell(condition)
                return told, self._phrases.say("join.match_where", cond=told)
            left, right = self._quoter.operand(term.left), self._quoter.operand(term.right)
            equations.append(f"{left} = {right}")
            pairs.append(self._phrases.say("join.match", left=left, right=right))
        series = self._phrases.series
        return series(equations, _MOST_TERMS), series(pairs, _MOST_TERMS)

    def _tell(self, condition: Expression) -> str:
        if isinstance(condition, (Symbol, SubqueryUse)):
            condition = self._subplans.resolve(condition)
        match condition:
            case Operation(quantifier=""):
                return " ".join(self._comparison(condition))
            case Operation():
                return self._against_array(condition)
            case Junction():
                choice = _choice(condition)
                return self._against_array(choice) if choice else self._junction(condition)
            case Tested(operand, test):
                return f"{self._subject(operand)} {self._phrases[f'condition.test.{test}']}"
            case Prefixed(operand, "NOT"):
                return self._negation(self._subplans.resolve(operand))
        return self._truth(condition, holds=True) or self._quoter.sql(condition)

    def _junction(self, junction: Junction, nested: bool = False) -> str:
        both = junction.operator == "AND"
        terms = conjuncts(junction) if both else junction.terms
        shown = terms if len(terms) <= _MOST_TERMS else terms[: _MOST_TERMS // 4]
        told = self._with_ranges(shown) if both else [self._term(term) for term in shown]
        if len(shown) < len(terms):
            told.append(self._phrases.say("condition.more", count=f"{len(terms) - len(shown):,}"))
        if both and not nested:
            return self._phrases.series(told, _MOST_TERMS)
        return f" {self._phrases['condition.and' if both else 'condition.or']} ".join(told)

    def _term(self, term: Expression) -> str:
        if not isinstance(term, Junction):
            return self._tell(term)
        if choice := _choice(term):
            return self._against_array(choice)
        told = self._junction(term, nested=True)
        is_range = term.operator == "AND" and len(term.terms) == 2 and _range(*term.terms)
        return told if is_range else f"({told})"

    def _with_ranges(self, terms: list[Expression]) -> list[str]:
        """Tell a lower bound and the upper bound that follows it as one range."""
        told = []
        index = 0
        while index < len(terms):
            bounds = _range(terms[index], terms[index + 1]) if index + 1 < len(terms) else None
            told.append(self._between(*bounds) if bounds else self._term(terms[index]))
            index += 2 if bounds else 1
        return told

    def _between(self, low: Operation, high: Operation) -> str:
        subject = self._subject(low.left)
        if low.operator == ">=" and high.operator == "<=":
            ends = {"low": self._value(low.right), "high": self._value(high.right)}
            return f"{subject} {self._phrases.say('condition.between', **ends)}"
        upper = self._comparison(high)[1].removeprefix(self._phrases["condition.verb"])
        span = self._phrases.say("condition.range", low=self._comparison(low)[1], high=upper)
        return f"{subject} {span}"

    def _comparison(self, operation: Operation) -> tuple[str, str]:
        """The subject, and what is said of it."""
        left, operator, right = operation.left, operation.operator, operation.right
        if isinstance(left, Literal) and not left.carried and operator in MIRRORED:
            left, operator, right = right, MIRRORED[operator], left
        kind = _kind(right)
        if kind == "text" and isinstance(right, Literal) and "~~" in operator:
            if simple := self._simple_pattern(operator, right):
                return self._subject(left), simple
        phrases, value = self._phrases, self._value(right)
        verb = phrases.get(f"condition.{kind}.{operator}") or phrases.get(
            f"condition.any.{operator}"
        )
        if verb is None and operator in _ORDERING:
            return self._quoter.ordered(left), f"{operator} {value}"
        if verb is None:
            return self._quoter.operand(left), f"{operator} {value}"
        return self._subject(left), verb % {"value": value}

    def _simple_pattern(self, operator: str, pattern: Literal) -> str | None:
        parts = _SIMPLE_PATTERN.fullmatch(pattern.text)
        kind = _PATTERN_KINDS.get((parts[1], parts[3])) if parts else None
        template = self._phrases.get(f"condition.like.{operator.removesuffix('*')}.{kind}")
        if parts is None or template is None:
            return None
        test = template % {"value": self._quoter.literal(Literal(f"'{parts[2]}'"))}
        if operator[-1] == "*":
            return self._phrases.say("condition.like.ignoring_case", test=test)
        return test

    def _against_array(self, operation: Operation) -> str:
        array = without_implicit_casts(operation.right)
        verb = self._phrases.get(f"condition.array.{operation.operator} {operation.quantifier}")
        elements: Iterable[Expression] = ()
        if isinstance(array, Literal):
            elements = each_element(array)
        elif isinstance(array, Call) and (array.name, array.brackets) == ("ARRAY", "[]"):
            elements = array.arguments
        told: list[str] = []
        for element in elements:
            # With a NULL among them, "is none of" would be wrong: the test can then never be true.
            if _is_null(element):
                return self._quoter.sql(operation)
            told.append(self._value(element) if len(told) < MOST_ITEMS else "")
        if verb is None or not told:
            return self._quoter.sql(operation)
        values = self._quoter.listing(told)
        return f"{self._subject(operation.left)} " + verb % {"values": f"({values})"}

    def _negation(self, condition: Expression) -> str:
        if isinstance(condition, Operation) and condition.operator == "IS DISTINCT FROM":
            return self._tell(Operation(condition.left, "IS NOT DISTINCT FROM", condition.right))
        return self._truth(condition, holds=False) or self._phrases.say(
            "condition.not", cond=self._tell(condition)
        )

    def _truth(self, condition: Expression, holds: bool) -> str | None:
        """A condition that is a boolean value, or a test against a subquery."""
        say, step = self._phrases.say, self._quoter.step
        match condition:
            case Call("EXISTS", [SubqueryUse() as use]):
                return say("subquery.exists" if holds else "subquery.not_exists", step=step(use))
            case SubqueryUse(column=0):
                return say("subquery.holds" if holds else "subquery.fails", step=step(condition))
            case Prefixed(test, "ANY" | "ALL" as quantifier):
                return self._quantified(test, quantifier, holds)
            case Column() | Call() | SubqueryUse():
                subject = self._quoter.value(condition)
                return say("condition.is_true" if holds else "condition.is_false", subject=subject)
        return None

    def _quantified(self, test: Expression, quantifier: str, holds: bool) -> str | None:
        say = self._phrases.say
        uses = [self._subplans.resolve(part) for part in test.walk()]
        mentioned = [use for use in uses if isinstance(use, SubqueryUse)]
        if not mentioned:
            return None
        step = self._quoter.step(mentioned[-1])
        terms = conjuncts(test)
        direct = [t for t in terms if isinstance(t, Operation) and self._quoter.subquery(t.right)]
        subjects = [self._quoter.operand(term.left) for term in direct]
        if quantifier == "ANY" and [t.operator for t in direct] == ["="] * len(terms):
            subject = subjects[0] if len(terms) == 1 else f"({', '.join(subjects)})"
            key = "among" if holds else "not_among"
            if not holds and self._subplans.heeds_nulls(mentioned[-1]):
                key = "not_in" if len(terms) == 1 else "row_not_in"
            return say(f"subquery.{key}", subject=subject, step=step)
        if not holds:
            return None
        if len(direct) == len(terms) == 1 and direct[0].operator in MIRRORED:
            operator = direct[0].operator
            return say(f"subquery.{quantifier}", subject=subjects[0], operator=operator, step=step)
        return say(f"subquery.{quantifier}_row", cond=self._tell(test), step=step)

    def _subject(self, expression: Expression) -> str:
        if isinstance(expression, Cast) and not self._quoter.is_noise(expression):
            if isinstance(expression.operand, Column):
                column = self._quoter.sql(expression.operand)
                return self._phrases.say("condition.cast", subject=column, type=expression.type)
        return self._quoter.operand(expression)

    def _value(self, expression: Expression) -> str:
        if isinstance(expression, Literal) and _kind(expression) == "time":
            return expression.value
        return self._quoter.operand(expression)


def _kind(value: Expression) -> str:
    """What sort of literal this is, which decides between "is above", "is after" and ">"."""
    if not isinstance(value, Literal) or value.carried:
        return "any"
    if value.type in _TEXT_TYPES:
        return "text"
    if value.type in _TIME_TYPES:
        return "time"
    return "number" if value.type in NUMBER_TYPES or value.text[0].isdigit() else "any"


def _is_null(expression: Expression) -> bool:
    return isinstance(expression, Literal) and expression.text == "NULL"


def _choice(junction: Junction) -> Operation | None:
    """`x = 1 OR x = 2` as the `x = ANY (ARRAY[1, 2])` that it is."""
    first = junction.terms[0]
    if junction.operator != "OR" or not isinstance(first, Operation):
        return None
    values: list[Expression] = []
    for term in junction.terms:
        match term:
            case Operation(left, "=", Literal() as value, "") if left == first.left:
                values.append(value)
            case _:
                return None
    return Operation(first.left, "=", Call("ARRAY", values, "[]"), "ANY")


def _range(low: Expression, high: Expression) -> tuple[Operation, Operation] | None:
    if not isinstance(low, Operation) or low.operator not in (">", ">=") or low.quantifier:
        return None
    if not isinstance(high, Operation) or high.operator not in ("<", "<=") or high.quantifier:
        return None
    closed = low.operator == ">=" and high.operator == "<="
    worded = _kind(low.right) in ("number", "time") and _kind(high.right) in ("number", "time")
    subject = low.left == high.left and not isinstance(low.left, Literal)
    return (low, high) if subject and (closed or worded) else None
