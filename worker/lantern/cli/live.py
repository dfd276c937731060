"""Narration over a connection, with what that database knows: its catalog, wording and models."""

import psycopg2
from psycopg2.extensions import connection

from lantern import pipeline, prediction
from lantern.catalog.remote import RemoteCatalog
from lantern.cli.messages import show_warning
from lantern.models.database import DatabaseShelf
from lantern.models.rows.remote import remote_opinions
from lantern.models.shelf import Shelf
from lantern.models.times.outcomes import Outcome
from lantern.narration.neural.listener import Listener
from lantern.plan.tree import Plan
from lantern.poem.remote import remote_store
from lantern.poem.store import BUILTIN, Store
from lantern.report import Options, Report
from lantern.statement import server_error


class LiveNarrator:
    def __init__(self, database: connection, options: Options) -> None:
        self.shelf = _shelf(database)
        self._options = options
        self.store = _store(database)
        self._catalog = RemoteCatalog(database, lambda error: _warn("catalog for advice", error))
        self._database = database
        self._listener = Listener(self.shelf)

    def narrate(self, plan: Plan, predicted: Outcome | None) -> Report:
        self._catalog.name_parents(plan)
        opinions = remote_opinions(self._database, self.shelf, plan)
        report = pipeline.narrate(
            plan,
            self._options,
            self.store,
            catalog=self._catalog,
            opinions=lambda _: opinions,
            listener=self._listener,
        )
        if self._options.costs:
            prediction.foretell(report, predicted)
        return report


def _store(database: connection) -> Store:
    try:
        return remote_store(database)
    except psycopg2.ProgrammingError as error:
        _warn("database's wording", error)
        return BUILTIN


def _shelf(database: connection) -> Shelf:
    try:
        return DatabaseShelf(database, show_warning)
    except psycopg2.ProgrammingError as error:
        _warn("stored models", error)
        return Shelf(show_warning)


def _warn(what: str, error: psycopg2.Error) -> None:
    show_warning(f"could not read the {what}: {server_error(error).message}")
