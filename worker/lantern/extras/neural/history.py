"""Which steps get the model's wording, and which of its variants: both follow from what one
connection has been told before, and from nothing else."""

from collections import Counter

from lantern.extras.bundle import ModelError
from lantern.extras.neural.lexicon import KIND
from lantern.extras.neural.model import Model, shipped
from lantern.extras.store import ModelStore, missing_library, require_libraries
from lantern.narration.sentence import Sentence
from lantern.plan.operators import operator_of
from lantern.plan.tree import Plan

TIMES_TO_LEARN = 5
_MOST_PLANS = 1000


class WordingHistory:
    def __init__(self, models: ModelStore) -> None:
        self._models = models
        self._seen: Counter[str] = Counter()
        self._turn = 0
        self._told: dict[int, tuple[list[bool], int]] = {}  # The most recent plan last.
        self._has_failed: set[str | None] = set()  # Hashes of models; None is the shipped one.

    def paraphrase(self, sentences: list[Sentence]) -> list[str | None]:
        """Of one plan."""
        wording, seen = sentences[0].ctx.options.wording, self._seen
        operators = [operator_of(it.act.node) for it in sentences]
        varied = [wording == "neural" or seen[it] >= TIMES_TO_LEARN for it in operators]
        seen.update(operators)
        self._turn += any(varied)
        turn = self._turn
        if wording == "auto":
            varied, turn = self._as_before(sentences[0].ctx.plan, varied, turn)
        digest = self._models.kinds.get(KIND)
        if wording not in ("neural", "auto") or not any(varied) or digest in self._has_failed:
            return []
        try:
            require_libraries()
            model = self._models.default(KIND, Model) or shipped()
            self._models.check_device()
            return model.reword(
                [it if v else None for it, v in zip(sentences, varied, strict=True)], turn
            )
        except ModelError as error:
            self._has_failed.add(digest)
            if wording == "neural" or not missing_library():  # Else nobody asked for the model.
                self._models.warn(f"using rule wording instead of neural: {error.message}")
            return []

    def _as_before(self, plan: Plan, varied: list[bool], turn: int) -> tuple[list[bool], int]:
        """A plan keeps its first wording, so that a change in the text means a change in it."""
        shape = [
            (it.node_type, it.alias, it.index_name, it.output, it.sort_key, *it.conditions())
            for it in plan.nodes
        ]
        key = hash((len(varied), *shape))
        self._told[key] = choice = self._told.pop(key, (varied, turn))
        if len(self._told) > _MOST_PLANS:
            del self._told[next(iter(self._told))]
        return choice
