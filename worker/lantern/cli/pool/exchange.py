"""Moves edits between a database and the contents of a wording file."""

import msgspec
from msgspec import UNSET, UnsetType
from psycopg2.extensions import connection, cursor

from lantern.database.client import read_store
from lantern.errors import LanternError
from lantern.poem.pool.names import Names, source_key
from lantern.poem.pool.syntax import Name
from lantern.poem.wording_file import Edit, Wording

# A link to a user's operator that has since been dropped would stop the import.
_EDITS = """
SELECT source, name, jsonb_strip_nulls(jsonb_build_object(
    'kind', kind, 'alias', alias, 'type', type, 'defn', defn, 'desc', descriptions, 'cond', cond,
    'target', CASE WHEN targets IS NOT NULL THEN ARRAY(
        SELECT target FROM unnest(targets) WITH ORDINALITY AS listed(target, place)
        WHERE (source, target) IN (SELECT source, name FROM lantern.poem_builtin)
           OR (source, target) IN (SELECT source, name FROM lantern.poem_objects)
        ORDER BY place) END))
FROM lantern.poem_edits ORDER BY source, name
"""
_FORGET = "DELETE FROM lantern.poem_edits WHERE source = %s AND name = %s"
_CHANGE = "SELECT lantern.poem_change(%s, %s, %s, %s, %s, %s, %s::text[], %s::text[])"

Key = tuple[str, str]


def export_wording(opened: connection) -> Wording:
    wording: Wording = {}
    with opened.cursor() as rows:
        rows.execute(_EDITS)
        for source, name, attributes in rows:
            edit = msgspec.convert(
                {key: _null_if_empty(it) for key, it in attributes.items()}, Edit
            )
            if edit != Edit():
                wording.setdefault(source, {})[name] = edit
    return wording


def import_wording(opened: connection, wording: Wording, *, replace: bool) -> int:
    """Creates first and drops last, so that every target exists when it is named."""
    with opened, opened.cursor() as sql:
        sql.execute("SELECT lantern.poem_check_editor()")
        if replace:
            sql.execute("DELETE FROM lantern.poem_edits")
        edits = _by_key(wording, Names(read_store(opened)))
        try:
            for key, edit in edits.items():
                _prepare(sql, key, edit)
            names = Names(read_store(opened))
            for key, edit in edits.items():
                _change(sql, key, edit, names)
        except ValueError:
            raise LanternError("the wording must be Unicode text, without zero bytes") from None
        dropped = [key for key, edit in edits.items() if edit.kind == "dropped"]
        sql.executemany("SELECT lantern.poem_drop(%s, %s)", dropped)
    return len(edits)


def _by_key(wording: Wording, names: Names) -> dict[Key, Edit]:
    edits: dict[Key, Edit] = {}
    for spelling, operators in wording.items():
        source = source_key(spelling)
        for name, edit in operators.items():
            key = source, names.key(source, name)
            if key in edits:
                raise LanternError(f'the file has operator "{key[1]}" of {source} twice')
            edits[key] = edit
    return edits


def _prepare(sql: cursor, key: Key, edit: Edit) -> None:
    """Only a change builds on what this database has, and not if the operator was dropped."""
    if edit.kind == "changed":
        sql.execute(f"{_FORGET} AND kind = 'dropped'", key)
    elif edit.kind == "dropped":
        sql.execute(_FORGET, key)
    else:
        sql.execute("SELECT lantern.poem_drop(%s, %s)", key)
        sql.execute("SELECT lantern.poem_create(%s, %s, %s)", [*key, edit.type or None])


def _change(sql: cursor, key: Key, edit: Edit, names: Names) -> None:
    source, name = key
    names.operator(source, Name(name, 0))
    targets = _listed(edit.target)
    sql.execute(
        _CHANGE,
        [
            *key,
            _text(edit.alias),
            _text(edit.type),
            _text(edit.defn),
            None if edit.cond is UNSET else edit.cond,
            targets and [names.operator(source, Name(it, 0)) for it in targets],
            _listed(edit.desc),
        ],
    )


# The file leaves out what the table has as null, and has null for what the table has as empty.


def _null_if_empty(stored: object) -> object:
    return None if stored == "" else stored


def _text(given: str | UnsetType | None) -> str | None:
    return None if given is UNSET else given or ""


def _listed(given: list[str] | str | UnsetType | None) -> list[str] | None:
    if given is UNSET:
        return None
    return [given] if isinstance(given, str) else given or []
