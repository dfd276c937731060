"""Values for a statement's `$1`: the user's own, or else common and rare ones from the statistics.

The server says which type each has. A plan in which each stands as a marker then shows which
column it is compared with, also through views.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import partial
from itertools import product
from typing import TYPE_CHECKING

from msgspec import Struct
from msgspec.structs import replace

from lantern.advice.predicates import columns_in
from lantern.advice.sampling import BY_PLACE, FAR_BACK, Drawn, Use, guessed, sampled, telling_field
from lantern.database.catalog import Catalog
from lantern.database.placeholders import Placeholder, filled, mended, placeholders, unified
from lantern.database.planner import Planned, Refused, Trial
from lantern.database.script import Statement, literal
from lantern.errors import LanternError
from lantern.plan.expression import (
    MIRRORED,
    Call,
    Column,
    Expression,
    Literal,
    Operation,
    conjuncts,
    unquoted,
)
from lantern.plan.expression_parser import parse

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
_USUAL_LIMIT = 20
_FEW_ROWS = 3
_LEAST_LIKELY = 0.05
_LISTS_THE_USUAL = 0.03


class Binding(Struct):
    text: str  # The statement as valid SQL, still with its parameters.
    choices: list[Values]  # With common values first, and then with rarer ones if there are any.
    drawn: list[int] = []  # The parameters whose values are not the user's.
    columns: frozenset[str] = frozenset()  # Those that these are compared with.
    likelihoods: Sequence[float] = (1,)  # Of each choice, relative to the others.
    inferred: Sequence[str] = ()  # The names of fields that were worked out, as literals.

    def statements(self, origin: Statement) -> list[Statement]:
        drawn = tuple(self.drawn)
        return [replace(origin, text=self.text, drawn=drawn, parameters=it) for it in self.choices]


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
            guess = guessed(places[number], type, number in uses, number in in_keys)
            known_values = sampled(uses[number], type, self._catalog) if number in uses else None
            # How far back a search goes is unknown, so it is tried with nearly all of time too.
            is_reach = number in uses and type == "interval" and number not in in_keys
            values[number] = known_values or Drawn(FAR_BACK if is_reach else guess, guess)
        # A search by a field whose name is hidden gave few rows, which few fields would do.
        inferred = []
        for number, use in uses.items() if 0 < rows <= _FEW_ROWS else ():
            if use.field in values and (field := telling_field(use, self._catalog)):
                name, value = (f"{literal(it)}::text" for it in field)
                values[use.field], values[number] = Drawn(name, name), Drawn(value, value)
                inferred.append(literal(field[0]))
        choices, likelihoods = zip(*_choices(values, known), strict=True)
        columns = frozenset(it.column for it in uses.values())
        return Binding(text, list(choices), drawn, columns, likelihoods, inferred)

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
    ) -> tuple[dict[int, Use], set[int]]:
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
        uses: dict[int, Use] = {}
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
                    use = Use(scan, column.name, operator, place, len(numbers), is_plain, is_array)
                    uses.setdefault(number, use)
                    if isinstance(key, Operation) and (key.operator, operator) == ("->>", "="):
                        if isinstance(key.left, Column) and types[number] == "text":
                            use.field = sum(_markers(key.right)[:1])
        _pair_bounds(uses.values())
        _list_choices(uses.values())
        return uses, in_keys


def bind(statement: Statement, trials: "Trials", catalog: Catalog, rows: float = 0) -> Binding:
    """Over a connection. The statement's `parameters` are the user's own."""
    bare = replace(statement, parameters={})
    binder = Binder(partial(trials.parameter_types, bare), partial(trials.plan, bare), catalog)
    return binder.bind(statement.text, statement.parameters, rows)


def _choices(values: dict[int, Drawn], known: Values) -> Iterator[tuple[Values, float]]:
    """States, such as a status, and the values that are searched for vary independently."""
    shares = [it.share for it in values.values() if it.share is not None]
    states = {n: it for n, it in values.items() if it.is_state and it.common != it.rare}
    # Something keeps the rows few: a narrow range where the state is usual, or else the state.
    bounds = {n: it for n, it in values.items() if it.is_bound and states and n not in states}
    others = {
        n: it for n, it in values.items() if n not in states | bounds and it.common != it.rare
    }
    searches: list[tuple[Values, float]] = [
        ({}, min(1, max(_LEAST_LIKELY, 2 * min(shares, default=1))))
    ]
    searches += [({n: it.rare for n, it in others.items()}, 1)] * bool(others)
    # A list of states tends to name the few rows that are still active. Beside a search for one
    # customer, though, a single state is likelier to be the usual one.
    is_list = any(it.in_list for it in states.values())
    kinds: list[tuple[Values, float]] = [
        ({n: it.rare for n, it in bounds.items()}, _LISTS_THE_USUAL if is_list else 1)
    ]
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
        if not (_COMPARED.search(it.before) or it.before.endswith((*BY_PLACE, "cast (")))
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


def _list_choices(uses: Iterable[Use]) -> None:
    """`a = $1 OR a = $2` is a list too."""
    lists = defaultdict(list)
    for it in uses:
        if it.operator == "=" and it.count == 1 and it.is_plain:
            lists[it.scan, it.column].append(it)
    for listed in lists.values():
        for place, it in enumerate(listed):
            it.place, it.count = place, len(listed)


def _pair_bounds(uses: Iterable[Use]) -> None:
    ranged = [it for it in uses if it.operator in ("<", ">")]
    tested = {(it.scan, it.column, it.operator) for it in ranged}
    for it in ranged:
        other = MIRRORED[it.operator]
        it.operator += f"and{other}" * ((it.scan, it.column, other) in tested)
