"""The one path from a plan to its report, for the server and the command alike."""

from lantern.narration import narrator
from lantern.plan.measure import measure
from lantern.plan.tree import Plan
from lantern.poem.store import BUILTIN, Store
from lantern.report import Options, Report


def narrate(plan: Plan, options: Options, store: Store = BUILTIN) -> Report:
    measure(plan)
    return narrator.narrate(plan, options, store)
