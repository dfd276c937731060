"""A stretch of the user's text that still knows its line numbers, for messages."""

import re
from collections.abc import Sequence
from unicodedata import east_asian_width

from msgspec import Struct

from lantern.errors import LanternError

NARROWEST_SCREEN = 40


class Excerpt(Struct):
    lines: list[str]
    numbers: Sequence[int]

    @classmethod
    def of(cls, text: str, first: int = 1) -> "Excerpt":
        lines = text.split("\n")
        return cls(lines, range(first, first + len(lines)))

    def __getitem__(self, part: slice) -> "Excerpt":
        return Excerpt(self.lines[part], self.numbers[part])

    def find(self, pattern: re.Pattern[str]) -> int | None:
        """The index of the first line that has the pattern."""
        return next((index for index, line in enumerate(self.lines) if pattern.search(line)), None)

    def unwrapped(self, line_start: re.Pattern[str]) -> "Excerpt":
        """For formats whose lines are plain to tell: undoes a terminal's breaks in the widest."""
        width = max(map(columns, self.lines)) - 1  # One of them may end in a space.
        if width < NARROWEST_SCREEN:
            return self

        def is_start(index: int) -> bool:
            before = self.lines[index - 1]
            is_new = bool(line_start.match(self.lines[index])) and not before.isspace()
            return not index or columns(before) < width or is_new

        starts = list(filter(is_start, range(len(self.lines))))
        spans = zip(starts, [*starts[1:], len(self.lines)], strict=True)
        lines = ["".join(self.lines[start:end]) for start, end in spans]
        return Excerpt(lines, [self.numbers[start] for start in starts])

    def error(self, index: int, cause: str, hint: str = "") -> LanternError:
        index = max(0, min(index, len(self.lines) - 1))
        shown = self.lines[index].strip()
        shown = shown if len(shown) <= 80 else f"{shown[:77]}..."
        return unreadable(self.numbers[index], cause, f"The line reads: {shown}", hint)


def unreadable(line: int, cause: str, detail: str = "", hint: str = "") -> LanternError:
    return LanternError(f"line {line}: {cause}", sqlstate="22P02", detail=detail, hint=hint)


def columns(line: str) -> int:
    """How wide the line was on the user's terminal."""
    if line.isascii():
        return len(line)
    return len(line) + sum(east_asian_width(character) in "WF" for character in line)


def indentation(line: str) -> int:
    return len(line) - len(line.lstrip(" "))
