"""Takes off what psql, pgAdmin, DBeaver and mail put around a plan, whatever its format."""

import csv
import re
from collections.abc import Iterator

from lantern.readers import limits
from lantern.readers.excerpt import Excerpt, columns
from lantern.readers.headings import FIGURES

_BARS = "|│║"
_HEADER = re.compile(r"""[ \t|│║"']*QUERY PLAN[ \t|│║"']*""", re.IGNORECASE)
_SHEET_HEADER = re.compile(r'(?:[\w"#]{0,30}([,;\t]))?"?QUERY PLAN"?(?:([,;\t])|$)')
_RULE = re.compile(r" *[-+|─-╿][-+=|:─-╿]{3,} *|\| :?-{3,}:? \|")
_RECORD = re.compile(r"[-+─-╿]{1,2}\[ RECORD \d+ \][-+─-╿]*|\* Record \d+ *")
_LABEL = re.compile(r"(?:[|│║] )?QUERY PLAN(?: {0,2}[|│║](?= *\S)| (?= *[^\s|│║]))")
_UNALIGNED = "QUERY PLAN|"
_END = re.compile(r"\(\d+ [^\W\d]+\) *| *(?:```|~~~).*")  # "(3 rows)" in any language; a fence.

# EXPLAIN puts a space on both sides of its own plus signs, and never two.
_NEWLINE_MARK = re.compile(r"(?:  |[)\[,>])\+$|↵$")
_QUOTED_DOCUMENT = re.compile(r'"(?:\[ *$|\[? *\{|<explain|- Plan:)')
# A wrapped line may start with a quote too, that of a name or a literal.
_QUOTED_LINE = re.compile(r"""["'](?:\s|[A-Z][\w /-]{0,60}(?::| \(| on | using |["']$))|""$""")
_CSV_FIELD = re.compile(r'"([^"]*(?:""[^"]*)*)"?')
_RANGE_START = re.compile(r"=\d+\.\d+\.$")
_RANGE_END = re.compile(r"\.\d+\.\d")


def results(paste: Excerpt) -> Iterator[Excerpt]:
    """Each result in the paste, and the text between them, as bare lines."""
    for part in _split(_one_column(_without_margins(paste))):
        yield _unquoted(_unframed(part))


def _without_margins(paste: Excerpt) -> Excerpt:
    lines = paste.lines
    quoted = [line for line in lines if line.startswith(">")]
    if 2 * len(quoted) > sum(map(bool, lines)):  # Quoted in a mail, perhaps twice over.
        marks = quoted[0][: len(quoted[0]) - len(quoted[0].lstrip("> "))].rstrip()
        lines = [it[len(marks) :].removeprefix(" ") if it.startswith(">") else it for it in lines]
    return Excerpt([_tabs_as_spaces(line) for line in lines], paste.numbers)


def _one_column(paste: Excerpt) -> Excerpt:
    """The plan's column of a table that a spreadsheet or a data frame saved with others."""
    header = _SHEET_HEADER.match(paste.lines[0])
    if not header or not (delimiter := header[1] or header[2]):
        return paste
    csv.field_size_limit(limits.MAX_CHARACTERS)
    lines = (f"{line}\n".replace("\0", "") for line in paste.lines[1:])  # Python 3.10 needs that.
    rows = csv.reader(lines, delimiter=delimiter)
    column = header[0].partition("QUERY PLAN")[0].count(delimiter)
    return Excerpt.of("\n".join(row[column] for row in rows if row[column:]), paste.numbers[0] + 1)


def _tabs_as_spaces(line: str) -> str:
    if not line.startswith("\t"):
        return line
    rest = line.lstrip("\t")
    return " " * 8 * min(len(line) - len(rest), 500) + rest


def _split(paste: Excerpt) -> Iterator[Excerpt]:
    start = 0
    for index, line in enumerate(paste.lines):
        if _END.fullmatch(line) or _HEADER.fullmatch(line):
            yield paste[start:index]
            start = index + 1
        elif "[ RECORD 1 ]" in line or line.rstrip() == "* Record 1":
            yield paste[start:index]
            start = index
    yield paste[start:]


def _unframed(part: Excerpt) -> Excerpt:
    label = next(filter(None, map(_LABEL.match, part.lines)), None)
    rules = [line.rstrip() for line in part.lines if _is_rule(line)]
    rows = _rows(part)
    if any(map(_is_boxed, rows.lines)) or any(rule[-1] in "+|" for rule in rules):
        rows.lines = [_without_bars(line, keep_left=bool(label)) for line in rows.lines]
    if label:
        return _expanded(rows, label[0])
    return _table(rows, rules)


def _is_rule(line: str) -> bool:
    return bool(_RULE.fullmatch(line) or _RECORD.fullmatch(line))


def _is_boxed(line: str) -> bool:
    return len(line) > 1 and line[0] in _BARS and line.rstrip()[-1] in _BARS


def _rows(part: Excerpt) -> Excerpt:
    kept = [index for index, line in enumerate(part.lines) if not _is_rule(line)]
    return Excerpt([part.lines[i] for i in kept], [part.numbers[i] for i in kept])


