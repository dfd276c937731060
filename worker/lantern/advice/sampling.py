"""A common and a rare value for a parameter, from the statistics of the column that it faces."""

import re
from collections import defaultdict

import msgspec
from msgspec import Struct

from lantern.database.catalog import Catalog, TableColumn
from lantern.database.placeholders import Placeholder
from lantern.database.script import literal
from lantern.plan.partitions import named_table
from lantern.plan.tree import Node

FAR_BACK = "'10 years'::interval"
_MOST_STATES = 20
_ABOUT_AS_COMMON = 3
_SHORT_LIST = 3
_ARRAY_LENGTH = 5
# For the wide and the narrow choice, where among a column's values a bound lies.
_BOUNDS = {">": (0.5, 0.99), "<": (0.5, 0.01), ">and<": (0.3, 0.5), "<and>": (0.7, 0.51)}
BY_PLACE = {
    "date_trunc (": "day",
    "extract (": "year",
    "date_part (": "year",
    "time zone": "UTC",
    "timezone (": "UTC",
    "escape": "\\",
}
_BY_TYPE = {
    **dict.fromkeys(("smallint", "integer", "bigint", "numeric", "real", "double precision"), "1"),
    **dict.fromkeys(("text", "character varying", "bpchar", "name", "tsquery"), "x"),
    **dict.fromkeys(("date", "timestamp without time zone", "timestamp with time zone"), "today"),
    **dict.fromkeys(("json", "jsonb", "text[]"), "{}"),
    "boolean": "true",
    "interval": "1 day",
    "regconfig": "english",
    "uuid": "00000000-0000-0000-0000-000000000000",
}
_FEWEST_DOCUMENTS = 30
_NEARLY_ALL = 0.95


class Drawn(Struct):
    common: str
    rare: str
    is_state: bool = False  # Its column has few values, such as a status.
    in_list: bool = False
    is_bound: bool = False  # The only one of its range.
    share: float | None = None  # Of a searched column's rows, with values about as common.


class Use(Struct):
    """How a parameter is compared with a column."""

    scan: Node
    column: str
    operator: str
    place: int  # Among the parameters of a list or a pattern, of which there are `count`.
    count: int
    is_plain: bool  # The column is compared as it is.
    is_array: bool = False
    field: int = 0  # The parameter that names the field of a document that is compared.


def sampled(use: Use, type: str, catalog: Catalog) -> Drawn | None:
    facts = _statistics(use, catalog)
    element = type.removesuffix("[]") if use.is_array else type
    if facts is None or not _fits(facts.type, element, use.is_plain):
        return None
    common = [it for it in facts.common_values or () if it is not None]
    bounds = [it for it in facts.bounds or () if it is not None]
    rare = bounds[len(bounds) // 2 :] + bounds[: len(bounds) // 2] or common[::-1]
    is_state = 0 < (facts.distinct or 0) <= _MOST_STATES
    pools = (common + bounds if is_state or use.count <= _SHORT_LIST else rare, rare)
    if use.operator == "<>":  # What keeps few rows is to leave the common values out.
        pools = rare, common + bounds
    if use.is_array:
        arrays = (", ".join(map(literal, it[: 2 if is_state else _ARRAY_LENGTH])) for it in pools)
        usual, few = (f"ARRAY[{it}]::{type}" for it in arrays)
        return Drawn(usual, few, is_state, True)
    values = [it[use.place % len(it)] for it in pools]
    if use.operator in _BOUNDS and bounds:
        values = [bounds[round(it * (len(bounds) - 1))] for it in _BOUNDS[use.operator]]
    elif use.operator.lstrip("!").startswith("~"):
        values = _patterns(rare[0], use)
    drawn = Drawn(f"{literal(values[0])}::{type}", f"{literal(values[1])}::{type}")
    drawn.is_state, drawn.in_list = is_state, use.count > 1
    drawn.is_bound = use.operator in ("<", ">")
    if use.operator == "=" and not drawn.is_state:
        shares = facts.common_shares or ()
        drawn.share = sum(it for it in shares if it * _ABOUT_AS_COMMON >= shares[0])
    return drawn


def _statistics(use: Use, catalog: Catalog) -> TableColumn | None:
    """Autovacuum does not analyze a partitioned table, so a partition may have to do."""
    for schema, name in (named_table(use.scan), (use.scan.schema, use.scan.relation_name)):
        table = catalog.sampled_table(schema or "", name or "")
        facts = table.columns.get(use.column) if table else None
        if facts and any(
            it is not None for it in (*(facts.common_values or ()), *(facts.bounds or ()))
        ):
            return facts
    return None


def _fits(column: str, parameter: str, is_plain: bool) -> bool:
    """Can a value of the column be read as one of the parameter's type?"""
    if {column, parameter} <= {"text", "character varying", "character", "bpchar"}:
        return True
    is_time = all(it.startswith(("date", "timestamp")) for it in (column, parameter))
    return is_time or (is_plain and parameter in (column, "text"))


def _patterns(value: str, use: Use) -> list[str]:
    """One that matches inside a value, and one that matches its start."""
    if "~~" not in use.operator:
        return [re.escape(value[-5:]), f"^{re.escape(value)}"]
    value = re.sub(r"[%\\]", "_", value)
    if use.count == 1:
        return [f"%{value[-5:]}%", f"{value}%"]
    return [value[-5:], value] if use.place == use.count - 2 else ["%", "%"]


def guessed(place: Placeholder, type: str, is_compared: bool, is_in_key: bool) -> str:
    value = next((it for key, it in BY_PLACE.items() if place.before.endswith(key)), "")
    if not (value := value or _BY_TYPE.get(type, "")):
        # The planner cannot see into a subquery, and so plans for any value.
        return f"(SELECT NULL::{type})" if is_compared else f"NULL::{type}"
    # concat is only stable, so no index can be advised that would hold the guess.
    return f"concat({literal(value)})::{type}" if is_in_key else f"{literal(value)}::{type}"


def telling_field(use: Use, catalog: Catalog) -> tuple[str, str] | None:
    """The one field whose values differ from document to document, if there is one; and a value."""
    facts = _statistics(use, catalog)
    fields: dict[str, list[object]] = defaultdict(list)
    for text in facts.bounds or () if facts and facts.type == "jsonb" else ():
        document = msgspec.json.decode(text or "null")
        for name, value in document.items() if isinstance(document, dict) else ():
            fields[name] += [value] * isinstance(value, str)
    telling = [
        (name, str(values[len(values) // 2]))
        for name, values in fields.items()
        if len(set(values)) >= max(_FEWEST_DOCUMENTS, _NEARLY_ALL * len(values))
    ]
    return telling[0] if len(telling) == 1 else None
