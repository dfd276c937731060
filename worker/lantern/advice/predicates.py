"""Reads a condition as an index would: which of its terms test one column against a value."""

import re
from collections.abc import Iterator

from msgspec import Struct

from lantern.database.catalog import Catalog, Table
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
    Tested,
    conjuncts,
    unquoted,
)
from lantern.plan.expression_parser import parse
from lantern.plan.partitions import family_alias
from lantern.plan.tree import Node

PREFIX = "prefix"  # LIKE 'abc%', or ~ '^abc'.
PATTERN = "pattern"  # Any other pattern with three letters in a row, which trigrams need.

# Letters that every match must hold: outside brackets, not an escape, and with no quantifier.
_FIXED_START = re.compile(r"\^\w(?![*?{])")
_THREE_LETTERS = re.compile(r"[^\W_]{3}(?![*?{])")
_NOT_LETTERS = re.compile(r"\\.|\[.*\]|\(.*\)|(?<=\{).*?\}")

EQUAL = "equal"
LIST = "list"  # IN, or a test for null: found as quickly as by EQUAL, but in no one order.
RANGE = "range"
CONTAINS = "contains"  # What a GIN or GiST index serves.

_KINDS = {"=": EQUAL, "<": RANGE, "<=": RANGE, ">": RANGE, ">=": RANGE}


def pattern_kind(operator: str, pattern: str) -> str:
    if operator in ("~", "~*"):
        return _regex_kind(operator, pattern)
    if operator == "~~" and pattern[:1] not in "%_":
        return PREFIX
    words = pattern.replace("_", "%").split("%")
    return PATTERN if any(len(word) >= 3 for word in words) else ""


def _regex_kind(operator: str, pattern: str) -> str:
    if "|" in pattern:
        return ""
    if operator == "~" and _FIXED_START.match(pattern):
        return PREFIX
    return PATTERN if _THREE_LETTERS.search(_NOT_LETTERS.sub(" ", pattern)) else ""


_KINDS |= dict.fromkeys(("@>", "&&", "?", "@@"), CONTAINS)
# An index is no use against a value that may change from row to row, as random() does.
_STEADY_FUNCTIONS = frozenset(
    "ARRAY COALESCE NULLIF now statement_timestamp transaction_timestamp current_setting"  # noqa: SIM905
    " date_trunc timezone to_date to_timestamp make_interval lower upper"
    " to_tsquery plainto_tsquery websearch_to_tsquery EXTRACT GREATEST LEAST SUBSTRING TRIM".split()
)
_CALLED = re.compile(r"""'[^']*'|((?:"[^"]*")+|\b[a-z_][\w$]*)\(|"[^"]*\"""")
_YEARS = ("year", "isoyear", "decade", "epoch")


class Term(Struct):
    kind: str
    column: str
    key: Expression  # The column, or the expression around it.
    value: Expression | None
    source: Expression

    @property
    def is_plain(self) -> bool:
        return isinstance(self.key, Column)

    @property
    def is_periodic(self) -> bool:
        """Does it test a part of a time that comes round again, such as the weekday?"""
        match self.key:
            case Call("EXTRACT", [Phrase([Column(_, part), *_])]):
                return part.lower() not in _YEARS
            case Call("date_part", [Literal() as unit, _]):
                return unit.value.lower() not in _YEARS
            case Call("to_char", [_, Literal() as form]):
                return not form.value.upper().startswith("YYYY")
        return isinstance(self.key, Cast) and self.key.type.startswith("time ")


class Predicates(Struct):
    """The conjuncts of a condition."""

    terms: list[Term]
    choices: list[list[Term]]  # For each OR across columns, a term from each of its arms.
    others: list[Expression]


