"""The YAML files of this folder as one catalogue of templates that are quick to fill."""

import re
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import Final

import msgspec

from lantern.english.quantities import digits

FOLDER: Final = Path(__file__).parent
_VALUE = re.compile(r"\$(\w+)\$")


class Phrasebook(dict[str, str]):
    """Templates by dotted id. Filling is one pass, so a value is never taken for a template."""

    def say(self, phrase: str, /, **values: object) -> str:
        return self[phrase] % values

    def count(self, key: str, number: float) -> str:
        """A number with its noun: `key` is the singular's phrase, and `key` + "s" the plural's."""
        told = digits(number)
        return self[key if told == "1" else key + "s"] % {"count": told}

    def series(self, items: Sequence[str], most: int = 12, joiner: str = "list.and") -> str:
        """The list "a, b and c", cut with a count when it has more than `most` items."""
        if len(items) < 2:
            return "".join(items)
        if len(items) > most:
            shown = max(1, most - 2)
            return self.say(
                "list.cut", some=", ".join(items[:shown]), count=f"{len(items) - shown:,}"
            )
        return self[joiner] % {"most": ", ".join(items[:-1]), "last": items[-1]}


def compile_template(text: str, placeholder: re.Pattern[str] = _VALUE) -> str:
    return placeholder.sub(r"%(\1)s", text.replace("%", "%%"))


def read_phrases(path: Path) -> Iterator[tuple[str, str]]:
    return _flatten(msgspec.yaml.decode(path.read_bytes(), type=dict[str, object]), "")


def _flatten(tree: dict[str, object], prefix: str) -> Iterator[tuple[str, str]]:
    for key, value in tree.items():
        if isinstance(value, dict):
            yield from _flatten(value, f"{prefix}{key}.")
        else:
            yield prefix + key, compile_template(str(value))


PHRASES: Final = Phrasebook(it for path in FOLDER.glob("*.yaml") for it in read_phrases(path))


@cache
def phrasebook_for(engine: str, classic: bool) -> Phrasebook:
    """An id under an engine's name or under `classic` stands in for the same id without that.

    Variants are the exception: the paper's voice takes none but its own.
    """
    phrases = Phrasebook(PHRASES)
    for prefix in (f"{engine}.", "classic.") if classic else (f"{engine}.",):
        if prefix == "classic.":
            phrases = Phrasebook(
                {k: it for k, it in phrases.items() if not k.startswith("variant.")}
            )
        phrases |= {k.removeprefix(prefix): it for k, it in PHRASES.items() if k.startswith(prefix)}
    return phrases
