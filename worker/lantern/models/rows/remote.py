"""Second opinions for a command. The worker gives them: few roles may read a row model."""

import msgspec
import psycopg2
from psycopg2.extensions import connection

from lantern.extension import ask
from lantern.models.rows import KIND
from lantern.models.rows.opinions import Opinion, Placed
from lantern.models.shelf import Shelf
from lantern.plan.tree import Plan


def remote_opinions(database: connection, shelf: Shelf, plan: Plan) -> list[Opinion]:
    """The plan is not measured yet, and the connection is in autocommit mode."""
    if KIND not in shelf.kinds or plan.analyzed:
        return []
    request = msgspec.json.encode(plan).decode()
    try:
        answer = ask(database, "SELECT lantern.call_worker('second opinions', %s)", request)
    except psycopg2.Error as error:
        shelf.warn(f"could not consult the row model: {error.diag.message_primary}")
        return []
    nodes = plan.root.walk()
    return [
        Opinion(it.table, [nodes[at] for at in it.places], it.expected, it.rows, it.correlated)
        for it in msgspec.json.decode(answer, type=list[Placed])
    ]
