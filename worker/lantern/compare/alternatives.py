"""What else the planner could have done: its plans with each chosen method discouraged in turn."""

from collections.abc import Callable, Iterator, Mapping

from msgspec import Struct

from lantern.compare import differences
from lantern.compare.outline import Change
from lantern.english.catalogue import PHRASES
from lantern.narration.learned import rival_prediction
from lantern.plan.expression import Column
from lantern.plan.expression_parser import parse
from lantern.plan.tree import Node, Plan
from lantern.poem.store import Store
from lantern.report import Outcome

_CHANGES_TOLD = 3
_LEVEL = 0.015  # The planner itself takes costs within 1% of each other for equal.


class _Method(Struct, frozen=True):
    kinds: tuple[str, ...]  # The kinds of change that are its own, and so are told first.
    node_types: tuple[str, ...]
    strategies: tuple[str | None, ...] = (None,)

    def uses(self, plan: Plan) -> list[Node]:
        return [
            node
            for node in plan.root.walk()
            if node.node_type in self.node_types and node.strategy in self.strategies
        ]


# By the setting that discourages them; told in this order.
_METHODS = {
    "enable_seqscan": _Method(("scan",), ("Seq Scan",)),
    "enable_indexscan": _Method(("scan",), ("Index Scan", "Index Only Scan")),
    "enable_bitmapscan": _Method(("scan",), ("Bitmap Heap Scan",)),
    "enable_tidscan": _Method(("scan",), ("Tid Scan", "Tid Range Scan")),
    "enable_hashjoin": _Method(("join",), ("Hash Join",)),
    "enable_mergejoin": _Method(("join",), ("Merge Join",)),
    "enable_nestloop": _Method(("join",), ("Nested Loop",)),
    "enable_hashagg": _Method(("operator",), ("Aggregate", "SetOp"), ("Hashed", "Mixed")),
    "enable_sort": _Method(("order", "operator"), ("Sort",)),
    "enable_incremental_sort": _Method(("order",), ("Incremental Sort",)),
    "enable_memoize": _Method(("operator",), ("Memoize",)),
    "max_parallel_workers_per_gather": _Method(("operator",), ("Gather", "Gather Merge")),
}


def settings_against(plan: Plan) -> list[str]:
    """Each of them, at 0, discourages a method that the plan uses."""
    return [setting for setting, method in _METHODS.items() if method.uses(plan)]


class _Rival(Struct):
    """A plan that really differs, and the settings that lead to it."""

    plan: Plan
    changes: list[Change]
    settings: list[str]
    complete: bool  # It does wholly without those methods.


