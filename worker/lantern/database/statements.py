"""One statement at a time, under its file's settings, in a transaction that is rolled back."""

import json
import re
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any

import psycopg2
from msgspec.structs import replace
from psycopg2.errors import ReadOnlySqlTransaction
from psycopg2.extensions import connection, cursor
from psycopg2.extras import register_default_json

from lantern import readers
from lantern.database.connection import (
    Connection,
    refuse_zero_bytes,
    rolled_back,
    server_error,
    set_unless_chosen,
)
from lantern.database.irreversible import refusal
from lantern.database.placeholders import filled
from lantern.database.planner import made_up_write
from lantern.database.script import ReadOnly, Statement
from lantern.errors import LanternError
from lantern.plan.tree import Plan

OnError = Callable[[Statement, LanternError], None]

_SUBQUERY = re.compile(r"\bselect\b", re.IGNORECASE)
_LONGEST_CHAIN = 8
_ONE_STATEMENT = Path(__file__).with_name("one_statement.sql").read_text("utf-8")
_OPEN = "DECLARE explaining pg_catalog.refcursor := 'lantern'; command pg_catalog.text := %s;\n"

# These are about the client or its transactions, which are ours.
_NOT_SETTINGS = {"transaction", "constraints", "client_encoding", "names"}
_ENDS_TRANSACTION = {"commit", "rollback", "end", "abort"}


def explain(
    database: connection, statement: Statement, options: str, timeout: float | None = None
) -> list[Plan]:
    """Rules can make several plans of a statement, or none. `timeout` is in milliseconds."""
    runs = "ANALYZE" in options
    hazard = statement.hazard if runs else None
    if hazard and not hazard.by_write:
        raise refusal(hazard)
    if runs and statement.drawn:
        statement = replace(statement, read_only=True)
    if runs and statement.read_only and statement.creates_table:  # EXPLAIN would let it through.
        raise LanternError("cannot create a table in a read-only transaction", sqlstate="25006")
    with rolled_back(database, clean_up=runs) as session:
        apply_settings(session, statement.settings)
        if statement.settings and isinstance(database, Connection):  # RESET undoes ours too.
            set_unless_chosen(session, database.defaults)
        if statement.read_only or hazard:
            session.execute("SET TRANSACTION READ ONLY")
        if timeout is not None:
            session.execute("SET LOCAL statement_timeout = %s", [max(1, round(timeout))])
        try:
            explained = explain_in(session, options, filled(statement.text, statement.parameters))
        except ReadOnlySqlTransaction as error:
            if hazard and not statement.read_only:
                raise refusal(hazard) from error
            if statement.drawn:
                raise made_up_write() from error
            raise
    plans = readers.read(explained) if '"Plan":' in explained else []
    for place, plan in enumerate(plans):
        plan.query_text, plan.origin = statement.text, (statement, place)
    return plans


def explain_in(session: cursor, options: str, statement: str) -> str:
    """EXPLAIN's JSON, as text, inside `rolled_back`. `options` are ours, never the user's.

    VERBOSE spells a computed column out at each use, which can triple a backend's memory with each
    subquery in a chain. So a long chain goes without it, and its narration claims less.
    """
    if len(_SUBQUERY.findall(statement)) > _LONGEST_CHAIN:
        plans = json.loads(_explained(session, "COSTS off", statement))
        if any(_chain(it["Plan"]) > _LONGEST_CHAIN for it in plans if "Plan" in it):
            options = options.replace("VERBOSE", "COSTS")
    return _explained(session, options, statement)


def _chain(node: dict[str, Any]) -> int:
    """The most nodes on one path that compute columns from those of their input."""
    below = max(map(_chain, node.get("Plans", ())), default=0)
    return below + (node["Node Type"] in ("WindowAgg", "Aggregate", "ProjectSet", "Result"))


def explain_options(analyze: bool, timing: bool) -> str:
    """The narrator needs VERBOSE and COSTS whatever it is to tell, and BUFFERS shows disk waits."""
    return f"VERBOSE, ANALYZE, BUFFERS, TIMING {timing}" if analyze else "VERBOSE"


def _explained(session: cursor, options: str, statement: str) -> str:
    """psycopg2 would send several statements, and the server would run them all."""
    refuse_zero_bytes(statement)
    register_default_json(session, loads=str)
    declared = session.mogrify(_OPEN, [f"EXPLAIN ({options}, FORMAT JSON) {statement}"]).decode()
    session.execute("DO %s; FETCH ALL FROM lantern", [declared + _ONE_STATEMENT])
    explained = str(session.fetchall()[0][0])
    session.execute("CLOSE lantern")
    return explained


def with_settings(
    database: connection, statements: Iterable[Statement], on_error: OnError
) -> Iterator[Statement]:
    """The statements other than SET and RESET, each with those that hold where it stands."""
    settings: dict[str, Statement] = {}
    read_only = ReadOnly()
    for statement in statements:
        if read_only.follow(statement) and statement.keyword in ("set", "reset"):
            continue
        if _is_setting(statement):
            try:
                settings = _changed(database, settings, statement)
            except psycopg2.Error as error:
                on_error(statement, server_error(error))
            continue
        if statement.keyword in _ENDS_TRANSACTION and "to" not in statement.words:
            settings = {key: it for key, it in settings.items() if it.words[1:2] != ("local",)}
        yield replace(statement, settings=tuple(settings), read_only=read_only.holds)


def _is_setting(statement: Statement) -> bool:
    return statement.keyword in ("set", "reset") and _NOT_SETTINGS.isdisjoint(statement.words[1:3])


def _changed(
    database: connection, settings: dict[str, Statement], setting: Statement
) -> dict[str, Statement]:
    """Only the latest of the same text is kept, so that a file which toggles one stays quick."""
    changed = {text: it for text, it in settings.items() if text != setting.text}
    changed[setting.text] = setting
    with rolled_back(database) as session:
        apply_settings(session, changed)
    return changed


def apply_settings(session: cursor, settings: Iterable[str]) -> None:
    """Inside a DO block, the server refuses to end the transaction, whatever the text holds."""
    if commands := "".join(session.mogrify("EXECUTE %s; ", [it]).decode() for it in settings):
        session.execute("DO %s", [f"BEGIN {commands}END"])
