"""Values for a statement's `$1`: the user's own, or else common and rare ones from the statistics.

The server says which type each has. A plan in which each stands as a marker then shows which
column it is compared with, also through views.
"""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import partial
from itertools import product
from typing import TYPE_CHECKING

from msgspec import Struct
from msgspec.structs import replace

from lantern.advice.predicates import columns_in
from lantern.database.catalog import Catalog, TableColumn
from lantern.database.placeholders import Placeholder, filled, mended, placeholders, unified
from lantern.database.planner import Planned, Refused, Trial
from lantern.database.script import Statement, literal
from lantern.errors import LanternError
from lantern.plan.expression import (
    MIRRORED,
    Call,
    Expression,
    Literal,
    Operation,
    conjuncts,
    unquoted,
)
from lantern.plan.expression_parser import parse
from lantern.plan.partitions import named_table
from lantern.plan.tree import Node

if TYPE_CHECKING:
    from lantern.database.trials import Trials

Values = dict[int, str]  # SQL, by the parameters' numbers.

_MOST_PARAMETERS = 65_535
_MOST_RETRIES = 30
_MARKER = re.compile(r"lantern\.parameter_(\d+)")
_NAMED = re.compile(r"\$(\d+)")
# The errors that a number causes by having lost its type, and those of a value that occurs twice.
_UNTYPED = ("42P18", "42725", "42883", "42804", "42P08")
_UNMATCHED = ("42803", "42P10")
_COMPARED = re.compile(r'[\w")] (?:[<>=!] ?)+$|(?:like|between|\? and| in \((?: \? ,)*|\? , \? ,)$')
_LIMIT = re.compile(r"\b(limit|fetch first|fetch next)$")
_ARITHMETIC = frozenset({"+", "-", "*", "/", "||", "->", "->>", "#>", "#>>"})
_FAR_BACK = "'10 years'::interval"
_USUAL_LIMIT = 20
_MOST_STATES = 20
_ABOUT_AS_COMMON = 3
_LEAST_LIKELY = 0.05
_LISTS_THE_USUAL = 0.03
_SHORT_LIST = 3
_ARRAY_LENGTH = 5
# For the wide and the narrow choice, where among a column's values a bound lies.
_BOUNDS = {">": (0.5, 0.99), "<": (0.5, 0.01), ">and<": (0.3, 0.5), "<and>": (0.7, 0.51)}
_BY_PLACE = {
    "date_trunc (": "day",
    "extract (": "year",
    "date_part (": "year",
    "time zone": "UTC",
    "timezone (": "UTC",
    "escape": "\\",
}
_BY_TYPE = {
    **dict.fromkeys(("smallint", "integer", "bigint", "numeric", "real", "double precision"), "1"),
    **dict.fromkeys(("text", "character varying", "bpchar", "name", "tsquery"), "word"),
    **dict.fromkeys(("date", "timestamp without time zone", "timestamp with time zone"), "today"),
    **dict.fromkeys(("json", "jsonb", "text[]"), "{}"),
    "boolean": "true",
    "interval": "1 day",
    "regconfig": "english",
    "uuid": "00000000-0000-0000-0000-000000000000",
}


class Binding(Struct):
    text: str  # The statement as valid SQL, still with its parameters.
    choices: list[Values]  # With common values first, and then with rarer ones if there are any.
    drawn: list[int] = []  # The parameters whose values are not the user's.
    columns: frozenset[str] = frozenset()  # Those that these are compared with.
    likelihoods: Sequence[float] = (1,)  # Of each choice, relative to the others.

    def statements(self, origin: Statement) -> list[Statement]:
        drawn = tuple(self.drawn)
        return [replace(origin, text=self.text, drawn=drawn, parameters=it) for it in self.choices]


class _Drawn(Struct):
    common: str
    rare: str
    is_state: bool = False  # Its column has few values, such as a status.
    in_list: bool = False
    share: float | None = None  # Of a searched column's rows, with values about as common.


