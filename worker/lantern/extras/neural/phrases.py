"""An act as the model sees it: a row of phrases, in which every value is a tag.

A phrase is the template of one clause, or of a run of clauses that can be recast together. A model
records the text that each id had when it was first trained, so a phrase can be mended afterwards
and keep its wordings. One that gets other tags, or a new meaning and so a new id, is not known.
"""

import re
from collections.abc import Container, Mapping
from typing import NamedTuple

from lantern.engines import PACKAGES
from lantern.english.catalogue import PHRASES, compile_template
from lantern.narration.counts import counted_node
from lantern.narration.sentence import Clause, Sentence
from lantern.narration.wording import SAME_FACT
from lantern.poem.store import PLACEHOLDER, builtin_operators

TAG = re.compile(r"%%|%\((\w+)\)s")
# Opens a description that is a user's, which must not be taken for one of ours with the same text.
USERS = "\N{SECTION SIGN}"
_LONGEST_RUN = 4


class Phrase(NamedTuple):
    text: str
    values: dict[str, tuple[int, str]]  # For each tag, its clause's place and its name there.


def amount_tag(sentence: Sentence) -> str:
    """The count's tag says what tense fits it. Words cannot be put around a plain `amount`."""
    if sentence.outcome is not None or sentence.closing:
        return "amount"
    if counted_node(sentence.act).actual_loops is None:
        return "estimate"
    never_ran = sentence.clauses[-1][2].get("amount") == sentence.phrases["count.never"]
    return "amount" if never_ran else "measured"


def texts_by_id() -> dict[str, str]:
    """The catalogue, and the built-in descriptions."""
    described = {
        f"{source}.{name}.{place}": compile_template(text, PLACEHOLDER)
        for source in PACKAGES
        for name, operator in builtin_operators(source).items()
        for place, text in enumerate(operator.plain)
    }
    return PHRASES | described


def mended(spellings: Mapping[str, str]) -> dict[str, str]:
    """The text that a model knows each phrase by, for those that read otherwise today."""
    pairs = [(now, spellings.get(id, now)) for id, now in texts_by_id().items()]
    return {now: then for now, then in pairs if now != then and set(tags(now)) == set(tags(then))}


def phrases_of(
    sentence: Sentence, known: Container[str], mended: Mapping[str, str]
) -> list[Phrase]:
    """The longest runs that are known; any other clause is a phrase by itself."""
    clauses = [(key, mended.get(text, text), slots) for key, text, slots in sentence.clauses]
    texts = [_text(it, own, sentence) for it, own in zip(clauses, sentence.clauses, strict=True)]
    phrases = []
    start = 0
    while start < len(texts):
        for end in range(min(start + _LONGEST_RUN, len(texts)), start, -1):
            phrase = _joined(sentence, clauses, texts, range(start, end))
            if phrase.text in known:
                break
        phrases.append(phrase)
        start = end
    return phrases


def tags(text: str) -> list[str]:
    return [tag for tag in TAG.findall(text) if tag]


def fact(tag: str) -> str:
    return SAME_FACT.get(tag, tag)


def is_description(clause: Clause, sentence: Sentence) -> bool:
    key, template, _ = clause
    return template != sentence.phrases.get(key)


def _text(clause: Clause, today: Clause, sentence: Sentence) -> str:
    key, template, _ = clause
    if key == "end.count":
        return template.replace("%(amount)s", f"%({amount_tag(sentence)})s")
    is_users = not sentence.builtin_wording and is_description(today, sentence)
    return USERS + template if is_users else template


def _joined(sentence: Sentence, clauses: list[Clause], texts: list[str], run: range) -> Phrase:
    """A tag that an earlier clause of the run has used is numbered: keys, keys_2."""
    text = ""
    values: dict[str, tuple[int, str]] = {}
    for place in run:
        key, template, _ = clauses[place]
        part = texts[place]
        if key == "glue.and" and len(run) > 1:
            part = sentence.phrases["glue.comma_and"]
        for tag, slot in dict(zip(tags(part), tags(template), strict=True)).items():
            numbered = f"{tag}_{place - run.start + 1}" if tag in values else tag
            part = part.replace(f"%({tag})s", f"%({numbered})s")
            values[numbered] = place, slot
        text += part
    # The narrator always gives these together with the other form of their fact.
    other_forms = {fact(tag): (place, fact(slot)) for tag, (place, slot) in values.items()}
    return Phrase(text, other_forms | values)
