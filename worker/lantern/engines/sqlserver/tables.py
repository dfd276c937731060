"""Operators that read or write a table, an index or a spool."""

from lantern.engines.sqlserver import tsql
from lantern.engines.sqlserver.layout import operation
from lantern.narration.sentence import Sentence
from lantern.plan.early_stop import LIMIT
from lantern.plan.operators import operator_of
from lantern.plan.tree import Node


def scan(node: Node, s: Sentence) -> None:
    own, name = operation(node), operator_of(node)
    slots = {"R1": _table(node, s)}
    in_order = own.ordered and bool(node.index_name)
    if own.columnstore and node.index_name and name not in s.ctx.wording.reworded:
        name = "columnstoreindexscan"
    if node.index_name and (in_order or name != "clusteredindexscan"):
        slots["index"] = node.index_name
    s.describe(node, "ordered" if in_order else "early" if node.stops_early else "", slots, name)
    s.title = s.ctx.wording.title(name)
    if node.stops_early:
        s.add("scan.early_more" if "index" in slots else "scan.early")
    _finish(node, s, narrowed=False)


def seek(node: Node, s: Sentence) -> None:
    slots = {"R1": _table(node, s)}
    if operation(node).lookup or node.node_type.endswith("Lookup"):
        # Its condition is only that the row is the one that the index entry points to.
        name = "ridlookup" if node.node_type == "RID Lookup" else "keylookup"
        s.describe(node, "", slots, name)
        s.title = s.ctx.wording.title(name)
    else:
        slots["index"] = node.index_name or s.phrases["rest.absent"]
        slots |= {"cond": s.english(node.index_cond)} if node.index_cond else {}
        s.describe(node, "" if node.index_cond else "whole", slots)
        s.name_operator(node)
    if node.stops_early == LIMIT and (node.plan_rows or 2) > 1:
        s.add("scan.early_more")
    _finish(node, s, narrowed=True)


def source(node: Node, s: Sentence) -> None:
    """Rows from a trigger's tables, or from another server."""
    s.describe(node, "", {"R1": _table(node, s)})
    s.name_operator(node)
    if node.index_cond:
        s.add("showplan.seek", cond=s.english(node.index_cond))
    _finish(node, s, narrowed=False)


def constants(node: Node, s: Sentence) -> None:
    if rows := operation(node).constants:
        s.describe(node, "values", {"values": tsql.values(rows, s)})
    else:
        s.describe(node, "one" if node.plan_rows == 1 else "", {})
    s.name_operator(node)


def function(node: Node, s: Sentence) -> None:
    called = tsql.values([node.function_call or s.phrases["table.functions"]], s)
    s.describe(node, "", {"values": s.names.aliased(node, called, node.function_name)})
    s.name_operator(node)
    if node.inputs:
        s.add("flow.fed", inputs=s.all_inputs(node.inputs))
    _finish(node, s, narrowed=False)


def spool(node: Node, s: Sentence) -> None:
    own = operation(node)
    if node.inputs:
        s.describe(node, own.logical.removesuffix(" Spool").lower(), s.sole_input(node))
    else:
        step = s.ctx.step(own.spool) if own.spool and own.spool in s.ctx.layout.source else ""
        s.describe(node, "reread", {"R1": step or s.phrases["showplan.spool"]})
    s.name_operator(node)
    sides = [test.partition(" = ")[::2] for test in (node.index_cond or "").split(" AND ")]
    if node.index_cond and all(key == value for key, value in sides):
        s.add("showplan.reused", keys=tsql.values([key for key, _ in sides], s))
    elif node.index_cond:
        s.add("showplan.seek", cond=s.english(node.index_cond))


def write(node: Node, s: Sentence) -> None:
    own, phrases = operation(node), s.phrases
    target = _table(node, s)
    if operator_of(node).startswith("index") and node.index_name:
        target = phrases.say("showplan.table_index", index=node.index_name, table=target)
    slots = s.sole_input(node)
    if not node.inputs:  # It finds or makes its own rows.
        found = node.index_cond and phrases.say("showplan.found", cond=s.english(node.index_cond))
        slots = dict.fromkeys(slots, found or phrases["showplan.one_row"])
    s.describe(node, "", slots | {"values": target})
    s.name_operator(node)
    if own.assignments and node.operation == "Update":
        s.add("showplan.setting", values=s.english(own.assignments))
    if indexes := [name for name in own.other_indexes if name]:
        key = "showplan.also_index" if len(indexes) == 1 else "showplan.also_indexes"
        s.add(key, indexes=tsql.values(indexes, s))
    if node.rows == 0 and any(child.rows for child in node.inputs):
        s.outcome = ""  # It wrote its rows without passing them on.


def _table(node: Node, s: Sentence) -> str:
    return s.names.table(node) or s.phrases["showplan.unnamed"]


def _finish(node: Node, s: Sentence, *, narrowed: bool) -> None:
    if node.scan_direction == "Backward":
        s.detail("detail.backward")
    if (threads := operation(node).threads) > 1 and not (s.act.loop or s.act.block.repeated):
        s.details.append(s.phrases.count("showplan.thread", threads))
    if node.filter:
        s.add("scan.filter_more" if narrowed else "scan.filter", cond=s.english(node.filter))
