"""Learned models. They hand facts to the pipeline, and nothing in the core imports them."""

from collections.abc import Callable, Sequence
from pkgutil import resolve_name
from typing import Any

from lantern.database import Database
from lantern.errors import LanternError
from lantern.extras.neural.history import WordingHistory
from lantern.extras.store import ModelStore, require_libraries
from lantern.narration.sentence import Sentence
from lantern.pipeline import Annotator
from lantern.plan.tree import Plan
from lantern.report import LearnedEstimate, Outcome

# Each has a method `try_out`. By name, so that only the libraries of stored kinds are loaded.
CLASSES = {
    "wording": "lantern.extras.neural.model:Model",
    "rows": "lantern.extras.rows.estimate:Model",
    "runtime": "lantern.extras.runtime.plan_model:PlanModel",
    "runtime_text": "lantern.extras.runtime.text_model:TextModel",
    "text": "lantern.extras.hybrid.extractor:Extractor",
}


def model_class(kind: str) -> Any:
    require_libraries()
    return resolve_name(CLASSES[kind])


class Extras(Annotator):
    """The models that one connection, or one run of the command, may use."""

    def __init__(
        self, database: Database | None = None, warn: Callable[[str], object] = lambda message: None
    ) -> None:
        self.database = database
        self.models = ModelStore(database, database.warn if database else warn)
        self._history = WordingHistory(self.models)

    def paraphrase(self, sentences: list[Sentence]) -> Sequence[str | None]:
        return self._history.paraphrase(sentences)

    def row_estimates(self, plan: Plan) -> Sequence[LearnedEstimate]:
        if self.database is None or "rows" not in self.models.kinds:
            return ()
        from lantern.extras.rows import opinions

        if self.database.is_backend:
            return opinions.second_opinions(plan, self.models)
        return opinions.ask_the_worker(plan, self.database)

    def predict(self, plan: Plan) -> Outcome | None:
        """None if there is no model. One that fails costs a warning, and never the narration."""
        outcome: Outcome | None = self.with_model("runtime", lambda model: model.predict(plan))
        return outcome

    def with_model(self, kind: str, use: Callable[[Any], Any]) -> Any:
        if not self.models.kinds.get(kind):
            return None
        try:
            return use(self.models.default(kind, model_class(kind)))
        except LanternError as error:
            self.models.warn(f"could not predict the run time: {error.message}")
            return None
