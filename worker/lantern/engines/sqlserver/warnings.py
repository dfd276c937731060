"""SQL Server's own warnings and missing indexes. They are passed on whatever they cost."""

from collections.abc import Iterator

from lantern.advice.context import LEAST_SHARE, CheckContext, check
from lantern.advice.finding import Alter, Finding, Fix, Message
from lantern.plan.facts import MissingIndex, ShowplanWarning
from lantern.plan.tree import Node

_PAGE_KILOBYTES = 8
_LONGEST_NAME = 128
_SPILL_CODES = {"Sort": "sort_spill", "Parallelism": "exchange_spill"}
_OTHER_CODES = ("hash_spill", "index_defeated", "type_conversion", "engine_warning")
_CONVERSION = "PlanAffectingConvert"
_CODES = {
    "NoJoinPredicate": "cross_join",
    "ColumnsWithNoStatistics": "missing_statistics",
    "ColumnsWithStaleStatistics": "stale_statistics",
    "UnmatchedIndexes": "unmatched_index",
    "MemoryGrantWarning": "memory_grant",
    "Wait": "resource_wait",
}


@check("missing_index", unmeasured=True)
def missing_indexes(root: Node, ctx: CheckContext) -> Iterator[Finding]:
    by_table: dict[str | None, list[Node]] = {}
    for node in ctx.plan.nodes:
        by_table.setdefault(node.relation_name, []).append(node)
    for index in ctx.plan.showplan.missing_indexes if ctx.plan.showplan else ():
        keys, scans = (*index.equality, *index.inequality), by_table.get(index.table, [])
        yield Finding(
            "missing_index",
            scans[0] if len(scans) == 1 else None,
            _impact(ctx, index.impact / 100 * ctx.time.total),
            [Message("wished.index", table=index.table, keys=keys, impact=int(index.impact))],
            [Message("wished.advice", table=index.table)],
            [Alter(_create_index(index))] if keys else [],
            f"{index.schema}.{index.table}",
        )


def _create_index(index: MissingIndex) -> str:
    keys = (*index.equality, *index.inequality)
    name = "_".join(("IX", index.table, *keys))[:_LONGEST_NAME]
    table = _quoted(".", index.database, index.schema, index.table)
    included = f" INCLUDE ({_quoted(', ', *index.included)})" if index.included else ""
    return f"CREATE INDEX {_quoted('', name)} ON {table} ({_quoted(', ', *keys)}){included}"


def _quoted(separator: str, *names: str) -> str:
    return separator.join(f"[{name.replace(']', ']]')}]" for name in names if name)


@check(*_CODES.values(), *_SPILL_CODES.values(), *_OTHER_CODES, unmeasured=True)
def warnings(root: Node, ctx: CheckContext) -> Iterator[Finding]:
    general = dict.fromkeys(ctx.plan.showplan.warnings if ctx.plan.showplan else ())
    yield from _conversions([it for it in general if it.kind == _CONVERSION], ctx)
    yield from (_warning(it, None, ctx) for it in general if it.kind != _CONVERSION)
    for node in ctx.plan.nodes:
        warned = node.showplan.warnings if node.showplan else ()
        if spills := [warning for warning in warned if "Spill" in warning.kind]:
            yield _spill(spills, node, ctx)
        yield from (_warning(it, node, ctx) for it in warned if "Spill" not in it.kind)


def _impact(ctx: CheckContext, milliseconds: float) -> float:
    return max(milliseconds, ctx.time.total * LEAST_SHARE)


def _spill(warned: list[ShowplanWarning], node: Node, ctx: CheckContext) -> Finding:
    code = _SPILL_CODES.get(node.node_type, "hash_spill")
    size = sum(_number(warning, "WritesToTempDb") for warning in warned) * _PAGE_KILOBYTES
    written = Message("spilled.written", size=size) if size else ""
    seen = Message(f"spilled.{code}", step=node, written=written)
    advice = Message("spilled.order" if code == "exchange_spill" else "spilled.memory")
    return Finding(code, node, _impact(ctx, ctx.time.own(node)), [seen], [advice])


def _conversions(warned: list[ShowplanWarning], ctx: CheckContext) -> Iterator[Finding]:
    """A statement may have dozens, so each kind makes one finding."""
    expressions: dict[str, list[str]] = {}
    for given in (dict(warning.values) for warning in warned):
        code = "index_defeated" if given.get("ConvertIssue") == "Seek Plan" else "type_conversion"
        expressions.setdefault(code, []).append(given.get("Expression", ""))
    for code, found in expressions.items():
        seen = Message(f"converted.seen.{code}", expressions=found)
        yield Finding(code, None, _impact(ctx, 0), [seen], [Message(f"converted.advice.{code}")])


def _number(warning: ShowplanWarning, name: str) -> float:
    value = dict(warning.values).get(name, "")
    return float(value[:30]) if value.isdecimal() else 0


def _warning(warning: ShowplanWarning, node: Node | None, ctx: CheckContext) -> Finding:
    code, given = _CODES.get(warning.kind, "engine_warning"), dict(warning.values)
    seen = Message(
        f"warned.seen.{code}",
        where=Message("finding.step", step=node) if node else Message("warned.statement"),
        kind=warning.kind,
        subjects=[".".join(it[1:]) for it in warning.subjects],
        resource=given.get("WaitType", ""),
        verdict=given.get("GrantWarningKind", ""),
        granted=Message("warned.memory", size=_number(warning, "GrantedMemory")),
        used=Message("warned.memory", size=_number(warning, "MaxUsedMemory")),
    )
    silent = code in ("resource_wait", "engine_warning")
    advice = [] if silent else [Message(f"warned.advice.{code}")]
    tables = dict.fromkeys(subject[:2] for subject in warning.subjects)
    table = ".".join(next(iter(tables))) if len(tables) == 1 else None
    fixes: list[Fix] = [*map(Alter, _statistics(code, warning))]
    return Finding(code, node, _impact(ctx, 0), [seen], advice, fixes, table)


def _statistics(code: str, warning: ShowplanWarning) -> tuple[str, ...]:
    subjects = [subject for subject in warning.subjects if all(subject)]
    if code == "stale_statistics":
        return tuple(dict.fromkeys(f"UPDATE STATISTICS {_quoted('.', *it[:2])}" for it in subjects))
    return tuple(
        f"CREATE STATISTICS {_quoted('', f'ST_{table}_{column}'[:_LONGEST_NAME])}"
        f" ON {_quoted('.', schema, table)} ({_quoted('', column)})"
        for schema, table, column in (subjects if code == "missing_statistics" else ())
    )
