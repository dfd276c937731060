"""From a condition, as EXPLAIN prints it, to the rows of each column that meet it."""

import re
import struct
from collections.abc import Callable, Mapping, Sequence
from decimal import Decimal

from msgspec import Struct

from lantern.errors import LanternError
from lantern.extras.rows.axis import Axis, Span, Spans, complement, intersection, union
from lantern.extras.rows.questions import Questions
from lantern.extras.rows.record import LONGEST_TEXT, ColumnType, number, require_same_order
from lantern.plan.expression import (
    KEYWORD_OPERATORS,
    MIRRORED,
    Call,
    Cast,
    Column,
    Expression,
    Junction,
    Literal,
    Operation,
    Prefixed,
    Symbol,
    Tested,
    array_elements,
)

INTEGERS = ("smallint", "integer", "bigint")
_NUMBERS = (*INTEGERS, "numeric", "real", "double precision")

# The server works out moments such as now() - '1 day', from these harmless parts alone.
_CLOCKS = ("CURRENT_DATE", "CURRENT_TIMESTAMP", "LOCALTIMESTAMP")
_TIME_FUNCTIONS = ("now", "transaction_timestamp", "statement_timestamp", "date_trunc")
_TIME_TYPE = re.compile(r"date|timestamp with(?:out)? time zone|interval|integer|text|")
_TIME_TEXT = re.compile(r"[\w :+./@-]*")

# The values that pass, given where the constant's own rows start and end, and where all end.
_PASSING: Mapping[str, Callable[[float, float, float], Spans]] = {
    "=": lambda start, end, last: [(start, end)],
    "<>": lambda start, end, last: [(0, start), (end, last)],
    "<": lambda start, end, last: [(0, start)],
    "<=": lambda start, end, last: [(0, end)],
    ">": lambda start, end, last: [(end, last)],
    ">=": lambda start, end, last: [(start, last)],
}


class Unsupported(LanternError):
    def __init__(self, detail: str, hint: str = "") -> None:
        hint = hint or (
            "Compare columns with constants by =, <>, <, <=, >, >=, BETWEEN, IN or IS NULL,"
            " and join the tests with AND."
        )
        message = "the row model cannot estimate this condition"
        super().__init__(message, sqlstate="0A000", detail=detail, hint=hint)


def not_constant() -> Unsupported:
    return Unsupported("It compares a column with something other than a constant.")


def base_type(type: str) -> str:
    """As EXPLAIN printed it, less its quotes and modifiers."""
    return re.sub(r'\(.*?\)|"', "", type)


def is_null(expression: Expression) -> bool:
    return isinstance(expression, Literal) and expression.text == "NULL"


def elements(array: Expression) -> list[Expression]:
    """The list of IN, ANY or ALL."""
    if isinstance(array, Call) and array.name == "ARRAY":
        return array.arguments
    if is_null(array):
        return [array]
    listed = array_elements(array) if isinstance(array, Literal) else None
    if listed is None:
        raise Unsupported("It compares a column with something other than a list of constants.")
    return [*listed]


def as_number(constant: Expression) -> Decimal:
    if not isinstance(constant, Literal) or base_type(constant.type) not in ("", *_NUMBERS):
        raise not_constant()
    try:
        value = number(constant.value)
        if constant.type == "real" and abs(value) < 2**128:
            # The model holds a real as the double precision that it stands for.
            return number(repr(struct.unpack("f", struct.pack("f", float(value)))[0]))
    except ArithmeticError:
        raise not_constant() from None
    return value


def as_text(constant: Expression, column: ColumnType) -> str:
    if not isinstance(constant, Literal):
        raise not_constant()
    if column.kind == "boolean":
        return "true" if constant.value.startswith("t") else "false"
    padded = base_type(constant.type) in ("bpchar", "character")
    return (constant.value.rstrip(" ") if padded else constant.value)[:LONGEST_TEXT]


def as_moment(constant: Expression) -> str:
    """SQL that is safe to run."""
    match constant:
        case Literal() if _TIME_TEXT.fullmatch(constant.value):
            return _cast(constant.text, constant.type)
        case Cast(operand, type):
            return _cast(f"({as_moment(operand)})", type)
        case Symbol(text) if text in _CLOCKS:
            return text
        case Call(name, arguments) if name in _TIME_FUNCTIONS:
            return f"{name}({', '.join(map(as_moment, arguments))})"
        case Operation(left, ("+" | "-") as operator, right, ""):
            return f"({as_moment(left)} {operator} {as_moment(right)})"
    raise not_constant()


def _cast(sql: str, type: str) -> str:
    type = re.sub(r"^interval .*", "interval", base_type(type))
    if not _TIME_TYPE.fullmatch(type):
        raise not_constant()
    return f"{sql}::{type}" if type else sql


class Truth(Struct):
    """The rows for which a test is true, and false. For the rest it is NULL."""

    true: Spans
    false: Spans

    def negated(self) -> "Truth":
        return Truth(self.false, self.true)


