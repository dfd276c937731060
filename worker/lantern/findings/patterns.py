"""Which kind of index, if any, can serve a LIKE pattern or a regular expression."""

import re

PREFIX = "prefix"  # LIKE 'abc%', or ~ '^abc'.
PATTERN = "pattern"  # Any other pattern with three letters in a row, which trigrams need.

# Letters that every match must hold: outside brackets, not an escape, and with no quantifier.
_FIXED_START = re.compile(r"\^\w(?![*?{])")
_THREE_LETTERS = re.compile(r"[^\W_]{3}(?![*?{])")
_NOT_LETTERS = re.compile(r"\\.|\[.*\]|\(.*\)|(?<=\{).*?\}")


def pattern_kind(operator: str, pattern: str) -> str:
    if operator in ("~", "~*"):
        return _regex_kind(operator, pattern)
    if operator == "~~" and pattern[:1] not in "%_":
        return PREFIX
    words = pattern.replace("_", "%").split("%")
    return PATTERN if any(len(word) >= 3 for word in words) else ""


def _regex_kind(operator: str, pattern: str) -> str:
    if "|" in pattern:
        return ""
    if operator == "~" and _FIXED_START.match(pattern):
        return PREFIX
    return PATTERN if _THREE_LETTERS.search(_NOT_LETTERS.sub(" ", pattern)) else ""
