"""Lines that are safe on a terminal and no wider than asked."""

import re
import unicodedata
from typing import Final

# Control characters, and the ones that reorder or hide the text around them.
_UNSAFE: Final = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069]")
_NARROWEST: Final = 10

_BETWEEN_BREAKS = re.compile(r"[^\t\n]+")


def visible(text: str) -> str:
    """Show a control character in a name or literal as its escape, so that it cannot act."""
    return text if text.isprintable() else _UNSAFE.sub(lambda found: ascii(found[0])[1:-1], text)


def columns(text: str) -> int:
    return len(text) if text.isascii() else sum(map(_character_columns, text))


def wrap(text: str, width: int, first: str = "", rest: str = "") -> list[str]:
    """Break at spaces; 0 is no limit. The standard textwrap takes longer than the narration."""
    text = visible(text)
    if not width:
        return [first + text]
    narrow = text.isascii()
    lines = []
    start, margin = 0, first
    while True:
        room = max(width - len(margin), _NARROWEST)
        end = start + (room if narrow else _fitting(text[start : start + room], room))
        if end >= len(text):
            lines.append(margin + text[start:])
            return lines
        space = _break(text, start, end)
        lines.append(margin + text[start : end if space < 0 else space])
        start, margin = end if space < 0 else space + 1, rest


def _break(text: str, start: int, end: int) -> int:
    """The last space that fits; or an earlier one, to keep a literal or "3 rows" in one piece."""
    space = text.rfind(" ", start + 1, end + 1)
    if space < 0:
        return space
    earlier = text.rfind(" '", start, space)
    opens = earlier >= 0 and not text.count("'", start, earlier) % 2
    if not opens or not text.count("'", earlier, space) % 2:
        if not text.startswith(("row", "group"), space + 1) and not text.endswith("step", 0, space):
            return space
        earlier = text.rfind(" ", start, space)
    return earlier if 2 * earlier > start + end else space


def _fitting(text: str, room: int) -> int:
    for count, character in enumerate(text):
        room -= _character_columns(character)
        if room < 0:
            return count
    return len(text)


def _character_columns(character: str) -> int:
    if unicodedata.combining(character):
        return 0
    return 2 if unicodedata.east_asian_width(character) in "WF" else 1


def visible_lines(text: str) -> str:
    """Tabs and newlines stay as they are."""
    return _BETWEEN_BREAKS.sub(lambda found: visible(found[0]), text)
