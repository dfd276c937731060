"""Starting values for the decoder's word vectors: the choices that the paper compares."""

from collections import defaultdict
from pathlib import Path

import torch
from torch import Tensor, nn

from lantern.errors import LanternError
from lantern.extras.neural.lexicon import Lexicon, words
from lantern.extras.neural.phrases import TAG
from lantern_training.pretrained import load_pretrained
from lantern_training.wording.config import Embedding
from lantern_training.wording.vector_files import read_vectors

_WINDOW = 2
_SKIP_GRAM_STEPS = 200
_SENTENCES_A_BATCH = 64


def word_vectors(lexicon: Lexicon, embedding: Embedding) -> Tensor:
    """A row for each output word. Those that the source lacks, such as tags, are random."""
    if embedding.kind == "random":
        return torch.randn(len(lexicon.words), embedding.size)
    sentences = [words(text) for each in lexicon.record.wordings.values() for text in each]
    if embedding.kind == "self":
        found = _skip_gram(sentences, embedding.size)
    elif embedding.kind == "file":
        found = read_vectors(Path(embedding.source), set(lexicon.words))
    else:
        found = _contextual(sentences, embedding.source)
    if len(found) < 2:
        raise LanternError(f"{embedding.source} has vectors for almost none of the words")
    known = torch.stack(list(found.values()))
    centre, spread = known.mean(0), (known - known.mean(0)).std()
    vectors = [
        (found[word] - centre) / spread if word in found else torch.randn_like(centre)
        for word in lexicon.words
    ]
    # As long as the random ones are, whatever their size, so that one learning rate suits all.
    return torch.stack(vectors).mul((embedding.size / len(centre)) ** 0.5)


def _skip_gram(sentences: list[list[str]], size: int) -> dict[str, Tensor]:
    """Word2Vec, with a full softmax since there are so few words."""
    ids = {word: n for n, word in enumerate(sorted({word for it in sentences for word in it}))}
    neighbours = torch.zeros(len(ids), len(ids))
    for sentence in sentences:
        for place, word in enumerate(sentence):
            for other in sentence[place + 1 : place + 1 + _WINDOW]:
                neighbours[ids[word], ids[other]] += 1
    neighbours = neighbours + neighbours.T
    vectors, contexts = (nn.Parameter(0.1 * torch.randn(len(ids), size)) for _ in range(2))
    optimizer = torch.optim.Adam([vectors, contexts], lr=0.02)
    for _ in range(_SKIP_GRAM_STEPS):
        optimizer.zero_grad()
        torch.autograd.backward(nn.functional.cross_entropy(vectors @ contexts.T, neighbours))
        optimizer.step()
    return dict(zip(ids, vectors.detach(), strict=True))


@torch.no_grad()
def _contextual(sentences: list[list[str]], name: str) -> dict[str, Tensor]:
    """The mean of the encoder's last layer over all the places where a word stands."""
    tokenizer, encoder = load_pretrained(name, "AutoModel")
    states = defaultdict(list)
    sentences = sorted(filter(None, sentences), key=len)
    for start in range(0, len(sentences), _SENTENCES_A_BATCH):
        batch = sentences[start : start + _SENTENCES_A_BATCH]
        readable = [["something" if TAG.match(word) else word for word in it] for it in batch]
        encoded = tokenizer(readable, is_split_into_words=True, padding=True, return_tensors="pt")
        for row, layer in enumerate(encoder(**encoded).last_hidden_state):
            for place, state in zip(encoded.word_ids(row), layer, strict=True):
                if place is not None and not TAG.match(batch[row][place]):
                    states[batch[row][place]].append(state)
    return {word: torch.stack(each).mean(0) for word, each in states.items()}
