"""POOL from a test's session."""

import json

import psycopg2
import pytest

from lantern.poem.store import decode_store
from support.command import lantern

GRANT = (
    "GRANT INSERT, UPDATE, DELETE ON lantern.poem_edits, lantern.poperators, lantern.pdesc TO {}"
)


def quoted(text):
    return "'" + text.replace("'", "''") + "'"


class Pool:
    def __init__(self, db):
        self.db = db

    def __call__(self, statement):
        return self.db.column("SELECT * FROM lantern.pool(%s)", statement)

    def objects(self, statement):
        return [json.loads(row) for row in self(statement)]

    def operator(self, name, source="pg"):
        (found,) = self.objects(f"SELECT * FROM {source} WHERE name = '{name}'")
        return found

    def changes(self):
        return self.db.value("SELECT changes FROM lantern.poem_changes")

    def store(self):
        return decode_store(self.changes())

    def failure(self, statement):
        """The error's fields, having checked that it shows no traceback and changed nothing."""
        before = self.db.rows("TABLE lantern.poem_edits ORDER BY 1, 2")
        with pytest.raises(psycopg2.Error) as caught:
            self(statement)
        assert "Traceback" not in caught.value.pgerror
        assert "spiexceptions" not in caught.value.pgerror
        assert self.db.rows("TABLE lantern.poem_edits ORDER BY 1, 2") == before
        return caught.value.diag

    def command(self, *arguments, stdin=None):
        """Runs `lantern pool` on this database."""
        return lantern("pool", "-d", self.db.dsn, *arguments, stdin=stdin)
