"""More wordings from a Hugging Face language model. Most of what it suggests is refused."""

import re
from collections.abc import Iterable
from typing import Any

import torch

from lantern.extras.neural.lexicon import words
from lantern.extras.neural.phrases import TAG, USERS, tags
from lantern.render.wrapping import visible_lines
from lantern_training.fitting import CONSOLE
from lantern_training.pretrained import load_pretrained
from lantern_training.wording.claims import objection, shown
from lantern_training.wording.grammar import Grammar

_QUESTION = "Paraphrase: {}."
_EXAMPLES = {
    "copy X to the place where Y": "move a copy of X to the place in which Y.",
    "check X against Y": "compare X with Y.",
    "look at every page of X": "go through every page of X.",
}
_PRONOUNS = {"it", "them", "they", "those", "these", "this"}
# A language model keeps a letter better than it keeps a tag.
_LETTERS = "XYZWVU"
_MOST_TOKENS = 24


class Screen:
    """A language model can go wrong in more ways than claims.yaml lists, so it must also keep to
    the grammar's words, change the verb only as the grammar does somewhere, and leave the
    order of the tags, the pronouns, the long words and any word that is new to us."""

    def __init__(self, grammar: Grammar) -> None:
        wordings = [words(text) for each in grammar.values() for text in each]
        self._words = {word for wording in wordings for word in wording if not TAG.match(word)}
        self._verbs = {(words(key)[0], words(it)[0]) for key in grammar for it in grammar[key]}

    def admits(self, phrase: str, wording: str) -> bool:
        given, said = words(phrase), words(wording)
        return (
            bool(said)
            and said != given
            and (said[0] == given[0] or (given[0], said[0]) in self._verbs)
            and "." not in said
            and tags(wording) == tags(phrase)
            and set(said) - self._words == set(given) - self._words
            and set(said) & _PRONOUNS == set(given) & _PRONOUNS
            and set(said) >= {word for word in given[1:] if len(word) > 4}
            and objection(phrase, wording) is None
        )


def paraphrases(
    phrases: Iterable[str], name: str, samples: int, screen: Screen, device: torch.device
) -> Grammar:
    """For the phrases that are whole clauses. Those admitted are printed, for the user to read."""
    tokenizer, model = load_pretrained(name, "AutoModelForSeq2SeqLM", "AutoModelForCausalLM")
    found, asked = {}, 0
    for phrase in phrases:
        text = phrase.removeprefix(USERS)
        if text[:1].isalpha() and len(tags(text)) <= len(_LETTERS):
            asked += samples
            suggested = _suggestions(text, tokenizer, model.to(device), samples)
            found[phrase] = [it for it in dict.fromkeys(suggested) if screen.admits(text, it)]
            for wording in found[phrase]:
                CONSOLE.print(visible_lines(f"{shown(text)} -> {shown(wording)}"))
    CONSOLE.print(f"Admitted {sum(map(len, found.values()))} of {asked} suggestions from {name}.")
    return found


def _suggestions(text: str, tokenizer: Any, model: Any, samples: int) -> list[str]:
    letters = dict(zip(tags(text), _LETTERS, strict=False))
    encoded = tokenizer(_prompt(text % letters, tokenizer), return_tensors="pt").to(model.device)
    outputs = model.generate(
        **encoded, do_sample=True, num_return_sequences=samples, max_new_tokens=_MOST_TOKENS
    )
    start = 0 if model.config.is_encoder_decoder else encoded["input_ids"].shape[1]
    answers = tokenizer.batch_decode(outputs[:, start:], skip_special_tokens=True)
    return [_as_template(answer, letters) for answer in answers]


def _prompt(text: str, tokenizer: Any) -> str:
    turns = [it for given, said in _EXAMPLES.items() for it in (_QUESTION.format(given), said)]
    turns.append(_QUESTION.format(text))
    if not tokenizer.chat_template:
        return "\n".join(turns) + "\n"
    chat = [{"role": ("user", "assistant")[n % 2], "content": it} for n, it in enumerate(turns)]
    return str(tokenizer.apply_chat_template(chat, add_generation_prompt=True, tokenize=False))


def _as_template(answer: str, letters: dict[str, str]) -> str:
    text = answer.strip().partition("\n")[0].strip('." ').replace("%", "%%")
    for tag, letter in letters.items():
        text = re.sub(rf"\b{letter}\b", f"%({tag})s", text)
    return text[:1].lower() + text[1:]
