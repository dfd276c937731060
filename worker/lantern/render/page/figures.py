"""What a line of the tree says in numbers. Measurements are totals, and say if they are rough."""

from collections.abc import Iterator

from lantern.english.catalogue import PHRASES
from lantern.english.quantities import duration, share, size
from lantern.plan.tree import Node
from lantern.render.page.outline import Line

Property = tuple[str, str]

# Shown as the plan spells them, and under its names for them.
_EXPRESSIONS = (
    *("hash_cond", "merge_cond", "index_cond", "tid_cond", "join_filter", "filter"),
    *("one_time_filter", "recheck_cond", "run_condition", "conflict_filter", "order_by"),
    *("sort_key", "presorted_key", "group_key", "window", "cache_key", "function_call"),
    "remote_sql",
)
_KEYS = dict(zip(Node.__struct_fields__, Node.__struct_encode_fields__, strict=True))
_COUNT_NO_ROWS = ("BitmapAnd", "BitmapOr")  # EXPLAIN prints rows=0 for these, whatever they found.
_ROUNDING = 0.0005  # Milliseconds that EXPLAIN's average for one loop may be off by.
_NOTICEABLE_ERROR = 0.05


def expressions(node: Node, verbose: bool) -> list[Property]:
    """None for a fold: each member spells them with its own alias."""
    fields = (*_EXPRESSIONS, "output") if verbose else _EXPRESSIONS
    values = [(_KEYS[it], getattr(node, it)) for it in (() if node.members else fields)]
    return [(key, it if isinstance(it, str) else ", ".join(it)) for key, it in values if it]


def rows(node: Node) -> str:
    if node.actual_loops == 0:
        return PHRASES["page.node.never"]
    if node.rows is None or node.node_type in _COUNT_NO_ROWS or _returns_nothing(node):
        return ""
    return _total(node, node.rows)


def estimate(node: Node) -> str:
    return "" if node.plan_rows is None or _returns_nothing(node) else _number(node.plan_rows)


def runs(node: Node) -> str:
    """Empty for one run in each process, and for a fold, whose members may differ."""
    loops = node.actual_loops or 0
    if loops in (0, 1, node.processes) or node.members:
        return ""
    return PHRASES.count("page.node.run", loops)


def own_time(line: Line, resolution: float) -> str:
    if not line.node.actual_loops or (resolution and not line.own_time):
        return ""
    return _duration(line.node, line.own_time)


def measurements(node: Node) -> Iterator[Property]:
    if node.members:
        yield _property("members", "members_value", count=f"{len(node.members):,}")
    if node.facts and node.facts.written is not None:
        yield PHRASES["page.property.written"], _number(node.facts.written)
    if not (total := rows(node)):
        return
    loops = 1 if node.members else node.actual_loops or 1
    yield from _passed_over(node)
    if loops > 1 and node.rows:
        key = "in_all" if runs(node) else "in_processes"
        yield _property("rows", key, rows=total, count=_number(loops))
        yield _property(
            "average", "on_average", rows=_rough(_number(node.rows / loops), node.rounded)
        )
    else:
        yield PHRASES["page.property.rows"], ", ".join(filter(None, (total, runs(node))))


def estimates(node: Node) -> Iterator[Property]:
    if node.members:
        return
    if expected := estimate(node):
        if node.processes > 1:
            expected = PHRASES.say("page.property.each_process", rows=expected)
        elif node.actual_loops != 1:
            expected = PHRASES.say("page.property.each_run", rows=expected)
        if node.stops_early:
            expected = PHRASES.say("page.property.to_the_end", rows=expected)
        yield PHRASES["page.property.expected"], expected
    if node.total_cost is not None:
        yield _inclusive(node, *_property("cost", "cost_value", cost=_number(node.total_cost)))


def times(line: Line, total: float, resolution: float) -> Iterator[Property]:
    if told := own_time(line, resolution):
        yield _property("own_time", "part", time=told, share=share(line.own_time, total))
    if line.time > line.own_time:
        told = _duration(line.node, line.time)
        yield _property("time", "part", time=told, share=share(line.time, total))


def resources(node: Node) -> Iterator[Property]:
    if node.workers_planned is not None:
        key = "planned" if node.workers_launched is None else "launched"
        counts = {"planned": node.workers_planned, "launched": node.workers_launched}
        yield _property("workers", key, **counts)
    if node.subplans_removed:
        yield PHRASES["page.property.pruned"], _number(node.subplans_removed)
    if not node.members:
        yield from _space(node)
        cached = node.shared_hit_blocks + node.local_hit_blocks
        read = node.shared_read_blocks + node.local_read_blocks
        if cached or read:
            pages = _property("pages", "pages_value", cached=_number(cached), read=_number(read))
            yield _inclusive(node, *pages)


def _passed_over(node: Node) -> Iterator[Property]:
    if node.removed:
        yield PHRASES["page.property.removed"], _total(node, node.removed)
    if node.members:
        return
    averaged = node.rows_removed_by_join_filter * (node.actual_loops or 0)
    exact = node.facts.removed_by_join_filter if node.facts else 0
    if rejected := exact or averaged:
        yield PHRASES["page.property.rejected"], _total(node, rejected)
    if node.heap_fetches:
        yield PHRASES["page.property.fetches"], _number(node.heap_fetches)


def _space(node: Node) -> Iterator[Property]:
    reports = node.runs()
    if methods := dict.fromkeys(it.sort_method for it in reports if it.sort_method):
        yield PHRASES["page.property.method"], ", ".join(methods)
    if (batches := node.hash_batches or node.hashagg_batches or 0) > 1:
        yield PHRASES["page.property.batches"], _number(batches)
    used = {"Memory": node.peak_memory_usage, "Disk": max(it.disk_usage for it in reports)}
    for report in reports:
        if (place := report.sort_space_type) in used:
            used[place] = max(used[place], report.sort_space_used)
    for place, kilobytes in used.items():
        if kilobytes:
            key = "peak" if node.processes > 1 else "size"
            yield _property(place.lower(), key, size=size(kilobytes))


def _property(name: str, key: str, **values: object) -> Property:
    return PHRASES[f"page.property.{name}"], PHRASES.say(f"page.property.{key}", **values)


def _inclusive(node: Node, name: str, value: str) -> Property:
    return name, PHRASES.say("page.property.inclusive", value=value) if node.plans else value


def _returns_nothing(node: Node) -> bool:
    """A write without RETURNING: "0 rows" would read as "it changed nothing"."""
    writes = node.operation not in (None, "Select")
    return writes and not (node.plan_rows if node.rows is None else node.rows)


def _total(node: Node, count: float) -> str:
    if node.rounded and not count:
        return PHRASES["page.node.few"]
    return _rough(f"{count:,.0f}", node.rounded)


def _duration(node: Node, time: float) -> str:
    parts = node.members or (node, *node.plans)
    error = sum(_ROUNDING * (it.actual_loops or 0) for it in parts if it.rounded)
    if error <= _NOTICEABLE_ERROR * max(time, 1):
        return duration(time)
    return PHRASES["page.node.lost"] if time < _NOTICEABLE_ERROR else _rough(duration(time), True)


def _rough(amount: str, is_rough: bool) -> str:
    return PHRASES.say("page.node.rounded", amount=amount) if is_rough else amount


def _number(value: float) -> str:
    if 0 < value < 0.1:
        return f"{value:.2g}"
    return f"{value:,.0f}" if value >= 100 else f"{value:.2f}".rstrip("0").rstrip(".")
