"""Text of several lines, with control characters made visible so that they cannot act."""

import re

from lantern.render.wrapping import visible

_BETWEEN_BREAKS = re.compile(r"[^\t\n]+")


def visible_lines(text: str) -> str:
    """Tabs and newlines stay as they are."""
    return _BETWEEN_BREAKS.sub(lambda found: visible(found[0]), text)
