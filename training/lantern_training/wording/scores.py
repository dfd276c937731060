"""How well a model words some acts, before the verifier has taken anything away."""

from collections import Counter
from collections.abc import Sequence
from statistics import mean
from typing import NamedTuple

from sacrebleu.metrics.bleu import BLEU

from lantern.errors import LanternError
from lantern.extras.neural.lexicon import BREAK, Act, verified
from lantern.extras.neural.model import Model

_GROUP = 4


class Scores(NamedTuple):
    acts: int  # Distinct ones, each of which counts once in all but `known`.
    known: float  # The share of steps whose phrases the model all knows.
    verified: float
    bleu: float  # Against the one wording that it was taught for that act and variant.
    self_bleu: float  # Of each of four successive variants against the other three, from 0 to 1.

    def __str__(self) -> str:
        return (
            f"{self.acts} distinct acts: {self.known:.1%} of steps known, "
            f"{self.verified:.2%} of outputs verified, BLEU {self.bleu:.1f}, "
            f"Self-BLEU {self.self_bleu:.3f}"
        )


def score(model: Model, counts: Counter[Act]) -> Scores:
    """Every variant of every act is decoded."""
    lexicon, variants = model.lexicon, range(model.variants)
    acts = list(filter(lexicon.knows, counts))
    if not acts:
        raise LanternError("there is no act that the model knows", hint="Give it some queries.")
    outputs = {act: model.outputs([(act, variant) for variant in variants]) for act in acts}
    pairs = [(act, output) for act in acts for output in outputs[act]]
    taught = [_text(lexicon.target(act, variant)) for act in acts for variant in variants]
    return Scores(
        acts=len(acts),
        known=sum(counts[act] for act in acts) / counts.total(),
        verified=mean(verified(act, output, lexicon) is not None for act, output in pairs),
        bleu=BLEU(tokenize="none").corpus_score([_text(it) for _, it in pairs], [taught]).score,
        self_bleu=mean(_self_bleu([_text(it) for it in outputs[act]]) for act in acts),
    )


def _text(tokens: Sequence[int]) -> str:
    return " ".join(str(token) for token in tokens if token != BREAK)


def _self_bleu(texts: list[str]) -> float:
    bleu = BLEU(tokenize="none", effective_order=True)
    groups = [texts[start : start + _GROUP] for start in range(0, len(texts), _GROUP)]
    return mean(
        bleu.sentence_score(text, group[:place] + group[place + 1 :] or group).score / 100
        for group in groups
        for place, text in enumerate(group)
    )
