"""How a condition relates the two sides of a join."""

from lantern.findings.terms import columns_in, unquoted
from lantern.plan.expression import Expression, Junction, Operation, conjuncts
from lantern.plan.expression_parser import parse
from lantern.plan.partitions import family_alias
from lantern.plan.tree import Node


def comparison(condition: str, outer: Node, inner: Node) -> str:
    """One of "equal", "either", "range" and "other". Only the first allows a hash or merge join."""
    left, right = aliases(outer), aliases(inner) | {""}
    terms = conjuncts(parse(condition))
    if any(_equates(term, left, right) for term in terms):
        return "equal"
    for term in terms:
        if isinstance(term, Junction) and any(_equates(arm, left, right) for arm in term.terms):
            return "either"
    ranged = (it for it in terms if isinstance(it, Operation) and not it.quantifier)
    return "range" if any(it.operator in ("<", "<=", ">", ">=") for it in ranged) else "other"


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
