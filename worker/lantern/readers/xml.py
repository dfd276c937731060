"""XML documents in a text, and EXPLAIN's plans in them."""

import re
from collections.abc import Iterator
from typing import Any
from xml.etree.ElementTree import Element, ParseError, XMLPullParser
from xml.parsers.expat import ErrorString

from lantern.plan.tree import Node, Plan
from lantern.readers import documents, limits
from lantern.readers.excerpt import Excerpt

_CHUNK = 1 << 16
_MAX_NESTING = 2 * limits.MAX_NESTING  # SQL Server nests its expressions too.

# A tag is a key with hyphens for its spaces and slashes; some keys have hyphens of their own.
_KEYS = {key.replace(" ", "-").replace("/", "-"): key for key in Node.__struct_encode_fields__}
_START = re.compile("<explain")
_LINE_START = re.compile(r" +<")
_LISTS = {
    *("Plans", "Workers", "Triggers", "Grouping-Sets"),
    *("Group-Keys", "Group-Key", "Hash-Keys", "Hash-Key", "Output"),
}


def roots(text: Excerpt, root_tag: str) -> Iterator[tuple[Element, bool]]:
    """Each document with that root, without namespaces, and whether it is cut off.

    Parsing starts at the root, where no DTD can follow. So no entity is ever defined, and the
    declared encoding, which is often wrong in a saved file, is never seen.
    """
    whole = "\n".join(text.lines)
    opening, closing = re.compile(rf"<{root_tag}[\s>]"), f"</{root_tag}>"
    end = 0
    while start := opening.search(whole, end):
        found = whole.find(closing, start.start())
        end = len(whole) if found < 0 else found + len(closing)
        try:
            root = _parse(whole[start.start() : end], whole=found >= 0)
        except ParseError as error:
            line = whole.count("\n", 0, start.start()) + error.position[0] - 1
            raise text.error(line, f"invalid XML: {ErrorString(error.code)}") from None
        if root is not None:
            yield root, found < 0


def _parse(source: str, *, whole: bool) -> Element | None:
    if not whole:  # A value may have lost its end.
        source = source[: source.rfind(">") + 1]
    root, depth = None, 0
    for event, element in _events(source, whole):
        depth += 1 if event == "start" else -1
        if depth > _MAX_NESTING:
            raise limits.too_deep()
        element.tag = element.tag.rpartition("}")[2]
        root = element if root is None else root
    return root


def _events(source: str, whole: bool) -> Iterator[tuple[str, Element]]:
    parser: XMLPullParser[Element] = XMLPullParser(("start", "end"))
    for start in range(0, len(source), _CHUNK):
        parser.feed(source[start : start + _CHUNK])
        yield from parser.read_events()  # type: ignore[misc]
    if whole:
        parser.close()
        yield from parser.read_events()  # type: ignore[misc]


def read(text: Excerpt) -> list[Plan]:
    plans = []
    text = text[text.find(_START) :]
    for root, cut_off in roots(text.unwrapped(_LINE_START), "explain"):
        queries = root.findall("Query") or [root]  # auto_explain leaves out <Query>.
        plans += documents.plans([_value(query) for query in queries], cut_off=cut_off)
    return plans


def _value(top: Element) -> Any:
    values: dict[Element, Any] = {}
    for element in reversed(list(top.iter())):  # Children before their parents.
        if element.tag in _LISTS or (len(element) and element[0].tag == "Item"):
            values[element] = [values.pop(child) for child in element]
        elif len(element):
            pairs = ((_key(child.tag), values.pop(child)) for child in element)
            values[element] = documents.record(pair for pair in pairs if pair[1] is not None)
        else:
            values[element] = element.text
    return values[top]


def _key(tag: str) -> str:
    return _KEYS.get(tag) or tag.replace("-", " ")
