"""A report that is about many statements: titled sections, each with a table or a list."""

from collections.abc import Iterator, Sequence

from msgspec import Struct

from lantern.render.markdown import code_block, escaped
from lantern.render.wrapping import columns, visible, wrap

_LONGEST_CELL = 200


class Item(Struct):
    text: str
    fix: Sequence[str] = ()
    advice: str = ""
    rewrite: str = ""
    afterword: str = ""
    mark: str = ""  # Its letter. Items that have none are numbered, or else are bullets.


class Section(Struct):
    title: str
    text: str
    items: list[Item] = []
    data: dict[str, object] = {}  # The same, for JSON.
    table: list[list[str]] = []  # With its heading. Figures, and then one column of SQL.
    shares: list[float] = []  # For a bar beside each row.
    is_numbered: bool = True

    def marked(self) -> Iterator[tuple[str, Item]]:
        for number, item in enumerate(self.items, 1):
            yield f"{item.mark or number}." if self.is_numbered else "-", item


def as_text(section: Section, width: int) -> str:
    lines = [section.title] * bool(section.title)
    lines += wrap(section.text, width) if section.text else []
    lines += _table_lines(section.table, width)
    for mark, item in section.marked():
        first, margin = f"{mark} ", " " * (len(mark) + 1)
        if item.text:
            lines += [""] * bool((item.fix or item.advice) and not item.mark)
            lines += wrap(item.text, width, first, margin)
        for place, statement in enumerate(item.fix):
            lines.append(
                f"{margin + '  ' if item.text else margin if place else first}{visible(statement)};"
            )
        lines += wrap(item.advice, width, margin, margin) if item.advice else []
        lines += [f"{margin}  {visible(it.expandtabs())}" for it in item.rewrite.splitlines()]
        lines += wrap(item.afterword, width, margin, margin) if item.afterword else []
    return "\n".join(lines)


def _table_lines(table: list[list[str]], width: int) -> Iterator[str]:
    widths = [max(map(len, column)) for column in zip(*table, strict=True)]
    for *figures, sql in table:
        start = "".join(f"{it:>{room}}  " for it, room in zip(figures, widths, strict=False))
        yield (
            start + shortened(sql, max(20, width - len(start)) if width else _LONGEST_CELL)
        ).rstrip()


def shortened(sql: str, room: int = _LONGEST_CELL) -> str:
    """On one line. A long select list says the least, so that goes first."""
    text = visible(" ".join(sql.split()))
    tables = text.upper().find(" FROM ")
    if columns(text) > room and text[:7].upper() == "SELECT " and tables > 20:
        text = f"{text[:7]}...{text[tables:]}"
    if columns(text) <= room:
        return text
    text = text[: room - 3]
    while columns(text) > room - 3:
        text = text[:-1]
    return f"{text}..."


def as_markdown(section: Section) -> str:
    blocks = [f"## {section.title}" if section.title else "", escaped(section.text)]
    if section.table:
        rows = [[*map(escaped, (*figures, shortened(sql)))] for *figures, sql in section.table]
        rows.insert(1, ["--:"] * (len(rows[0]) - 1) + [":--"])
        blocks.append("\n".join(f"| {' | '.join(it)} |" for it in rows))
    for mark, item in section.marked():
        blocks.append(
            f"**{mark}** {escaped(item.text)}".strip()
            if section.is_numbered
            else f"- {escaped(item.text)}"
        )
        blocks += [code_block([f"{statement};" for statement in item.fix])] if item.fix else []
        blocks.append(escaped(item.advice))
        blocks += [code_block(item.rewrite.split("\n"))] if item.rewrite else []
        blocks.append(escaped(item.afterword))
    return "\n\n".join(filter(None, blocks))
