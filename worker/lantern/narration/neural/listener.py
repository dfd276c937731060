"""Which steps get the model's wording, and which of its variants: both follow from what one
connection has been told before, and from nothing else."""

from collections import Counter
from collections.abc import Container

from lantern.models.bundle import ModelError
from lantern.models.shelf import Shelf
from lantern.narration.acts import Act
from lantern.narration.neural.lexicon import KIND
from lantern.narration.neural.model import Model, Shape, Template, shipped
from lantern.narration.sentence import Sentence, spell
from lantern.narration.telling import Telling
from lantern.plan.operators import operator_of
from lantern.report import Step

TIMES_TO_LEARN = 5


class Listener:
    """One for each connection, or each run of the command."""

    def __init__(self, models: Shelf | None = None) -> None:
        self.models = models or Shelf()
        self._seen: Counter[str] = Counter()
        self._turn = 0
        self._has_failed: set[str | None] = set()  # Hashes of models; None is the shipped one.

    def hear(self, telling: Telling) -> "tuple[Speaker | None, Container[Act]]":
        """Take note of the next plan. Returns the acts whose wording is to vary, and by whom."""
        operators = {act: operator_of(act.node) for act in telling.layout.acts}
        varied: Container[Act] = operators if telling.options.wording == "neural" else ()
        if telling.options.wording == "auto":
            seen = self._seen
            varied = {act for act, name in operators.items() if seen[name] >= TIMES_TO_LEARN}
        self._seen.update(operators.values())
        return self._speaker() if varied else None, varied

    def give_up(self, error: ModelError) -> None:
        self._has_failed.add(self.models.kinds.get(KIND))
        self.models.warn(f"using rule wording instead of neural: {error.message}")

    def _speaker(self) -> "Speaker | None":
        if self.models.kinds.get(KIND) in self._has_failed:
            return None
        try:
            model = self.models.default(KIND, Model) or shipped()
        except ModelError as error:
            self.give_up(error)
            return None
        self.models.check_device()
        self._turn += 1
        return Speaker(model, self, self._turn)


class Speaker:
    """Words one plan's steps. Those that the model must first decode wait for `finish`."""

    def __init__(self, model: Model, listener: Listener, turn: int) -> None:
        self._model = model
        self._listener = listener
        self._turn = turn
        self._waiting: list[tuple[Shape, int, Sentence, Step]] = []

    def say(self, sentence: Sentence, step: Step) -> None:
        """Put the sentence before the step's text."""
        shape = self._model.shape(sentence)
        # So steps differ from their neighbours, and each from its own last telling.
        variant = (self._turn + step.number) % self._model.variants
        if variant in shape.templates:
            _fill(shape.templates[variant], sentence, step)
        else:
            self._waiting.append((shape, variant, sentence, step))

    def finish(self) -> None:
        if not self._waiting:
            return
        try:
            self._model.decode([(shape, variant) for shape, variant, _, _ in self._waiting])
        except ModelError as error:
            self._listener.give_up(error)
        for shape, variant, sentence, step in self._waiting:
            _fill(shape.templates.get(variant), sentence, step)


def _fill(template: Template | None, sentence: Sentence, step: Step) -> None:
    clauses = sentence.clauses
    if template is None:
        step.text = spell(clauses) + step.text
        return
    values = tuple([clauses[place][2][slot] for place, slot in template.values])
    step.text = template.text % values + step.text
    step.wording = "neural"
