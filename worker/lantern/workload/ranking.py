"""The findings of a whole workload: each remedy once, the one with the most at stake first."""

from collections.abc import Iterable

from msgspec import Struct

from lantern.report import Finding
from lantern.workload.forecast import Job


class Sighting(Struct):
    job: Job
    finding: Finding
    stake: float


class Problem(Struct):
    sightings: list[Sighting]  # The greatest stake first.

    @property
    def stake(self) -> float:
        return sum(it.stake for it in self.sightings)

    @property
    def worst(self) -> Sighting:
        return self.sightings[0]

    @property
    def jobs(self) -> list[Job]:
        return list(dict.fromkeys(it.job for it in self.sightings))


def rank(sightings: Iterable[Sighting]) -> list[Problem]:
    problems: dict[object, Problem] = {}
    for it in sorted(sightings, key=lambda sighting: -sighting.stake):
        problems.setdefault(_remedy(it.finding), Problem([])).sightings.append(it)
    return sorted(problems.values(), key=lambda problem: -problem.stake)


def _remedy(finding: Finding) -> object:
    """A rewrite is the same only if it is the same word for word."""
    return finding.code, finding.relation, finding.fix or (finding.advice, finding.rewrite)
