"""The one path from a plan to its report, for the server and the command alike."""

from collections.abc import Callable

from lantern.abandonment import stop_if_abandoned
from lantern.catalog import Catalog
from lantern.findings import advise
from lantern.models.rows.opinions import Opinion
from lantern.narration import narrator
from lantern.narration.neural.listener import Listener
from lantern.narration.second_opinion import add_second_opinions
from lantern.plan.measure import measure
from lantern.plan.tree import Plan
from lantern.poem.store import BUILTIN, Store
from lantern.report import Options, Report


def narrate(
    plan: Plan,
    options: Options,
    store: Store = BUILTIN,
    catalog: Catalog | None = None,
    opinions: Callable[[Plan], list[Opinion]] | None = None,
    listener: Listener | None = None,
) -> Report:
    stop_if_abandoned()
    measure(plan)
    telling = narrator.begin(plan, options, store)
    report = narrator.narrate(telling, listener or Listener())
    if opinions is not None:
        add_second_opinions(report, telling, opinions)
    if options.advice:
        advise(report, telling, catalog)
    return report
