"""EXPLAIN's XML format."""

import re
from typing import Any
from xml.etree.ElementTree import Element

from lantern.plan.tree import Node, Plan
from lantern.readers import documents, markup
from lantern.readers.excerpt import Excerpt

# A tag is a key with hyphens for its spaces and slashes; some keys have hyphens of their own.
_KEYS = {key.replace(" ", "-").replace("/", "-"): key for key in Node.__struct_encode_fields__}
_START = re.compile("<explain")
_LINE_START = re.compile(r" +<")
_LISTS = {
    *("Plans", "Workers", "Triggers", "Grouping-Sets"),
    *("Group-Keys", "Group-Key", "Hash-Keys", "Hash-Key", "Output"),
}


def read(text: Excerpt) -> list[Plan]:
    plans = []
    text = text[text.find(_START) :]
    for root, cut_off in markup.documents(text.unwrapped(_LINE_START), "explain"):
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
