"""Mistakes in a statement: where they are, and what was probably meant."""

from collections.abc import Iterable, Mapping
from difflib import get_close_matches

from lantern.errors import LanternError

SYNTAX_ERROR = "42601"
UNDEFINED_OBJECT = "42704"
INVALID_DEFINITION = "42P17"
LIMIT_EXCEEDED = "54000"

_EXCERPT = 35  # Characters shown on each side of a mistake.
_LONGEST_GUESSED = 100  # Longer words are near nothing, and slow to compare.


class Mistake(LanternError):
    """An error at an offset into the statement."""

    def __init__(
        self, message: str, at: int, sqlstate: str, *, detail: str = "", hint: str = ""
    ) -> None:
        super().__init__(message, sqlstate=sqlstate, detail=detail, hint=hint)
        self.at = at

    def located_in(self, statement: str) -> LanternError:
        """The error for users, with the line, the column, and a caret under the place."""
        number = statement.count("\n", 0, self.at) + 1
        before = statement[: self.at].rpartition("\n")[2]
        after = statement[self.at :].partition("\n")[0].rstrip()
        lead = f"LINE {number}: {'...' * (len(before) > _EXCERPT)}{before[-_EXCERPT:]}"
        excerpt = (lead + shortened(after)).replace("\t", " ")
        expected = self.detail or "The mistake is here:"
        return LanternError(
            f"{self.message} (line {number}, column {len(before) + 1})",
            sqlstate=self.sqlstate,
            detail=f"{expected}\n{excerpt}\n{' ' * len(lead)}^",
            hint=self.hint,
        )


def shortened(text: str) -> str:
    return text[:_EXCERPT] + "..." * (len(text) > _EXCERPT)


def nearest(word: str, known: Iterable[str], cutoff: float = 0.6) -> str | None:
    matches = get_close_matches(word[:_LONGEST_GUESSED], list(known), 1, cutoff)
    return matches[0] if matches else None


def did_you_mean(word: str, known: Iterable[str], cutoff: float = 0.6) -> str:
    """A hint, or nothing. `known` may map other spellings to the one to suggest."""
    match = nearest(word, known, cutoff)
    if match is None:
        return ""
    return f'Did you mean "{known[match] if isinstance(known, Mapping) else match}"?'


def one_of(choices: Iterable[str]) -> str:
    *others, last = choices
    return f"Expected {', '.join(others)} or {last}." if others else f"Expected {last}."
