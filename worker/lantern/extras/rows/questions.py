"""What an estimate needs to know from the server, which answers in `lantern.answer_rows`."""

from collections.abc import Iterable, Sequence
from typing import TypeVar

import msgspec
from msgspec import Struct

from lantern.errors import LanternError
from lantern.extras.rows.record import ColumnType, TableState
from lantern.extras.store import ModelStore

T = TypeVar("T")


class Listed(Struct):
    """A table, and its model if it has one that the caller may use."""

    schema: str
    name: str
    oid: int | None
    hash: str | None
    names: list[str | None]  # Of the model's columns, today. None for one that was dropped.
    columns: list[ColumnType]  # All of the table's.
    readable: bool | None


class Questions:
    def __init__(self, models: ModelStore) -> None:
        self._models = models

    def models(self, tables: Iterable[tuple[str, str]]) -> list[Listed]:
        names = [{"schema": schema, "name": name} for schema, name in tables]
        return self._answer(list[Listed], topic="models", tables=names)

    def state(self, oid: int | None) -> TableState:
        return self._answer(TableState, topic="state", oid=oid)

    def seconds(self, moments: Sequence[str], type: str) -> list[str]:
        """`moments` is SQL, which the server runs."""
        return self._answer(list[str], topic="seconds", moments=", ".join(moments), type=type)

    def ranks(
        self, column: ColumnType, listed: Sequence[str], texts: Sequence[str]
    ) -> list[tuple[int, bool]]:
        order = {"type": column.type, "collation": column.collation}
        return self._answer(
            list[tuple[int, bool]], topic="ranks", listed=listed, texts=texts, **order
        )

    def _answer(self, shape: type[T], **question: object) -> T:
        answer = self._models.ask("rows", msgspec.json.encode(question).decode())
        if not answer:
            raise LanternError("could not estimate the rows", sqlstate="55000")
        return msgspec.json.decode(answer, type=shape)
