"""slow_trigger: a costly trigger, or a foreign key that has no index to check it by."""

from collections.abc import Iterator

from lantern.catalog.tables import ForeignKey
from lantern.findings.case import Case, Doubt, Suspect, Verdict
from lantern.findings.indexes import create_index, index_price
from lantern.findings.stakes import ROW_MILLISECONDS, rows_of
from lantern.plan.tree import Node, Trigger

_MANY_ROWS = 50_000
_SMALL_TABLE = 500
_SLOW_MILLISECONDS = 25
_SLOW_CALL = 0.5  # Milliseconds. A lookup by an index takes a small part of this.
_TRIVIAL_CALL = 0.02  # Such a trigger is told only if it triples the time.
_DOMINANT = 0.5
_ON_REFERENCING_TABLE = "RI_ConstraintTrigger_c_"


def slow_triggers(case: Case) -> Iterator[Verdict]:
    plan = case.plan
    if plan.triggers:
        yield from (_slow_trigger(trigger, case) for trigger in plan.triggers)
    elif plan.root.operation == "Delete" and not plan.analyzed and plan.root.inputs:
        yield from _planned_checks(plan.root, case)


def _slow_trigger(trigger: Trigger, case: Case) -> Verdict:
    time = trigger.time if case.stakes.timed else None
    if time is not None and time < 1:
        return None
    internal = (trigger.trigger_name or "RI_").startswith("RI_")
    if not trigger.constraint_name or not internal:
        return _user_trigger(trigger, time or 0, case)
    key = _unindexed_key(trigger, case)
    if key is not None:
        if key.rows < _SMALL_TABLE or key.rows * trigger.calls < _MANY_ROWS:
            return None
        stake = time or key.rows * trigger.calls * ROW_MILLISECONDS
        checks = case.phrases.count("count.time", trigger.calls)
        return _unindexed(key, stake, "trigger.checked", case, checks=checks, took=case.took(stake))
    if time is None or time < max(_SLOW_MILLISECONDS, _SLOW_CALL * trigger.calls):
        return None
    if case.catalog is not None:
        return Doubt(time)
    name = case.telling.names.quote(trigger.constraint_name)
    checks = case.phrases.count("count.time", trigger.calls)
    text = case.say("trigger.slow_key", name=name, checks=checks, took=case.took(time))
    return Suspect("slow_trigger", time, text, case.say("trigger.look_for_index"))


def _unindexed_key(trigger: Trigger, case: Case) -> ForeignKey | None:
    if case.catalog is None or (trigger.trigger_name or "").startswith(_ON_REFERENCING_TABLE):
        return None
    found = case.catalog.unindexed_references({it.relation or "" for it in case.plan.triggers})
    wanted = trigger.constraint_name, trigger.relation
    keys = [key for key in found if (key.name, key.referenced) == wanted]
    # A trigger's table comes without its schema, which the plan may give.
    schemas = {node.schema for node in case.plan.nodes if node.relation_name == trigger.relation}
    if schemas or len(keys) > 1:
        schemas = schemas or {node.schema for node in case.plan.nodes}
        keys = [key for key in keys if key.referenced_schema in schemas]
    return keys[0] if len(keys) == 1 else None


def _planned_checks(delete: Node, case: Case) -> Iterator[Verdict]:
    if case.catalog is None:
        return
    for key in case.catalog.unindexed_references([delete.relation_name or ""]):
        rows = key.rows * rows_of(delete.inputs[0])
        if key.referenced_schema == delete.schema and key.rows >= _SMALL_TABLE:
            if rows >= _MANY_ROWS:
                yield _unindexed(key, rows * ROW_MILLISECONDS, "trigger.planned", case)


def _unindexed(key: ForeignKey, stake: float, phrase: str, case: Case, **values: str) -> Suspect:
    quote, columns = case.telling.names.quote, case.phrases.series(key.columns)
    table = quote(key.table)
    text = case.say(phrase, name=quote(key.name), table=table, columns=columns, **values)
    fix = (create_index(key.sql, key.kind, ", ".join(key.columns)),)
    price = index_price(table, key.kind, case)
    return Suspect("slow_trigger", stake, text, price, fix, relation=f"{key.schema}.{key.table}")


def _user_trigger(trigger: Trigger, time: float, case: Case) -> Verdict:
    if time < max(_SLOW_MILLISECONDS, _DOMINANT * case.stakes.total):
        return None
    if time < _TRIVIAL_CALL * trigger.calls and time < 2 * (case.stakes.total - time):
        return None
    text = case.say(
        "trigger.slow",
        name=case.telling.names.quote(trigger.trigger_name or ""),
        runs=case.phrases.count("count.time", trigger.calls),
        took=case.took(time),
    )
    per_row = trigger.calls > 1 and time < _SLOW_CALL * trigger.calls
    advice = case.say("trigger.per_row" if per_row else "trigger.look_inside")
    return Suspect("slow_trigger", time, text, advice, relation=_table_of(trigger, case))


def _table_of(trigger: Trigger, case: Case) -> str | None:
    """EXPLAIN's text omits the table if there is only one, and names a partition as itself."""
    tables = [node for node in case.plan.nodes if node.relation_name]
    named = [node for node in tables if node.relation_name == trigger.relation]
    writes = [node for node in tables if node.operation]
    if named or len(writes) != 1:
        return case.relation(named[0]) if named else None
    table = case.table(writes[0])
    if not trigger.relation or (table and table.kind == "p" and writes[0].operation == "Insert"):
        return case.relation(writes[0])
    return None if case.catalog else trigger.relation
