"""A comparison of two plans in each format."""

from collections.abc import Iterator

from lantern.compare import Comparison
from lantern.english.catalogue import PHRASES
from lantern.render import markdown
from lantern.render.terminal import BOLD, painted
from lantern.render.wrapping import wrap

_KINDS = ("scan", "join", "order", "operator", "rows", "time")


def lines(comparison: Comparison, width: int, *, colour: bool = False) -> list[str]:
    def strong(line: str) -> str:
        return painted(line, BOLD) if colour else line

    told = list(map(strong, wrap(comparison.summary, width)))
    for title, texts in sections(comparison):
        told += ["", strong(title)]
        told += [line for text in texts for line in wrap(text, width, "- ", "  ")]
    return told


def as_markdown(comparison: Comparison) -> str:
    parts = (f"### {it}\n\n{markdown.bullets(texts)}" for it, texts in sections(comparison))
    return "\n\n".join([markdown.escaped(comparison.summary), *parts])


def document(comparison: Comparison) -> dict[str, object]:
    changes = [{"Kind": change.kind, "Text": change.text} for change in comparison.changes]
    return {"Summary": comparison.summary, "Changes": changes, "Worse": comparison.is_worse}


def sections(comparison: Comparison) -> Iterator[tuple[str, list[str]]]:
    for kind in _KINDS:
        if texts := [change.text for change in comparison.changes if change.kind == kind]:
            yield PHRASES[f"compare.kind.{kind}"], texts
