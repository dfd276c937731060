"""The lines under a node and after the plan in the text format."""

import re
from collections.abc import Callable, Sequence
from typing import Any

from lantern.plan.tree import (
    GroupingSet,
    Jit,
    Node,
    Plan,
    Properties,
    Serialization,
    Trigger,
    Worker,
)

Fields = dict[str, Any]

_NUMBER = r"\d{1,30}(?:\.\d{1,20})?"
_LIST_TOKEN = re.compile(r"""'[^']*'|"[^"]*"|[()\[\]]|, """)
_PAIR = re.compile(rf"([A-Za-z][A-Za-z ]{{0,30}}): +({_NUMBER})(?:kB)?(?: \(originally (\d+)\))?")
_COUNTER = re.compile(rf"(shared/local|shared|local|temp)\b|([a-z]{{1,12}})=({_NUMBER})")
_SORT = re.compile(r"([a-zA-Z -]{1,30}?) +(Memory|Disk): ?(\d{1,30})kB")
_TRIGGER = re.compile(
    r"Trigger(?: (?!for constraint )(.{1,63}?))?(?: for constraint (.{1,63}?))?(?: on (.{1,63}?))?"
    rf":(?: time=({_NUMBER}))? calls=({_NUMBER})"
)
_WORKER = re.compile(r"Worker (\d{1,6}): *")
_TIMING = re.compile(rf"([A-Z][a-z]{{1,20}}) ({_NUMBER}) ms")
_FIGURE = re.compile(_NUMBER)


def split_list(text: str) -> tuple[str, ...]:
    """The items of "a, f(b, c), 'd, e'"."""
    items, start, depth = [], 0, 0
    for token in _LIST_TOKEN.finditer(text):
        depth += (token[0] in "([") - (token[0] in ")]")
        if token[0] == ", " and depth == 0:
            items.append(text[start : token.start()])
            start = token.end()
    return (*items, text[start:])


def _figure(text: str) -> float:
    found = _FIGURE.match(text)
    return float(found[0]) if found else 0.0


def _counters(text: str) -> dict[str, float]:
    """The figures of `shared hit=1 read=2`, by names such as `shared read`."""
    scope, counters = "", {}
    for new_scope, name, value in _COUNTER.findall(text):
        if new_scope:
            scope = f"{new_scope} "
        else:
            counters[scope + name] = float(value)
    return counters


def _buffers(text: str) -> Fields:
    return {f"{name.replace(' ', '_')}_blocks": int(n) for name, n in _counters(text).items()}


def _io_timings(text: str) -> Fields:
    times = _counters(text)
    return {
        "io_read_time": times.get("read", times.get("shared/local read", 0.0)),
        "shared_io_read_time": times.get("shared read", 0.0),
    }


def _heap_blocks(text: str) -> Fields:
    return {f"{name}_heap_blocks": int(count) for name, count in _counters(text).items()}


def _tuples(text: str) -> Fields:
    counters = _counters(text)
    names = ("inserted", "updated", "deleted", "skipped")
    return {f"tuples_{name}": counters.get(name, 0.0) for name in names}


def _sort(text: str) -> Fields:
    if not (found := _SORT.match(text)):
        return {}
    method, space, used = found.groups()
    return {"sort_method": method, "sort_space_type": space, "sort_space_used": int(used)}


def _sampling(text: str) -> Fields:
    call, _, seed = text.partition(" REPEATABLE (")
    method, _, parameters = call.partition(" (")
    return {
        "sampling_method": method,
        "sampling_parameters": split_list(parameters[:-1]),
        "repeatable_seed": seed[:-1] or None,
    }


def _memory(line: str, names: dict[str, str]) -> Fields:
    """A line of several labelled figures, such as "Buckets: 1024  Batches: 1"."""
    fields = {}
    for label, value, original in _PAIR.findall(line):
        if name := names.get(label):
            fields[name] = int(float(value))
            fields[f"original_{name}"] = int((original or value)[:30].partition(".")[0])
    return fields


_USAGE = {"Memory Usage": "peak_memory_usage", "Disk Usage": "disk_usage"}
_HASH = {"Buckets": "hash_buckets", "Batches": "hash_batches", **_USAGE}
_AGGREGATE = {"Planned Partitions": "planned_partitions", "Batches": "hashagg_batches", **_USAGE}
_CACHE = {label: f"cache_{label.lower()}" for label in ("Hits", "Misses", "Evictions")} | _USAGE
_MEMORY_LINES = {
    "Buckets": _HASH,
    "Batches": _AGGREGATE,
    "Planned Partitions": _AGGREGATE,
    "Hits": _CACHE,
}
_COMPOUND: dict[str, Callable[[str], Fields]] = {
    "Buffers": _buffers,
    "I/O Timings": _io_timings,
    "Heap Blocks": _heap_blocks,
    "Tuples": _tuples,
    "Sort Method": _sort,
    "Sampling": _sampling,
}


