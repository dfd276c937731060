"""Facts about tables, fetched only when a finding needs them and only as the caller sees them."""

from collections.abc import Callable, Collection

import msgspec

from lantern.catalog.tables import Answer, ForeignKey, Settings, Table

# Runs `lookup.sql` with a JSON request as $1 and gives its one value, or None if that failed.
Lookup = Callable[[str], str | bytes | None]


class Catalog:
    """The facts for one narration. After a failure it asks no more, and knows nothing."""

    def __init__(self, lookup: Lookup) -> None:
        self._lookup = lookup
        self._answers: dict[bytes, Answer] = {}
        self.failed = False

    def table(self, schema: str, name: str, sampled: Collection[str] = ()) -> Table | None:
        """None if the caller may not read it. `sampled` columns come with their common values."""
        answer = self._ask(tables=[{"schema": schema, "name": name}], sampled=sorted(sampled))
        return answer.tables[0] if answer and answer.tables else None

    def unindexed_references(self, names: Collection[str]) -> tuple[ForeignKey, ...]:
        """The foreign keys that point at tables of these names, in any schema."""
        answer = self._ask(referenced=sorted(names))
        return answer.foreign_keys if answer else ()

    def are_immutable(self, functions: Collection[str]) -> bool:
        """Is every function of these names immutable, whatever its schema and arguments?"""
        answer = self._ask(functions=sorted(functions))
        return answer is not None and answer.immutable.issuperset(functions)

    def are_steady(self, functions: Collection[str]) -> bool:
        """Is no function of these names volatile?"""
        answer = self._ask(functions=sorted(functions))
        return answer is not None and answer.steady.issuperset(functions)

    def can_install(self, extension: str) -> bool:
        answer = self._ask(extension=extension)
        return answer is not None and answer.installable

    def settings(self) -> Settings | None:
        answer = next(iter(self._answers.values()), None) or self._ask()
        return answer.settings if answer else None

    def _ask(self, **wanted: object) -> Answer | None:
        request = msgspec.json.encode(wanted)
        if request not in self._answers and not self.failed:
            reply = self._lookup(request.decode())
            if reply is None:
                self.failed = True
            else:
                self._answers[request] = msgspec.json.decode(reply, type=Answer)
        return self._answers.get(request)
