"""Mends the lines of a text plan that a terminal or a mail program broke without a mark."""

import re
from collections.abc import Iterator

from msgspec import Struct

from lantern.readers.excerpt import NARROWEST_SCREEN, Excerpt, columns, indentation
from lantern.readers.headings import FIGURES, starts_plan

ARROW = re.compile(r" *->(?:\s+(?=[A-Z?])|\s*$)")
SUBPLAN = re.compile(r" +((?:Init|Sub)Plan(?: \w+)?(?: \(returns [$\d,]+\))?|CTE .+)")
SUMMARY = re.compile(
    r" *(?:(?:Planning|Execution) [Tt]ime:|Total runtime:|Planning:|JIT:|Settings:|Trigger[ :]"
    r"|Query Identifier:|Serialization:|PlannedStmt:|RTI \d)"
)
_LABEL = re.compile(r" *[A-Z][\w /-]{0,60}:(?: |$)")
_BRACKET_OR_QUOTE = re.compile(r"""[()'"]""")


class Balance(Struct):
    """The brackets and quotes that are open at the end of what has been read of a line."""

    depth: int = 0
    quote: str = ""

    def add(self, text: str) -> "Balance":
        for mark in _BRACKET_OR_QUOTE.findall(text):
            if self.quote:
                self.quote = "" if mark == self.quote else self.quote
            elif mark in "()":
                self.depth += 1 if mark == "(" else -1
            else:
                self.quote = mark
        return self

    @property
    def open(self) -> bool:
        return self.depth > 0 or bool(self.quote)


def mended(text: Excerpt) -> Excerpt:
    """`text` starts at a plan's first line."""
    screen = _Screen(text.lines)
    broken = set(screen.breaks(wrapped=False))
    if broken:  # Now we know that the text was wrapped, and can trust weaker signs.
        broken = set(screen.breaks(wrapped=True))
    # A terminal breaks at its last column, even within a word; mail breaks at a space.
    anywhere = 2 * sum(screen.is_full(index - 1) for index in broken) >= len(broken)
    starts = [index for index in range(len(text.lines)) if index not in broken]
    ends = [*starts[1:], len(text.lines)]
    lines = [screen.joined(start, end, anywhere) for start, end in zip(starts, ends, strict=True)]
    return Excerpt(lines, [text.numbers[index] for index in starts])


class _Screen:
    def __init__(self, lines: list[str]) -> None:
        self.lines = lines
        self.width = max(map(columns, lines))

    def is_full(self, index: int) -> bool:
        return columns(self.lines[index]) == self.width >= NARROWEST_SCREEN

    def breaks(self, *, wrapped: bool) -> Iterator[int]:
        """The indexes of the lines that continue the one before."""
        balance = Balance()
        floor = indentation(self.lines[0]) + 2  # What belongs to the latest node starts here.
        unread = 0
        for index, line in enumerate(self.lines):
            if index and self._may_continue(index, floor):
                balance.add("".join(self.lines[unread:index]))
                unread = index
                if self._continues(index, floor, balance, wrapped):
                    yield index
                    continue
            balance, unread = Balance(), index
            if ARROW.match(line):
                floor = indentation(line) + 2

    def _may_continue(self, index: int, floor: int) -> bool:
        line = self.lines[index]
        if self.lines[index - 1].isspace() and self.is_full(index - 1):
            return True
        if not line.strip():
            return bool(line) and self.lines[index - 1].isspace()
        if ARROW.match(line) or SUMMARY.match(line):
            return False
        return not (_LABEL.match(line) and indentation(line) >= floor)

    def _continues(self, index: int, floor: int, balance: Balance, wrapped: bool) -> bool:
        before, line = self.lines[index - 1], self.lines[index]
        if before.isspace():
            return wrapped and self.is_full(index - 1)
        if SUBPLAN.fullmatch(line.rstrip()) and not self.is_full(index - 1):
            return False
        if balance.open or FIGURES.match(line.lstrip()) or before.rstrip().endswith((",", "->")):
            return True
        if SUBPLAN.fullmatch(line.rstrip()) or starts_plan(line.strip()) or not before:
            return False
        if indentation(line) >= floor:
            return False
        if wrapped:  # Its first word had no room on the line before.
            return columns(before) + 1 + len(line.split(maxsplit=1)[0]) > self.width
        return self.is_full(index - 1) and not _LABEL.match(line) and self._plan_goes_on(index)

    def _plan_goes_on(self, index: int) -> bool:
        following = "".join(self.lines[index + 1 : index + 2])
        return bool(ARROW.match(following) or _LABEL.match(following))

    def joined(self, start: int, end: int, anywhere: bool) -> str:
        pieces, balance = [self.lines[start]], Balance()
        for index in range(start + 1, end):
            before, line = self.lines[index - 1], self.lines[index]
            in_quotes = balance.add(before).quote
            if in_quotes and before.endswith("   "):  # Padded to a frame's edge.
                pieces[-1:] = [pieces[-1].rstrip(" "), "\n", line]
            elif anywhere and self.is_full(index - 1):
                pieces.append(line)
            elif in_quotes and columns(before) + 1 + len(line.partition(" ")[0]) <= self.width:
                pieces += ["\n", line]  # The literal has a newline of its own.
            else:
                pieces += ["" if before.endswith(" ") or line.startswith(" ") else " ", line]
        return "".join(pieces).rstrip()
