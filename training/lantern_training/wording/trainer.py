"""From a database's plans and wording to a QEP2Seq model's file."""

from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from random import Random
from typing import NamedTuple

import msgspec
import torch
from torch import Tensor, nn

from lantern.extras.bundle import Bundle, pack
from lantern.extras.neural.lexicon import KIND, PAD, Lexicon, Record
from lantern.extras.neural.model import Model, shipped_spellings
from lantern.extras.neural.phrases import USERS, texts_by_id
from lantern.plan.tree import Plan
from lantern.poem.store import Store
from lantern_training.fitting import CONSOLE, History, fit, prepare
from lantern_training.wording.acts import Acts, builtin_phrases
from lantern_training.wording.config import Config
from lantern_training.wording.embeddings import word_vectors
from lantern_training.wording.examples import Batch, Examples
from lantern_training.wording.grammar import BUILTIN_GRAMMAR, Grammar, read_grammar
from lantern_training.wording.network import Network, graphs
from lantern_training.wording.paraphraser import Screen, paraphrases
from lantern_training.wording.scores import Scores, score

_MOST_PHRASES = 14


class Trained(NamedTuple):
    content: bytes
    history: History
    scores: Scores  # On the acts that were held out.


def train(plans: Iterable[Plan], store: Store, config: Config, seed: int, where: str) -> Trained:
    device = prepare(seed, where)
    builtin, own = read_grammar(BUILTIN_GRAMMAR), _own_grammar(config)
    acts = Acts(plans, store, builtin.keys() | own.keys())
    phrases = [*builtin_phrases(), *builtin, *acts.alternatives, *_phrases_in(acts, own)]
    grammars = [own, acts.alternatives, builtin]
    if config.paraphraser:
        # A user's descriptions need them most, and each phrase takes seconds.
        asked = acts.alternatives or builtin
        samples, screen = config.paraphraser_samples, Screen(builtin)
        grammars.insert(2, paraphrases(asked, config.paraphraser, samples, screen, device))
    lexicon = Lexicon(_record(phrases, grammars, config, seed))
    examples = Examples(lexicon, list(filter(lexicon.knows, acts.counts)), Random(seed))
    CONSOLE.print(
        f"Training on {device}: {len(lexicon.record.wordings)} phrases, "
        f"{sum(map(len, lexicon.record.wordings.values()))} wordings, "
        f"{acts.counts.total():,} steps of real plans."
    )
    network = Network(lexicon, word_vectors(lexicon, config.embedding), config).to(device)
    history = fit_network(network, examples, config, device)
    content = pack(KIND, lexicon.record, graphs(network))
    return Trained(content, history, score(Model(Bundle(content)), Counter(examples.held_out)))


def fit_network(
    network: Network, examples: Examples, config: Config, device: torch.device
) -> History:
    def loss_of(batch: Batch) -> Tensor:
        source, target = (tensor.to(device) for tensor in batch)
        logits = network(source, target).flatten(0, 1)
        return nn.functional.cross_entropy(logits, target.flatten(), ignore_index=PAD)

    return fit(
        network,
        loss_of,
        lambda: examples.training(config.batches, config.batch_size),
        examples.validation(config.batch_size),
        config.schedule,
    )


def _own_grammar(config: Config) -> Grammar:
    """Its keys may be our phrases, or the user's descriptions as the narrator completes them."""
    grammar: Grammar = {}
    for path in config.grammars:
        grammar |= read_grammar(Path(path))
    return grammar | {USERS + phrase: wordings for phrase, wordings in grammar.items()}


def _phrases_in(acts: Acts, own: Grammar) -> list[str]:
    seen = [phrase for act in acts.counts for phrase in act]
    return seen + [phrase for phrase in own if not phrase.startswith(USERS)]


def _record(phrases: list[str], grammars: list[Grammar], config: Config, seed: int) -> Record:
    wordings = {phrase: _wordings(phrase, grammars, config.variants) for phrase in phrases}
    openers = {it for phrase in wordings for it in wordings[phrase] if _opens(it, phrase)}
    training = {"seed": seed, **msgspec.to_builtins(config)}
    spellings = texts_by_id() | shipped_spellings()
    return Record(wordings, sorted(openers), config.variants, _MOST_PHRASES, training, spellings)


def _wordings(phrase: str, grammars: list[Grammar], most: int) -> list[str]:
    found = list(dict.fromkeys(it for grammar in grammars for it in grammar.get(phrase, ())))[:most]
    if all(_opens(wording, phrase) for wording in found):  # There must be one for every place.
        return [*found[: most - 1], phrase.removeprefix(USERS)]
    return found


def _opens(wording: str, phrase: str) -> bool:
    """A user's own description may start with a capital letter and mean nothing by it."""
    return wording[:1].isupper() and not phrase.startswith(USERS)
