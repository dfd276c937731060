"""SQL Server's own warnings and missing indexes. They are passed on whatever they cost."""

from collections.abc import Iterator
from pathlib import Path

from lantern.findings.case import Case, Suspect
from lantern.findings.stakes import WORTH_TELLING
from lantern.phrasebook import Phrasebook, load_phrases
from lantern.plan.showplan import Caution, MissingIndex
from lantern.plan.tree import Node
from lantern.quantities import size

_PAGE_KILOBYTES = 8
_LONGEST_NAME = 128
_SPILL_CODES = {"Sort": "sort_spill", "Parallelism": "exchange_spill"}
_CONVERSION = "PlanAffectingConvert"
_CODES = {
    "NoJoinPredicate": "cross_join",
    "ColumnsWithNoStatistics": "missing_statistics",
    "ColumnsWithStaleStatistics": "stale_statistics",
    "UnmatchedIndexes": "unmatched_index",
    "MemoryGrantWarning": "memory_grant",
    "Wait": "resource_wait",
}


def _phrases() -> Phrasebook:
    return load_phrases(Path(__file__).with_name("sqlserver.yaml"))


def missing_indexes(case: Case) -> Iterator[Suspect]:
    say = _phrases().say
    by_table: dict[str | None, list[Node]] = {}
    for node in case.plan.nodes:
        by_table.setdefault(node.relation_name, []).append(node)
    for index in case.plan.showplan.missing_indexes if case.plan.showplan else ():
        keys = (*index.equality, *index.inequality)
        scans = by_table.get(index.table, [])
        columns = case.phrases.series(keys)
        yield Suspect(
            "missing_index",
            _stake(case, index.impact / 100 * case.stakes.total),
            say("missing_index.text", table=index.table, keys=columns, impact=int(index.impact)),
            say("missing_index.advice", table=index.table),
            fix=(_create_index(index),) if keys else (),
            relation=f"{index.schema}.{index.table}",
            node=scans[0] if len(scans) == 1 else None,
        )


def _create_index(index: MissingIndex) -> str:
    keys = (*index.equality, *index.inequality)
    name = "_".join(("IX", index.table, *keys))[:_LONGEST_NAME]
    table = _quoted(".", index.database, index.schema, index.table)
    included = f" INCLUDE ({_quoted(', ', *index.included)})" if index.included else ""
    return f"CREATE INDEX {_quoted('', name)} ON {table} ({_quoted(', ', *keys)}){included}"


def _quoted(separator: str, *names: str) -> str:
    return separator.join(f"[{name.replace(']', ']]')}]" for name in names if name)


def warnings(case: Case) -> Iterator[Suspect]:
    general = dict.fromkeys(case.plan.showplan.cautions if case.plan.showplan else ())
    yield from _conversions([it for it in general if it.kind == _CONVERSION], case)
    yield from (_warning(it, None, case) for it in general if it.kind != _CONVERSION)
    for node in case.plan.nodes:
        cautions = node.showplan.cautions if node.showplan else ()
        if spills := [caution for caution in cautions if "Spill" in caution.kind]:
            yield _spill(spills, node, case)
        yield from (_warning(it, node, case) for it in cautions if "Spill" not in it.kind)


def _stake(case: Case, milliseconds: float) -> float:
    return max(milliseconds, case.stakes.total * WORTH_TELLING)


def _spill(cautions: list[Caution], node: Node, case: Case) -> Suspect:
    say = _phrases().say
    code = _SPILL_CODES.get(node.node_type, "hash_spill")
    pages = sum(_number(caution, "WritesToTempDb") for caution in cautions)
    written = say("written", size=size(pages * _PAGE_KILOBYTES)) if pages else ""
    text = say(f"{code}.text", step=case.step(node), written=written)
    return Suspect(
        code, _stake(case, case.stakes.own(node)), text, say(f"{code}.advice"), node=node
    )


def _conversions(cautions: list[Caution], case: Case) -> Iterator[Suspect]:
    """A statement may have dozens, so each kind makes one finding."""
    expressions: dict[str, list[str]] = {}
    for given in (dict(caution.values) for caution in cautions):
        code = "index_defeated" if given.get("ConvertIssue") == "Seek Plan" else "type_conversion"
        expressions.setdefault(code, []).append(given.get("Expression", ""))
    for code, found in expressions.items():
        text = _phrases().say(f"{code}.text", expressions=case.phrases.series(found, most=5))
        yield Suspect(code, _stake(case, 0), text, _phrases().say(f"{code}.advice"))


def _number(caution: Caution, name: str) -> float:
    value = dict(caution.values).get(name, "")
    return float(value[:30]) if value.isdecimal() else 0


def _warning(caution: Caution, node: Node | None, case: Case) -> Suspect:
    phrases, given = _phrases(), dict(caution.values)
    code = _CODES.get(caution.kind, "engine_warning")
    values = {
        "where": phrases.say("step", step=case.step(node)) if node else phrases["statement"],
        "kind": caution.kind,
        "subjects": case.phrases.series([".".join(it[1:]) for it in caution.subjects]),
        "resource": given.get("WaitType", ""),
        "verdict": given.get("GrantWarningKind", ""),
        "granted": size(_number(caution, "GrantedMemory")),
        "used": size(_number(caution, "MaxUsedMemory")),
    }
    text, advice = (phrases.get(f"{code}.{part}", "") % values for part in ("text", "advice"))
    tables = dict.fromkeys(subject[:2] for subject in caution.subjects)
    relation = ".".join(next(iter(tables))) if len(tables) == 1 else None
    fix = _statistics(code, caution)
    return Suspect(code, _stake(case, 0), text, advice, fix, relation=relation, node=node)


def _statistics(code: str, caution: Caution) -> tuple[str, ...]:
    subjects = [subject for subject in caution.subjects if all(subject)]
    if code == "stale_statistics":
        return tuple(dict.fromkeys(f"UPDATE STATISTICS {_quoted('.', *it[:2])}" for it in subjects))
    return tuple(
        f"CREATE STATISTICS {_quoted('', f'ST_{table}_{column}'[:_LONGEST_NAME])}"
        f" ON {_quoted('.', schema, table)} ({_quoted('', column)})"
        for schema, table, column in (subjects if code == "missing_statistics" else ())
    )
