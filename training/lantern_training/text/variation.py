"""Examples retold with other values, so that a model learns where values stand, not which exist."""

import random
import re
from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache

from tokenizers import Tokenizer
from torch import Tensor
from torch.nn.functional import normalize

from lantern_training.text.examples import Example, Mention

_SWAP_SHARE = 0.5  # Of values: another example's takes its place.
_REWORD_SHARE = 0.5  # Of values: one of its words is changed.
_RESIZE_SHARE = 0.25  # Of names: a word is added or taken away.
_INVENT_SHARES = {True: 0.5, False: 0.15}  # Of changed words, in a name or not: any word will do.
_NEIGHBOURS = 40
_WORD = re.compile(r"[^\W\d_]{3,}|\d+")


class Thesaurus:
    """Words that the encoder's embeddings hold to be alike."""

    def __init__(self, tokenizer: Tokenizer, embeddings: Tensor) -> None:
        self._tokenizer = tokenizer
        spelled = tokenizer.decode_batch([[i] for i in range(tokenizer.get_vocab_size())])
        ids = [i for i, word in enumerate(spelled) if re.fullmatch("[a-zA-Z]{3,}", word.strip())]
        self._words = [spelled[i].strip() for i in ids]
        self._embeddings = embeddings.detach().cpu()
        self._directions = normalize(self._embeddings[ids])
        self.like = lru_cache(maxsize=None)(self._like)

    def invent(self) -> str:
        """Sometimes of two parts, as a name that the encoder has never seen is."""
        return "".join(random.choices(self._words, k=random.choice((1, 1, 2))))

    def _like(self, word: str) -> list[str]:
        ids = self._tokenizer.encode(word, add_special_tokens=False).ids
        if len(ids) != 1 or not self._words:
            return [word]
        nearness = self._directions @ self._embeddings[ids[0]]
        return [self._words[i] for i in nearness.topk(min(_NEIGHBOURS, len(nearness))).indices]


class Variation:
    def __init__(self, examples: Sequence[Example], thesaurus: Thesaurus) -> None:
        values = defaultdict(set)
        for example in examples:
            for mention in example.mentions:
                values[mention.column].add(mention.said)
        self._values = {column: sorted(found) for column, found in values.items()}
        self._thesaurus = thesaurus
        # A column of few values is a category, such as a cuisine, even if they have capitals.
        self._names = {column for column, found in values.items() if _are_names(found)}
        self._names -= {it.column for example in examples for it in example.mentions if it.spelling}

    def vary(self, example: Example) -> Example:
        if _has_overlaps(example.mentions):
            return example
        changes = {
            (it.column, it.value): self._other(it) for it in example.mentions if not it.ending
        }
        text, mentions, copied = "", [], 0
        for old in example.mentions:
            value = changes.get((old.column, old.value), old.value)
            text += example.text[copied : old.start]
            written = example.text[old.start : old.end] if value == old.value else value
            mentions.append(old._replace(start=len(text), end=len(text + written), value=value))
            text, copied = text + written, old.end
        cells = {
            column: [changes.get((column, value), value) for value in values]
            for column, values in example.cells.items()
        }
        return Example(text + example.text[copied:], cells, mentions)

    def _other(self, mention: Mention) -> str:
        value, is_name = mention.said, mention.column in self._names
        if random.random() < _SWAP_SHARE:
            value = random.choice(self._values[mention.column])
        if random.random() < _REWORD_SHARE and (words := list(_WORD.finditer(value))):
            word = random.choice(words)
            value = value[: word.start()] + self._other_word(word[0], is_name) + value[word.end() :]
        return self._resized(value) if is_name and random.random() < _RESIZE_SHARE else value

    def _other_word(self, word: str, in_name: bool) -> str:
        if word.isdigit():
            return "".join(random.choices("0123456789", k=len(word)))
        invents = random.random() < _INVENT_SHARES[in_name]
        other = self._thesaurus.invent() if invents else random.choice(self._thesaurus.like(word))
        return other.capitalize() if word[0].isupper() else other

    def _resized(self, name: str) -> str:
        words = name.split()
        if len(words) > 1 and random.random() < 1 / 3:
            del words[random.randrange(len(words))]
        else:
            words.insert(random.randint(1, len(words)), self._thesaurus.invent().capitalize())
        return " ".join(words)


def _are_names(values: set[str]) -> bool:
    capitalized = [value for value in values if value[0].isupper()]
    return 2 * len(capitalized) > len(values) and any(" " in value for value in capitalized)


def _has_overlaps(mentions: Sequence[Mention]) -> bool:
    return any(map(Mention.overlaps, mentions, mentions[1:]))
