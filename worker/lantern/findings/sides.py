"""How a condition relates the two sides of a join."""

from lantern.findings.terms import columns_in
from lantern.plan.expression import Call, Cast, Expression, Junction, Operation, Prefixed, conjuncts
from lantern.plan.expression_parser import parse
from lantern.plan.identifiers import unquoted
from lantern.plan.partitions import family_alias
from lantern.plan.tree import Node


def comparison(condition: str, outer: Node, inner: Node) -> str:
    """Its key under `blowup` in the phrases. Only "equal" allows a hash or merge join."""
    left, right = aliases(outer), aliases(inner) | {""}
    terms = conjuncts(parse(condition))
    if any(_equates(term, left, right) for term in terms):
        return "equal"
    for term in terms:
        match term:
            case Junction("OR", arms) if all(
                any(_equates(it, left, right) for it in conjuncts(arm)) for arm in arms
            ):
                return "either"
            case Operation(one, "=", array, "ANY") if _is_list_of_columns(array):
                if _equates(Operation(one, "=", array), left, right):
                    return "either"
            case Junction("OR"):
                return "either_unequal"
            case Prefixed(Operation(one, "IS DISTINCT FROM", other), "NOT"):
                if _equates(Operation(one, "=", other), left, right):
                    return "null_safe"
    ranged = (it for it in terms if isinstance(it, Operation) and not it.quantifier)
    return "range" if any(it.operator in ("<", "<=", ">", ">=") for it in ranged) else "other"


def _is_list_of_columns(array: Expression) -> bool:
    array = array.operand if isinstance(array, Cast) else array
    return isinstance(array, Call) and array.name == "ARRAY"


def _equates(term: Expression, left: set[str], right: set[str]) -> bool:
    if not isinstance(term, Operation) or term.operator != "=" or term.quantifier:
        return False
    one, other = mentioned(term.left), mentioned(term.right)
    across = (one <= left and other <= right) or (one <= right and other <= left)
    return bool(one and other) and across


def mentioned(expression: Expression) -> set[str]:
    return {unquoted(column.qualifier) for column in columns_in(expression)}


def aliases(top: Node) -> set[str]:
    scans = [node for node in top.walk() if node.alias]
    return {name for scan in scans for name in (scan.alias or "", family_alias(scan))}
