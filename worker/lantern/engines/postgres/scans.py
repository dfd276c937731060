"""Operators that read a table, an index, a function or stored rows."""

from lantern.engines.postgres.flow import any_operator
from lantern.narration.names import is_named
from lantern.narration.sentence import Sentence
from lantern.plan.early_stop import LIMIT, MERGE
from lantern.plan.expression_parser import parse
from lantern.plan.operators import operator_name
from lantern.plan.partitions import read_members
from lantern.plan.tree import Node


def sequential(node: Node, s: Sentence) -> None:
    # "All 200 partitions" needs no "all of" before it.
    variant = "partitions" if len(read_members(node)) > 1 else ""
    if node.stops_early or node.may_stop:
        variant = "early"
    s.describe(node, variant, {"R1": _table(node, s)})
    if node.stops_early:
        s.add("scan.early")
    _finish(node, s)


def sample(node: Node, s: Sentence) -> None:
    s.describe(node, "", {"R1": _table(node, s)})
    if node.sampling_method:
        arguments = s.keys(node.sampling_parameters)
        percent = "%" if node.sampling_method in ("system", "bernoulli") else ""
        s.add("scan.sample", method=node.sampling_method.upper(), arguments=arguments + percent)
    if node.repeatable_seed:
        s.add("scan.seed", seed=s.keys((node.repeatable_seed,)))
    _finish(node, s)


def index(node: Node, s: Sentence) -> None:
    slots = {"R1": _table(node, s), "index": _index(node, s)}
    if node.index_cond:
        slots["cond"] = s.english(node.index_cond)
    s.describe(node, "" if node.index_cond else "whole", slots)
    s.name_operator(node)
    if node.order_by:
        s.add("scan.ordered", keys=s.keys((node.order_by,)))
    if _is_cut_short(node, s):
        s.add("scan.early_more")
    if node.scan_direction == "Backward":
        s.detail("detail.backward")
    if fetches := sum(member.heap_fetches or 0 for member in node.members or (node,)):
        s.detail("detail.heap_fetches", count=f"{fetches:,}")
    _finish(node, s, narrowed=node.index_cond is not None)


def bitmap_index(node: Node, s: Sentence) -> None:
    table = node.parent
    while table is not None and not table.alias:
        table = table.parent
    name = _table(table, s) if table else s.phrases["table.unnamed"]
    slots = {"R1": name, "index": _index(node, s)}
    if node.index_cond:
        slots["cond"] = s.english(node.index_cond)
    s.describe(node, "" if node.index_cond else "whole", slots)
    s.name_operator(node)


def bitmap_combination(node: Node, s: Sentence) -> None:
    s.describe(node, "", {"R1": s.steps(node.inputs) or s.phrases["input.missing"]})
    if node is s.act.node:
        s.outcome = ""  # EXPLAIN always prints 0 rows for these.


def bitmap_heap(node: Node, s: Sentence) -> None:
    searches = [below for below in node.walk() if below.index_name]
    direct = s.builtin_wording and len(node.inputs) == 1 and s.clauses and node.inputs[0].index_name
    s.describe(node, "marked" if direct else "", {"R1": _table(node, s)})
    s.name_operator(node)
    # The recheck repeats the index conditions, unless a partial index's predicate stood for one.
    # The server's facts have that predicate, which is then told of the index itself.
    if node.recheck_cond and not node.facts and not _is_repeated(node.recheck_cond, searches):
        s.add("scan.recheck", cond=s.english(node.recheck_cond))
    if lossy := sum(run.lossy_heap_blocks for run in node.runs()):
        s.detail("detail.lossy", count=f"{lossy:,}")
    _finish(node, s, narrowed=True)


def by_address(node: Node, s: Sentence) -> None:
    slots = {"R1": _table(node, s)}
    if node.tid_cond:
        slots["cond"] = s.english(node.tid_cond)
    s.describe(node, "", slots)
    s.name_operator(node)
    _finish(node, s, narrowed=True)


def subquery(node: Node, s: Sentence) -> None:
    alias = s.names.quote(node.alias or "")
    variant = "" if is_named(node) else "unnamed"
    slots = s.sole_input(node) | ({"values": alias} if is_named(node) else {})
    s.describe(node, variant, slots)
    _finish(node, s, narrowed=True)


def function(node: Node, s: Sentence) -> None:
    name = node.function_name or node.table_function_name
    if node.function_call:
        called = s.ctx.quoter.sql(parse(node.function_call))
    else:
        called = s.names.quote(name) if name else s.phrases["table.functions"]
    s.describe(node, "", {"R1": s.names.aliased(node, called, name)})
    _finish(node, s)


def values(node: Node, s: Sentence) -> None:
    name = s.phrases["table.values"]
    s.describe(node, "", {"R1": s.names.aliased(node, name, None) if is_named(node) else name})
    _finish(node, s)


def stored(node: Node, s: Sentence) -> None:
    if name := node.cte_name or node.tuplestore_name or node.alias:
        s.describe(node, "", {"R1": s.names.aliased(node, s.names.quote(name), name)})
    else:
        s.describe(node, "unnamed", {"R1": s.phrases["table.held"]})
    _finish(node, s)


def foreign(node: Node, s: Sentence) -> None:
    if node.relation_name:
        writes = node.operation not in (None, "Select")
        s.describe(node, "write" if writes else "", {"R1": _table(node, s)})
    else:
        s.describe(node, "work", {"R1": node.relations or s.phrases["table.remote"]})
    s.name_operator(node)
    if node.async_capable:
        s.detail("detail.asynchronous")
    _finish(node, s)


def custom(node: Node, s: Sentence) -> None:
    """An extension's operator goes by its provider's name, where the store has wording for it."""
    provider = node.custom_plan_provider or ""
    worded = s.ctx.wording.knows(operator_name(provider))
    name = operator_name(provider) if worded else "customscan"
    any_operator(node, s, name, "" if node.relation_name or node.inputs else "alone")
    s.title = s.ctx.wording.title(name)
    if provider and not worded:
        s.details.append(provider)


def _table(node: Node, s: Sentence) -> str:
    if s.ctx.wording.classic and not node.members and not s.names.is_read_twice(node):
        return s.names.relation(node)
    return s.names.table(node)


def _index(node: Node, s: Sentence) -> str:
    read = read_members(node)
    name = s.names.quote((read[0] if read else node).index_name or "")
    return s.phrases.say("table.indexes", index=name) if len(read) > 1 else name


def _is_cut_short(scan: Node, s: Sentence) -> bool:
    """An index scan claims no "all", so say it stops only where the count would mislead."""
    if scan.stops_early == MERGE:
        return bool(scan.actual_loops) and (scan.rows or 0.0) < (scan.plan_rows or 0.0)
    if not scan.stops_early or (scan.stops_early == LIMIT and s.act.loop):
        return False
    return (scan.plan_rows or 2) > 1 and not (scan.parent and scan.parent.inner_unique)


def _is_repeated(recheck: str, searches: list[Node]) -> bool:
    for search in searches:
        recheck = recheck.replace(search.index_cond or "\0", "")
    return not recheck.replace(" AND ", "").replace(" OR ", "").strip("()")


def _finish(node: Node, s: Sentence, narrowed: bool = False) -> None:
    if node.parallel_aware and node.processes > 1:
        s.add("scan.shared")
    if node.filter:
        s.add("scan.filter_more" if narrowed else "scan.filter", cond=s.english(node.filter))
