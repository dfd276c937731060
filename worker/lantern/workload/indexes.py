"""A workload's new indexes are chosen as a set, in place of each statement's own."""

from collections import defaultdict
from collections.abc import Mapping

from msgspec import Struct
from msgspec.structs import replace

from lantern.database.catalog import Catalog
from lantern.database.client import Client
from lantern.database.script import Statement
from lantern.report import ReportedFinding
from lantern.tuning.advisor import NewIndex, new_indexes
from lantern.tuning.selection import choose
from lantern.tuning.traffic import Entry, Traffic
from lantern.tuning.what_if import Progress, WhatIf
from lantern.workload.forecast import Job

_CHEAPER = 0.8


class SharedIndex(Struct):
    advised: NewIndex
    impacts: dict[Job, float]  # In the unit of the jobs' weights. The greatest first.


def shared_indexes(
    weights: Mapping[Job, float], is_timed: bool, client: Client, show: Progress
) -> list[SharedIndex]:
    traffic, jobs = Traffic("file"), defaultdict[Entry | None, list[Job]](list)
    for job, weight in weights.items():
        jobs[traffic.add(_as_given(job.statement), 1, weight if is_timed else None)].append(job)
    what_if = WhatIf(client, Catalog(client.ask))
    choice = choose(what_if.planned(traffic.entries.values(), show), what_if, None, show)
    return [
        SharedIndex(
            index,
            {
                job: weights[job] * it.saving / it.query.time
                for it in index.helps
                for job in jobs[it.query.entry]
            },
        )
        for index in new_indexes(choice, what_if)
    ]


def _as_given(statement: Statement) -> Statement:
    """Without the values that were drawn for it, since rare ones are to be tried too."""
    given = {n: it for n, it in statement.parameters.items() if n not in statement.drawn}
    return replace(statement, parameters=given, drawn=())


def is_weighed(finding: ReportedFinding) -> bool:
    """Is it only an index that pays by its cost? The choice of the set has ruled on those."""
    is_index = any(it.startswith("CREATE INDEX") for it in finding.fix) and not finding.rewrite
    return is_index and finding.costs is not None and finding.costs[1] < _CHEAPER * finding.costs[0]