class ScanScope:
    """Tells a scan's own columns from those that it is given."""

    def __init__(
        self, scan: Node, table: Table | None = None, catalog: Catalog | None = None
    ) -> None:
        self._aliases = ("", scan.alias, family_alias(scan))
        self._table = table
        self._catalog = catalog

    def owns(self, column: Column) -> bool:
        return unquoted(column.qualifier) in self._aliases

    def columns(self, expression: Expression) -> list[str]:
        return list(dict.fromkeys(it.name for it in columns_in(expression) if self.owns(it)))

    def read(self, condition: str | None) -> Predicates:
        predicates = Predicates([], [], [])
        for conjunct in conjuncts(parse(condition)) if condition else ():
            if term := self.term(conjunct):
                predicates.terms.append(term)
            elif not (arms := self._arms(conjunct)):
                predicates.others.append(conjunct)
                predicates.terms += self._implied(conjunct)
            elif listed := self.listed([conjunct]):
                predicates.terms += listed
            else:
                predicates.choices.append(arms)
        return predicates

    def listed(self, tests: list[Expression]) -> list[Term]:
        """Those that are ORs of values for one key."""
        return [
            _listed(arms, test)
            for test in tests
            if (arms := self._arms(test))
            and all(arm.key == arms[0].key and arm.kind in (EQUAL, LIST) for arm in arms)
        ]

    def term(self, test: Expression) -> Term | None:
        match test:
            case Column():
                return self._term(EQUAL, test, Literal("true"), test)
            case Prefixed(Column() as column, "NOT"):
                return self._term(EQUAL, column, Literal("false"), test)
            case Tested(operand, "IS NULL" | "IS NOT NULL" | "IS TRUE" | "IS FALSE"):
                return self._term(LIST, operand, None, test)
            case Operation(left, "=", right, "ANY"):
                return self._term(LIST, left, right, test)
            case Operation(left, "~~" | "~~*" | "~" | "~*" as operator, Literal() as pattern, ""):
                return self._term(pattern_kind(operator, pattern.value), left, pattern, test)
            case Operation(left, operator, right, "") if kind := _KINDS.get(operator):
                mirrored = None if kind == CONTAINS else self._term(kind, right, left, test)
                return self._term(kind, left, right, test) or mirrored
        return None

    def _term(
        self, kind: str, key: Expression, value: Expression | None, source: Expression
    ) -> Term | None:
        column = self.column_of(key) if kind else None
        if column is None or (value is not None and not self.is_given(value)):
            return None
        return Term(kind, column, self.bare(key), value, source)

    def column_of(self, key: Expression) -> str | None:
        """The one column that this expression is about, if an index on it could make sense."""
        names = self.columns(key) if self.is_own(key) else []
        return names[0] if len(names) == 1 else None

    def is_own(self, key: Expression) -> bool:
        """Is it about this scan's columns alone?"""
        found = list(columns_in(key))
        return bool(found) and all(map(self.owns, found)) and not any(map(_is_sampling, key.walk()))

    def is_given(self, value: Expression) -> bool:
        """Does the value stay the same throughout the scan?"""
        parts = list(value.walk())
        if self.columns(value) or any(map(is_subplan, parts)):
            return False
        unknown = {function_name(it) for it in parts if isinstance(it, Call)} - _STEADY_FUNCTIONS
        return not unknown or (self._catalog is not None and self._catalog.are_steady(unknown))

    def _implied(self, test: Expression) -> list[Term]:
        """From (a = 1 AND b = 2) OR (a = 3 AND b = 4) follow a IN (1, 3) and b IN (2, 4)."""
        if not isinstance(test, Junction):
            return []
        first, *rest = (
            {repr(it.key): it for it in map(self.term, conjuncts(arm)) if it and it.kind == EQUAL}
            for arm in test.terms
        )
        shared = [key for key in first if all(key in arm for arm in rest)]
        return [_listed([arm[key] for arm in (first, *rest)], test) for key in shared]

    def _arms(self, test: Expression) -> list[Term]:
        if not isinstance(test, Junction):
            return []
        arms = [term for arm in test.terms if (term := self.term(arm))]
        return arms if len(arms) == len(test.terms) else []

    def bare(self, key: Expression) -> Expression:
        """Without a cast that changes nothing: varchar to text, or a domain to its base type."""
        if isinstance(key, Call):
            return Call(key.name, [self.bare(it) for it in key.arguments], key.brackets)
        if not isinstance(key, Cast) or not isinstance(key.operand, Column):
            return key
        column = self._table.columns.get(key.operand.name) if self._table else None
        stored = column.type if column else "character varying"
        same = key.type == stored or (key.type, stored) == ("text", "character varying")
        return key.operand if same else key


def condition_of(scan: Node) -> str:
    """All that a scan tests, whether through an index or afterwards."""
    return " AND ".join(filter(None, (scan.index_cond, scan.recheck_cond, scan.filter)))


def columns_in(expression: Expression) -> Iterator[Column]:
    """The parser also takes the `year` of EXTRACT and the name of a collation for columns."""
    words: set[int] = set()
    for part in expression.walk():
        if isinstance(part, Column) and id(part) not in words:
            yield part
        elif isinstance(part, Call) and part.name == "EXTRACT" and part.arguments:
            words.update(map(id, part.arguments[0].children()[:1]))
        elif isinstance(part, Phrase) and part.parts[-2:-1] == ["COLLATE"]:
            words.add(id(part.parts[-1]))


def _listed(arms: list[Term], source: Expression) -> Term:
    values = Call("ARRAY", [arm.value for arm in arms if arm.value], "[]")
    return Term(LIST, arms[0].column, arms[0].key, values, source)


def function_name(call: Call) -> str:
    return unquoted(call.name.rpartition(".")[2])


def is_subplan(part: Expression) -> bool:
    return isinstance(part, SubqueryUse) and part.name.startswith("SubPlan")


def _is_sampling(part: Expression) -> bool:
    """`id % 100 = 0` picks a sample; nobody wants an index for it."""
    return isinstance(part, SubqueryUse) or (isinstance(part, Operation) and part.operator == "%")


def calls_of(node: Node) -> set[str]:
    """The names of the functions that a node calls."""
    texts = [*node.conditions(), *node.output, *node.sort_key, node.function_call or ""]
    return {unquoted(name) for text in texts for name in _CALLED.findall(text) if name}
