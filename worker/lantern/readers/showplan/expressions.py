"""Showplan's names and expressions, as a person would write them in T-SQL."""

import re
from xml.etree.ElementTree import Element

from lantern.errors import LanternError

_PART = r"\[[^\[\]]*(?:\]\][^\[\]]*)*\]"
_PATH = rf"{_PART}(?:\.{_PART}){{0,4}}"
_PIECE = re.compile(
    r"(?P<literal>'[^']*(?:''[^']*)*')"
    rf"|(?P<path>(?:@\w{{1,128}}\.)?{_PATH})(?: as (?P<alias>{_PATH}))?"
    r"|(?<![\w\]])\((?P<number>-?\$?\d{1,40}(?:\.\d{0,40})?(?:e[+-]\d{1,4})?)\)"
    r"| ?(?P<comparison><>|<=|>=|[=<>]) ?"
    r"|(?P<comma>,) ?"
)
_PLAIN_NAME = re.compile(r"[@#]{0,2}[^\W\d][\w$#@]*|@\d+")
_COMPARISONS = {"EQ": "=", "NE": "<>", "GT": ">", "GE": ">=", "LT": "<", "LE": "<="}


def unbracketed(name: str) -> str:
    return name[1:-1].replace("]]", "]") if name.startswith("[") and name.endswith("]") else name


def readable(text: str) -> str:
    """`[db].[dbo].[Users].[Id] as [u].[Id]>(5)` becomes `u.Id > 5`. Literals stay as they are."""
    return _PIECE.sub(_piece, text)


def _piece(found: re.Match[str]) -> str:
    if path := found["alias"] or found["path"]:
        variable = [path.partition(".")[0]] if path.startswith("@") else []
        return _path((variable + re.findall(_PART, path))[-2:])
    if number := found["number"]:
        return (
            found[0]
            if number.startswith("-") and found.string[found.start() - 1] == "-"
            else number
        )
    if found["comparison"]:
        return f" {found['comparison']} "
    return found["literal"] or ", "


def _path(parts: list[str]) -> str:
    """Brackets stay only around a name that needs them."""
    names = [unbracketed(part) for part in parts if part]
    return ".".join(
        name if _PLAIN_NAME.fullmatch(name) else f"[{name.replace(']', ']]')}]" for name in names
    )


def column(reference: Element) -> str:
    return _path(
        [reference.get("Alias") or reference.get("Table", ""), reference.get("Column", "")]
    )


def columns(parent: Element, path: str) -> tuple[str, ...]:
    return tuple(map(column, parent.iterfind(f"{path}/ColumnReference")))


def expression(parent: Element, path: str) -> str | None:
    found = parent.find(f"{path}/ScalarOperator")
    return None if found is None else scalar(found)


def scalar(operator: Element) -> str:
    if text := operator.get("ScalarString"):
        return readable(text)
    constant, reference = operator.find("Const"), operator.find("Identifier/ColumnReference")
    if constant is not None:
        return readable(constant.get("ConstValue", ""))
    return "..." if reference is None else column(reference)


def seek_condition(operator: Element) -> str | None:
    """Each SeekPredicate is one range of the index; a row may be in any of them."""
    seeks = [*operator.iterfind("SeekPredicates/*"), *operator.iterfind("SeekPredicateNew")]
    seeks += operator.iterfind("SeekPredicate")
    ranges = [tests for seek in seeks if (tests := _range(seek))]
    if len(ranges) == 1:
        return " AND ".join(ranges[0])
    either = (f"({' AND '.join(tests)})" if len(tests) > 1 else tests[0] for tests in ranges)
    return " OR ".join(either) or None


def _range(seek: Element) -> list[str]:
    tests = []
    for bound in seek.iter():
        if bound.tag == "IsNotNull":
            tests += [f"{name} IS NOT NULL" for name in columns(bound, ".")]
        elif kind := bound.get("ScanType"):
            names = columns(bound, "RangeColumns")
            values = [scalar(it) for it in bound.iterfind("RangeExpressions/ScalarOperator")]
            tests += _comparisons(names, kind, values)
    return tests


def _comparisons(names: tuple[str, ...], kind: str, values: list[str]) -> list[str]:
    sign = _COMPARISONS.get(kind, kind)
    if len(names) > 1 and sign not in ("=", "IS"):  # One bound on the columns taken together.
        return [f"({', '.join(names)}) {sign} ({', '.join(values)})"]
    return [
        f"{name} IS NULL" if (sign, value) == ("=", "NULL") else f"{name} {sign} {value}"
        for name, value in zip(names, values, strict=False)
    ]


def figure(element: Element, attribute: str) -> float | None:
    if (text := element.get(attribute)) is None:
        return None
    try:
        if 0 <= (value := float(text)) < 1e120:
            return value
    except ValueError:
        pass
    message = f'{attribute}="{text[:40]}" is not a figure that SQL Server would give'
    raise LanternError(message, sqlstate="22P02")
