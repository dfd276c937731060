"""The values that a condition compares a column with."""

import re
import struct
from decimal import Decimal

from lantern.errors import LanternError
from lantern.models.rows.record import LONGEST_TEXT, ColumnType, number
from lantern.plan.expression import (
    Call,
    Cast,
    Expression,
    Literal,
    Operation,
    Symbol,
    array_elements,
)

INTEGERS = ("smallint", "integer", "bigint")
_NUMBERS = (*INTEGERS, "numeric", "real", "double precision")

# The server works out moments such as now() - '1 day', from these harmless parts alone.
_CLOCKS = ("CURRENT_DATE", "CURRENT_TIMESTAMP", "LOCALTIMESTAMP")
_TIME_FUNCTIONS = ("now", "transaction_timestamp", "statement_timestamp", "date_trunc")
_TIME_TYPE = re.compile(r"date|timestamp with(?:out)? time zone|interval|integer|text|")
_TIME_TEXT = re.compile(r"[\w :+./@-]*")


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
