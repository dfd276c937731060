"""SQL that must run as printed, unlike the narration's, which is shortened for reading."""

import re

from lantern.plan.expression import (
    Call,
    Cast,
    Column,
    Expression,
    Junction,
    Literal,
    Operation,
    Phrase,
    Prefixed,
    SubqueryUse,
    Symbol,
    Tested,
    conjuncts,
    quoted,
)
from lantern.plan.expression_parser import parse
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
_ALWAYS_IMMUTABLE = frozenset(
    "lower upper md5 btrim TRIM length ->> -> #>> #> COALESCE NULLIF GREATEST LEAST".split()  # noqa: SIM905
)
_NEVER_FAIL = TEXT_TYPES | {"bpchar", "citext"}
# A constant in one of these says which part or form of a value is meant, and is the same each time.
_SHAPED_BY_CONSTANTS = frozenset(
    "-> ->> #> #>> || COALESCE NULLIF to_tsvector setweight date_trunc date_part timezone left"  # noqa: SIM905
    " right substr substring split_part replace regexp_replace translate round btrim unaccent"
    ' "left" "right" "substring" jsonb_extract_path_text'.split()
)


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
        case Operation(left, operator, right, ""):
            return f"{_operand(left)} {operator} {_operand(right)}"
        case Operation(left, operator, right, quantifier):
            return f"{_operand(left)} {operator} {quantifier} ({deparse(right)})"
        case Call(name, arguments, brackets):
            return f"{name}{brackets[0]}{', '.join(map(deparse, arguments))}{brackets[1]}"
        case Junction(operator, terms):
            return f" {operator} ".join(map(_operand, terms))
        case Prefixed(operand, operator):
            return f"{operator} {_operand(operand)}"
        case Tested(operand, test):
            return f"{_operand(operand)} {test}"
        case Phrase(parts):
            return " ".join(part if isinstance(part, str) else _operand(part) for part in parts)
    return repr(expression)  # It is not SQL, and is only ever compared or refused.


def _operand(expression: Expression) -> str:
    text = deparse(expression)
    return (
        f"({text})"
        if isinstance(expression, Operation | Phrase | Junction | Prefixed | Tested)
        else text
    )


def index_key(key: Expression) -> str:
    return deparse(key) if isinstance(key, Column | Call) else f"({deparse(key)})"


def is_always_immutable(key: Expression) -> bool:
    """Whatever the types of its columns."""
    for part in key.walk():
        match part:
            case Column() | Phrase() | Literal(_, "" | "text" | "text[]" | "regconfig"):
                continue
            case Operation(_, name, _, "") | Call(name, _, "()") if name in _ALWAYS_IMMUTABLE:
                continue
            case Call("to_tsvector", [Literal(), _]):
                continue
        return False
    return True


def is_fit_for_index(key: Expression) -> bool:
    """The planner cannot tell that a key holds the search term, or could fail an insert."""
    for part in key.walk():
        match part:
            case Cast(Column(), "date" | "numeric" | "bigint" | "double precision"):
                continue  # The caller checks that such a column does not hold text.
            case Cast(operand, type) if type not in _NEVER_FAIL and not isinstance(operand, Phrase):
                return False
            case Operation(Column(), "/", Literal(divisor, "")) if divisor.strip("0").isdecimal():
                continue
            case Operation(_, "/" | "%", _) | Symbol() | SubqueryUse():
                return False
            case Operation(_, name, _) | Call(name, _) if name not in _SHAPED_BY_CONSTANTS:
                if any(isinstance(it, Literal) for it in part.children()):
                    return False
    return True


def tests_of(condition: str | None) -> frozenset[str]:
    return frozenset(map(deparse, conjuncts(parse(condition)))) if condition else frozenset()