class Alternatives(Struct):
    chosen: Plan
    plans: Mapping[str, Plan]  # By the setting that was turned off.
    penalty: float | None  # What a server before 18 adds to the cost of a discouraged method.
    predict: Callable[[Plan], Outcome | None]

    def tell(self, store: Store, costs: bool = True) -> tuple[str, ...]:
        """A paragraph for each plan that differs, and then the methods that have no rival."""
        settings = [setting for setting in _METHODS if setting in self.plans]
        avoidable = list(filter(self._is_avoidable, settings))
        told = [self._tell_rival(rival, costs) for rival in self._rivals(avoidable, store)]
        told += self._unavoidable([it for it in settings if it not in avoidable])
        return tuple(told) or (PHRASES["alternatives.nothing"],)

    def _is_avoidable(self, setting: str) -> bool:
        """Each table is read and joined by a choice of its own, so there fewer is news too."""
        method, left = _METHODS[setting], self._left(setting)
        piecemeal = method.kinds[0] in ("scan", "join")
        return left < len(method.uses(self.chosen)) if piecemeal else not left

    def _left(self, setting: str) -> int:
        return len(_METHODS[setting].uses(self.plans[setting]))

    def _rivals(self, settings: list[str], store: Store) -> list[_Rival]:
        rivals: dict[object, _Rival] = {}
        for setting in settings:
            plan, complete = self.plans[setting], not self._left(setting)
            changes = differences(self.chosen, plan, store, brief=True)
            changes = changes or differences(self.chosen, plan, store)
            same = (plan.root.total_cost, *(it.text for it in changes)) if complete else setting
            rivals.setdefault(same, _Rival(plan, changes, [], complete)).settings.append(setting)
        return list(rivals.values())

    def _tell_rival(self, rival: _Rival, costs: bool) -> str:
        before, after = self._cost(self.chosen), self._cost(rival.plan)
        kinds = _METHODS[rival.settings[0]].kinds
        changes = sorted(rival.changes, key=lambda change: change.kind not in kinds)
        shown = changes[:_CHANGES_TOLD] if len(changes) > _CHANGES_TOLD + 1 else changes

        told = [_verdict(_lead(rival), before, after, costs), *(it.text for it in shown)]
        if len(shown) < len(changes):
            told.append(PHRASES.count("alternatives.change", len(changes) - len(shown)))
        if costs and None in (before, after) and "scan" in kinds:
            told += list(self._scan_costs(rival))[:_CHANGES_TOLD]
        return " ".join(
            told + rival_prediction(self.predict(rival.plan), self.predict(self.chosen))
        )

    def _cost(self, plan: Plan) -> float | None:
        """A LIMIT can scale a penalty down, so every node is looked at."""
        return None if any(map(self._is_penalised, plan.root.walk())) else plan.root.total_cost

    def _is_penalised(self, node: Node) -> bool:
        return self.penalty is not None and (node.total_cost or 0) >= self.penalty

    def _scan_costs(self, rival: _Rival) -> Iterator[str]:
        """Where whole plans cannot be compared, two scans that give the same rows still can."""
        scans = {(node.relation_name, node.alias): node for node in rival.plan.root.walk()}
        for old in _METHODS[rival.settings[0]].uses(self.chosen):
            new = scans.get((old.relation_name, old.alias), old)
            alike = (new.plan_rows, new.parallel_aware) == (old.plan_rows, old.parallel_aware)
            priced = not self._is_penalised(old) and not self._is_penalised(new)
            if new.node_type != old.node_type and alike and priced and not _is_lookup(new):
                before, after = _amount(old.total_cost or 0), _amount(new.total_cost or 0)
                yield PHRASES.say(
                    "alternatives.cost.scan", table=old.relation_name, before=before, after=after
                )

    def _unavoidable(self, settings: list[str]) -> Iterator[str]:
        scans = [setting for setting in settings if "scan" in _METHODS[setting].kinds]
        for setting in scans:
            tables = dict.fromkeys(map(_table, _METHODS[setting].uses(self.chosen)))
            named = PHRASES.series(list(tables), most=5)
            yield PHRASES.say(
                "alternatives.unavoidable.scan", tables=named, methods=_methods([setting])
            )
        if others := [setting for setting in settings if setting not in scans]:
            yield PHRASES.say("alternatives.unavoidable.other", methods=_methods(others))


def _lead(rival: _Rival) -> str:
    key = "alternatives.lead.without" if rival.complete else "alternatives.lead.fewer"
    return PHRASES.say(key, methods=_methods(rival.settings))


def _methods(settings: list[str]) -> str:
    return PHRASES.series(
        [PHRASES[f"alternatives.method.{setting}"] for setting in settings], joiner="list.or"
    )


def _verdict(lead: str, before: float | None, after: float | None, costs: bool) -> str:
    section = "cost" if costs else "rank"
    if before is None or after is None:
        return PHRASES.say(f"alternatives.{section}.unknown", lead=lead)
    ratio = max(after, 0.01) / max(before, 0.01)
    dearer = "times" if ratio >= 1.95 else "higher"
    key = "level" if abs(ratio - 1) < _LEVEL else dearer if ratio > 1 else "lower"
    return PHRASES.say(
        f"alternatives.{section}.{key}",
        lead=lead,
        ratio=f"{ratio:.1f}" if ratio < 9.95 else f"{ratio:,.0f}",
        percent=f"{100 * (ratio - 1):.0f}",
        before=_amount(before),
        after=_amount(after),
    )


def _amount(cost: float) -> str:
    return f"{cost:,.0f}" if cost >= 100 else f"{cost:.2f}"


def _table(scan: Node) -> str:
    parent = scan.facts.parent if scan.facts else None
    return parent.name if parent else scan.relation_name or ""


def _is_lookup(scan: Node) -> bool:
    """A scan that is searched by another table's columns is priced for one search of many."""
    condition = parse(scan.index_cond or scan.recheck_cond or "true")
    columns = (it for it in condition.walk() if isinstance(it, Column))
    return any(it.qualifier.strip('"') not in ("", scan.alias) for it in columns)
