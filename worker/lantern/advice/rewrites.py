"""Conditions on a wrapped column, rewritten to test the column itself and select the same rows."""

import re
from datetime import date, timedelta

from lantern.advice.deparse import deparse
from lantern.advice.finding import Message, Rewrite
from lantern.advice.predicates import EQUAL, Term
from lantern.plan.expression import (
    Call,
    Cast,
    Column,
    Expression,
    Literal,
    Operation,
    Phrase,
    Symbol,
    conjuncts,
)
from lantern.plan.expression_parser import parse
from lantern.plan.tree import Node, Plan

_INTEGERS = ("smallint", "integer", "bigint")
_ZONED = "timestamp with time zone"
_TIMES = ("date", "timestamp without time zone", _ZONED)
_MIDNIGHT = re.compile(r"(\d{4})(?:-(\d\d)(?:-(\d\d)(?: 00:00:00(?:[-+][\d:]+)?)?)?)?")
_INTEGER = re.compile(r"(0|-?[1-9]\d{0,17})(\.0+)?")
_UUID = re.compile("[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}")
_FORMATS = {"YYYY": "year", "YYYY-MM": "month", "YYYY-MM-DD": "day"}
_MONTHS = {"month": 1, "quarter": 3, "year": 12}


def rewrite(terms: list[Term], column_type: str | None, scan: Node, plan: Plan) -> Rewrite | None:
    """For the terms on one column, if each can be rewritten."""
    parts = [_bare_test(term, column_type) for term in terms]
    if not all(parts) or terms[0].is_plain:
        return None
    key = {_ZONED: "rewrite.zoned", None: "rewrite.if_time"}.get(column_type, "rewrite.same")
    return in_place_of_tests(parts, scan, plan, Message(key))


def in_place_of_tests(parts: list[str], scan: Node, plan: Plan, reason: Message) -> Rewrite:
    """Each part stands for one of the scan's tests."""
    tests = sum(len(conjuncts(parse(condition))) for condition in scan.conditions())
    alone = tests == len(parts) and not any(node.join_type for node in plan.nodes)
    return Rewrite(parts, alone, reason)


def _bare_test(term: Term, column_type: str | None) -> str:
    if column_type in _INTEGERS:
        return _whole_number(term)
    return _uuid(term) if column_type == "uuid" else _period(term, column_type)


def _uuid(term: Term) -> str:
    """Only one spelling of a uuid can equal its text."""
    match term.key, term.value:
        case Cast(Column(), "text"), Literal() as value if term.kind == EQUAL:
            return f"{term.column} = {value.text}" if _UUID.fullmatch(value.value) else ""
    return ""


def _whole_number(term: Term) -> str:
    found = _INTEGER.fullmatch(term.value.value) if isinstance(term.value, Literal) else None
    test = term.source
    if found is None or not isinstance(test, Operation) or test.right is not term.value:
        return ""
    number = int(found[1])
    match term.key:
        case Cast(Column(), "numeric"):
            pass
        case Cast(Column(), "text") if term.kind == EQUAL and not found[2]:
            pass
        case Operation(Column(), "+" | "-" as sign, Literal(step, "")) if step.isdecimal():
            number += int(step) if sign == "-" else -int(step)
        case _:
            return ""
    return f"{term.column} {test.operator} {number}"


def _period(term: Term, column_type: str | None) -> str:
    test, value = term.source, term.value
    if column_type not in (*_TIMES, None) or not isinstance(test, Operation) or test.quantifier:
        return ""
    bounds = _spelled_bounds(term.key, test.right) if test.right is value else None
    if bounds is None:
        return ""
    start, end = bounds
    tests = {"=": [(">=", start), ("<", end)], ">=": [(">=", start)], ">": [(">=", end)]}
    tests |= {"<": [("<", start)], "<=": [("<", end)]}
    return " AND ".join(f"{term.column} {op} {day}" for op, day in tests.get(test.operator, ()))


def _spelled_bounds(key: Expression, value: Expression) -> tuple[str, str] | None:
    match value:
        case Literal(_, type) if type != _ZONED or isinstance(key, Call):
            days = _bounds(_unit(key, value.value), value.value)
            return (f"'{days[0]}'", f"'{days[1]}'") if days else None
        case _ if _is_today(value):
            return (deparse(value), f"{deparse(value)} + 1") if _unit(key, "") == "day" else None
    return None


def _is_today(value: Expression) -> bool:
    """Today's date, or a whole number of days from it."""
    match value:
        case Operation(day, "+" | "-", Literal(days, "")):
            return days.isdecimal() and _is_today(day)
        case Symbol("CURRENT_DATE") | Cast(Call("now", []), "date"):
            return True
    return False


def _unit(key: Expression, value: str) -> str:
    """The period whose start the expression gives for a time."""
    match key:
        case Cast(Column(), "date") | Call("date", [Column()]):
            return "day"
        case Call("date_trunc", [Literal() as unit, operand]) if _is_time(operand):
            return unit.value.lower()
        case Call("to_char", [operand, Literal() as form]) if _is_time(operand):
            return _FORMATS.get(form.value, "") if len(value) == len(form.value) else ""
        case Call("date_part", [Literal("'year'"), operand]) if _is_time(operand):
            return "year"
        case Call("EXTRACT", [Phrase([Column("", "year"), "FROM", Column()])]):
            return "year"
    return ""


def _is_time(operand: Expression) -> bool:
    """A date is cast to a timestamp on its way into these functions."""
    if isinstance(operand, Cast) and operand.type in _TIMES[1:]:
        operand = operand.operand
    return isinstance(operand, Column)


def _bounds(unit: str, value: str) -> tuple[date, date] | None:
    found = _MIDNIGHT.fullmatch(value)
    if found is None:
        return None
    try:
        start = date(*(int(part or 1) for part in found.groups()))
        if unit == "day" and found[3]:
            return start, start + timedelta(days=1)
        if unit == "week" and start.weekday() == 0:
            return start, start + timedelta(weeks=1)
        months = _MONTHS.get(unit)
        if months and start.day == 1 and (start.month - 1) % months == 0:
            years, month = divmod(start.month - 1 + months, 12)
            return start, date(start.year + years, month + 1, 1)
    except (ValueError, OverflowError):
        pass
    return None
