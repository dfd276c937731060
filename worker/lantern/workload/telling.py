"""The forecast that opens a workload's report and the ranking that closes it, in words."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from msgspec import Struct

from lantern import prediction
from lantern.phrasebook import load_phrases
from lantern.quantities import duration, in_words, share
from lantern.render.intro import Intro, intro
from lantern.workload.forecast import Forecast, Job, weigh
from lantern.workload.ranking import Problem

PHRASES = load_phrases(Path(__file__).with_name("phrases.yaml"))

_MOST_NAMED = 5
_LONG = 0.05  # Of the total.
_QUOTED_CHARACTERS = 60


class Item(Struct):
    text: str
    fix: Sequence[str] = ()
    advice: str = ""


class Section(Struct):
    title: str
    text: str
    items: list[Item]
    data: dict[str, object]  # The same, for JSON.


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
    title = PHRASES.say("title", number=job.number, count=count, line=job.statement.line)
    if len(job.plans) > 1:
        title = PHRASES.say("plan", title=title, number=place + 1, count=len(job.plans))
    about = ""
    if with_prediction and job.basis and job.measured is not None and not place:
        about = PHRASES.say("took", likely=_likely(job))
    if job.cut_short:
        about = PHRASES["cut_short"]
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
    told = told or [PHRASES["forecast.no_model"]]
    if analyze and failed:
        told.append(PHRASES.say("forecast.failed", statements=_statements(len(failed))))
    if longest:
        told.append(PHRASES["forecast.longest" if times else "forecast.dearest"])
    items = [Item(_named(job, share(weights[job], total))) for job in longest]
    data = {
        "Total Time": total if times else None,
        "Finishing Time": forecast.finish,
        "Longest": [job.number for job in longest],
        "Statements": [_expected(job) for job in jobs],
    }
    return Section(PHRASES["forecast.title"], " ".join(told), items, {"Forecast": data})


def ranking_section(tally: Tally, problems: Sequence[Problem] | None) -> Section:
    """`problems` is None if no advice was asked for."""
    weights = tally.weights()
    total = sum(weights.values())
    told = list(_outcome(tally))
    if problems is not None and weights:
        told.append(PHRASES["ranking.found" if problems else "ranking.nothing"])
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
    return Section(PHRASES["ranking.title"], " ".join(told), items, {"Workload": data})


def _expectation(
    jobs: Sequence[Job], total: float, finish: float | None, connections: int
) -> Iterator[str]:
    bases = [job.basis for job in jobs]
    yield PHRASES.say(
        "forecast.total" if finish is None else "forecast.spread",
        statements=_statements(len(jobs) - bases.count(None)),
        total=prediction.roughly(total),
        finish=prediction.roughly(finish or 0),
        connections=PHRASES.count("connection", connections),
    )
    if any(job.is_open_ended for job in jobs):
        yield PHRASES["forecast.open"]
    if rough := bases.count("cost") + bases.count("text"):
        yield PHRASES.say("forecast.rough", statements=_statements(rough))
    if unknown := bases.count(None):
        yield PHRASES.say("forecast.unknown", statements=_statements(unknown))


def _named(job: Job, part: str) -> str:
    text = " ".join(job.statement.text[: 10 * _QUOTED_CHARACTERS].split())
    return PHRASES.say(
        "forecast.item",
        number=job.number,
        line=job.statement.line,
        likely=_likely(job) if job.basis else PHRASES.say("forecast.share", share=in_words(part)),
        text=text if len(text) <= _QUOTED_CHARACTERS else f"{text[:_QUOTED_CHARACTERS]}...",
    )


def _likely(job: Job) -> str:
    if job.prediction:
        return prediction.likely(job.prediction)
    return PHRASES.say(f"forecast.{job.basis}", time=prediction.roughly(job.predicted or 0.0))


def _expected(job: Job) -> dict[str, object]:
    place = {"Statement": job.number, "Line": job.statement.line}
    return {**place, "Predicted Time": job.predicted, "Basis": job.basis}


def _outcome(tally: Tally) -> Iterator[str]:
    yield PHRASES.say(
        "ranking.planned" if tally.elapsed is None else "ranking.ran",
        statements=_statements(len(tally.told)),
        elapsed=in_words(duration(tally.elapsed or 0)),
        connections=PHRASES.count("connection", tally.connections),
        total=in_words(duration(sum(job.measured or 0.0 for job in tally.told))),
    )
    if failed := list(map(str, sorted(tally.failed_lines))):
        key = "ranking.lines" if len(failed) > 1 else "ranking.line"
        lines = PHRASES.say(key, lines=PHRASES.series(failed))
        yield PHRASES.say("ranking.failed", statements=_statements(len(failed)), lines=lines)
    if tally.skipped:
        yield PHRASES.say("ranking.skipped", statements=_statements(tally.skipped))
    if tally.left:
        yield PHRASES.say("ranking.stopped", statements=_statements(tally.left))


def _item(problem: Problem, total: float, basis: str) -> Item:
    job, finding = problem.worst.job, problem.worst.finding
    part, time = in_words(share(problem.stake, total)), in_words(duration(problem.stake))
    basis = "cut_short" if any(it.cut_short for it in problem.jobs) else basis
    text = PHRASES.say(
        "ranking.several" if len(problem.jobs) > 1 else "ranking.one",
        numbers=PHRASES.series([str(n) for n in sorted(it.number for it in problem.jobs)]),
        stake=PHRASES.say(f"ranking.{basis}", share=part, time=time),
        number=job.number,
        line=job.statement.line,
        text=finding.text,
    )
    return Item(text, finding.fix, f"{finding.advice} {finding.rewrite}".strip())


def _ranked(problem: Problem, total: float) -> dict[str, object]:
    finding = problem.worst.finding
    return {
        "Code": finding.code,
        "Relation": finding.relation,
        "Statements": [job.number for job in problem.jobs],
        "Share": round(problem.stake / total, 4) if total else 0,
        "Text": " ".join(filter(None, (finding.text, finding.advice, finding.rewrite))),
        "Fix": finding.fix,
    }


def _statements(count: int) -> str:
    return PHRASES.count("statement", count)
