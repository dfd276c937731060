"""Operators that sort, limit, test or pass on the rows of one input."""

from lantern.engines.sqlserver import tsql
from lantern.engines.sqlserver.combining import computing, note_spill
from lantern.engines.sqlserver.layout import operation
from lantern.narration.sentence import Sentence
from lantern.plan.tree import Node


def sort(node: Node, s: Sentence) -> None:
    own = operation(node)
    s.describe(node, "", s.sole_input(node) | {"keys": tsql.sort_keys(node.sort_key, s)})
    if own.logical == "Distinct Sort":
        s.add("showplan.distinct")
    if own.top:
        s.add("showplan.keeping", values=_first(node, s))
        s.detail("detail.top")
    note_spill(node, s)


def top(node: Node, s: Sentence) -> None:
    own, slots = operation(node), s.sole_input(node)
    if not own.top:
        s.describe(node, "all", slots)
    elif own.offset:
        rows = s.phrases.say("showplan.skip_keep", offset=own.offset, count=own.top)
        s.describe(node, "skip", slots | {"values": rows})
    else:
        s.describe(node, _near(slots, s), slots | {"values": _first(node, s)})
    s.name_operator(node)


def _near(slots: dict[str, str], s: Sentence) -> str:
    """A shorter variant, for an input that the step before has just told."""
    return "near" if slots["R1"] in (s.phrases["input.them"], s.phrases["input.that"]) else ""


def _first(node: Node, s: Sentence) -> str:
    own, say = operation(node), s.phrases.say
    count = tsql.values([own.top or ""], s)
    if own.percent:
        rows = say("showplan.percent", count=count)
    elif count.isdecimal():
        rows = say("limit.first_one" if count == "1" else "limit.first", count=f"{int(count):,}")
    else:
        rows = say("limit.computed", count=count)
    return say("limit.ties", rows=rows) if own.with_ties else rows


def compute(node: Node, s: Sentence) -> None:
    defined = tsql.definitions(operation(node).defined, s)
    slots = s.sole_input(node) | ({"values": defined} if defined else {})
    s.describe(node, "" if defined else "nothing", slots)


def keep(node: Node, s: Sentence) -> None:
    slots = s.sole_input(node) | ({"cond": s.english(node.filter)} if node.filter else {})
    s.describe(node, _near(slots, s) if node.filter else "startup", slots)
    if node.one_time_filter:
        s.add("flow.once", cond=s.english(node.one_time_filter))
    s.name_operator(node)


def check(node: Node, s: Sentence) -> None:
    test = node.filter or node.one_time_filter
    slots = s.sole_input(node) | ({"values": s.english(test)} if test else {})
    s.describe(node, "" if test else "untold", slots)
    s.name_operator(node)


def exchange(node: Node, s: Sentence) -> None:
    own = operation(node)
    variant = own.logical.removesuffix(" Streams").lower()
    variant = "broadcast" if own.partitioning == "Broadcast" else variant
    s.describe(node, variant, s.sole_input(node))
    s.name_operator(node)
    if not s.builtin_wording:
        s.details.append(own.logical.lower())
    if node.group_key:
        s.add("showplan.by", keys=tsql.values(node.group_key, s))
    if node.sort_key:
        s.add("showplan.ordered", keys=tsql.sort_keys(node.sort_key, s))
    if node.filter:
        s.add("scan.filter_more", cond=s.english(node.filter))
    note_spill(node, s)


def keyed(node: Node, s: Sentence) -> None:
    """A Segment or a Bitmap."""
    keys = {"keys": tsql.values(node.group_key, s)} if node.group_key else {}
    s.describe(node, "" if keys else "keyless", s.sole_input(node) | keys)
    s.name_operator(node)


def extension(node: Node, s: Sentence) -> None:
    named = {"values": node.function_name} if node.function_name else {}
    s.describe(node, "" if named else "unnamed", s.sole_input(node) | named)
    s.name_operator(node)


def statement(node: Node, s: Sentence) -> None:
    s.describe(node, "", {"values": operation(node).logical})


def any_operator(node: Node, s: Sentence) -> None:
    """Claims only what any node's fields mean."""
    if len(node.inputs) > 1:
        slots = {"R1": s.all_inputs(node.inputs)}
    else:
        slots = s.sole_input(node) if node.inputs else {}
    if node.relation_name and not slots:
        slots["R1"] = s.names.table(node)
    slots |= {"keys": tsql.values(node.group_key, s)} if node.group_key else {}
    s.describe(node, "", slots)
    s.name_operator(node)
    computing(node, s)
    for test in node.conditions():
        s.add("scan.filter_more", cond=s.english(test))
