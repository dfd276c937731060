"""SQL that must run as printed, unlike the narration's, which is shortened for reading."""

import re

from lantern.advice.predicates import function_name
from lantern.database.catalog import Catalog
from lantern.plan.expression import (
    NUMBER_TYPES,
    Call,
    Cast,
    Column,
    Expression,
    Literal,
    Operation,
    Phrase,
    Symbol,
    quoted,
)
from lantern.plan.tree import Node

_PLAIN_NAME = re.compile(r"[a-z_][a-z0-9_]*")
# The words that PostgreSQL does not accept as the name of a table.
_RESERVED = frozenset(
    "all analyse analyze and any array as asc asymmetric authorization binary both case cast check"  # noqa: SIM905
    " collate collation column concurrently constraint create cross current_catalog current_date"
    " current_role current_schema current_time current_timestamp current_user default deferrable"
    " desc distinct do else end except false fetch for foreign freeze from full grant group having"
    " ilike in initially inner intersect into is isnull join lateral leading left like limit"
    " localtime localtimestamp natural not notnull null offset on only or order outer overlaps"
    " placing primary references returning right select session_user similar some symmetric"
    " system_user table tablesample then to trailing true union unique user using variadic verbose"
    " when where window with".split()
)

TEXT_TYPES = frozenset({"text", "character varying", "character"})
_LOCAL_TIMES = frozenset({"date", "timestamp without time zone"})
_TIMELESS = NUMBER_TYPES | TEXT_TYPES | {"json", "jsonb", "uuid", "boolean", "bpchar"}
_ALWAYS_IMMUTABLE = frozenset({"lower", "upper", "md5", "btrim", "TRIM", "->>", "->", "#>>", "#>"})
# These have stable variants too, but not for the types above.
_IMMUTABLE_HERE = _ALWAYS_IMMUTABLE | {"+", "-", "*", "/", "COALESCE", "NULLIF", "SUBSTRING"}
_IMMUTABLE_HERE |= {"EXTRACT", "date_part", "date_trunc", "date", "length"}


def table_sql(scan: Node) -> str:
    """For a saved plan. With a catalog, the server does the quoting."""
    return ".".join(map(_identifier, filter(None, (scan.schema, scan.relation_name))))


def _identifier(name: str) -> str:
    if _PLAIN_NAME.fullmatch(name) and name not in _RESERVED:
        return name
    return quoted(name)


def deparse(expression: Expression) -> str:
    """An expression over one table's columns, without their qualifiers."""
    match expression:
        case Column(_, name) | Symbol(name):
            return name
        case Literal(text, type):
            return text if type in ("", "text") else f"{text}::{type}"
        case Cast(operand, type):
            return f"{_operand(operand)}::{type}"
        case Operation(left, operator, right):
            return f"{_operand(left)} {operator} {_operand(right)}"
        case Call(name, arguments):
            return f"{name}({', '.join(map(deparse, arguments))})"
        case Phrase(parts):
            return " ".join(part if isinstance(part, str) else _operand(part) for part in parts)
    return repr(expression)  # Only ever compared: `can_be_indexed` refuses it.


def _operand(expression: Expression) -> str:
    text = deparse(expression)
    return f"({text})" if isinstance(expression, Operation | Phrase) else text


def index_key(key: Expression) -> str:
    return deparse(key) if isinstance(key, Column | Call) else f"({deparse(key)})"


def can_be_indexed(key: Expression, column_type: str | None, catalog: Catalog | None) -> bool:
    """Is this expression over one column certainly immutable, as CREATE INDEX demands?"""
    family = _LOCAL_TIMES if column_type in _LOCAL_TIMES else _TIMELESS
    known = _IMMUTABLE_HERE if column_type in family else _ALWAYS_IMMUTABLE
    functions = set()
    for part in key.walk():
        match part:
            case Column() | Phrase():
                continue
            case Literal(_, type) if not type or type in family | {"text", "text[]", "regconfig"}:
                continue
            case Cast(_, type) if type in family and column_type in family:
                continue
            case Operation(_, name, _, "") | Call(name, _, "()") if name in known:
                continue
            case Call("to_tsvector", [Literal(), _]) if column_type in TEXT_TYPES:
                continue
            case Call(name, _, "()") if name:
                functions.add(function_name(part))
            case _:
                return False
    return not functions or (catalog is not None and catalog.are_immutable(functions))
