"""Numbers and dates as texts spell them, and as PostgreSQL reads them.

"1,150" and "03/04/2024" have a reading for each of two conventions. Such a spelling is read only
if a model's examples have shown which convention its texts follow.
"""

import re
from collections.abc import Collection, Iterator
from contextlib import suppress
from datetime import date
from decimal import Decimal

INTEGER_TYPES = ("smallint", "integer", "bigint")
NUMBER_TYPES = (*INTEGER_TYPES, "numeric", "real", "double precision")
TIMESTAMP_TYPES = ("timestamp without time zone", "timestamp with time zone")
_LONGEST = 100  # Characters.

# "1.5 million" is matched whole so that it is refused, and not read as 1.5.
_NUMBER = re.compile(
    r"(?:(?<![\w.])[-+\u2212])?(?:[$€£¥₹][-\u2212]?)?(?:(?<![\w.])\.)?"
    r"\d+(?:[.,'\u2019\xa0\u202f]\d+)*(?:e[-+]?\d\d?\b|(?:k|m|bn| thousand| [mb]illion)\b)?",
    re.IGNORECASE,
)
_UNIT = r"(?:[$€£¥₹%]|USD|EUR|GBP|dollars?|euros?)"
_UNITS = re.compile(rf"^([-+]?){_UNIT}\s*|\s*{_UNIT}$")
_DIGITS = {
    convention: re.compile(
        rf"(?P<whole>[-+]?(?:\d*|[1-9]\d{{0,2}}(?:[{group}'\u2019\s]\d{{3}})+))"
        rf"(?:[{mark}](?P<fraction>\d+))?(?<=\d)(?P<power>[eE][-+]?\d\d?)?"
    )
    for convention, mark, group in (("decimal point", ".", ","), ("decimal comma", ",", "."))
}

_MONTHS = (
    *("january", "february", "march", "april", "may", "june", "july", "august"),
    *("september", "october", "november", "december"),
)
_MONTH_NUMBERS = {name: number for number, it in enumerate(_MONTHS, 1) for name in (it, it[:3])} | {
    "sept": 9
}
_MONTH, _DAY = rf"\b({'|'.join(_MONTH_NUMBERS)})\b\.?", r"(\d\d?)(?:st|nd|rd|th)?"
_DATE = re.compile(
    rf"(?<!\d)(?:(\d{{4}})[-/.](\d\d?)[-/.](\d\d?)|(\d\d?)[-/.](\d\d?)[-/.](\d{{4}})"
    rf"|{_MONTH}\s+{_DAY},?\s+(\d{{4}})|{_DAY}(?:-|\s+(?:of\s+)?){_MONTH}(?:-|,?\s+)(\d{{4}}))(?!\d)",
    re.IGNORECASE,
)


def spellings(text: str, type: str, start: int, end: int) -> Iterator[re.Match[str]]:
    """The numbers or dates, whichever the type holds, that overlap a part of the text."""
    if type in (*NUMBER_TYPES, "date", *TIMESTAMP_TYPES):
        pattern = _NUMBER if type in NUMBER_TYPES else _DATE
        near = pattern.finditer(text, max(start - _LONGEST, 0), end + _LONGEST)
        yield from (it for it in near if it.start() < end and start < it.end())


def read(span: str, type: str, conventions: Collection[str] = ()) -> str | None:
    """As a literal of the type, or None if it has no reading or more than one."""
    found = readings(span, type)
    values = {found[it] for it in conventions if it in found} or set(found.values())
    return values.pop() if len(values) == 1 else None


def readings(span: str, type: str) -> dict[str, str]:
    """By convention. Whether they suit the type is for its input function to say."""
    if type in NUMBER_TYPES:
        return dict(_numbers(span, type)) if len(span) <= _LONGEST else {}
    if type == "date" or type in TIMESTAMP_TYPES:
        found = _DATE.fullmatch(span) if type == "date" else _DATE.search(span)
        return dict(_dates(found)) if found else {}
    return {"": span}


def _numbers(span: str, type: str) -> Iterator[tuple[str, str]]:
    bare = _UNITS.sub(r"\1", span.replace("\u2212", "-"))
    for convention, pattern in _DIGITS.items():
        if parts := pattern.fullmatch(bare):
            whole = re.sub(r"[^-\d]", "", parts["whole"])
            number = Decimal(f"{whole}.{parts['fraction'] or ''}{parts['power'] or ''}")
            is_whole = type in INTEGER_TYPES and number == int(number)
            yield convention, str(int(number)) if is_whole else f"{number:f}"


def _dates(found: re.Match[str]) -> Iterator[tuple[str, str]]:
    """What stands around the date, such as a time of day, is kept."""
    parts = [it.casefold() for it in found.groups() if it]
    first, second, third = (int(it) if it.isdigit() else _MONTH_NUMBERS.get(it, 0) for it in parts)
    orders = {"month first": (third, first, second), "day first": (third, second, first)}
    if found[1]:
        orders = dict.fromkeys(orders, (first, second, third))
    elif not found[4]:  # The month is named.
        orders = dict.fromkeys(orders, orders["month first" if found[7] else "day first"])
    for convention, order in orders.items():
        with suppress(ValueError):
            before, after = found.string[: found.start()], found.string[found.end() :]
            yield convention, f"{before}{date(*order)}{after}"