class _Use(Struct):
    """How a parameter is compared with a column."""

    scan: Node
    column: str
    operator: str
    place: int  # Among the parameters of a list or a pattern, of which there are `count`.
    count: int
    is_plain: bool  # The column is compared as it is.
    is_array: bool = False


class Binder:
    def __init__(
        self,
        types_of: Callable[[str], list[str] | Refused],
        plan: Callable[[Trial], Planned | Refused | None],
        catalog: Catalog,
    ) -> None:
        self._types_of, self._plan, self._catalog = types_of, plan, catalog

    def bind(self, text: str, given: Mapping[int, str], rows: float = 0) -> Binding:
        """`given` are SQL literals. `rows` is how many a run gives, if that is known."""
        if not (found := placeholders(text := mended(text))):
            return Binding(text, [{}])
        if not all(0 < it.number <= _MOST_PARAMETERS for it in found):
            raise LanternError("a parameter's number is out of range", sqlstate="42P02")
        known = {it.number: count for it in found if (count := _count(it, rows))}
        text, types = self._typed(text, known)
        drawn = sorted({it.number for it in placeholders(text)} - given.keys())
        known |= {n: f"{it}::{types[n]}" if n in types else it for n, it in given.items()}
        if not (types := {n: it for n, it in types.items() if n not in known}):
            return Binding(text, [known], drawn)
        uses, in_keys = self._uses(text, types, known)
        places = {it.number: it for it in found}
        values = {}
        for number, type in types.items():
            guess = _guess(places[number], type, number in uses, number in in_keys)
            sampled = self._drawn(uses[number], type) if number in uses else None
            # How far back a search goes is unknown, so it is tried with nearly all of time too.
            is_reach = number in uses and type == "interval" and number not in in_keys
            values[number] = sampled or _Drawn(_FAR_BACK if is_reach else guess, guess)
        choices, likelihoods = zip(*_choices(values, known), strict=True)
        columns = frozenset(it.column for it in uses.values())
        return Binding(text, list(choices), drawn, columns, likelihoods)

    def _typed(self, text: str, known: Values) -> tuple[str, dict[int, str]]:
        """Normalising takes a number's type away, which the server cannot always work out."""
        integers: list[int] = []
        tried: set[int] = set()
        errors: list[Refused] = []
        while len(errors) < _MOST_RETRIES:
            numbers = sorted({it.number for it in placeholders(text)} - known.keys())
            spelled = {n: f"${i}{'::integer' * (n in integers)}" for i, n in enumerate(numbers, 1)}
            answer = self._types_of(asked := filled(text, known | spelled))
            if not isinstance(answer, Refused):
                return text, dict(zip(numbers, answer, strict=True))
            if integers and answer.error == errors[-1].error and _is_same_place(answer, errors[-1]):
                integers.pop()  # That one was not to blame.
            errors.append(answer)
            suspects = [numbers[it - 1] for it in _suspects(asked, answer)]
            suspect = next((it for it in suspects if it not in tried), None)
            if answer.sqlstate in _UNMATCHED and (repeated := unified(text)) != text:
                text = repeated
            elif answer.sqlstate in _UNTYPED and suspect:
                integers.append(suspect)
                tried.add(suspect)
            else:
                break
        raise errors[0 if errors[-1].sqlstate in _UNTYPED else -1].as_error()

    def _uses(
        self, text: str, types: dict[int, str], known: Values
    ) -> tuple[dict[int, _Use], set[int]]:
        """And the parameters that are part of an expression that an index might be put on."""
        markers = {
            n: f"pg_catalog.current_setting('lantern.parameter_{n}', true)::{type}"
            for n, type in types.items()
        }
        # A marker is null, for which no partition would be left.
        trial = Trial(filled(text, known | markers), (), ("enable_partition_pruning", "off"))
        if isinstance(planned := self._plan(trial), Refused):
            raise planned.as_error()
        nodes = planned.plan.root.walk() if planned else []
        scans = {it.alias: it for it in nodes if it.relation_name and not it.operation}
        uses: dict[int, _Use] = {}
        in_keys: set[int] = set()
        for node in nodes:
            in_keys.update(n for key in node.sort_key for n in _markers(parse(key)))
            tests = [
                test
                for it in node.conditions()
                if _MARKER.search(it)
                for test in conjuncts(parse(it))
            ]
            for key, operator, value, is_any in (it for test in tests for it in _comparisons(test)):
                in_keys.update(_markers(key))
                column, numbers = next(columns_in(key)), _markers(value)
                scan = scans.get(unquoted(column.qualifier)) if column.qualifier else node
                for place, number in enumerate(numbers if scan and scan.relation_name else ()):
                    assert scan
                    is_plain = not any(isinstance(it, Call | Operation) for it in key.walk())
                    is_array = is_any and types[number].endswith("[]")
                    use = _Use(scan, column.name, operator, place, len(numbers), is_plain, is_array)
                    uses.setdefault(number, use)
        _pair_bounds(uses.values())
        return uses, in_keys

    def _drawn(self, use: _Use, type: str) -> _Drawn | None:
        facts = self._statistics(use)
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
            arrays = (
                ", ".join(map(literal, it[: 2 if is_state else _ARRAY_LENGTH])) for it in pools
            )
            usual, few = (f"ARRAY[{it}]::{type}" for it in arrays)
            return _Drawn(usual, few, is_state, True)
        values = [it[use.place % len(it)] for it in pools]
        if use.operator in _BOUNDS and bounds:
            values = [bounds[round(it * (len(bounds) - 1))] for it in _BOUNDS[use.operator]]
        elif use.operator.lstrip("!").startswith("~"):
            values = _patterns(rare[0], use)
        drawn = _Drawn(f"{literal(values[0])}::{type}", f"{literal(values[1])}::{type}")
        drawn.is_state, drawn.in_list = is_state, use.count > 1
        if use.operator == "=" and not drawn.is_state:
            shares = facts.common_shares or ()
            drawn.share = sum(it for it in shares if it * _ABOUT_AS_COMMON >= shares[0])
        return drawn

    def _statistics(self, use: _Use) -> TableColumn | None:
        """Autovacuum does not analyze a partitioned table, so a partition may have to do."""
        for schema, name in (named_table(use.scan), (use.scan.schema, use.scan.relation_name)):
            table = self._catalog.sampled_table(schema or "", name or "")
            facts = table.columns.get(use.column) if table else None
            if facts and any(
                it is not None for it in (*(facts.common_values or ()), *(facts.bounds or ()))
            ):
                return facts
        return None


