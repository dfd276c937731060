"""slow_trigger: a costly trigger, or a foreign key that has no index to check it by."""

from collections.abc import Iterator

from lantern.catalog.tables import ForeignKey
from lantern.findings.case import Case, Doubt, Suspect, Verdict
from lantern.findings.indexes import create_index, index_price
from lantern.findings.stakes import ROW_MILLISECONDS, rows_of
from lantern.plan.tree import Node, Trigger

_MANY_ROWS = 50_000
_SMALL_TABLE = 500
_NOTICEABLE = 1  # Milliseconds.
_SLOW_MILLISECONDS = 25
_SLOW_CALL = 0.5  # Milliseconds. A lookup by an index takes a small part of this.
_TRIVIAL_CALL = 0.02  # Such a trigger is told only if it triples the time.
_DOMINANT = 0.5
_ON_REFERENCING_TABLE = "RI_ConstraintTrigger_c_"


def slow_triggers(case: Case) -> Iterator[Verdict]:
    plan = case.plan
    if not plan.triggers:
        if plan.root.operation == "Delete" and not plan.analyzed and plan.root.inputs:
            yield from _planned_checks(plan.root, case)
        return
    slow = [it for it in plan.triggers if not case.stakes.timed or (it.time or 0) >= _NOTICEABLE]
    checks = [it for it in slow if _is_foreign_key(it)]
    yield from (_user_trigger(it, case) for it in slow if not _is_foreign_key(it))
    keys = _unindexed_keys(checks, case)
    # A partitioned table has a trigger on each partition, for the one key.
    groups: dict[tuple[str, tuple[str, ...]], list[Trigger]] = {}
    for trigger in checks:
        if key := keys.get(trigger):
            groups.setdefault((key.sql, key.columns), []).append(trigger)
        else:
            yield _slow_check(trigger, case)
    yield from (_measured_checks(keys[group[0]], group, case) for group in groups.values())


def _is_foreign_key(trigger: Trigger) -> bool:
    return bool(trigger.constraint_name) and (trigger.trigger_name or "RI_").startswith("RI_")


def _unindexed_keys(checks: list[Trigger], case: Case) -> dict[Trigger, ForeignKey]:
    checks = [it for it in checks if not (it.trigger_name or "").startswith(_ON_REFERENCING_TABLE)]
    if case.catalog is None or not checks:
        return {}
    # A trigger's table comes without its schema. The plan has it, unless a cascade led there.
    schemas = {node.relation_name: node.schema for node in case.plan.nodes}
    named: dict[tuple[str | None, str | None], list[ForeignKey]] = {}
    for key in case.catalog.unindexed_references({it.relation or "" for it in checks}):
        if schemas.get(key.referenced, key.referenced_schema) == key.referenced_schema:
            named.setdefault((key.name, key.referenced), []).append(key)
    found = {}
    for trigger in checks:
        keys = named.get((trigger.constraint_name, trigger.relation), [])
        if trigger.relation not in schemas:
            keys = [key for key in keys if key.referenced_schema in schemas.values()]
        if len(keys) == 1:
            found[trigger] = keys[0]
    return found


def _measured_checks(key: ForeignKey, triggers: list[Trigger], case: Case) -> Verdict:
    calls = sum(trigger.calls for trigger in triggers)
    guess = key.rows * calls * ROW_MILLISECONDS
    time = sum(trigger.time or 0 for trigger in triggers) if case.stakes.timed else guess
    # Far quicker than any scan could be, the checks must have found some other way.
    if key.rows < _SMALL_TABLE or key.rows * calls < _MANY_ROWS or time < guess / 20:
        return None
    checks = case.phrases.count("count.time", calls)
    return _unindexed(key, time, "trigger.checked", case, checks=checks, took=case.took(time))


def _slow_check(trigger: Trigger, case: Case) -> Verdict:
    time = trigger.time or 0
    if not case.stakes.timed or time < max(_SLOW_MILLISECONDS, _SLOW_CALL * trigger.calls):
        return None
    if case.catalog is not None:
        return Doubt(time)
    name = case.telling.names.quote(trigger.constraint_name or "")
    checks = case.phrases.count("count.time", trigger.calls)
    text = case.say("trigger.slow_key", name=name, checks=checks, took=case.took(time))
    return Suspect("slow_trigger", time, text, case.say("trigger.look_for_index"))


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


def _user_trigger(trigger: Trigger, case: Case) -> Verdict:
    time = (trigger.time or 0) if case.stakes.timed else 0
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
