"""Text of several lines, with control characters made visible so that they cannot act."""

import re

from lantern.render import wrapping

_BETWEEN_BREAKS = re.compile(r"[^\t\n]+")


def visible(text: str) -> str:
    """Tabs and newlines stay as they are."""
    return _BETWEEN_BREAKS.sub(lambda found: wrapping.visible(found[0]), text)