def _without_bars(line: str, *, keep_left: bool) -> str:
    if line.rstrip().endswith(tuple(_BARS)):
        line = line.rstrip()[:-1]
    return line[1:] if line.startswith(tuple(_BARS)) and not keep_left else line


def _expanded(rows: Excerpt, label: str) -> Excerpt:
    """The values of psql's \\x, where each line starts with the column's name or with a gap."""
    label = label.rstrip()
    cells = [_cell(line, label) for line in rows.lines]
    rows = _rejoined(Excerpt(cells, rows.numbers), marked_left=True)
    if label != _UNALIGNED:
        rows.lines = [line.removeprefix(" ") for line in rows.lines]
    return _unpadded(rows) if label[0] in _BARS else rows


def _cell(line: str, label: str) -> str:
    gutter = line[: len(label)]
    is_gap = label != _UNALIGNED and not gutter.strip(f" :;.…{_BARS}")
    return line[len(label) :] if gutter == label or is_gap else line


def _table(rows: Excerpt, rules: list[str]) -> Excerpt:
    widest = max(map(columns, rows.lines), default=0)
    ends = "".join(line[-1:] for line in rows.lines if columns(line) == widest)
    width = sum(map(rules[0].count, "-─═")) if rules else 0
    # If psql drew these edges, no terminal has broken the lines, so every line has its margin.
    is_whole = widest >= width - 1 and len(set(map(len, rules))) == 1
    is_padded = not ends.strip(" ") and (is_whole or len(ends) > 1)
    has_margin = all(line[:1] in " .…" for line in rows.lines)
    has_marks = not ends.strip(".…+↵ ") and (is_whole or _only_marks(ends))
    rows = _rejoined(rows, marked_left=has_margin or not has_marks)
    if is_padded:
        rows = _unpadded(rows)
    if has_margin and (is_whole or is_padded):
        rows.lines = [line[1:] for line in rows.lines]
    return rows


def _only_marks(ends: str) -> bool:
    """Too many of the widest lines end in a mark for it to be chance."""
    return "…" in ends or ("." in ends and len(ends) - ends.count(" ") > 2 > ends.count(" "))


def _unpadded(rows: Excerpt) -> Excerpt:
    """Without the last column. In old-ascii, psql then seems to wrap as a terminal does."""
    widest = max(map(columns, rows.lines), default=0)
    lines = [line.removesuffix(" ") if columns(line) == widest else line for line in rows.lines]
    return Excerpt(lines, rows.numbers)


def _rejoined(rows: Excerpt, *, marked_left: bool) -> Excerpt:
    """Undoes psql's marks for a wrapped line (. or …) and for a newline in a value (+ or ↵)."""
    has_newline_marks = any(_NEWLINE_MARK.search(line.rstrip()[-3:]) for line in rows.lines)
    lines, numbers = [], []
    pieces: list[str] = []
    for index, line in enumerate(rows.lines):
        following = "".join(rows.lines[index + 1 : index + 2])
        wraps = _wraps(line, following, marked_left)
        if pieces:
            line = line[marked_left:]
        else:
            numbers.append(rows.numbers[index])
        if wraps:
            pieces.append(line[:-1])
            continue
        if has_newline_marks and line.rstrip().endswith(("+", "↵")):
            line = line.rstrip()[:-1].rstrip()
        lines.append("".join([*pieces, line]))
        pieces = []
    return Excerpt(lines, numbers)


def _wraps(line: str, following: str, marked_left: bool) -> bool:
    if not line.endswith((".", "…")) or not following:
        return False
    if line[-1] == "…":
        return following[0] == "…" or not marked_left
    # A terminal may have broken "cost=1.00..2.00" between its dots.
    is_range = _RANGE_START.search(line[-40:]) and _RANGE_END.match(following)
    return not marked_left or (following[0] == "." and not is_range)


def _unquoted(rows: Excerpt) -> Excerpt:
    """Rows copied from a grid or saved as CSV: a document in one field, or a field a line."""
    start = next((i for i, line in enumerate(rows.lines) if _QUOTED_DOCUMENT.match(line)), None)
    if start is not None and (field := _CSV_FIELD.match("\n".join(rows.lines[start:]))):
        return Excerpt.of(field[1].replace('""', '"'), rows.numbers[start])
    if any('"Node Type"' in line for line in rows.lines):
        return rows
    lines = rows.lines
    if any(line.endswith(')"') and FIGURES.search(line) for line in lines[:1]):
        # The selection began after a quote, or the opening quotes were taken off by hand.
        lines = [line if line.startswith('"') or not line else f'"{line}' for line in lines]
    return Excerpt([_unquoted_line(line) for line in lines], rows.numbers)


def _unquoted_line(line: str) -> str:
    quote, text = line[:1], line.rstrip()
    if not _QUOTED_LINE.match(text):
        return line
    if text[-1] != quote:
        return line[1:] if text[1:].lstrip().startswith("-> ") else line  # Cut off.
    inner = text[1:-1]
    # Some tools double the quotes inside a field, and some leave them as they are.
    return inner if quote in inner.replace(quote * 2, "") else inner.replace(quote * 2, quote)
