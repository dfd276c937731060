"""Indexes that might serve a scan, the likeliest first. The planner is left to say which does."""

from collections.abc import Iterator

from msgspec.structs import replace

from lantern.advice.deparse import TEXT_TYPES, deparse, index_key
from lantern.advice.indexes import IndexAdvisor, IndexCandidate
from lantern.advice.predicates import (
    CONTAINS,
    EQUAL,
    LIST,
    PATTERN,
    PREFIX,
    RANGE,
    Term,
    condition_of,
    pattern_kind,
)
from lantern.advice.traversal import Ordering, ancestors, ordering
from lantern.plan.early_stop import LIMIT
from lantern.plan.expression import (
    Call,
    Column,
    Expression,
    Junction,
    Literal,
    Operation,
    Prefixed,
    Tested,
    conjuncts,
)
from lantern.plan.expression_parser import parse
from lantern.plan.tree import Node

_MOST_KEYS = 4
_MOST_INCLUDED = 3
_WIDEST_INCLUDED = 32  # Bytes.
_MOST_STATES = 20  # A column with more values than this is searched, and is no state of a row.
_KINDS = {
    "=": EQUAL,
    **dict.fromkeys(("<", "<=", ">", ">="), RANGE),
    **dict.fromkeys(("@>", "<@", "&&", "?", "?|", "?&", "@@", "@?"), CONTAINS),
    "%": PATTERN,
}


def candidates(advisor: IndexAdvisor) -> Iterator[list[IndexCandidate]]:
    """An OR needs an index for each of its sides."""
    tests = conjuncts(parse(condition_of(advisor.scan)))
    states = [it for it in tests if is_state(it, advisor)]
    terms = [term for it in tests if it not in states and (term := term_of(it, advisor))]
    predicate = " AND ".join(dict.fromkeys(map(deparse, states)))
    equal = sorted(
        (it for it in terms if it.kind == EQUAL and advisor.is_ordered(it)),
        key=lambda it: -advisor.distinct(it),
    )
    others = [
        it for kind in (LIST, RANGE) for it in terms if it.kind == kind and advisor.is_ordered(it)
    ]
    if (order := wanted_order(advisor)) and (equal or states):
        yield [_btree(equal, order, predicate)]
    if equal or others:
        yield [_btree([*equal, *others], [], predicate)]
    elif states and (name := advisor.scope.columns(states[0])[0]) and advisor.is_narrow(name):
        yield [IndexCandidate([], [name], predicate=predicate)]
    for term in terms:
        yield from ([it] for it in _special(term, advisor))
    for test in tests:
        # An extension's function, such as ST_DWithin, can tell the planner how to use an index.
        if isinstance(test, Call) and len(names := advisor.scope.columns(test)) == 1:
            yield [IndexCandidate([], names, "gist")]
        arms = [term_of(it, advisor) for it in test.terms] if isinstance(test, Junction) else []
        indexes = [_for_arm(it, advisor) if it else None for it in arms]
        if 0 < len(indexes) <= _MOST_KEYS and all(indexes):
            yield list({it.keys[0]: it for it in indexes if it}.values())


def covering(advisor: IndexAdvisor, consumer: Node) -> IndexCandidate | None:
    """With the columns that the consumer needs, so that the table is not visited."""
    first = next(candidates(advisor), [None])[0]
    if first is None or first.method != "btree":
        return None
    texts = [*consumer.output, *consumer.group_key, *consumer.conditions()]
    needed = dict.fromkeys(name for it in texts for name in advisor.scope.columns(parse(it)))
    included = [it for it in needed if it not in first.keys]
    columns = [advisor.column(it) for it in included]
    narrow = all(
        it and not it.may_be_long and (it.width or 0) <= _WIDEST_INCLUDED for it in columns
    )
    return replace(first, included=included) if narrow and len(included) <= _MOST_INCLUDED else None


def is_state(test: Expression, advisor: IndexAdvisor) -> bool:
    """Is it a test that every run of the query would make alike, as a partial index needs?"""
    match test:
        case Column() | Prefixed(Column(), "NOT") | Tested(Column()):
            return advisor.scope.is_own(test)
        case Operation(key, "<>", Literal()):
            column = advisor.column(advisor.scope.column_of(key) or "")
            return isinstance(advisor.scope.bare(key), Column) and bool(
                column and 0 < (column.distinct or 0) <= _MOST_STATES
            )
    return False


def term_of(test: Expression, advisor: IndexAdvisor) -> Term | None:
    """Unlike ScanScope's, its key may have several columns."""
    scope = advisor.scope
    term = scope.term(test)
    if (
        term is None
        and isinstance(test, Operation)
        and test.operator in _KINDS
        and not test.quantifier
    ):
        for key, value in ((test.left, test.right), (test.right, test.left)):
            if scope.is_own(key) and scope.is_given(value):
                term = Term(
                    _KINDS[test.operator], scope.columns(key)[0], scope.bare(key), value, test
                )
    match test:
        case Operation(key, "~~" | "~~*" | "~" | "~*" as operator, Literal() as pattern, ""):
            if not term and scope.is_own(key) and (kind := pattern_kind(operator, pattern.value)):
                term = Term(kind, scope.columns(key)[0], scope.bare(key), pattern, test)
    return term if term and advisor.is_fit(term.key) else None


def wanted_order(advisor: IndexAdvisor) -> list[Ordering]:
    scan, used = advisor.scan, advisor.used()
    if used and used.method == "btree" and scan.stops_early == LIMIT:
        return advisor.order_of(used)
    sort = next((it for it in ancestors(scan) if it.node_type == "Sort"), None)
    order = ordering(sort, advisor.scope) if sort and sort.stops_early == LIMIT else []
    return order if advisor.can_order(order) else []


def _btree(terms: list[Term], order: list[Ordering], predicate: str) -> IndexCandidate:
    keys = list(dict.fromkeys(index_key(it.key) for it in terms))[:_MOST_KEYS]
    return IndexCandidate(
        terms, keys, order=[it for it in order if it.column not in keys], predicate=predicate
    )


def _special(term: Term, advisor: IndexAdvisor) -> Iterator[IndexCandidate]:
    key, column = index_key(term.key), advisor.column(term.column)
    if term.kind == PREFIX and advisor.is_ordered(term):
        yield IndexCandidate([term], [f"{key} text_pattern_ops"])
    if term.kind in (PATTERN, PREFIX) and (trigrams := advisor.trigrams(term, key)):
        yield trigrams
    if term.kind == EQUAL and not advisor.is_ordered(term) and column and column.type in TEXT_TYPES:
        yield IndexCandidate([term], [key], "hash")
    if term.kind == CONTAINS:
        yield IndexCandidate([term], [key], "gin")
        # The extension intarray has operators of its own. Its GiST index refuses long arrays.
        if column and column.type == "integer[]":
            yield IndexCandidate([term], [f"{key} gin__int_ops"], "gin")
        else:
            yield IndexCandidate([term], [key], "gist")


def _for_arm(term: Term, advisor: IndexAdvisor) -> IndexCandidate | None:
    if term.kind in (EQUAL, LIST, RANGE) and advisor.is_ordered(term):
        return _btree([term], [], "")
    return next(_special(term, advisor), None)
