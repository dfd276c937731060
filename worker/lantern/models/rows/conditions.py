"""From a condition, as EXPLAIN prints it, to the rows of each column that meet it."""

from collections.abc import Callable, Mapping, Sequence

from msgspec import Struct

from lantern.models.rows import constants
from lantern.models.rows.axis import Axis
from lantern.models.rows.constants import INTEGERS, Unsupported
from lantern.models.rows.questions import Questions
from lantern.models.rows.record import ColumnType, number
from lantern.models.rows.spans import Span, Spans, complement, intersection, union
from lantern.models.rows.trust import require_same_order
from lantern.plan.expression import (
    KEYWORD_OPERATORS,
    MIRRORED,
    Cast,
    Column,
    Expression,
    Junction,
    Literal,
    Operation,
    Prefixed,
    Tested,
)

# The values that pass, given where the constant's own rows start and end, and where all end.
_PASSING: Mapping[str, Callable[[float, float, float], Spans]] = {
    "=": lambda start, end, last: [(start, end)],
    "<>": lambda start, end, last: [(0, start), (end, last)],
    "<": lambda start, end, last: [(0, start)],
    "<=": lambda start, end, last: [(0, end)],
    ">": lambda start, end, last: [(end, last)],
    ">=": lambda start, end, last: [(start, last)],
}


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
        if constants.is_null(left) or constants.is_null(right):
            return self._is(right if constants.is_null(left) else left, "NULL")
        return self._exactly(self._comparison(Operation(left, "=", right)).true)

    def _comparison(self, test: Operation) -> Truth:
        column, operator, other = test.left, test.operator, test.right
        if not test.quantifier and not any(isinstance(it, Column) for it in column.walk()):
            column, operator, other = other, MIRRORED[operator], column
        self._require_column(column)
        listed = constants.elements(other) if test.quantifier else [other]
        values = [value for value in listed if not constants.is_null(value)]
        filled = self._axis.filled
        places = self._places(values, _is_range(operator)) if values else []
        passing = [union(_PASSING[operator](*place, filled)) for place in places]
        truths = [Truth(true, complement(true, filled)) for true in passing]
        if len(values) < len(listed):
            truths.append(Truth([], []))
        return self._any(truths) if test.quantifier == "ANY" else self._all(truths)

    def _places(self, values: Sequence[Expression], ordered: bool) -> list[Span]:
        if self._type.kind == "number":
            return [self._axis.of_number(constants.as_number(value)) for value in values]
        if self._type.kind == "time":
            type = "timestamp" if self._type.type == "date" else self._type.type
            seconds = self._questions.seconds([constants.as_moment(it) for it in values], type)
            return [self._axis.of_number(number(text)) for text in seconds]
        texts = [constants.as_text(value, self._type) for value in values]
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
