"""A connection with the few shortcuts that tests want."""

from uuid import uuid4

import psycopg2
import pytest
from psycopg2.extensions import make_dsn


def unique(prefix):
    return f"{prefix}_{uuid4().hex[:12]}"


class Database:
    """An autocommit session. Closing it closes those that were opened from it."""

    def __init__(self, dsn):
        self.dsn = dsn
        self.connection = psycopg2.connect(dsn, client_encoding="UTF8")
        self.connection.autocommit = True
        self.cursor = self.connection.cursor()
        self.others = []
        self.roles = []

    @property
    def notices(self):
        """Warnings and notices received so far; a list that may be cleared."""
        return self.connection.notices

    @property
    def major(self):
        return self.connection.server_version // 10000

    def connect(self, **parameters):
        """Another session, for example with `user=` or `dbname=` changed."""
        self.others.append(Database(make_dsn(self.dsn, **parameters)))
        return self.others[-1]

    def create_role(self, options="LOGIN"):
        """The name of a new role, which the `db` fixture drops after the test."""
        self.roles.append(unique("role"))
        self.execute(f"CREATE ROLE {self.roles[-1]} {options}")
        return self.roles[-1]

    def require_icu(self):
        """conda-forge builds PostgreSQL 16 without it."""
        if not self.value("SELECT count(*) FROM pg_collation WHERE collname = 'und-x-icu'"):
            pytest.skip("this server was built without ICU")

    def close(self):
        for other in self.others:
            other.close()
        self.connection.close()

    def execute(self, statement, *parameters):
        self.cursor.execute(statement, parameters or None)

    def rows(self, statement, *parameters):
        self.execute(statement, *parameters)
        return self.cursor.fetchall() if self.cursor.description else []

    def column(self, statement, *parameters):
        return [row[0] for row in self.rows(statement, *parameters)]

    def value(self, statement, *parameters):
        return self.column(statement, *parameters)[0]

    def explain(self, options, query):
        """The rows of one EXPLAIN, with whatever it wrote rolled back."""
        self.execute("BEGIN")
        try:
            return self.column(f"EXPLAIN ({options}) {query}" if options else f"EXPLAIN {query}")
        finally:
            self.execute("ROLLBACK")

    def explain_json(self, options, query):
        """The first plan's top object."""
        return self.explain(listed(options, "FORMAT JSON"), query)[0][0]

    def narrate(self, query, options=""):
        """The narration on one line; in rule wording unless `options` has its own NARRATE."""
        wording = "" if "NARRATE" in options.upper() else "NARRATE rule"
        return " ".join(" ".join(self.explain(listed(wording, options), query)).split())


def listed(*options):
    return ", ".join(filter(None, options))
