"""The Database of a command: any server that psycopg2 reaches, with or without the extension."""

from collections.abc import Callable
from pathlib import Path

import msgspec
import psycopg2
from msgspec.structs import replace
from psycopg2.extensions import connection

from lantern.database.connection import (
    OURS,
    ask,
    has_extension,
    require_extension,
    rolled_back,
    server_error,
)
from lantern.database.planner import NestedStatement, Planned, Refused, Source, Trial
from lantern.database.statements import explain
from lantern.database.trials import Trials
from lantern.plan.facts import Facts, Parent
from lantern.plan.operators import APPENDS, DISABLE_COST
from lantern.plan.partitions import family_alias
from lantern.plan.tree import Node, Plan
from lantern.poem.store import BUILTIN, Store, decode_store

_SETTINGS = (
    "SET LOCAL search_path = pg_catalog, pg_temp; SET LOCAL lock_timeout = 1000;"
    " SET LOCAL jit = off; SET LOCAL max_parallel_workers_per_gather = 0"
)
_FOLDER = Path(__file__).parent
# For each topic, its query or the file that has it, and what a failure costs the user.
_TOPICS = {
    "catalog": ("lookup.sql", "read the catalog for advice"),
    "parents": ("parents.sql", "read the catalog for advice"),
    "indexes": ("indexes.sql", "list the indexes"),
    "store": ("SELECT changes FROM lantern.poem_changes", "read the database's wording"),
    "model kinds": ("SELECT kinds::text FROM lantern.model_kinds", "read the stored models"),
    "models": ("SELECT lantern.model_listing($1::text)::text", "read the stored models"),
    "model slice": (
        "SELECT lantern.model_slice(it[1], it[2]::int) FROM string_to_array($1::text, ' ') AS it",
        "read the stored models",
    ),
    "row estimates": (
        "SELECT lantern.call_worker('row estimates', $1::text)",
        "consult the row model",
    ),
}


class Client:
    is_backend = False

    def __init__(
        self, opened: connection, warn: Callable[[str], object], timeout: float | None = None
    ) -> None:
        """`timeout` is for planning a statement again, in milliseconds."""
        self.connection, self._warn, self._timeout = opened, warn, timeout
        self.trials = Trials(opened, timeout)
        self._settings = _SETTINGS
        self._parents: dict[bytes, bytes] = {}
        extended = has_extension(opened)
        kinds, changes = (self.ask(it) if extended else b"" for it in ("model kinds", "store"))
        self.model_kinds: dict[str, str | None] = msgspec.json.decode(kinds or "{}")
        self._store = decode_store(changes) if changes else BUILTIN

    def store(self) -> Store:
        return self._store

    def warn(self, message: str) -> None:
        self._warn(message)

    def assume_rows(self, rows: int) -> tuple[str, ...]:
        """The catalog answers accordingly from now on. Returns the settings for a statement."""
        # Calling one of its functions loads the library, on whichever connection.
        load = ("SELECT lantern.replan('')",) * has_extension(self.connection)
        if not load and not ask(self.connection, "SELECT current_setting('lantern.version', true)"):
            require_extension(self.connection)
        self._settings += f"; SET LOCAL lantern.assume_rows = {rows}"
        return *load, f"SET LOCAL lantern.assume_rows = {rows}"

    def ask(self, topic: str, argument: str = "") -> bytes:
        query, purpose = _TOPICS[topic]
        query = (_FOLDER / query).read_text("utf-8") if query.endswith(".sql") else query
        try:
            with rolled_back(self.connection) as session:
                session.execute(self._settings)
                session.execute(
                    f"{query} {OURS}".replace("%", "%%").replace("$1::text", "%(it)s::text"),
                    {"it": argument},
                )
                return str(session.fetchall()[0][0] or "").encode()
        except psycopg2.Error as error:
            self.warn(f"could not {purpose}: {server_error(error).message}")
            return b""

    def alternatives(self, plan: Plan, settings: list[str]) -> tuple[dict[str, Plan], float | None]:
        statement, place = plan.origin
        plans = {}
        for name in settings:
            # A penalty cost would start the JIT compiler for nothing.
            other = replace(
                statement, settings=(*statement.settings, f"SET {name} = 0", "SET jit = off")
            )
            plans[name] = explain(self.connection, other, "VERBOSE", self._timeout)[place]
            self.add_facts(plans[name])
        return plans, DISABLE_COST if self.connection.server_version < 180000 else None

    def source(self, plan: Plan) -> Source | None:
        statement, place = plan.origin or (None, 0)
        return Source(statement.text) if statement and not place else None

    def replan(self, plan: Plan, trial: Trial) -> Planned | Refused | None:
        planned = self.trials.plan(plan.origin[0], trial)
        if isinstance(planned, Planned) and not planned.facts:
            self.add_facts(planned.plan)
        return planned

    def nested(self, plan: Plan) -> list[NestedStatement]:
        """Only the extension's own EXPLAIN sees them."""
        return []

    def add_facts(self, plan: Plan) -> None:
        """Tell the scans of partitions which table they are part of."""
        scans = [node for node in plan.root.walk() if node.relation_name and not node.operation]
        appends = [node for node in plan.root.walk() if node.node_type in APPENDS]
        appended = {node for append in appends for node in append.walk()}
        scans = [scan for scan in scans if scan in appended or scan.alias != scan.relation_name]
        wanted = [{"schema": scan.schema, "name": scan.relation_name} for scan in scans]
        if wanted and (request := msgspec.json.encode(wanted)) not in self._parents:
            self._parents[request] = self.ask("parents", request.decode())
        answer = self._parents[request] if wanted else b""
        rows = msgspec.json.decode(answer or "[]", type=list[tuple[str, str, str, str, int]])
        parents = {row[:2]: row[2:] for row in rows}
        for scan in scans:
            if (found := parents.get((scan.schema or "", scan.relation_name or ""))) is not None:
                _adopt(scan, scan in appended, *found)


def read_store(opened: connection) -> Store:
    """For work on the store itself: in the caller's transaction, and a failure is an error."""
    return decode_store(ask(opened, _TOPICS["store"][0])) if has_extension(opened) else BUILTIN


def _adopt(scan: Node, is_appended: bool, schema: str, name: str, members: int) -> None:
    """A partition that the query itself names keeps its own name as its alias."""
    alias = family_alias(scan) if is_appended else scan.alias or name
    if scan.alias != scan.relation_name or alias == name:
        scan.facts = Facts(parent=Parent(schema, name, alias, True, members))
