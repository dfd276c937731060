"""Screens a paraphrase: it must claim what its phrase claims, and nothing else."""

import re
from functools import cache
from pathlib import Path

import msgspec
from msgspec import Struct

from lantern.extras.neural.phrases import TAG, fact, tags

_INPUTS = ("R1", "R2", "kept", "other", "first", "second")
_RUN_ON_CONDITION = re.compile(r"\$cond\$ \w")


class _Rules(Struct):
    claims: dict[str, str]
    roles: dict[str, list[str]]


def objection(phrase: str, wording: str) -> str | None:
    """Why the wording cannot stand for the phrase, or None if it can."""
    if sorted(_facts(wording)) != sorted(_facts(phrase)):
        return "its tags differ"
    if any(tag != fact(tag) and tag not in tags(phrase) for tag in tags(wording)):
        return "it uses a form of a tag that the phrase may not have"
    if changed := _claims(phrase) ^ _claims(wording):
        return f"it changes a claim: {', '.join(sorted(changed))}"
    if _roles(wording) != _roles(phrase):
        return "an input changes its role"
    if _RUN_ON_CONDITION.search(shown(wording)) and not _RUN_ON_CONDITION.search(shown(phrase)):
        return "words follow the condition without a comma"
    return None


def shown(text: str) -> str:
    """A template as the YAML files have it."""
    return TAG.sub(lambda tag: f"${tag[1]}$" if tag[1] else "%", text)


@cache
def _rules() -> _Rules:
    return msgspec.yaml.decode(Path(__file__).with_name("claims.yaml").read_bytes(), type=_Rules)


def _facts(text: str) -> list[str]:
    return [fact(tag) for tag in tags(text)]


def _claims(text: str) -> set[str]:
    plain = shown(text).lower()
    return {claim for claim, pattern in _rules().claims.items() if re.search(pattern, plain)}


def _roles(text: str) -> tuple[set[tuple[str, str]], list[str]]:
    """The inputs that have a role, and the order of those that have none."""
    plain = shown(text).lower()
    inputs = {tag.lower(): fact(tag) for tag in tags(text) if fact(tag) in _INPUTS}
    roles = {
        (role, inputs[tag])
        for role, patterns in _rules().roles.items()
        for pattern in patterns
        for tag in re.findall(pattern.replace("TAG", r"\$(\w+)\$"), plain)
        if tag in inputs and (len(inputs) > 1 or role != "probing")
    }
    cast = {name for _, name in roles}
    return roles, [name for name in inputs.values() if name not in cast]
