"""How much a saved plan may hold. Any role can hand one to the worker."""

import sys
from collections.abc import Iterable
from itertools import islice

from lantern.errors import LanternError
from lantern.plan.tree import Plan

MAX_CHARACTERS = 64_000_000
MAX_PLANS = 10_000
MAX_NODES = 50_000
MAX_DEPTH = 450  # libyaml reads no more than 1,000 nested lists and records.
MAX_NESTING = 2 * MAX_DEPTH + 20  # In a document, each level of the plan is a list and a record.

# Each of these can cost an object, so they are counted before anything is parsed.
_MAX_MARKS = {
    "\n": (2_000_000, "lines"),
    "<": (2_000_000, "XML tags"),
    ",": (2_000_000, "values"),
    "[": (1_000_000, "lists"),
    "{": (200_000, "records"),
    "plan:": (200_000, "log entries"),
    **dict.fromkeys(("->", "Node Type: ", "<Node-Type", "<RelOp"), (200_000, "nodes in all")),
}


def make_room() -> None:
    """Decoding and narrating a plan take several of Python's frames for each of its levels."""
    sys.setrecursionlimit(max(sys.getrecursionlimit(), 20 * MAX_DEPTH))


def check_size(text: str) -> None:
    if len(text) > MAX_CHARACTERS:
        raise too_large(MAX_CHARACTERS, "characters")
    for mark, (most, things) in _MAX_MARKS.items():
        if len(text) > most * len(mark) and text.count(mark) > most:
            raise too_large(most, things)


def few_enough(plans: Iterable[Plan]) -> list[Plan]:
    listed = list(islice(plans, MAX_PLANS + 1))
    if len(listed) > MAX_PLANS:
        raise too_large(MAX_PLANS, "plans")
    return listed


def too_large(most: int, things: str) -> LanternError:
    return LanternError(
        "plan is too large", sqlstate="54000", detail=f"The limit is {most:,} {things}."
    )


def too_deep() -> LanternError:
    return LanternError(
        "plan is nested too deeply", sqlstate="54001", detail=f"The limit is {MAX_DEPTH} levels."
    )
