"""The row models of a server that a command reaches over psycopg2."""

import psycopg2
from psycopg2.extensions import connection

from lantern.models.rows import KIND
from lantern.models.rows.questions import Questions
from lantern.models.rows.store import RowModels
from lantern.models.shelf import Shelf


def remote_row_models(database: connection, shelf: Shelf) -> RowModels | None:
    """None if the database has none. The connection is in autocommit mode."""

    def ask(question: bytes) -> bytes:
        try:
            with database.cursor() as session:
                session.execute("SELECT lantern.answer_rows(%s)::text", [question.decode()])
                return (session.fetchall()[0][0] or "").encode()
        except psycopg2.Error as error:
            shelf.warn(f"could not consult the row model: {error.diag.message_primary}")
            return b""

    return RowModels(shelf, Questions(ask)) if KIND in shelf.kinds else None
