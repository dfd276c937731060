"""A scan that read far more rows than it kept, on its way to becoming a finding."""

from msgspec import Struct

from lantern.findings.case import Case, Suspect
from lantern.findings.indexes import Indexer
from lantern.findings.stakes import runs
from lantern.plan.tree import Node

FEW = 0.025  # Beyond this share of a table's rows, an index visits most of its pages anyway.


class Waste(Struct):
    """A scan that read far more than was needed."""

    indexer: Indexer
    stake: float
    text: str
    explains: list[Node]

    def suspect(self, code: str, cause: str, advice: str, fix: tuple[str, ...] = ()) -> Suspect:
        scan, case = self.indexer.scan, self.indexer.case
        suspect = Suspect(code, self.stake, f"{self.text} {cause}", advice, fix)
        suspect.relation, suspect.node, suspect.explains = case.relation(scan), scan, self.explains
        return suspect


def discards(scan: Node, case: Case, many: float, each_run: float, few: float) -> bool:
    """Did the scan's filter throw away `many` rows, keeping at most the share `few`?"""
    if (scan.rows or 0) * (1 - few) > few * scan.removed:
        return False
    least = max(case.stakes.many(many, case.stakes.own(scan)), each_run * runs(scan))
    return scan.removed >= least


def examined_to_keep(scan: Node, case: Case, key: str, **values: object) -> str:
    kept = case.say("keep.some", count=scan.rows or 0.0)
    if not scan.rows:
        kept = case.say("keep.hardly_any" if scan.rounded else "keep.none")
    count = case.count((scan.rows or 0) + scan.removed, scan)
    return case.say(key, step=case.step(scan), examined=count, kept=kept, **values)
