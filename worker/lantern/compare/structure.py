"""What one plan does in another way than the other: scans, joins, order and the other steps."""

import re
from collections import Counter
from collections.abc import Iterator

from lantern.compare.outline import (
    Change,
    Outline,
    counted,
    inputs,
    named,
    scans_by_table,
    searches,
)
from lantern.english.catalogue import PHRASES
from lantern.narration.context import NarrationContext
from lantern.plan.tree import Node, Plan
from lantern.poem.store import BUILTIN
from lantern.report import Options

_SORTS = ("Sort", "Incremental Sort")
_QUALIFIER = re.compile(r"""('[^']*')|(?:\w+|"[^"]*")\.(?=[^\W\d]|")""")
_CONSTANT = re.compile(r"'[^']*'(?:::[\w ]+)?|\$?\b\d+(?:\.\d+)?")
_FEW = 3  # More tables than this with one change are partitions, each with an index of its own.


def structural_changes(old: Outline, new: Outline) -> Iterator[Change]:
    changes = [*_scans(old, new), *_joins(old, new), *_steps(old, new), *_workers(old, new)]
    if not changes and _skeleton(old) != _skeleton(new):
        changes.append(Change("operator", PHRASES["compare.operator.arranged"]))
    yield from changes


def _skeleton(outline: Outline) -> list[tuple[object, ...]]:
    steps = {*outline.scans, *outline.joins, *outline.others}
    return [(it.node_type, it.relation_name) for it in outline.nodes if it in steps]


def _change(key: str, before: str, after: str, **names: str) -> Change:
    """`key` is the phrase for a replacement, which has siblings for the other two cases."""
    kind = key.split(".")[1]
    if not (before and after):
        key = f"compare.{kind}.added" if after else f"compare.{kind}.removed"
    return Change(kind, PHRASES.say(key, before=before, after=after, **names))


def _scans(old: Outline, new: Outline) -> Iterator[Change]:
    alike: dict[tuple[str, str], list[tuple[str, str, str]]] = {}
    for table, before, after in scans_by_table(old, new):
        was, now = _methods(old, before), _methods(new, after)
        if was != now:
            plain = counted(map(old.scan_method, before)), counted(map(new.scan_method, after))
            alike.setdefault(plain, []).append((table, was, now))
        elif len(before) == 1:
            yield from _search(table, before[0], after[0])
    for plain, tables in alike.items():
        if len(tables) > _FEW or not plain[1]:
            shown = (plain if plain[0] != plain[1] else tables[0][1:]) if plain[1] else ("-", "")
            yield _change(
                "compare.scan.changed", *shown, table=named([table for table, *_ in tables])
            )
        else:
            yield from (
                _change("compare.scan.changed", was, now, table=it) for it, was, now in tables
            )


def _methods(outline: Outline, scans: list[Node]) -> str:
    return counted(sorted(_method(outline, scan) for scan in scans))


def _method(outline: Outline, scan: Node) -> str:
    method = outline.scan_method(scan)
    indexes = PHRASES.series(sorted({node.index_name or "" for node in searches(scan)}))
    return (
        PHRASES.say("compare.method.index", method=method, indexes=indexes) if indexes else method
    )


def _search(table: str, before: Node, after: Node) -> Iterator[Change]:
    """The same index may be searched for more or for less. Other constants are no change."""
    if _CONSTANT.sub("", _bare(before.index_cond)) != _CONSTANT.sub("", _bare(after.index_cond)):
        was, now = (_sought(scan) for scan in (before, after))
        yield _change("compare.scan.searched", was, now, table=table)


def _sought(scan: Node) -> str:
    if not scan.index_cond:
        return PHRASES["compare.scan.whole"]
    plan = Plan(Node(node_type="Result"), nodes=[scan])
    condition = NarrationContext(plan, Options(), BUILTIN).conditions.english(scan.index_cond)
    return PHRASES.say("compare.scan.where", cond=condition)


def _bare(expression: str | None) -> str:
    """VERBOSE qualifies every column, and adds brackets."""
    return _QUALIFIER.sub(r"\1", expression or "").replace("(", "").replace(")", "")


def _joins(old: Outline, new: Outline) -> Iterator[Change]:
    before, after = _by_tables(old), _by_tables(new)
    for tables in (tables for tables in before if tables in after):
        yield from _join(old, before[tables], new, after[tables])
    gone = [join for tables, join in before.items() if tables not in after]
    come = [join for tables, join in after.items() if tables not in before]
    if gone and come:
        was, now = _order(old, gone, before, after), _order(new, come, after, before)
        if was != now:
            yield Change("order", PHRASES.say("compare.order.joins", before=was, after=now))
    methods = Counter(map(old.join_method, gone)), Counter(map(new.join_method, come))
    if methods[0] != methods[1]:
        was, now = (counted((a - b).elements()) for a, b in (methods, methods[::-1]))
        yield _change("compare.join.methods", was, now)