def bind(statement: Statement, trials: "Trials", catalog: Catalog, rows: float = 0) -> Binding:
    """Over a connection. The statement's `parameters` are the user's own."""
    bare = replace(statement, parameters={})
    binder = Binder(partial(trials.parameter_types, bare), partial(trials.plan, bare), catalog)
    return binder.bind(statement.text, statement.parameters, rows)


def _choices(values: dict[int, _Drawn], known: Values) -> Iterator[tuple[Values, float]]:
    """States, such as a status, and the values that are searched for vary independently."""
    shares = [it.share for it in values.values() if it.share is not None]
    states = {n: it for n, it in values.items() if it.is_state and it.common != it.rare}
    others = {n: it for n, it in values.items() if n not in states and it.common != it.rare}
    searches: list[tuple[Values, float]] = [
        ({}, min(1, max(_LEAST_LIKELY, 2 * min(shares, default=1))))
    ]
    searches += [({n: it.rare for n, it in others.items()}, 1)] * bool(others)
    # A list of states tends to name the few rows that are still active. Beside a search for one
    # customer, though, a single state is likelier to be the usual one.
    is_list = any(it.in_list for it in states.values())
    kinds: list[tuple[Values, float]] = [({}, _LISTS_THE_USUAL if is_list else 1)]
    kinds += [
        ({n: it.rare for n, it in states.items()}, 0.5 if shares and not is_list else 1)
    ] * bool(states)
    common = known | {n: it.common for n, it in values.items()}
    for (kind, one), (search, other) in product(kinds, searches):
        yield common | search | kind, one * other


