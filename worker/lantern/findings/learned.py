"""correlated_columns without ANALYZE, on the word of a table's row model."""

from collections.abc import Iterator

from lantern.findings.case import Case, Suspect, Verdict
from lantern.findings.statistics import correlated, fixed_columns
from lantern.findings.terms import Scope, condition_of
from lantern.models.rows.opinions import Opinion, counted_node
from lantern.narration.second_opinion import contrast
from lantern.plan.tree import Node


def learned_correlations(case: Case) -> Iterator[Verdict]:
    return (_suspect(opinion, case) for opinion in case.telling.opinions if opinion.correlated)


def _suspect(opinion: Opinion, case: Case) -> Suspect | None:
    # The planner reads each partition's own statistics, so the largest comes first.
    scan = max(opinion.scans, key=lambda it: it.plan_rows or 0)
    if (suspect := _remedy(scan, case)) is None:
        return None
    if suspect.code == "correlated_columns":
        names = [case.telling.names.quote(name) for name in opinion.correlated]
        suspect.text = case.say("learned.cause", columns=case.phrases.series(names))
    suspect.node, suspect.relation = counted_node(opinion.scans), case.relation(scan)
    suspect.text = case.say(
        "learned.doubt",
        step=case.step(suspect.node),
        table=case.telling.names.quote(opinion.table[1]),
        contrast=contrast(opinion),
        cause=suspect.text,
    )
    # The plan's costs rest on the doubted estimate, so they cannot say what is at stake.
    suspect.stake = case.stakes.total
    return suspect


def _remedy(scan: Node, case: Case) -> Suspect | None:
    table = case.stored_table(scan)
    if table is None:  # A partition, which the caller may read only through its parent.
        return Suspect("correlated_columns", 0, "")
    if columns := fixed_columns(Scope(scan, table).read(condition_of(scan))):
        return correlated(columns, scan, table, case)
    return Suspect("correlated_columns", 0, "", case.say("learned.ranges"))
