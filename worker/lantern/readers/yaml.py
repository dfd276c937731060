"""EXPLAIN's YAML format, read as events so that neither aliases nor nesting can blow up."""

import re
from collections.abc import Iterator
from typing import Any

import yaml

from lantern.plan.tree import Plan
from lantern.readers import documents, limits
from lantern.readers.excerpt import Excerpt, indentation

_START = re.compile(r'^ *(?:- )?(?:Plan: *$|Query Text: ")')
_ENTRY = re.compile(r"- |[A-Z][\w ]{0,30}:")
_LINE_START = re.compile(
    r" {4}| {2}(?:- |[A-Z][\w /-]{0,60}:(?: |$))| *(?:- )?(?:Plan|Query \w+):|$"
)
# Half of a key, of a number or of a string.
_UNFINISHED = re.compile(r'[ -]*(?:[A-Z][^:"]*)?|[^"]*: \d+\.|[^"]*"[^"\\]*(?:\\.[^"\\]*)*\\?')
_LOADER = getattr(yaml, "CBaseLoader", yaml.BaseLoader)


def read(text: Excerpt) -> list[Plan]:
    start = text.find(_START)
    if start is None:
        return []
    text = _document(text[start:].unwrapped(_LINE_START))
    _move_counts_out_of_targets(text.lines)
    is_cut = len(text.lines) > 1 and bool(_UNFINISHED.fullmatch(text.lines[-1]))
    try:
        return documents.plans(_load(text[:-1] if is_cut else text), cut_off=is_cut)
    except yaml.MarkedYAMLError as error:
        if "nesting" in str(error.problem):  # libyaml looks ahead, and may meet its limit first.
            raise limits.too_deep() from None
        line = error.problem_mark.line if error.problem_mark else 0
        raise text.error(line, f"invalid YAML: {error.problem}") from None
    except yaml.YAMLError:
        raise text.error(0, "invalid YAML: it has a control character") from None


def _document(text: Excerpt) -> Excerpt:
    """Without its margin, and without what follows it."""
    margin = indentation(text.lines[0])
    in_list = text.lines[0].startswith("- ", margin)
    end = 1
    for index, line in enumerate(text.lines):
        if indentation(line) <= margin and line.strip():
            is_entry = line.startswith("- ", margin) if in_list else _ENTRY.match(line, margin)
            if not is_entry and not any(map(_is_nested, text.lines[index + 1 : index + 2])):
                break
        end = index + 1 if line.strip() else end
    return Excerpt([line[margin:] for line in text.lines[:end]], text.numbers[:end])


def _move_counts_out_of_targets(lines: list[str]) -> None:
    """For a MERGE into partitions, PostgreSQL prints the counts inside the list of targets."""
    misplaced = ""
    for index, line in enumerate(lines):
        if line.rstrip().endswith(" Target Tables:"):
            misplaced = " " * indentation(line) + "  Tuples "
        elif misplaced and line.startswith(misplaced):
            lines[index] = line[2:]


def _is_nested(line: str) -> bool:
    return line.startswith("    ")


def _load(text: Excerpt) -> Any:
    """Lists, dictionaries and strings."""
    open_groups: list[list[Any]] = [[]]
    for event in _events(text):
        if isinstance(event, yaml.ScalarEvent):
            open_groups[-1].append(event.value)
        elif isinstance(event, yaml.CollectionStartEvent):
            open_groups.append([])
            if len(open_groups) > limits.MAX_NESTING:
                raise limits.too_deep()
        elif isinstance(event, yaml.CollectionEndEvent):
            items = open_groups.pop()
            is_list = isinstance(event, yaml.SequenceEndEvent)
            open_groups[-1].append(items if is_list else _record(items))
    return open_groups[0][0]


def _events(text: Excerpt) -> Iterator[yaml.Event]:
    for event in yaml.parse("\n".join(text.lines), _LOADER):
        if isinstance(event, yaml.AliasEvent):
            line = event.start_mark.line if event.start_mark else 0
            raise text.error(line, "a plan cannot have YAML aliases")
        yield event


def _record(items: list[Any]) -> documents.Document:
    pairs = zip(items[::2], items[1::2], strict=True)
    return documents.record((key, it) for key, it in pairs if isinstance(key, str) and it != "")
