"""One voice's words for one store: the operators' descriptions and the phrases around them."""

import re
from functools import lru_cache
from typing import Final

from msgspec.structs import replace

from lantern.english.catalogue import compile_template, phrasebook_for
from lantern.poem.store import PLACEHOLDER, Operator, Store, builtin_operators, complete

# A slot that only marks that an auxiliary's clause has just named a join's inner side.
INNER_TOLD: Final = "inner_told"

# Placeholders that tell the same fact as another, in other words.
SAME_FACT: Final = {"each1": "R1", "each2": "R2", "match": "cond"}
_SLOT: Final = re.compile(r"%\((\w+)\)s")
_FACTS: Final[tuple[str, ...]] = ("R2", "R1", "index", "cond", "keys", "values")


class Wording:
    def __init__(self, store: Store, source: str, voice: str) -> None:
        self.classic = voice == "classic"
        self.phrases = phrasebook_for(source, self.classic)
        self.operators = store.operators(source)
        self._builtin = builtin_operators(source)
        self._templates: dict[tuple[object, ...], tuple[str, ...]] = {}
        # Operators whose wording is a user's: pronouns and shortcuts may not fit around it.
        self.reworded = frozenset(
            name
            for name in self.operators.keys() | self._builtin.keys()
            if self._descriptions(self.operators.get(name))
            != self._descriptions(self._builtin.get(name))
        )

    def title(self, name: str) -> str:
        operator = self.operators.get(name) or self._builtin.get(name)
        return operator.alias if operator and operator.alias else name

    def retitled(self, name: str) -> bool:
        operator, builtin = self.operators.get(name), self._builtin.get(name)
        return operator is not None and operator.alias != (builtin.alias if builtin else None)

    def knows(self, name: str) -> bool:
        return bool(self._descriptions(self.operators.get(name)))

    def templates(self, name: str, variant: str, slots: tuple[str, ...]) -> tuple[str, ...]:
        """The ways to tell an operator, each of which uses every fact in `slots`."""
        key = (name if name in self.operators else "", variant, slots)
        if key not in self._templates:
            self._templates[key] = self._compile(name, variant, slots)
        return self._templates[key]

    def _descriptions(self, operator: Operator | None) -> tuple[str, ...]:
        if operator is None:
            return ()
        return operator.user or (operator.classic if self.classic else operator.plain)

    def _compile(self, name: str, variant: str, slots: tuple[str, ...]) -> tuple[str, ...]:
        if not self.knows(name):
            return (self._with_rest(self.phrases["rest.unknown"], name, slots),)
        fitted = self.phrases.get(f"variant.{name}.{variant}")
        if fitted and name not in self.reworded and {*_SLOT.findall(fitted)} <= {*slots}:
            return (fitted,)
        operator = self.operators[name]
        shape = replace(operator, cond=operator.cond and "cond" in slots)
        return tuple(
            self._with_rest(
                self._fill_absent(self._complete(text, shape, slots), slots), name, slots
            )
            for text in self._descriptions(operator)
        )

    def _complete(self, text: str, operator: Operator, slots: tuple[str, ...]) -> str:
        if "R1" not in slots:
            return text
        return complete(text, replace(operator, type="binary" if "R2" in slots else "unary"))

    def _fill_absent(self, text: str, slots: tuple[str, ...]) -> str:
        """A description may name what this node lacks, such as the condition of a cross join."""
        template = compile_template(text, PLACEHOLDER)
        for placeholder in set(PLACEHOLDER.findall(text)).difference(slots):
            fact = SAME_FACT.get(placeholder)
            stand_in = f"%({fact})s" if fact in slots else self.phrases["rest.absent"]
            template = template.replace(f"%({placeholder})s", stand_in)
        return template

    def _with_rest(self, template: str, name: str, slots: tuple[str, ...]) -> str:
        bare = template.replace("%%", "")
        told = {SAME_FACT.get(slot, slot) for slot in slots if f"%({slot})s" in bare}
        if INNER_TOLD in slots:
            told.add("R1")
        rest = [fact for fact in _FACTS if fact in slots and fact not in told]
        if rest[:2] == ["R2", "R1"]:
            rest[:2] = ["inputs"]
        phrases = self.phrases
        return template + "".join(
            phrases.get(f"rest.{name}.{fact}") or phrases[f"rest.{fact}"] for fact in rest
        )


@lru_cache(maxsize=32)
def wording_of(store: Store, source: str, voice: str) -> Wording:
    return Wording(store, source, voice)
