"""The store of a database that a command reaches over psycopg2."""

from psycopg2.extensions import connection

from lantern.extension import ask, has_extension
from lantern.poem.store import BUILTIN, Store, decode_store


def remote_store(database: connection) -> Store:
    if not has_extension(database):
        return BUILTIN
    return decode_store(ask(database, "SELECT changes FROM lantern.poem_changes"))
