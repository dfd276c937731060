"""PostgreSQL: a handler for each operator, where a plan can stop early, and all of the checks."""

from importlib import import_module
from pkgutil import iter_modules

from lantern.advice import checks
from lantern.advice.diagnosis import Checklist
from lantern.engines import Engine
from lantern.engines.postgres import flow, grouping, joins, ordering, scans
from lantern.narration.acts import Layout
from lantern.narration.conditions import Conditions
from lantern.plan.early_stop import mark_postgres_inputs
from lantern.plan.expression import quoted
from lantern.plan.operators import BITMAP_SEARCHES
from lantern.plan.tree import Node

_STRATEGIES = {
    ("Aggregate", "Sorted"): "GroupAggregate",
    ("Aggregate", "Hashed"): "HashAggregate",
    ("Aggregate", "Mixed"): "MixedAggregate",
    ("SetOp", "Hashed"): "HashSetOp",
}


def _quote(name: str) -> str:
    return name if name.isidentifier() and name.isascii() and name.lower() == name else quoted(name)


def _label(node: Node) -> str:
    """As EXPLAIN's text format prints it."""
    words = (
        "Parallel" if node.parallel_aware else None,
        "Async" if node.async_capable else None,
        node.partial_mode if node.partial_mode != "Simple" else None,
        _kind(node),
        node.command,
        "Backward" if node.scan_direction == "Backward" else None,
        f"({node.custom_plan_provider})" if node.custom_plan_provider else None,
    )
    return " ".join(filter(None, words))


def _kind(node: Node) -> str:
    if node.join_type not in (None, "Inner"):
        return f"{node.node_type.removesuffix(' Join')} {node.join_type} Join"
    if node.operation not in (None, "Select"):
        return f"{'Foreign ' * (node.node_type == 'Foreign Scan')}{node.operation}"
    return _STRATEGIES.get((node.node_type, node.strategy or ""), node.node_type)


ENGINE = Engine(
    handlers={
        "seqscan": scans.sequential,
        "samplescan": scans.sample,
        "indexscan": scans.index,
        "indexonlyscan": scans.index,
        "bitmapindexscan": scans.bitmap_index,
        "bitmapand": scans.bitmap_combination,
        "bitmapor": scans.bitmap_combination,
        "bitmapheapscan": scans.bitmap_heap,
        "tidscan": scans.by_address,
        "tidrangescan": scans.by_address,
        "subqueryscan": scans.subquery,
        "functionscan": scans.function,
        "tablefunctionscan": scans.function,
        "valuesscan": scans.values,
        "ctescan": scans.stored,
        "worktablescan": scans.stored,
        "namedtuplestorescan": scans.stored,
        "foreignscan": scans.foreign,
        "customscan": scans.custom,
        "nestedloop": joins.nested_loop,
        "hashjoin": joins.hash_join,
        "mergejoin": joins.merge_join,
        "hash": joins.hash_table,
        "materialize": joins.materialize,
        "memoize": joins.memoize,
        "aggregate": grouping.aggregate,
        "groupaggregate": grouping.groups,
        "hashaggregate": grouping.groups,
        "mixedaggregate": grouping.groups,
        "group": grouping.groups,
        "windowagg": grouping.window,
        "projectset": grouping.project_set,
        "sort": ordering.sort,
        "incrementalsort": ordering.sort,
        "unique": ordering.unique,
        "limit": ordering.limit,
        "result": flow.result,
        "append": flow.append,
        "mergeappend": flow.append,
        "recursiveunion": flow.recursion,
        "setop": flow.set_operation,
        "hashsetop": flow.set_operation,
        "gather": flow.gather,
        "gathermerge": flow.gather,
        "lockrows": flow.lock,
        "insert": flow.modify,
        "update": flow.modify,
        "delete": flow.modify,
        "merge": flow.modify,
    },
    any_operator=flow.any_operator,
    layout=Layout,
    conditions=Conditions,
    join_title=joins.title,
    quote=_quote,
    mark_early_stops=mark_postgres_inputs,
    checks=Checklist(
        import_module(f"{checks.__name__}.{it.name}") for it in iter_modules(checks.__path__)
    ),
    vouches=True,
    label=_label,
    implied=("Hash", "Append", "Result", "Subquery Scan", *BITMAP_SEARCHES),
)
