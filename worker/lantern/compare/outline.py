"""A plan by its scans, joins and other steps, under names that hold from one plan to the next."""

from collections import Counter
from collections.abc import Iterable, Sequence

from msgspec import Struct

from lantern.engines import engine_of
from lantern.english.catalogue import PHRASES
from lantern.plan.operators import APPENDS, BITMAP_SEARCHES, SUBPLANS, is_write
from lantern.plan.partitions import family_alias
from lantern.plan.tree import Node, Plan
from lantern.poem.store import Store


class Change(Struct):
    kind: str  # scan, join, order, operator, rows or time.
    text: str


class Outline:
    def __init__(self, plan: Plan, store: Store, brief: bool = False) -> None:
        """`brief` leaves out grouping keys, and the steps that only serve parallel workers."""
        self.plan = plan
        self.engine = engine_of(plan)
        self._brief = brief
        self.nodes = nodes = list(plan.root.walk())
        self._operators = store.operators(plan.source)
        self.scans = [node for node in nodes if _is_scan(node)]
        self.joins = [node for node in nodes if node.join_type and len(inputs(node)) > 1]
        told = {*self.scans, *self.joins, *filter(_serves_workers, nodes if brief else ())}
        self.others = [
            it for it in nodes if it not in told and it.node_type not in self.engine.implied
        ]
        self.tables: dict[Node, tuple[str, ...]] = {}  # Under each node, in the order of the joins.
        names = self._scan_names()
        for node in reversed(nodes):
            own = [names.get(node, "")]
            below = [name for child in inputs(node) for name in self.tables[child]]
            self.tables[node] = tuple(dict.fromkeys(own if _is_scan(node) else below))

    def _scan_names(self) -> dict[Node, str]:
        """A table's own name, unless it is a partition or is read more than once."""
        members = {
            child for node in self.nodes if node.node_type in APPENDS for child in node.plans
        }
        for node in self.nodes:
            members.update(inputs(node) if node in members else ())
        readings = Counter(map(_source, self.scans))
        names = {it: _source(it) if readings[_source(it)] == 1 else it.alias for it in self.scans}
        return {it: family_alias(it) if it in members else names[it] or "" for it in self.scans}

    def title(self, node: Node) -> str:
        operator = self._operators.get(self.engine.operator_shown(node))
        name = operator.alias if operator and operator.alias else node.node_type.lower()
        if node.partial_mode in ("Partial", "Finalize") and not self._brief:
            name = PHRASES.say(f"compare.method.{node.partial_mode}", name=name)
        return node.custom_plan_provider or name

    def scan_method(self, scan: Node) -> str:
        name = self.title(scan)
        if scan.scan_direction == "Backward":
            name = PHRASES.say("compare.method.backward", name=name)
        if scan.parallel_aware:
            name = PHRASES.say("compare.method.parallel", name=name)
        return indefinite(name)

    def join_method(self, join: Node) -> str:
        """A left join and a right join are one join, seen from its two sides."""
        kind = (join.join_type or "").removeprefix("Right ").lower()
        kind = "outer" if kind in ("left", "right") else kind
        name = self.title(join)
        if name.endswith(" loops"):
            name = f"{name} join"
        return indefinite(
            name if kind == "inner" else PHRASES.say("compare.method.kind", name=name, kind=kind)
        )

    def step(self, node: Node) -> str:
        method = indefinite(self.title(node))
        keys = node.sort_key or (() if self._brief else node.group_key)
        told = PHRASES.say("compare.method.keys", method=method, keys=", ".join(keys))
        return told if keys else method


def scans_by_table(old: Outline, new: Outline) -> Iterable[tuple[str, list[Node], list[Node]]]:
    """Each table's scans in both plans. Aliases count only if both plans have the same."""
    tables: dict[tuple[str | None, str], tuple[list[Node], list[Node]]] = {}
    qualified = all(any(scan.schema for scan in it.scans) for it in (old, new))
    for side, outline in enumerate((old, new)):
        for scan in outline.scans:
            key = (scan.schema if qualified else None, _source(scan))
            tables.setdefault(key, ([], []))[side].append(scan)
    namesakes = Counter(name for _, name in tables)
    for (schema, name), (before, after) in tables.items():
        name = f"{schema}.{name}" if namesakes[name] > 1 else name
        aliases = dict.fromkeys(scan.alias for scan in before)
        if len(aliases) < 2 or aliases.keys() != {scan.alias for scan in after}:
            yield name, before, after
            continue
        for alias, old_scans, new_scans in _by_alias(before, after):
            aliased = PHRASES.say("compare.table.aliased", name=name, alias=alias)
            yield name if alias == name else aliased, old_scans, new_scans


def _by_alias(before: list[Node], after: list[Node]) -> list[tuple[str, list[Node], list[Node]]]:
    aliases: dict[str, tuple[list[Node], list[Node]]] = {}
    for side, scans in enumerate((before, after)):
        for scan in scans:
            aliases.setdefault(scan.alias or "", ([], []))[side].append(scan)
    return [(alias, *sides) for alias, sides in aliases.items()]


def searches(scan: Node) -> list[Node]:
    """The nodes that read an index for a scan: itself, or the ones under a bitmap scan."""
    found = [scan]
    for node in found:
        found += [child for child in inputs(node) if child.node_type in BITMAP_SEARCHES]
    return [node for node in found if node.index_name]


def inputs(node: Node) -> list[Node]:
    return [child for child in node.plans if child.parent_relationship not in SUBPLANS]


def indefinite(name: str) -> str:
    if name in ("memoize", "materialize", "unique", "gather", "append", "result"):  # Not things.
        name = PHRASES.say("compare.method.step", name=name)
    is_vowel = name.startswith(("a", "e", "i", "o", "up", "RID"))
    return PHRASES.say("compare.method.an" if is_vowel else "compare.method.a", name=name)


def counted(methods: Iterable[str]) -> str:
    told = [
        method
        if count == 1
        else PHRASES.say("compare.method.times", method=method, count=f"{count:,}")
        for method, count in Counter(methods).items()
    ]
    return PHRASES.series(told, most=5)


def named(tables: Sequence[str]) -> str:
    names = PHRASES.series(tables, most=4)
    many = PHRASES.say("compare.table.many", count=f"{len(tables):,}", names=names)
    return many if len(tables) > 4 else names


def _source(node: Node) -> str:
    return node.relation_name or node.cte_name or node.function_name or node.alias or ""


def _is_scan(node: Node) -> bool:
    return bool(node.alias) and not is_write(node) and node.node_type != "Subquery Scan"


def _serves_workers(node: Node) -> bool:
    return node.workers_planned is not None or node.partial_mode == "Finalize"
