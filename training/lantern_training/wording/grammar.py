"""The phrase grammar: YAML files that give other wordings for the narrator's phrases."""

import re
from itertools import chain, islice, product, zip_longest
from pathlib import Path

from lantern.english.catalogue import compile_template
from lantern.errors import LanternError
from lantern_training.wording.claims import objection, shown
from lantern_training.wording.config import read_yaml

BUILTIN_GRAMMAR = Path(__file__).with_name("grammar.yaml")
_CHOICE = re.compile(r"\{([^{}]*)\}")
_MOST_CHOICES = 1000
# For a phrase that leans on the very words before it, which may now be others.
_NOT_ITSELF = "not itself"

Grammar = dict[str, list[str]]


def read_grammar(path: Path) -> Grammar:
    """Wordings by phrase: first one from each of its lines, then the lines' other choices."""
    grammar = {}
    for key, lines in read_yaml(path, Grammar).items():
        phrase = compile_template(key)
        rounds = zip_longest(*[_expanded(line) for line in lines if line != _NOT_ITSELF])
        itself = [] if _NOT_ITSELF in lines else [key]
        grammar[phrase] = [compile_template(text) for text in chain(*rounds, itself) if text]
        for wording in grammar[phrase]:
            if reason := objection(phrase, wording):
                raise LanternError(
                    f'{path}: "{shown(wording)}" cannot stand for "{key}"',
                    detail=f"{reason.capitalize()}.",
                )
    return grammar


def _expanded(line: str) -> list[str]:
    pieces = _CHOICE.split(line)
    choices = [piece.split("|") if place % 2 else [piece] for place, piece in enumerate(pieces)]
    return ["".join(parts) for parts in islice(product(*choices), _MOST_CHOICES)]
