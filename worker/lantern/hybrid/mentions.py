"""Which columns a piece of SQL may refer to. In doubt, as within a subquery, it does."""

from collections.abc import Iterable, Iterator

from lantern.hybrid.tokens import Tokens, at


class Mentions:
    def __init__(self, *pieces: Tokens) -> None:
        self._names = {name for piece in pieces for name in _names(piece)}

    def whole_row(self, alias: str) -> bool:
        return not self._names.isdisjoint([(alias, "*"), ("", alias)])

    def columns(self, alias: str, among: Iterable[str]) -> list[str]:
        if self.whole_row(alias):
            return list(among)
        return [it for it in among if not self._names.isdisjoint([(alias, it), ("", it)])]

    def qualifies_with(self, alias: str) -> bool:
        return any(qualifier == alias for qualifier, _ in self._names)


def _names(tokens: Tokens) -> Iterator[tuple[str, str]]:
    """Each with its qualifier, or an empty one."""
    for i, token in enumerate(tokens):
        yield from _names(token.inner)
        before, after = at(tokens, i - 1), at(tokens, i + 1)
        if before.text == ".":
            yield at(tokens, i - 2).name, token.name or token.text
        elif token.name and after.text != "." and before.keyword != "as":
            yield "", token.name
