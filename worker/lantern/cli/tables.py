"""Rows of text in aligned columns."""

from collections.abc import Iterable, Iterator, Sequence

from lantern.render.controls import visible_lines
from lantern.render.wrapping import columns

Row = Sequence[str | None]


def aligned(rows: Iterable[Row], *, ruled: bool = False) -> Iterator[str]:
    """`ruled` puts a line under the first row."""
    cells = [[" ".join(visible_lines(value or "").split()) for value in row] for row in rows]
    widths = [max(map(columns, column)) for column in zip(*cells, strict=True)]
    if ruled:
        cells.insert(1, ["-" * width for width in widths])
    for row in cells:
        padded = (it + " " * (width - columns(it)) for it, width in zip(row, widths, strict=True))
        yield "  ".join(padded).rstrip()
