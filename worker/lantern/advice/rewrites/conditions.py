"""Conditions on a wrapped column, rewritten to test the column itself and select the same rows."""

import re
from collections.abc import Iterable
from datetime import date, datetime, timedelta
from zoneinfo import ZoneInfo

from lantern.advice.context import CheckContext
from lantern.advice.deparse import deparse
from lantern.advice.finding import COLUMN, Message, NewConditions
from lantern.advice.predicates import EQUAL, Term
from lantern.plan.expression import (
    INTEGER_TYPES,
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
from lantern.plan.tree import Node

_ZONED = "timestamp with time zone"
_TIMES = ("date", "timestamp without time zone", _ZONED)
_MIDNIGHT = re.compile(r"(\d{4})(?:-(\d\d)(?:-(\d\d)(?: 00:00:00(?:[-+][\d:]+)?)?)?)?")
_INTEGER = re.compile(r"(0|-?[1-9]\d{0,17})(\.0+)?")
_UUID = re.compile("[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}")
_FORMATS = {"YYYY": "year", "YYYY-MM": "month", "YYYY-MM-DD": "day"}
_MONTHS = {"month": 1, "quarter": 3, "year": 12}


def rewrite(
    terms: list[Term], column_type: str | None, scan: Node, ctx: CheckContext
) -> NewConditions | None:
    """For the terms on one column, if each can be rewritten."""
    settings = ctx.settings() if column_type == _ZONED else None
    parts = [_bare_test(it, column_type, settings.time_zone if settings else "") for it in terms]
    if not all(parts):
        return None
    key = {_ZONED: "rewrite.zoned", None: "rewrite.if_time"}.get(column_type, "rewrite.same")
    return in_place_of(terms, parts, scan, ctx, Message(key))


def in_place_of(
    terms: list[Term], parts: list[str], scan: Node, ctx: CheckContext, reason: Message
) -> NewConditions:
    """Each part stands for one of the scan's tests."""
    tests = sum(len(conjuncts(parse(condition))) for condition in scan.conditions())
    alone = tests == len(parts) and not any(node.join_type for node in ctx.plan.nodes)
    return NewConditions(scan, terms[0].column, [it.source for it in terms], parts, alone, reason)


def _bare_test(term: Term, column_type: str | None, zone: str) -> str:
    if term.is_plain:
        return _enum_label(term, column_type)
    if column_type in INTEGER_TYPES:
        return _whole_number(term)
    return _uuid(term) if column_type == "uuid" else _period(term, column_type, zone)


def _enum_label(term: Term, column_type: str | None) -> str:
    """Text that is cast to an enum is not known until the statement runs."""
    match term.value:
        case Cast(Literal(text, "cstring" | "text"), type) if term.kind == EQUAL and column_type:
            return f"{COLUMN} = {text}" if type.split(".")[-1] == column_type.split(".")[-1] else ""
    return ""


def _uuid(term: Term) -> str:
    """Only one spelling of a uuid can equal its text."""
    match term.key, term.value:
        case Cast(Column(), "text"), Literal() as value if term.kind == EQUAL:
            return f"{COLUMN} = {value.text}" if _UUID.fullmatch(value.value) else ""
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
    return f"{COLUMN} {test.operator} {number}"


def _period(term: Term, column_type: str | None, zone: str) -> str:
    test, key = term.source, term.key
    if column_type not in (*_TIMES, None) or not isinstance(test, Operation) or test.quantifier:
        return ""
    key, named_zone = _without_zone(key) if column_type == _ZONED else (key, "")
    bounds = (
        _spelled_bounds(key, test.right, named_zone or zone) if test.right is term.value else None
    )
    if bounds is None or (named_zone and bounds[0][0] != "'"):
        return ""
    if named_zone:
        bounds = [f"timestamp {it} AT TIME ZONE '{named_zone}'" for it in bounds]
    start, end = bounds
    tests = {"=": [(">=", start), ("<", end)], ">=": [(">=", start)], ">": [(">=", end)]}
    tests |= {"<": [("<", start)], "<=": [("<", end)]}
    return " AND ".join(f"{COLUMN} {op} {day}" for op, day in tests.get(test.operator, ()))


def _without_zone(key: Expression) -> tuple[Expression, str]:
    """The same expression of the column itself, and the zone that the column was moved to."""
    match key:
        case Cast(operand, type):
            operand, zone = _without_zone(operand)
            return Cast(operand, type), zone
        case Phrase([Column() as time, *words, Literal() as name]) if (
            " ".join(map(str, words)) == "AT TIME ZONE"
        ):
            return time, name.value
        case Call("timezone", [Literal() as name, Column() as time]):
            return time, name.value
        case Call(function, arguments) if arguments:
            parts = [_without_zone(it) for it in arguments]
            return Call(function, [it for it, _ in parts]), max(zone for _, zone in parts)
    return key, ""


def _spelled_bounds(key: Expression, value: Expression, zone: str) -> list[str] | None:
    match value:
        case Literal(_, type) if type != _ZONED or isinstance(key, Call):
            days = _bounds(_unit(key, value.value), value.value)
            if days and _have_one_midnight(days, zone):
                return [f"'{day}'" for day in days]
        case _ if _is_today(value) and _unit(key, "") == "day":
            # The statement will be run on other days too.
            coming = [date.today() + timedelta(days) for days in range(-366, 366)]
            if _have_one_midnight(coming, zone):
                return [deparse(value), f"{deparse(value)} + 1"]
    return None


def _have_one_midnight(days: Iterable[date], zone: str) -> bool:
    """Where clocks change at midnight, a day need not start when its date says."""
    if zone in ("", "UTC", "GMT"):
        return True
    try:
        # PostgreSQL takes a bare name such as CET for a fixed offset.
        rules = ZoneInfo(zone if re.fullmatch(r"\w+(/[-+\w]+)+", zone) else "")
    except (KeyError, ValueError, OSError):
        return False
    midnights = [datetime.combine(day, datetime.min.time(), rules) for day in days]
    return all(it.utcoffset() == it.replace(fold=1).utcoffset() for it in midnights)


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
