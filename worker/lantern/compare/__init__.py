"""What changed between two plans for one query."""

from msgspec import Struct

from lantern.compare.figures import is_worse, measured_changes, verdict
from lantern.compare.outline import Change, Outline
from lantern.compare.structure import structural_changes
from lantern.plan.tree import Plan
from lantern.poem.store import BUILTIN, Store

__all__ = ["Change", "Comparison", "compare", "differences"]


class Comparison(Struct):
    summary: str
    changes: list[Change]
    is_worse: bool = False


def differences(
    before: Plan, after: Plan, store: Store = BUILTIN, brief: bool = False
) -> list[Change]:
    """What the second plan does in another way, whatever the figures; [] if it is the same plan."""
    return list(structural_changes(Outline(before, store, brief), Outline(after, store, brief)))


def compare(before: Plan, after: Plan, store: Store = BUILTIN) -> Comparison:
    """Both plans have been through `measure`."""
    old, new = Outline(before, store), Outline(after, store)
    changes = list(structural_changes(old, new))
    told = [*changes, *measured_changes(old, new)]
    return Comparison(
        verdict(old, new, bool(changes)), told, is_worse(before, after, bool(changes))
    )
