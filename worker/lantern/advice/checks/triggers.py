"""slow_trigger: a costly trigger, or a foreign key that has no index to check it by."""

from collections.abc import Iterator

from lantern.advice.context import ROW_MILLISECONDS, CheckContext, check
from lantern.advice.finding import CheckResult, Count, CreateIndex, Finding, Inconclusive, Message
from lantern.database.catalog import ForeignKey
from lantern.plan.counters import rows_of
from lantern.plan.tree import Node, Trigger

_MANY_ROWS = 50_000
_SMALL_TABLE = 500
_NOTICEABLE = 1  # Milliseconds.
_SLOW_MILLISECONDS = 25
_SLOW_CALL = 0.5  # Milliseconds. A lookup by an index takes a small part of this.
_TRIVIAL_CALL = 0.02  # Such a trigger is told only if it triples the time.
_DOMINANT = 0.5
_ON_REFERENCING_TABLE = "RI_ConstraintTrigger_c_"


@check("slow_trigger", unmeasured=True)
def slow_triggers(root: Node, ctx: CheckContext) -> Iterator[CheckResult]:
    plan = ctx.plan
    if not plan.triggers:
        if root.operation == "Delete" and not plan.analyzed and root.inputs:
            yield from _planned_checks(root, ctx)
        return
    slow = [it for it in plan.triggers if not ctx.time.timed or (it.time or 0) >= _NOTICEABLE]
    checks = [it for it in slow if _is_foreign_key(it)]
    yield from (_user_trigger(it, ctx) for it in slow if not _is_foreign_key(it))
    keys = _unindexed_keys(checks, ctx)
    # A partitioned table has a trigger on each partition, for the one key.
    groups: dict[tuple[str, tuple[str, ...]], list[Trigger]] = {}
    for trigger in checks:
        if key := keys.get(trigger):
            groups.setdefault((key.sql, key.columns), []).append(trigger)
        else:
            yield _slow_check(trigger, ctx)
    yield from (_measured_checks(keys[group[0]], group, ctx) for group in groups.values())


def _is_foreign_key(trigger: Trigger) -> bool:
    return bool(trigger.constraint_name) and (trigger.trigger_name or "RI_").startswith("RI_")


def _unindexed_keys(checks: list[Trigger], ctx: CheckContext) -> dict[Trigger, ForeignKey]:
    checks = [it for it in checks if not (it.trigger_name or "").startswith(_ON_REFERENCING_TABLE)]
    if ctx.catalog is None or not checks:
        return {}
    # A trigger's table comes without its schema. The plan has it, unless a cascade led there.
    schemas = {node.relation_name: node.schema for node in ctx.plan.nodes}
    named: dict[tuple[str | None, str | None], list[ForeignKey]] = {}
    for key in ctx.catalog.unindexed_references({it.relation or "" for it in checks}):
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


def _measured_checks(key: ForeignKey, triggers: list[Trigger], ctx: CheckContext) -> CheckResult:
    calls = sum(trigger.calls for trigger in triggers)
    guess = key.rows * calls * ROW_MILLISECONDS
    time = sum(trigger.time or 0 for trigger in triggers) if ctx.time.timed else guess
    # Far quicker than any scan could be, the checks must have found some other way.
    if key.rows < _SMALL_TABLE or key.rows * calls < _MANY_ROWS or time < guess / 20:
        return None
    checks, took = Count(calls, "count.time"), ctx.took(time)
    seen = Message("trigger.checked", name=key.name, checks=checks, took=took)
    return _unindexed(key, time, seen)


def _slow_check(trigger: Trigger, ctx: CheckContext) -> CheckResult:
    time = trigger.time or 0
    if not ctx.time.timed or time < max(_SLOW_MILLISECONDS, _SLOW_CALL * trigger.calls):
        return None
    if ctx.catalog is not None:
        return Inconclusive(time)
    checks, took = Count(trigger.calls, "count.time"), ctx.took(time)
    seen = Message("trigger.checked", name=trigger.constraint_name, checks=checks, took=took)
    return Finding("slow_trigger", None, time, [seen], [Message("trigger.look_for_index")])


def _planned_checks(delete: Node, ctx: CheckContext) -> Iterator[CheckResult]:
    if ctx.catalog is None:
        return
    for key in ctx.catalog.unindexed_references([delete.relation_name or ""]):
        rows = key.rows * rows_of(delete.inputs[0])
        if key.referenced_schema == delete.schema and key.rows >= _SMALL_TABLE:
            if rows >= _MANY_ROWS:
                seen = Message("trigger.planned", name=key.name, table=key.table)
                yield _unindexed(key, rows * ROW_MILLISECONDS, seen)


def _unindexed(key: ForeignKey, impact: float, seen: Message) -> Finding:
    phrase = "trigger.no_index" if seen.phrase == "trigger.checked" else "trigger.none_for_it"
    cause = Message(phrase, table=key.table, columns=key.columns)
    fix = CreateIndex(key.sql, key.columns, key.table, partitioned=key.kind == "p")
    return Finding(
        "slow_trigger", None, impact, [seen, cause], [], [fix], f"{key.schema}.{key.table}"
    )


def _user_trigger(trigger: Trigger, ctx: CheckContext) -> CheckResult:
    time = (trigger.time or 0) if ctx.time.timed else 0
    if time < max(_SLOW_MILLISECONDS, _DOMINANT * ctx.time.total):
        return None
    if time < _TRIVIAL_CALL * trigger.calls and time < 2 * (ctx.time.total - time):
        return None
    calls, took = Count(trigger.calls, "count.time"), ctx.took(time)
    seen = Message("trigger.slow", name=trigger.trigger_name or "", runs=calls, took=took)
    per_row = trigger.calls > 1 and time < _SLOW_CALL * trigger.calls
    advice = Message("trigger.per_row" if per_row else "trigger.look_inside")
    return Finding("slow_trigger", None, time, [seen], [advice], table=_table_of(trigger, ctx))


def _table_of(trigger: Trigger, ctx: CheckContext) -> Node | str | None:
    """EXPLAIN's text omits the table if there is only one, and names a partition as itself."""
    tables = [node for node in ctx.plan.nodes if node.relation_name]
    named = [node for node in tables if node.relation_name == trigger.relation]
    writes = [node for node in tables if node.operation]
    if named or len(writes) != 1:
        return named[0] if named else None
    table = ctx.table(writes[0])
    if not trigger.relation or (table and table.kind == "p" and writes[0].operation == "Insert"):
        return writes[0]
    return None if ctx.catalog else trigger.relation
