"""Puts conditions that were worked out from the plan in their place in the user's statement."""

from itertools import product

from lantern.advice.context import CheckContext
from lantern.advice.deparse import deparse, tests_of
from lantern.advice.finding import COLUMN, NewConditions, Rewrite
from lantern.advice.predicates import condition_of
from lantern.advice.rewrites.statement import query_of
from lantern.advice.rewrites.text import flat, instead
from lantern.advice.traversal import main_scan
from lantern.database.planner import Planned
from lantern.database.tokens import conjuncts
from lantern.plan.partitions import named_table


def in_statement(new: NewConditions, ctx: CheckContext) -> Rewrite | NewConditions:
    """Finds the user's own conditions by planning each alone, and seeing what it becomes."""
    if (query := query_of(ctx)) is None:
        return new
    wanted = dict(zip(map(deparse, new.replaced), new.conditions, strict=True))
    for select in query.selects:
        tests = [
            *select.conditions,
            *(
                it
                for item in select.sources
                if item.on and not item.merges
                for it in conjuncts(item.on)
            ),
        ]
        edits, left = [], set(wanted)
        for item, test in product(select.sources, tests):
            if (
                not item.table
                or item.table.name != named_table(new.scan)[1]
                or select.mentions(test) != {item}
            ):
                continue
            if not any(item.column(it) == new.column for it in flat(test)):
                continue
            probe = ctx.planner.plan(
                statement=f"SELECT FROM {query.spelled(item.item)} WHERE {query.spelled(test)}"
            )
            scan = main_scan(probe.plan.root) if isinstance(probe, Planned) else None
            became = tests_of(condition_of(scan)) if scan else frozenset()
            if became and became <= wanted.keys():
                column = (
                    f"{item.alias.text}.{new.column}"
                    if len(select.sources) > 1 or any(it.text == "." for it in flat(test))
                    else new.column
                )
                parts = (part for old, part in wanted.items() if old in became)
                edits.append(instead(test, " AND ".join(parts).replace(COLUMN, column)))
                left -= became
        if not left:
            return Rewrite(query.edited(edits), new.reason)
    return new
