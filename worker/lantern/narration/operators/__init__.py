"""A function for each operator, which says what one of its nodes does."""

from collections.abc import Callable

from lantern.narration.operators import flow, grouping, joins, ordering, scans, writes
from lantern.narration.sentence import Sentence
from lantern.plan.tree import Node

Teller = Callable[[Node, Sentence], None]

# By source, then by the operator's name in the store. `flow.any_operator` tells the rest.
TELLERS: dict[str, dict[str, Teller]] = {
    "pg": {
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
        "lockrows": writes.lock,
        "insert": writes.modify,
        "update": writes.modify,
        "delete": writes.modify,
        "merge": writes.modify,
    },
}
