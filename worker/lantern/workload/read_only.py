"""Follows a file's own transactions far enough to know which of its statements are read-only."""

import re
from dataclasses import dataclass

from lantern.workload.script import Statement, tokens

_ENDS = re.compile(r"(commit|end|rollback|abort|prepare transaction)\b(?!.* (to|prepared)\b)")
_MODES = re.compile(
    r"(?:begin|start|set (?:local |session )?(?:transaction|(?P<default>session characteristics)))"
    r"\b.* read (?P<value>only|write)\b"
)
_NAME = r"(?P<default>default_)?transaction_read_only"
_SETTINGS = (
    _MODES,
    re.compile(rf"set (?:(?P<local>local) |session )?{_NAME} (?:=|to) (?P<value>.*)"),
    re.compile(rf"reset {_NAME}$"),
    re.compile(r"(?:reset|discard) (?P<default>all)$"),
    re.compile(
        rf"select (?:.* )?set_config \( {_NAME} , (?P<value>\S*) (?:, (?P<local>true|t|on) )?"
    ),
)
# Any other value counts as on, so that what is not understood errs on the safe side.
_OFF = re.compile(r"write|default|off?|f|fa|fal|fals|false|no?|0")


@dataclass
class _Transaction:
    read_only: bool | None = None  # None follows the default.
    in_block: bool = False
    default_at_begin: bool = False
    has_queried: bool = False


class ReadOnly:
    def __init__(self) -> None:
        self._default = False
        self._current = _Transaction()

    @property
    def holds(self) -> bool:
        return self._default if self._current.read_only is None else self._current.read_only

    def follow(self, statement: Statement) -> bool:
        """Whether the statement is one that sets the current transaction's mode."""
        self._current.has_queried |= statement.has_plan
        if statement.has_plan and "read_only" not in statement.text.lower():
            return False
        text = " ".join(tokens(statement.text))
        self._follow_block(statement.keyword, text)
        found = next(filter(None, (pattern.match(text) for pattern in _SETTINGS)), None)
        if not found:
            return False
        parts, current = found.groupdict(), self._current
        on = not _OFF.fullmatch(parts.get("value", "default"))
        if parts["default"] and not parts.get("local"):
            self._default = on
        elif on or (current.in_block and not current.has_queried and not parts["default"]):
            current.read_only = on  # The server, too, turns it off only before the first query.
        return not parts["default"]

    def _follow_block(self, keyword: str, text: str) -> None:
        if _ENDS.match(text):
            if keyword in ("rollback", "abort"):
                self._default |= self._current.default_at_begin
            chained = _Transaction(self._current.read_only, True, self._default)
            self._current = chained if text.endswith(" and chain") else _Transaction()
        elif keyword in ("begin", "start") and not self._current.in_block:
            self._current = _Transaction(self.holds or None, True, self._default)
