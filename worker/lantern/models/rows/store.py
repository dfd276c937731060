"""The row models that one caller may use. Nothing heavy is loaded until a table has one."""

from collections.abc import Iterable
from contextlib import suppress
from typing import TYPE_CHECKING

from lantern.errors import LanternError
from lantern.models.rows.questions import Listed, Questions
from lantern.models.shelf import Shelf

if TYPE_CHECKING:
    from lantern.models.rows.estimator import Estimator


class RowModels:
    def __init__(self, shelf: Shelf, questions: Questions) -> None:
        self._shelf = shelf
        self._questions = questions

    def listed(self, tables: Iterable[tuple[str, str]]) -> list[Listed]:
        """Ask afresh for each request: rights change."""
        return self._questions.models(tables)

    def usable(self, tables: Iterable[tuple[str, str]]) -> "dict[tuple[str, str], Estimator]":
        """For those of the tables that have a model in working order."""
        estimators = {}
        with suppress(LanternError):
            for listed in self.listed(tables):
                with suppress(LanternError):
                    if listed.hash:
                        estimators[listed.schema, listed.name] = self.estimator(listed)
        return estimators

    def estimator(self, listed: Listed) -> "Estimator":
        from lantern.models.rows.estimator import Estimator

        return Estimator(listed, self._shelf, self._questions)
