"""The catalog of a server that we reach over psycopg2, whether or not it has the extension."""

from collections.abc import Callable
from pathlib import Path

import msgspec
import psycopg2
from psycopg2.extensions import connection

from lantern.catalog import Catalog
from lantern.plan.facts import Facts, Parent
from lantern.plan.partitions import family_alias
from lantern.plan.tree import Node, Plan
from lantern.statement import rolled_back

_SETTINGS = (
    "SET LOCAL search_path = pg_catalog, pg_temp; SET LOCAL lock_timeout = 1000;"
    " SET LOCAL jit = off; SET LOCAL max_parallel_workers_per_gather = 0"
)


class RemoteCatalog(Catalog):
    def __init__(self, database: connection, warn: Callable[[psycopg2.Error], None]) -> None:
        super().__init__(lambda request: self._select("lookup.sql", request))
        self._database = database
        self._warn = warn

    def name_parents(self, plan: Plan) -> None:
        """Tell the scans of partitions which table they are part of."""
        scans = [node for node in plan.root.walk() if node.relation_name and not node.operation]
        appended = {
            node
            for top in plan.root.walk()
            if top.node_type.endswith("Append")
            for node in top.walk()
        }
        scans = [scan for scan in scans if scan in appended or scan.alias != scan.relation_name]
        wanted = [{"schema": scan.schema, "name": scan.relation_name} for scan in scans]
        answer = wanted and self._select("parents.sql", msgspec.json.encode(wanted).decode())
        rows = msgspec.json.decode(answer or "[]", type=list[tuple[str, str, str, str, int]])
        parents = {row[:2]: row[2:] for row in rows}
        for scan in scans:
            if (found := parents.get((scan.schema or "", scan.relation_name or ""))) is not None:
                _adopt(scan, scan in appended, *found)

    def _select(self, file: str, request: str) -> str | None:
        query = Path(__file__).with_name(file).read_text("utf-8").replace("%", "%%")
        try:
            with rolled_back(self._database) as session:
                session.execute(_SETTINGS)
                session.execute(query.replace("$1::text", "%s::text"), [request])
                return str(session.fetchall()[0][0])
        except psycopg2.Error as error:
            self._warn(error)
            return None


def _adopt(scan: Node, is_appended: bool, schema: str, name: str, members: int) -> None:
    """A partition that the query itself names keeps its own name as its alias."""
    alias = family_alias(scan) if is_appended else scan.alias or name
    if scan.alias != scan.relation_name or alias == name:
        scan.facts = Facts(parent=Parent(schema, name, alias, True, members))
