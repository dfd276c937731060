"""The rule narrator's side of the training data: its acts, and every phrase that it has."""

import re
from collections import Counter
from collections.abc import Container, Iterable, Iterator

from lantern.engines import PACKAGES, engine_of
from lantern.english.catalogue import FOLDER, compile_template, read_phrases
from lantern.extras.neural.lexicon import Act
from lantern.extras.neural.model import shipped_spellings
from lantern.extras.neural.phrases import USERS, is_description, mended, phrases_of
from lantern.narration.context import NarrationContext
from lantern.narration.sentence import Sentence
from lantern.narration.steps import compose
from lantern.narration.wording import wording_of
from lantern.plan.measure import measure
from lantern.plan.tree import Plan
from lantern.poem.store import BUILTIN, PLACEHOLDER, Store
from lantern.report import Options

# A phrase that opens with a space or a stop, or ends with a comma, is joined on to another clause.
_JOINED_ON = re.compile(r"[,.:]| [^A-Z%]|.*, $")
_AMOUNTS = ("estimate", "measured")


class Acts:
    """The acts of some plans, as a store words them."""

    def __init__(self, plans: Iterable[Plan], store: Store, known: Container[str]) -> None:
        self.counts: Counter[Act] = Counter()
        # For each description of a user's, all of those that they gave the same operator.
        self.alternatives: dict[str, list[str]] = {}
        spelt = mended(shipped_spellings())
        for plan in plans:
            for sentence in _sentences(plan, store):
                self.counts[tuple(it.text for it in phrases_of(sentence, known, spelt))] += 1
                if not sentence.builtin_wording:
                    self.alternatives |= _alternatives(sentence)


def builtin_phrases() -> list[str]:
    """Many are too rare to wait for in random plans, and SQL Server's come in none."""
    found = []
    files = [FOLDER / "steps.yaml", FOLDER / "sqlserver.yaml"]
    of_steps = {key for path in files for key, _ in read_phrases(path) if ".rest." not in key}
    for source in PACKAGES:
        wording = wording_of(BUILTIN, source, "plain")
        for operator in wording.operators.values():
            found += [compile_template(text, PLACEHOLDER) for text in operator.plain]
        for key, text in wording.phrases.items():
            is_clause = key in of_steps and _JOINED_ON.match(text) and key[:5] != "rest."
            if is_clause or key.startswith(("variant.", "rest.unknown")):
                found.append(text)
        found += [wording.phrases["end.count"].replace("amount", tag) for tag in _AMOUNTS]
    spelt = mended(shipped_spellings())  # The grammar knows a phrase by its first spelling too.
    return list(dict.fromkeys(spelt.get(it, it) for it in found))


def _sentences(plan: Plan, store: Store) -> Iterator[Sentence]:
    measure(plan, engine_of(plan).mark_early_stops)
    ctx = NarrationContext(plan, Options(), store)
    return (compose(act, ctx) for act in ctx.layout.acts)


def _alternatives(sentence: Sentence) -> dict[str, list[str]]:
    found: dict[str, list[str]] = {}
    for clause in sentence.clauses:
        key, _, slots = clause
        if is_description(clause, sentence):
            name, _, variant = key.partition(".")
            templates = sentence.ctx.wording.templates(name, variant, tuple(slots))
            found |= {USERS + template: list(templates) for template in templates}
    return found
