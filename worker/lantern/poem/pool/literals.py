"""The parameters of one statement: its literals, checked as values of their attributes."""

import re

from lantern.poem.pool.mistakes import Mistake, did_you_mean, one_of, shortened
from lantern.poem.pool.names import Names, source_key
from lantern.poem.pool.syntax import Literal, Name
from lantern.poem.template import PLACEHOLDERS

_CHOICES = {"type": ("unary", "binary"), "cond": ("true", "false")}
_BETWEEN_DOLLARS = re.compile(r"\$([\w{}]{2,12})\$")
_MAX_NOTICES = 10


class Literals:
    def __init__(self, names: Names, *, edits: bool) -> None:
        self.names = names
        self.notices: list[Mistake] = []
        self._edits = edits
        self._numbers: dict[str | None, int] = {}

    @property
    def parameters(self) -> list[str | None]:
        return list(self._numbers)

    def bind(self, text: str | None) -> str:
        return f"${self._numbers.setdefault(text, len(self._numbers) + 1)}"

    def literal(self, literal: Literal, role: tuple[str, str] | None) -> str:
        """`role` is the source and the attribute that the literal is a value of, if known."""
        if not literal.text or not role:
            return self.bind(literal.text)
        return self.bind(self._checked(Name(literal.text, literal.at), *role))

    def _checked(self, given: Name, source: str, attribute: str) -> str:
        if attribute in _CHOICES:
            return _chosen(given, attribute)
        if attribute in ("name", "target"):
            return self._operator(given, source)
        if attribute == "desc" and self._edits:
            self._notice_false_placeholders(given)
        return source_key(given.text) if attribute == "source" else given.text

    def _operator(self, name: Name, source: str) -> str:
        """An edit that names no operator is an error. A question just has no answer."""
        if self._edits:
            return self.names.operator(source, name)
        key = self.names.key(source, name.text)
        if not self.names.exists(source, key) and len(self.notices) < _MAX_NOTICES:
            self.notices.append(self.names.missing(source, name))
        return key

    def _notice_false_placeholders(self, description: Name) -> None:
        known = {it.lower(): f"${it}$" for it in PLACEHOLDERS}
        for word in _BETWEEN_DOLLARS.findall(description.text):
            if word not in PLACEHOLDERS and len(self.notices) < _MAX_NOTICES:
                message = f"${word}$ is not a placeholder, so it will be shown as it is"
                hint = did_you_mean(re.sub("[_{}]", "", word.lower()), known)
                detail = one_of(known.values())
                self.notices.append(
                    Mistake(message, description.at, "00000", detail=detail, hint=hint)
                )


def _chosen(given: Name, attribute: str) -> str:
    choices, text = _CHOICES[attribute], given.text.strip().lower()
    if text in choices:
        return text
    raise Mistake(
        f'invalid value for {attribute.upper()}: "{shortened(given.text)}"',
        given.at,
        "22023",
        detail=one_of(f"'{it}'" for it in choices),
        hint=did_you_mean(text, choices),
    )
