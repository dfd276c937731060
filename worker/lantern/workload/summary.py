"""The forecast that opens a workload's report, and the ranking of its findings that closes it."""

from collections.abc import Iterable, Iterator, Sequence

from msgspec import Struct
from msgspec.structs import replace

from lantern.english.catalogue import PHRASES
from lantern.english.quantities import cost, duration, in_words, rough_size, share
from lantern.narration.learned import likely, roughly
from lantern.narration.parameters import values_told
from lantern.render.intro import Intro, intro
from lantern.render.sections import Item, Section
from lantern.report import ReportedFinding
from lantern.tuning.wording import statements_for
from lantern.workload.forecast import Forecast, Job, weigh
from lantern.workload.indexes import SharedIndex, is_weighed

_MOST_NAMED = 5
_LONG = 0.05  # Of the total.
_QUOTED_CHARACTERS = 60


class Occurrence(Struct):
    job: Job
    finding: ReportedFinding
    impact: float


class Problem(Struct):
    """The findings that have one remedy."""

    impacts: dict[Job, float]  # The greatest first.
    finding: ReportedFinding  # Of the first of the jobs.

    @property
    def impact(self) -> float:
        return sum(self.impacts.values())


def rank(occurrences: Iterable[Occurrence], indexes: Iterable[SharedIndex]) -> list[Problem]:
    occurrences = sorted(occurrences, key=lambda occurrence: -occurrence.impact)
    problems: dict[object, Problem] = {}
    for it in occurrences:
        if not is_weighed(it.finding):
            problem = problems.setdefault(_remedy(it.finding), Problem({}, it.finding))
            problem.impacts[it.job] = problem.impacts.get(it.job, 0) + it.impact
    chosen = [_shared(it, occurrences) for it in indexes]
    fixes = {it.finding.fix for it in chosen}
    others = (it for it in problems.values() if it.finding.fix not in fixes)
    return sorted([*chosen, *others], key=lambda problem: -problem.impact)


def _shared(shared: SharedIndex, occurrences: Sequence[Occurrence]) -> Problem:
    """With what was seen in the statement that gains the most, if that has a finding."""
    index, (before, after) = shared.advised, shared.advised.helps[0].costs
    relation, first = ".".join(filter(None, index.candidate.table)), next(iter(shared.impacts))
    own = (it.finding for it in occurrences if it.job is first and it.finding.relation == relation)
    seen = next(filter(is_weighed, own), ReportedFinding("missing_index", "", relation=relation))
    advice = PHRASES.say(
        "workload.ranking.index_advice" if after < before else "workload.ranking.index_ends_bet",
        number=first.number,
        before=cost(before),
        after=cost(after),
        size=rough_size(index.candidate.size),
    )
    text = seen.text or PHRASES.say("workload.ranking.index", table=index.candidate.index.subject)
    finding = replace(seen, text=text, advice=advice, fix=tuple(statements_for(index)))
    return Problem(shared.impacts, finding)


def _remedy(finding: ReportedFinding) -> object:
    """A rewrite is the same only if it is the same word for word."""
    return finding.code, finding.relation, finding.fix or (finding.advice, finding.rewrite)


class Tally(Struct):
    """How a workload went."""

    jobs: Sequence[Job]
    skipped: int
    failed_lines: Sequence[int]
    connections: int
    elapsed: float | None  # Milliseconds; None if nothing was to be run.

    @property
    def told(self) -> list[Job]:
        planned = [job for job in self.jobs if job.plans and not job.error]
        return [job for job in planned if self.elapsed is None or job.measured is not None]

    @property
    def left(self) -> int:
        """How many were still to run when the user interrupted."""
        return sum(bool(job.plans) and not job.error for job in self.jobs) - len(self.told)

    def weights(self) -> dict[Job, float]:
        if self.elapsed is None:
            return weigh(self.told)
        cut_short = {job: job.cut_short for job in self.jobs if job.cut_short}
        return {job: job.measured or 0.0 for job in self.told} | cut_short


def opening(job: Job, count: int, place: int, with_prediction: bool) -> Intro:
    """What goes above the narration of one of a job's plans."""
    title = PHRASES.say("workload.title", number=job.number, count=count, line=job.statement.line)
    if len(job.plans) > 1:
        title = PHRASES.say("workload.plan", title=title, number=place + 1, count=len(job.plans))
    about = ""
    if with_prediction and job.basis and job.measured is not None and not place:
        about = PHRASES.say("workload.took", likely=_likely(job))
    if job.cut_short:
        about = PHRASES["workload.cut_short"]
    about = f"{values_told(job.statement.drawn, job.statement.parameters, False)} {about}".strip()
    return Intro(title, about, intro(job.plans[place], 1, 1).query)


def forecast_section(
    jobs: Sequence[Job], forecast: Forecast, connections: int, analyze: bool
) -> Section:
    """A statement that cannot be planned is counted only if nothing is to be run."""
    failed = [job for job in jobs if job.error]
    counted = [job for job in jobs if not (analyze and job.error)]
    times = {job: job.predicted for job in counted if job.predicted is not None}
    weights = times or forecast.weights
    total = sum(weights.values())
    longest = sorted(weights, key=lambda job: -weights[job])[:_MOST_NAMED]
    longest = longest[:1] + [
        job for job in longest[1:] if weights[job] >= _LONG * total or job.is_open_ended
    ]

    finish = forecast.finish if analyze and connections > 1 else None
    told = list(_expectation(counted, total, finish, connections)) if times else []
    told = told or [PHRASES["workload.forecast.no_model"]]
    if analyze and failed:
        told.append(PHRASES.say("workload.forecast.failed", statements=_statements(len(failed))))
    if longest:
        told.append(PHRASES["workload.forecast.longest" if times else "workload.forecast.dearest"])
    items = [Item(_named(job, share(weights[job], total))) for job in longest]
    data = {
        "Total Time": total if times else None,
        "Finishing Time": forecast.finish,
        "Longest": [job.number for job in longest],
        "Statements": [_expected(job) for job in jobs],
    }
    return Section(PHRASES["workload.forecast.title"], " ".join(told), items, {"Forecast": data})


