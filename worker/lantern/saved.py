"""Lantern as a library: the text of a saved plan in, reports out."""

from lantern import pipeline, readers
from lantern.narration.neural.listener import Listener
from lantern.poem.store import BUILTIN, Store
from lantern.report import Options, Report

_DEFAULTS = Options()


def narrate(
    text: str,
    options: Options = _DEFAULTS,
    store: Store = BUILTIN,
    listener: Listener | None = None,
) -> list[Report]:
    """A report for each plan in the text. Raises LanternError if there is none."""
    listener = listener or Listener()
    return [
        pipeline.narrate(plan, options, store, listener=listener) for plan in readers.read(text)
    ]