def _converter(annotation: object) -> Callable[[str], object] | None:
    converters: dict[object, Callable[[str], object]] = {
        str | None: str,
        bool: "true".__eq__,
        tuple[str, ...]: split_list,
        **dict.fromkeys((float, float | None), _figure),
        **dict.fromkeys((int, int | None), lambda text: int(_figure(text))),
    }
    return converters.get(annotation)


def _simple_lines() -> dict[str, tuple[str, Callable[[str], object]]]:
    """Most lines have the label and the value that the other formats give them."""
    names = Properties.__struct_fields__
    keys = dict(zip(names, Properties.__struct_encode_fields__, strict=True))
    return {
        keys[name]: (name, convert)
        for name in names[names.index("output") : names.index("facts")] + _AMONG_THE_NAMES
        if (convert := _converter(Properties.__annotations__[name]))
    }


_AMONG_THE_NAMES = ("disabled", "inner_unique", "function_call", "relations", "remote_sql")
_SIMPLE = _simple_lines()
_KEY_LABELS = ("Group Key", "Hash Key", "Sort Key")


def read_details(node: Node, lines: Sequence[str]) -> None:
    """Sets what the lines under a node say. Lines that we do not know are passed over."""
    workers: dict[str, Worker] = {}
    keys = []
    worker, worker_indent = None, 0
    for line in lines:
        text = line.lstrip()
        indent = len(line) - len(text)
        if text.startswith("Worker ") and (found := _WORKER.match(text)):
            worker, worker_indent = workers.setdefault(found[1], Worker()), indent
            text = text[found.end() :]
        elif indent <= worker_indent:
            worker = None
        label, _, value = text.partition(": ")
        if node.node_type == "Aggregate" and label in _KEY_LABELS:
            keys.append((label, () if value == "()" else split_list(value)))
        else:
            _assign(worker or node, _fields(label, value.lstrip()))
    node.workers = tuple(workers[number] for number in sorted(workers, key=int))
    _group(node, keys)


def _fields(label: str, value: str) -> Fields:
    if label in _COMPOUND:
        return _COMPOUND[label](value)
    if label in _MEMORY_LINES:
        return _memory(f"{label}: {value}", _MEMORY_LINES[label])
    if label in _SIMPLE and value:
        name, convert = _SIMPLE[label]
        return {name: convert(value)}
    return {}


def _assign(record: Node | Worker, fields: Fields) -> None:
    for name, value in fields.items():
        if hasattr(record, name):
            setattr(record, name, value)


def _group(node: Node, keys: list[tuple[str, tuple[str, ...]]]) -> None:
    if len(keys) == 1 and keys[0][0] == "Group Key" and keys[0][1]:
        node.group_key = keys[0][1]
        return
    sets: list[tuple[tuple[str, ...], list[tuple[str, ...]], bool]] = []
    for label, columns in keys:
        hashed = label == "Hash Key"
        if label != "Group Key" or not sets or sets[-1][2]:
            sets.append((columns if label == "Sort Key" else (), [], hashed))
        if label != "Sort Key":
            sets[-1][1].append(columns)
    node.grouping_sets = tuple(
        GroupingSet(hash_keys=tuple(groups)) if hashed else GroupingSet(order, tuple(groups))
        for order, groups, hashed in sets
    )


def read_summary(plan: Plan, lines: Sequence[str]) -> None:
    """Sets what the lines after the last node say."""
    triggers = []
    for line in map(str.strip, lines):
        label, _, value = line.partition(": ")
        if label.lower() == "planning time":
            plan.planning_time = _figure(value) if value.endswith("ms") else None
        elif label.lower() in ("execution time", "total runtime"):
            plan.execution_time = _figure(value) if value.endswith("ms") else None
        elif label == "Serialization":
            plan.serialization = Serialization(_counters(value).get("time"))
        elif label == "Functions":
            plan.jit = Jit(int(_figure(value)))
        elif label == "Timing" and plan.jit:
            plan.jit.timing = {name: float(time) for name, time in _TIMING.findall(value)}
        elif found := _TRIGGER.fullmatch(line):
            name, constraint, relation, time, calls = found.groups()
            spent = None if time is None else float(time)
            triggers.append(Trigger(name, constraint, relation, spent, float(calls)))
    plan.triggers = tuple(triggers)
