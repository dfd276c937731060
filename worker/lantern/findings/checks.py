"""Every check, in one place."""

from collections.abc import Callable, Iterable

from lantern.findings import sqlserver
from lantern.findings.case import Case, Verdict
from lantern.plan.tree import Node

NodeCheck = Callable[[Node, Case], Verdict]
PlanCheck = Callable[[Case], Iterable[Verdict]]

# By engine. Causes come before their symptoms: a node that one check explains is shown to no other.
NODE_CHECKS: dict[str, tuple[tuple[NodeCheck, tuple[str, ...]], ...]] = {"pg": ()}
PLAN_CHECKS: dict[str, tuple[PlanCheck, ...]] = {
    "pg": (),
    "sqlserver": (sqlserver.missing_indexes, sqlserver.warnings),
}