def ranking_section(tally: Tally, problems: Sequence[Problem] | None) -> Section:
    """`problems` is None if no advice was asked for."""
    weights = tally.weights()
    total = sum(weights.values())
    told = list(_outcome(tally))
    if problems is not None and weights:
        told.append(PHRASES["workload.ranking.found" if problems else "workload.ranking.nothing"])
    predicted = any(job.predicted is not None for job in tally.told)
    basis = "measured" if tally.elapsed is not None else "predicted" if predicted else "cost"
    data = {
        "Told": len(tally.told),
        "Failed Lines": sorted(tally.failed_lines),
        "Skipped": tally.skipped,
        "Elapsed Time": tally.elapsed,
        "Findings": [_ranked(problem, total) for problem in problems or ()],
    }
    items = [_item(problem, total, basis) for problem in problems or ()]
    return Section(PHRASES["workload.ranking.title"], " ".join(told), items, {"Workload": data})


def _expectation(
    jobs: Sequence[Job], total: float, finish: float | None, connections: int
) -> Iterator[str]:
    bases = [job.basis for job in jobs]
    yield PHRASES.say(
        "workload.forecast.total" if finish is None else "workload.forecast.spread",
        statements=_statements(len(jobs) - bases.count(None)),
        total=roughly(total),
        finish=roughly(finish or 0),
        connections=PHRASES.count("workload.connection", connections),
    )
    if any(job.is_open_ended for job in jobs):
        yield PHRASES["workload.forecast.open"]
    if rough := bases.count("cost") + bases.count("text"):
        yield PHRASES.say("workload.forecast.rough", statements=_statements(rough))
    if unknown := bases.count(None):
        yield PHRASES.say("workload.forecast.unknown", statements=_statements(unknown))


def _named(job: Job, part: str) -> str:
    text = " ".join(job.statement.text[: 10 * _QUOTED_CHARACTERS].split())
    return PHRASES.say(
        "workload.forecast.item",
        number=job.number,
        line=job.statement.line,
        likely=_likely(job)
        if job.basis
        else PHRASES.say("workload.forecast.share", share=in_words(part)),
        text=text if len(text) <= _QUOTED_CHARACTERS else f"{text[:_QUOTED_CHARACTERS]}...",
    )


def _likely(job: Job) -> str:
    if job.prediction:
        return likely(job.prediction)
    return PHRASES.say(f"workload.forecast.{job.basis}", time=roughly(job.predicted or 0.0))


def _expected(job: Job) -> dict[str, object]:
    place = {"Statement": job.number, "Line": job.statement.line}
    return {**place, "Predicted Time": job.predicted, "Basis": job.basis}


def _outcome(tally: Tally) -> Iterator[str]:
    yield PHRASES.say(
        "workload.ranking.planned" if tally.elapsed is None else "workload.ranking.ran",
        statements=_statements(len(tally.told)),
        elapsed=in_words(duration(tally.elapsed or 0)),
        connections=PHRASES.count("workload.connection", tally.connections),
        total=in_words(duration(sum(job.measured or 0.0 for job in tally.told))),
    )
    if failed := list(map(str, sorted(tally.failed_lines))):
        key = "workload.ranking.lines" if len(failed) > 1 else "workload.ranking.line"
        lines = PHRASES.say(key, lines=PHRASES.series(failed))
        yield PHRASES.say(
            "workload.ranking.failed", statements=_statements(len(failed)), lines=lines
        )
    if tally.skipped:
        yield PHRASES.say("workload.ranking.skipped", statements=_statements(tally.skipped))
    if tally.left:
        yield PHRASES.say("workload.ranking.stopped", statements=_statements(tally.left))


def _item(problem: Problem, total: float, basis: str) -> Item:
    job, finding = next(iter(problem.impacts)), problem.finding
    part, time = in_words(share(problem.impact, total)), in_words(duration(problem.impact))
    basis = "cut_short" if any(it.cut_short for it in problem.impacts) else basis
    text = PHRASES.say(
        "workload.ranking.several" if len(problem.impacts) > 1 else "workload.ranking.one",
        numbers=PHRASES.series([str(n) for n in sorted(it.number for it in problem.impacts)]),
        impact=PHRASES.say(f"workload.ranking.{basis}", share=part, time=time),
        number=job.number,
        line=job.statement.line,
        text=finding.text,
    )
    return Item(text, finding.fix, finding.remedy())


def _ranked(problem: Problem, total: float) -> dict[str, object]:
    finding = problem.finding
    return {
        "Code": finding.code,
        "Relation": finding.relation,
        "Statements": [job.number for job in problem.impacts],
        "Share": round(problem.impact / total, 4) if total else 0,
        "Text": f"{finding.text} {finding.remedy()}".strip(),
        "Fix": finding.fix,
    }


def _statements(count: int) -> str:
    return PHRASES.count("workload.statement", count)
