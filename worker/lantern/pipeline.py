"""The one path from a plan to its report, for the server and the command alike."""

from lantern.plan.tree import Plan
from lantern.poem.store import BUILTIN, Store
from lantern.report import Options, Report, Step


def narrate(plan: Plan, options: Options, store: Store = BUILTIN) -> Report:
    plan.nodes = list(plan.root.walk())
    steps = [
        Step(number, f"Run {node.node_type} {node.relation_name or ''}.", [node])
        for number, node in enumerate(reversed(plan.nodes), 1)
    ]
    return Report(plan, "The plan's operators.", steps)