def column_of(test: Expression) -> Column:
    """The one column that a test is about."""
    columns = {(it.qualifier, it.name): it for it in test.walk() if isinstance(it, Column)}
    if not columns:
        raise Unsupported("One of its tests is about no column of the table.")
    if len(columns) > 1:
        raise Unsupported("It has several columns in one comparison, or in one OR.")
    return columns.popitem()[1]


def is_equality(test: Expression) -> bool:
    return isinstance(test, Operation) and test.operator == "="


def has_range(test: Expression) -> bool:
    return any(isinstance(it, Operation) and _is_range(it.operator) for it in test.walk())


class ColumnTests:
    """Tests on one column, by SQL's three-valued logic."""

    def __init__(self, axis: Axis, today: ColumnType, questions: Questions) -> None:
        self._axis = axis
        self._type = today
        self._questions = questions

    def truth(self, test: Expression) -> Truth:
        match test:
            case Junction("AND", terms):
                return self._all([self.truth(term) for term in terms])
            case Junction("OR", terms):
                return self._any([self.truth(term) for term in terms])
            case Prefixed(operand, "NOT"):
                return self.truth(operand).negated()
            case Tested(operand, phrase):
                truth = self._is(operand, phrase.split()[-1])
                return truth.negated() if "NOT" in phrase else truth
            case Operation(left, "IS DISTINCT FROM", right):
                return self._is_same(left, right).negated()
            case Operation(_, operator) if operator in MIRRORED:
                return self._comparison(test)
            case Operation(_, operator):
                raise Unsupported(
                    f"It uses the operator {KEYWORD_OPERATORS.get(operator, operator)}."
                )
        self._require_column(test)
        return self._comparison(Operation(test, "=", Literal("true")))

    def _all(self, truths: Sequence[Truth]) -> Truth:
        true = intersection([truth.true for truth in truths], self._axis.length)
        return Truth(true, union(span for truth in truths for span in truth.false))

    def _any(self, truths: Sequence[Truth]) -> Truth:
        return self._all([truth.negated() for truth in truths]).negated()

    def _exactly(self, true: Spans) -> Truth:
        return Truth(true, complement(true, self._axis.length))

    def _is(self, operand: Expression, what: str) -> Truth:
        if what == "NULL" and self._is_column(operand):
            return self._exactly(union([(self._axis.filled, self._axis.length)]))
        truth = self.truth(operand)
        if what in ("TRUE", "FALSE"):
            return self._exactly(truth.true if what == "TRUE" else truth.false)
        return self._exactly(union(truth.true + truth.false)).negated()

    def _is_same(self, left: Expression, right: Expression) -> Truth:
        if is_null(left) or is_null(right):
            return self._is(right if is_null(left) else left, "NULL")
        return self._exactly(self._comparison(Operation(left, "=", right)).true)

    def _comparison(self, test: Operation) -> Truth:
        column, operator, other = test.left, test.operator, test.right
        if not test.quantifier and not any(isinstance(it, Column) for it in column.walk()):
            column, operator, other = other, MIRRORED[operator], column
        self._require_column(column)
        listed = elements(other) if test.quantifier else [other]
        values = [value for value in listed if not is_null(value)]
        filled = self._axis.filled
        places = self._places(values, _is_range(operator)) if values else []
        passing = [union(_PASSING[operator](*place, filled)) for place in places]
        truths = [Truth(true, complement(true, filled)) for true in passing]
        if len(values) < len(listed):
            truths.append(Truth([], []))
        return self._any(truths) if test.quantifier == "ANY" else self._all(truths)

    def _places(self, values: Sequence[Expression], ordered: bool) -> list[Span]:
        if self._type.kind == "number":
            return [self._axis.of_number(as_number(value)) for value in values]
        if self._type.kind == "time":
            type = "timestamp" if self._type.type == "date" else self._type.type
            seconds = self._questions.seconds([as_moment(it) for it in values], type)
            return [self._axis.of_number(number(text)) for text in seconds]
        texts = [as_text(value, self._type) for value in values]
        return self._axis.of_texts(texts, ordered, self._ranks)

    def _ranks(self, texts: Sequence[str]) -> list[tuple[int, bool]]:
        require_same_order(self._axis.type, self._type)
        return self._questions.ranks(self._type, self._axis.coding.values, texts)

    def _require_column(self, operand: Expression) -> None:
        if not self._is_column(operand):
            raise Unsupported(f'It tests an expression, not the column "{self._type.name}" itself.')

    def _is_column(self, operand: Expression) -> bool:
        """PostgreSQL adds casts of its own, which change no value."""
        while isinstance(operand, Cast) and self._keeps_values(operand.type.replace('"', "")):
            operand = operand.operand
        return isinstance(operand, Column)

    def _keeps_values(self, cast: str) -> bool:
        own = self._type.type
        if own in INTEGERS and cast in (*INTEGERS, "numeric"):
            return True
        if own in ("character varying", "bpchar", "name") and cast == "text":
            return True
        return cast == own or (self._type.kind == "number" and cast == "double precision")


def _is_range(operator: str) -> bool:
    return operator in ("<", "<=", ">", ">=")
