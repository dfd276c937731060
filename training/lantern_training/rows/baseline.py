"""The state of a table as it was sampled, from which later changes are measured."""

from time import monotonic, sleep

import msgspec
from msgspec.structs import replace
from psycopg2.extensions import cursor

from lantern.extras.rows.record import TableState
from lantern_training.rows.table import Table, select

# An idle session reports its writes ten seconds late. Read sooner, the server's counters would
# miss the load just before a training, and that load would later pass for a change.
REPORTING_SECONDS = 11
_OTHERS = "SELECT numbackends > 1 FROM pg_catalog.pg_stat_database WHERE datname = current_catalog"


class Baseline:
    def __init__(self, session: cursor, table: Table) -> None:
        self._server = session.connection
        self._table = table
        self._state = self._read()
        self._due = monotonic() + REPORTING_SECONDS if select(session, _OTHERS)[0][0] else None

    def poll(self) -> None:
        """Call this now and then, outside any transaction."""
        if self._due is not None and monotonic() >= self._due:
            now, self._due = self._read(), None
            self._state = replace(
                self._state, inserted=now.inserted, updated=now.updated, deleted=now.deleted
            )

    def settled(self) -> TableState:
        if self._due is not None:
            sleep(max(self._due - monotonic(), 0))
            self.poll()
        return self._state

    def _read(self) -> TableState:
        with self._server.cursor() as session:
            state = select(session, "SELECT lantern.row_model_state(%s)", self._table.oid)[0][0]
        return msgspec.convert(state, TableState)