def _count(place: Placeholder, rows: float) -> str:
    if _LIMIT.search(place.before):
        return str(max(1, round(rows)) if rows else _USUAL_LIMIT)
    return "0" if place.before.endswith(" offset") else ""


def _suspects(text: str, error: Refused) -> list[int]:
    """The parameter that the error names, or else those nearest to it that face no column."""
    untyped = [it for it in placeholders(text) if not text.startswith("::integer", it.end)]
    if named := _NAMED.search(error.error):
        return [it.number for it in untyped if it.number == int(named[1])]
    free = [
        it
        for it in untyped
        if not (_COMPARED.search(it.before) or it.before.endswith((*_BY_PLACE, "cast (")))
        and it.after[:1] != ":"
    ]
    # An error about a function points at its name, and one about an operator between its operands.
    at = error.position - 1
    free.sort(key=lambda it: (it.start < at, abs(it.start - at)))
    return [it.number for it in free] if error.position else []


def _is_same_place(error: Refused, earlier: Refused) -> bool:
    """A cast that was put in before it has moved it."""
    return error.position - earlier.position in (0, len("::integer"), -len("::integer"))


def _markers(expression: Expression) -> list[int]:
    texts = (it.text for it in expression.walk() if isinstance(it, Literal))
    return [int(found[1]) for it in texts if (found := _MARKER.search(it))]


def _comparisons(test: Expression) -> Iterator[tuple[Expression, str, Expression, bool]]:
    """Each with its key, operator and value, and whether it is under ANY or ALL."""
    for part in test.walk():
        if not isinstance(part, Operation) or part.operator in _ARITHMETIC:
            continue
        pairs: Sequence[tuple[Expression, Expression]] = [(part.left, part.right)]
        match part.left, part.right:
            case Call("ROW", keys), Call("ROW", values):
                pairs = list(zip(keys, values, strict=False))
        for left, right in pairs:
            sides = (left, part.operator, right), (right, MIRRORED.get(part.operator, ""), left)
            for key, operator, value in sides:
                if any(columns_in(key)) and not any(columns_in(value)):
                    yield key, operator.rstrip("=") or operator, value, bool(part.quantifier)


def _pair_bounds(uses: Iterable[_Use]) -> None:
    ranged = [it for it in uses if it.operator in ("<", ">")]
    tested = {(it.scan, it.column, it.operator) for it in ranged}
    for it in ranged:
        other = MIRRORED[it.operator]
        it.operator += f"and{other}" * ((it.scan, it.column, other) in tested)


def _fits(column: str, parameter: str, is_plain: bool) -> bool:
    """Can a value of the column be read as one of the parameter's type?"""
    if {column, parameter} <= {"text", "character varying", "character", "bpchar"}:
        return True
    is_time = all(it.startswith(("date", "timestamp")) for it in (column, parameter))
    return is_time or (is_plain and parameter in (column, "text"))


def _patterns(value: str, use: _Use) -> list[str]:
    """One that matches inside a value, and one that matches its start."""
    if "~~" not in use.operator:
        return [re.escape(value[-5:]), f"^{re.escape(value)}"]
    value = re.sub(r"[%\\]", "_", value)
    if use.count == 1:
        return [f"%{value[-5:]}%", f"{value}%"]
    return [value[-5:], value] if use.place == use.count - 2 else ["%", "%"]


def _guess(place: Placeholder, type: str, is_compared: bool, is_in_key: bool) -> str:
    value = next((it for key, it in _BY_PLACE.items() if place.before.endswith(key)), "")
    if not (value := value or _BY_TYPE.get(type, "")):
        # The planner cannot see into a subquery, and so plans for any value.
        return f"(SELECT NULL::{type})" if is_compared else f"NULL::{type}"
    # concat is only stable, so no index can be advised that would hold the guess.
    return f"concat({literal(value)})::{type}" if is_in_key else f"{literal(value)}::{type}"
