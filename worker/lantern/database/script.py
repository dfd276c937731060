"""A file of SQL: its statements as psql would split them, and which of them are read-only."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from msgspec import Struct

_TOKEN = re.compile(
    r"""(?P<blank>\s+|--[^\n]*|\ufeff)
      | (?P<comment>/\*)
      | (?P<string>[eE]'(?:[^'\\]+|\\.|'')*'? | (?:'[^']*'?)+)
      | (?:"[^"]*"?)+
      | (?P<parameter>\$[0-9]{1,9})
      | (?P<number>[0-9]+(?:\.[0-9]+)?(?:[eE][-+]?[0-9]+)?)
      | (?P<dollars>\$(?:[^\W\d]\w*)?\$)
      | (?P<word>[^\W\d][\w$]*)
      | (?P<command>\\[^\n]*)
      | .""",
    re.VERBOSE | re.DOTALL,
)
_COMMENT_EDGE = re.compile(r"/\*|\*/")
_END_OF_DATA = re.compile(r"^\\\.\s*?$|\Z", re.MULTILINE)
_SENDS = re.compile(r"\\(g|gx|gset|gexec|gdesc|crosstabview|watch)\b")
_COPIES_IN = re.compile(r"\\copy\s.*\sfrom\s+stdin\b", re.IGNORECASE)

_WITHOUT_PLAN = """abort alter analyse analyze begin call checkpoint close cluster comment commit
    copy create deallocate declare discard do drop end execute explain fetch grant import listen
    load lock move notify prepare reassign refresh reindex release reset revoke rollback savepoint
    security set show start truncate unlisten vacuum"""
_COMMAND = "\\"
UTILITIES = frozenset([*_WITHOUT_PLAN.split(), _COMMAND])
QUERIES = frozenset({"select", "with", "values", "table", "insert", "update", "delete", "merge"})

_BARE_OPTIONS = ("analyze", "analyse", "verbose")
_OPENS_QUERY = re.compile(r"[(\s]+(select|with|values|table)\b", re.IGNORECASE)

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


class Hazard(Struct, frozen=True):
    """A name that leads to a function whose work a rollback does not undo."""

    name: str
    function: str
    by_write: bool  # Only a write gets there, as to a trigger.


class Statement(Struct, frozen=True, eq=False):
    text: str
    line: int
    words: tuple[str, ...]  # In lower case; of those outside brackets, the first few and INTO.
    settings: tuple[str, ...] = ()  # The SET statements that are in force where it stands.
    read_only: bool = False  # By the file's own word.
    hazard: Hazard | None = None
    parameters: dict[int, str] = {}  # SQL that stands for $1 and the rest.
    drawn: tuple[int, ...] = ()  # The parameters whose values Lantern chose.

    @property
    def keyword(self) -> str:
        return self.words[0] if self.words else ""

    @property
    def creates_table(self) -> bool:
        """Of a statement that has a plan."""
        selects_into = "into" in self.words and {"insert", "merge"}.isdisjoint(self.words)
        return self.keyword == "create" or selects_into

    @property
    def has_plan(self) -> bool:
        """True also of what is not SQL at all, so that the server says what is wrong with it."""
        if self.keyword != "create" or "as" not in self.words:
            return self.keyword not in UTILITIES
        named = self.words[: self.words.index("as")][:4]
        return "table" in named or "materialized" in named


class _Piece:
    """A statement that is being read."""

    def __init__(self, start: int) -> None:
        self.start = self.end = start
        self.words: list[str] = []
        self._brackets = self._blocks = 0
        self._last = ""

    def add(self, token: str, is_word: bool, end: int) -> "_Piece":
        self.end = end
        self._brackets += (token == "(") - (token == ")")
        if is_word:
            token = token.lower()
            if not self._brackets and (len(self.words) < 16 or token == "into"):
                self.words.append(token)
            if (self._last, token) == ("begin", "atomic") or (self._blocks and token == "case"):
                self._blocks += 1
            elif self._blocks and token == "end":
                self._blocks -= 1
        self._last = token
        return self

    @property
    def can_end(self) -> bool:
        """Only a rule or a function holds statements, so a missing ")" costs no other one."""
        in_rule = self._brackets > 0 and "rule" in self.words[1:4]
        return self.words[:1] != ["create"] or not (in_rule or self._blocks)

    @property
    def has_data(self) -> bool:
        return self.words[:1] == ["copy"] and "stdin" in self.words


def split(script: str) -> Iterator[Statement]:
    """Each of psql's own commands comes as a statement. The rows after a COPY are passed over."""
    line, counted = 1, 0
    for piece in _pieces(script):
        line += script.count("\n", counted, piece.start)
        counted = piece.start
        yield Statement(script[piece.start : piece.end], line, tuple(piece.words))


def statement_of(text: str, line: int = 1) -> Statement:
    """A text that is meant to be one statement. If it is more, the server will say so."""
    first = next(split(text), None)
    return Statement(text, line, first.words if first else ())


def lexemes(text: str) -> Iterator[tuple[str, int, int]]:
    """The kind, start and end of each token but blanks and comments."""
    position = 0
    while token := _TOKEN.match(text, position):
        position = end if (end := _end_of(token, text)) >= 0 else len(text)
        if token.lastgroup not in ("blank", "comment"):
            yield token.lastgroup or "", token.start(), position


def tokens(text: str) -> Iterator[str]:
    """In lower case, without comments, and with names and strings out of their quotes."""
    return (text[i:j].lower().removeprefix("e'").strip("'\"$") for _, i, j in lexemes(text))


def literal(value: str) -> str:
    """The same under either value of standard_conforming_strings."""
    return "E" * ("\\" in value) + "'" + value.replace("\\", "\\\\").replace("'", "''") + "'"


def without_explain(text: str) -> str:
    """A statement without the EXPLAIN and the options before it."""
    depth = 0
    for place, (_, start, end) in enumerate(lexemes(text)):
        word = text[start:end].lower()
        if not place and word != "explain":
            break
        opens_options = place == 1 and word == "(" and not _OPENS_QUERY.match(text, start)
        is_option = not place or depth > 0 or opens_options or word in _BARE_OPTIONS
        if not is_option:
            return text[start:]
        depth += (word == "(") - (word == ")")
    return text


def _pieces(script: str) -> Iterator[_Piece]:
    piece, position = None, 0
    while token := _TOKEN.match(script, position):
        position, kind = _end_of(token, script), token.lastgroup
        ends = token[0] == ";" and (piece is None or piece.can_end)
        if ends or kind == "command":
            has_data = piece.has_data if piece and ends else _COPIES_IN.match(token[0])
            if has_data:
                position = next(_END_OF_DATA.finditer(script, position)).end()
            if piece and (ends or _SENDS.match(token[0])):
                yield piece
                piece = None
            elif piece is None and not ends:
                yield _Piece(token.start()).add(_COMMAND, True, token.end())
        elif kind not in ("blank", "comment") or position < 0:
            piece = piece or _Piece(token.start())
            position = position if position >= 0 else len(script)
            piece.add(token[0], kind == "word", position)
    if piece:
        yield piece


def _end_of(token: re.Match[str], script: str) -> int:
    """-1 for a comment or a quotation in dollars that never ends."""
    if token["dollars"]:
        closing = script.find(token[0], token.end())
        return closing + len(token[0]) if closing >= 0 else -1
    if token["comment"]:
        depth = 1
        for edge in _COMMENT_EDGE.finditer(script, token.end()):
            if not (depth := depth + (1 if edge[0] == "/*" else -1)):
                return edge.end()
        return -1
    return token.end()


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
