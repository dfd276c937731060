"""SQL Server: a handler for each operator, and the warnings that its plans carry."""

from lantern.advice.diagnosis import Checklist
from lantern.engines import Engine
from lantern.engines.sqlserver import combining, layout, streams, tables, warnings
from lantern.engines.sqlserver.layout import ShowplanLayout, operation
from lantern.engines.sqlserver.tsql import TsqlConditions
from lantern.narration.sentence import Sentence
from lantern.plan.operators import operator_of
from lantern.plan.tree import Node


def _any_operator(node: Node, s: Sentence) -> None:
    (tables.write if node.operation else streams.any_operator)(node, s)


def _operator_shown(node: Node) -> str:
    is_lookup = operation(node).lookup and node.node_type != "RID Lookup"
    return "keylookup" if is_lookup else operator_of(node)


def _label(node: Node) -> str:
    logical = operation(node).logical
    return node.node_type if logical in node.node_type else f"{node.node_type} ({logical})"


ENGINE = Engine(
    handlers={
        "tablescan": tables.scan,
        "clusteredindexscan": tables.scan,
        "indexscan": tables.scan,
        "columnstoreindexscan": tables.scan,
        "clusteredindexseek": tables.seek,
        "indexseek": tables.seek,
        "keylookup": tables.seek,
        "ridlookup": tables.seek,
        "insertedscan": tables.source,
        "deletedscan": tables.source,
        "remotequery": tables.source,
        "remotescan": tables.source,
        "remoteindexscan": tables.source,
        "remoteindexseek": tables.source,
        "constantscan": tables.constants,
        "table-valuedfunction": tables.function,
        "tablespool": tables.spool,
        "indexspool": tables.spool,
        "nestedloops": combining.nested_loops,
        "hashmatch": combining.hash_match,
        "mergejoin": combining.merge_join,
        "adaptivejoin": combining.adaptive_join,
        "streamaggregate": combining.aggregate,
        "concatenation": combining.several,
        "sequence": combining.several,
        "switch": combining.several,
        "sort": streams.sort,
        "top": streams.top,
        "computescalar": streams.compute,
        "filter": streams.keep,
        "assert": streams.check,
        "parallelism": streams.exchange,
        "segment": streams.keyed,
        "bitmap": streams.keyed,
        "udx": streams.extension,
        "statement": streams.statement,
    },
    any_operator=_any_operator,
    layout=ShowplanLayout,
    conditions=TsqlConditions,
    join_title=combining.join_title,
    quote=str,
    mark_early_stops=layout.mark_early_stops,
    checks=Checklist([warnings]),
    vouches=False,
    label=_label,
    implied=("Compute Scalar",),
    operator_shown=_operator_shown,
    has_spilled=combining.used_tempdb,
)
