"""How two plans' rows and times compare. Small differences are noise, and are left out."""

from collections.abc import Iterator

from lantern.compare.outline import (
    Change,
    Outline,
    counted,
    indefinite,
    named,
    scans_by_table,
    searches,
)
from lantern.english.catalogue import PHRASES
from lantern.english.quantities import duration, in_words
from lantern.plan.operators import DISABLE_COST
from lantern.plan.partitions import family_alias
from lantern.plan.tree import Node, Plan

_NOTICEABLE_RATIO = 1.2
_NOTICEABLE_SHARE = 0.1  # Of the longer run.
_SHORTEST = 0.1  # Milliseconds.
_WORSE_RATIO, _WORSE_MILLISECONDS = 1.5, 1
_MOST_TABLES = 5

Table = tuple[str, list[Node], list[Node]]


def verdict(old: Outline, new: Outline, differ: bool) -> str:
    before, after = old.plan, new.plan
    told = PHRASES["compare.verdict.different" if differ else "compare.verdict.same"]
    told += _speed(before, after) or _cost(before, after)
    if before.analyzed != after.analyzed:
        which = PHRASES["compare.verdict.first" if before.analyzed else "compare.verdict.second"]
        told += PHRASES.say("compare.verdict.one_measured", which=which)
    if old.scans and new.scans and not any(a and b for _, a, b in scans_by_table(old, new)):
        told += PHRASES["compare.verdict.unrelated"]
    return told + (PHRASES["compare.verdict.cut_off"] if before.cut_off or after.cut_off else "")


def is_worse(before: Plan, after: Plan, differ: bool) -> bool:
    """The cost of an unchanged plan rises with its tables, which is nobody's mistake."""
    was, now = _elapsed(before), _elapsed(after)
    if was is not None and now is not None:
        return now >= _WORSE_RATIO * was and now - was >= _WORSE_MILLISECONDS
    was, now = before.root.total_cost, after.root.total_cost
    return (
        differ and was is not None and now is not None and now >= _WORSE_RATIO * was and now > was
    )


def _elapsed(plan: Plan) -> float | None:
    if plan.runs:
        return plan.runs.slowest
    return plan.root.time if plan.execution_time is None else plan.execution_time


def _time(milliseconds: float) -> str:
    return in_words(duration(milliseconds))


def _differ(before: float, after: float, least: float) -> bool:
    low, high = sorted((before, after))
    return high > low * _NOTICEABLE_RATIO and high - low >= least


def _speed(before: Plan, after: Plan) -> str:
    was, now = _elapsed(before), _elapsed(after)
    if was is None or now is None:
        return ""
    times = {"before": _time(was), "after": _time(now)}
    if not _differ(was, now, _SHORTEST):
        return PHRASES.say("compare.verdict.level", **times)
    if not min(was, now):
        return PHRASES.say("compare.verdict.took", **times)
    ratio = max(was, now) / min(was, now)
    shown = f"{ratio:.1f}" if ratio < 10 else f"{ratio:,.0f}"
    return PHRASES.say(
        "compare.verdict.faster" if now < was else "compare.verdict.slower", ratio=shown, **times
    )


def _cost(before: Plan, after: Plan) -> str:
    was, now = before.root.total_cost, after.root.total_cost
    if was is None or now is None:
        return ""
    if any((node.total_cost or 0) >= DISABLE_COST for it in (before, after) for node in it.nodes):
        return ""
    if was == now:
        return PHRASES["compare.verdict.same_cost"]
    places = 0 if min(was, now) >= 100 and abs(was - now) >= 1 else 2 if min(was, now) >= 1 else 4
    return PHRASES.say(
        "compare.verdict.cost", before=f"{was:,.{places}f}", after=f"{now:,.{places}f}"
    )