def _by_tables(outline: Outline) -> dict[frozenset[str], Node]:
    """The joins by the tables that they bring together, innermost first."""
    return {frozenset(outline.tables[join]): join for join in reversed(outline.joins)}


def _join(old: Outline, before: Node, new: Outline, after: Node) -> Iterator[Change]:
    was, now = old.join_method(before), new.join_method(after)
    old_outer, old_inner = (old.tables[side] for side in inputs(before)[:2])
    outer, inner = (new.tables[side] for side in inputs(after)[:2])
    if not (outer and inner):
        yield from [_change("compare.join.methods", was, now)] if was != now else ()
    elif was != now:
        yield _change("compare.join.changed", was, now, left=_side(outer), right=_side(inner))
    elif set(outer) == set(old_inner) != set(inner):
        if after.hash_cond:
            yield _change("compare.join.hashed", _side(old_inner), _side(inner))
        elif not after.merge_cond:
            yield _change("compare.join.looped", _side(old_outer), _side(outer))


def _side(tables: tuple[str, ...]) -> str:
    names = PHRASES.series(tables, most=5)
    return PHRASES.say("compare.table.group", names=names) if len(tables) > 1 else names


def _order(
    outline: Outline,
    changed: list[Node],
    own: dict[frozenset[str], Node],
    other: dict[frozenset[str], Node],
) -> str:
    """The order within the smallest joins that both plans have and that hold the changed ones."""
    kept = [tables for tables in own if tables in other]
    tops = []
    for join in changed:
        tables = frozenset(outline.tables[join])
        wider = [it for it in kept if it > tables] or [max(filter(tables.issubset, own), key=len)]
        tops.append(own[min(wider, key=len)])
    tops = [it for it in dict.fromkeys(tops) if not any(_holds(outline, top, it) for top in tops)]
    return "; ".join(sorted(_sequence(outline, top) for top in tops))


def _holds(outline: Outline, outer: Node, inner: Node) -> bool:
    return set(outline.tables[outer]) > set(outline.tables[inner])


def _sequence(outline: Outline, top: Node) -> str:
    """Tables as they come in: "a, b, (c, d)" joins a to b, and that to the join of c and d."""
    told: dict[Node, str] = {}
    for node in reversed(list(top.walk())):
        sides = [side for side in inputs(node) if outline.tables[side]]
        if len(outline.tables[node]) < 2:
            told[node] = "".join(outline.tables[node])
            continue
        first, *rest = sorted(sides, key=lambda side: -len(outline.tables[side]))
        later = [
            PHRASES.say("compare.table.group", names=told[it])
            if len(outline.tables[it]) > 1
            else told[it]
            for it in rest
        ]
        told[node] = PHRASES["compare.order.then"].join(dict.fromkeys([told[first], *later]))
    return told[top]


def _steps(old: Outline, new: Outline) -> Iterator[Change]:
    gone, come = _unmatched(old, new), _unmatched(new, old)
    for sorts, kind in ((True, "order"), (False, "operator")):
        was = [old.step(node) for node in gone if (node.node_type in _SORTS) == sorts]
        now = [new.step(node) for node in come if (node.node_type in _SORTS) == sorts]
        regrouped = all(node.group_key for node in gone + come if node.node_type not in _SORTS)
        if was and now and not sorts and regrouped:
            yield _change("compare.operator.changed", counted(was), counted(now))
            continue
        yield from [_change(f"compare.{kind}", counted(was), "")] if was else ()
        yield from [_change(f"compare.{kind}", "", counted(now))] if now else ()


def _unmatched(outline: Outline, other: Outline) -> list[Node]:
    spare = Counter(_identity(other, node) for node in other.others)
    unmatched = []
    for node in reversed(outline.others):
        identity = _identity(outline, node)
        spare[identity] -= 1
        if spare[identity] < 0:
            unmatched.append(node)
    return unmatched


def _identity(outline: Outline, node: Node) -> tuple[str, ...]:
    return (outline.title(node), *map(_bare, node.sort_key or sorted(node.group_key)))


def _workers(old: Outline, new: Outline) -> Iterator[Change]:
    was, now = (max(node.workers_planned or 0 for node in it.nodes) for it in (old, new))
    if was and now and was != now:
        yield _change("compare.operator.workers", str(was), str(now))
