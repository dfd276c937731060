"""Lantern as a library: the text of a saved plan in, reports out."""

from lantern import pipeline, readers
from lantern.extras import Extras
from lantern.poem.store import BUILTIN, Store
from lantern.report import Options, Report

_DEFAULTS = Options()


def narrate(
    text: str, options: Options = _DEFAULTS, store: Store = BUILTIN, extras: Extras | None = None
) -> list[Report]:
    """A report for each plan in the text. Raises LanternError if there is none."""
    extras = extras or Extras()
    return [pipeline.narrate(plan, options, extras, store=store) for plan in readers.read(text)]