def measured_changes(old: Outline, new: Outline) -> Iterator[Change]:
    yield from _result(old.plan.root, new.plan.root)
    if old.plan.analyzed and new.plan.analyzed:
        tables = _families(old, new)
        yield from _examined(tables)
        if old.plan.other_time is not None and new.plan.other_time is not None:
            yield from _times(old, new, tables)
        yield from _spills(old, new)


def _rows(count: float, about: bool = False) -> str:
    told = PHRASES.count("compare.rows.row", count)
    return PHRASES.say("compare.rows.about", amount=told) if about else told


def _result(before: Node, after: Node) -> Iterator[Change]:
    if before.rows is not None and after.rows is not None:
        if before.rows != after.rows:
            counts = {"before": _rows(before.rows), "after": _rows(after.rows)}
            yield Change("rows", PHRASES.say("compare.rows.returned", **counts))
    elif before.plan_rows and after.plan_rows and _differ(before.plan_rows, after.plan_rows, 1):
        counts = {"before": _rows(before.plan_rows), "after": _rows(after.plan_rows, about=True)}
        yield Change("rows", PHRASES.say("compare.rows.expected", **counts))


def _families(old: Outline, new: Outline) -> list[Table]:
    """The tables, with the partitions of each taken together."""
    families: dict[str, tuple[list[str], list[Node], list[Node]]] = {}
    for name, before, after in scans_by_table(old, new):
        scan = (before or after)[0]
        family = family_alias(scan) if scan.parent_relationship == "Member" else f"\0{name}"
        names, was, now = families.setdefault(family, ([], [], []))
        names.append(name)
        was += before
        now += after
    return [(named(names), was, now) for names, was, now in families.values()]


def _examined(tables: list[Table]) -> Iterator[Change]:
    found = []
    for name, *sides in tables:
        scans = [scan for side in sides for scan in side]
        if any(scan.rounded and not (scan.rows or scan.removed) for scan in scans):
            continue  # An average that was rounded to 0 tells nothing of the total.
        was, now = (sum((it.rows or 0) + it.removed for it in side) for side in sides)
        if all(sides) and _differ(was, now, 10):
            rounded = [any(scan.rounded for scan in side) for side in sides]
            counts = {"before": _rows(was, rounded[0]), "after": _rows(now, rounded[1])}
            found.append(
                (abs(was - now), PHRASES.say("compare.rows.examined", table=name, **counts))
            )
    yield from (Change("rows", text) for _, text in sorted(found, reverse=True)[:_MOST_TABLES])


def _reading(scans: list[Node]) -> float:
    return sum(node.own_time or 0 for scan in scans for node in {scan, *searches(scan)})


def _times(old: Outline, new: Outline, tables: list[Table]) -> Iterator[Change]:
    before, after = old.plan, new.plan
    longer = max(_elapsed(before) or 0, _elapsed(after) or 0)
    rest = [sum(n.own_time or 0 for n in it.nodes) - _reading(it.scans) for it in (old, new)]
    parts: list[tuple[str, str, float | None, float | None]] = [
        *(
            ("compare.time.table", name, _reading(a), _reading(b))
            for name, a, b in tables
            if a and b
        ),
        ("compare.time.rest", "", rest[0], rest[1]),
        ("compare.time.outside", "", before.other_time, after.other_time),
        ("compare.time.planning", "", before.planning_time, after.planning_time),
    ]
    for key, name, was, now in parts:
        least = max(_SHORTEST, _NOTICEABLE_SHARE * longer)
        if was is not None and now is not None and _differ(was, now, least):
            yield Change("time", PHRASES.say(key, table=name, before=_time(was), after=_time(now)))


def _spills(old: Outline, new: Outline) -> Iterator[Change]:
    was, now = (
        [it.title(node) for node in it.nodes if it.engine.has_spilled(node)] for it in (old, new)
    )
    for key, steps, others in (("compare.time.fits", was, now), ("compare.time.spills", now, was)):
        if only := [indefinite(step) for step in steps if step not in others]:
            yield Change("time", PHRASES.say(key, steps=counted(only)))
