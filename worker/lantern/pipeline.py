"""The one path from a plan to its report: for the server, the command and the library alike."""

from collections.abc import Sequence
from functools import partial

from lantern.advice.context import CheckContext
from lantern.advice.diagnosis import diagnose
from lantern.database import Database
from lantern.engines import engine_of
from lantern.errors import stop_if_cancelled
from lantern.narration.narrator import word_report
from lantern.narration.sentence import Sentence
from lantern.plan.measure import measure
from lantern.plan.tree import Plan
from lantern.poem.store import BUILTIN, Store
from lantern.report import LearnedEstimate, Options, Outcome, Report


class Annotator:
    """What learned models can add, and here do not. They only hand facts over."""

    def row_estimates(self, plan: Plan) -> Sequence[LearnedEstimate]:
        return ()

    def predict(self, plan: Plan) -> Outcome | None:
        return None

    def paraphrase(self, sentences: list[Sentence]) -> Sequence[str | None]:
        return ()


NO_EXTRAS = Annotator()


def narrate(
    plan: Plan,
    options: Options,
    extras: Annotator = NO_EXTRAS,
    database: Database | None = None,
    store: Store = BUILTIN,
) -> Report:
    """`database` made the plan. A saved plan has none, and is told with `store`."""
    stop_if_cancelled()
    if database is not None:
        store = database.store()
        database.add_facts(plan)
    measure(plan, engine_of(plan).mark_early_stops)
    # Estimates are left out with the costs, so that the prose is repeatable.
    estimates = database is not None and options.costs
    learned = extras.row_estimates(plan) if estimates and not plan.analyzed else ()
    predicted = extras.predict(plan) if estimates else None
    diagnosis = None
    if options.advice:
        diagnosis = diagnose(CheckContext(plan, options, database, learned), engine_of(plan).checks)
    report = word_report(
        plan,
        options,
        store,
        diagnosis,
        learned,
        predicted,
        extras.paraphrase,
        partial(_statement, plan, database),
    )
    if options.alternatives and database is not None:
        from lantern.compare.alternatives import Alternatives, settings_against

        plans, penalty = database.alternatives(plan, settings_against(plan))
        predict = extras.predict if estimates else lambda plan: None
        report.alternatives = Alternatives(plan, plans, penalty, predict).tell(store, options.costs)
    return report


def _statement(plan: Plan, database: Database | None) -> str:
    """As the user typed it, so that its lines can be counted. A hybrid query's is generated."""
    source = database.source(plan) if database is not None and not plan.query_text else None
    text = source.text.lstrip() if source else plan.query_text or ""
    return "" if "lantern.hybrid_" in text else text
