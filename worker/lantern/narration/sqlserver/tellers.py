"""The function that tells each of SQL Server's operators, by its name in the store."""

from collections.abc import Callable

from lantern.narration.sentence import Sentence
from lantern.narration.sqlserver import combining, streams, tables
from lantern.plan.operators import operator_of
from lantern.plan.tree import Node

_TELLERS: dict[str, Callable[[Node, Sentence], None]] = {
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
}


def tell(node: Node, s: Sentence) -> None:
    fallback = tables.write if node.operation else streams.any_operator
    _TELLERS.get(operator_of(node), fallback)(node, s)
