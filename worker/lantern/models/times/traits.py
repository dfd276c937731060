"""What a node is and what it mentions, as hashed names. No literal and no alias is among them."""

import re
from functools import lru_cache
from zlib import crc32

from lantern.plan.operators import operator_of
from lantern.plan.tree import Node

_WORD = re.compile(
    r"""'[^']*'|[\d$][\w.]*|\b(?:true|false)\b"""  # Literals, which are passed over.
    r"""|((?:"[^"]*")+|\w[\w$]*|[-+*/<>=~!@#%^&|?]+)([.(]?)"""
)
_DIGITS = re.compile(r"\d+")
# These take so little that it does not matter whether the model has met them.
_CHEAP_FUNCTIONS = """abs avg ceil char coalesce count date_part date_trunc extract floor greatest
    least length lower max min now nullif numeric round row substr substring sum upper varying"""
_CHEAP = frozenset(_CHEAP_FUNCTIONS.split())


def hashed(name: str) -> int:
    return crc32(name.encode(errors="replace"))


def operator_trait(node: Node) -> int:
    return hashed(f"operator {operator_of(node)}")


@lru_cache(maxsize=4096)
def table_trait(name: str) -> int:
    """Without its digits, so that next month's partition is as familiar as this month's."""
    return hashed(f"table {_DIGITS.sub('', name)}")


def write_trait(node: Node) -> int:
    return hashed(f"{node.operation} {table_trait(node.relation_name or '')}")


class Mentions:
    """Collects the traits of a plan's nodes, and the functions that they call."""

    def __init__(self, verbose: bool) -> None:
        self.functions: dict[int, str] = {}
        self._verbose = verbose  # Whether to read what only VERBOSE prints.

    def traits(self, node: Node) -> list[int]:
        found = [operator_trait(node), hashed(f"as {node.parent_relationship}")]
        found += [hashed(it) for it in (node.join_type, node.partial_mode) if it]
        found += [table_trait(it) for it in (node.relation_name, node.index_name) if it]
        if node.operation:
            found.append(write_trait(node))
        if node.function_name:
            found.append(self._call(node.function_name))
        if conditions := node.conditions():
            found += self._words("test", conditions)
        if keys := node.sort_key + node.group_key:
            found += self._words("key", [*keys])
            found += self._words("first key", [keys[0]])
        if self._verbose and (computed := _computed(node)):
            found += self._words("output", computed)
        return found

    def _words(self, role: str, expressions: list[str]) -> list[int]:
        return [
            self._call(word) if after else hashed(f"{role} {word}")
            for word, after in _WORD.findall(" ".join(expressions))
            if word and after != "."
        ]

    def _call(self, name: str) -> int:
        name = name.strip('"')
        trait = hashed(f"function {name}")
        if name.lower() not in _CHEAP and (name[:1].isalnum() or "_" in name):
            self.functions[trait] = name
        return trait


def _computed(node: Node) -> list[str]:
    """A node also lists what it only passes on, in one more pair of brackets."""
    if not (expressions := [it for it in node.output if "(" in it]):
        return []
    given = {it for child in node.plans for it in child.output}
    return [it for it in expressions if it not in given and it[1:-1] not in given]
