"""An act as the model sees it: a row of phrases, in which every value is a tag.

A phrase is the template of one clause, or of a run of clauses that can be recast together. It is
known by its text, so a clause that has been reworded since the training is simply not known.
"""

import re
from collections.abc import Container
from typing import NamedTuple

from lantern.narration.counts import counted_node
from lantern.narration.sentence import Clause, Sentence
from lantern.narration.wording import SAME_FACT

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


def phrases_of(sentence: Sentence, known: Container[str]) -> list[Phrase]:
    """The longest runs that are known; any other clause is a phrase by itself."""
    texts = [_text(clause, sentence) for clause in sentence.clauses]
    phrases = []
    start = 0
    while start < len(texts):
        for end in range(min(start + _LONGEST_RUN, len(texts)), start, -1):
            phrase = _joined(sentence, texts, range(start, end))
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


def _text(clause: Clause, sentence: Sentence) -> str:
    key, template, _ = clause
    if key == "end.count":
        return template.replace("%(amount)s", f"%({amount_tag(sentence)})s")
    return USERS + template if not sentence.ours and is_description(clause, sentence) else template


def _joined(sentence: Sentence, texts: list[str], run: range) -> Phrase:
    """A tag that an earlier clause of the run has used is numbered: keys, keys_2."""
    text = ""
    values: dict[str, tuple[int, str]] = {}
    for place in run:
        key, template, _ = sentence.clauses[place]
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
