"""The forecast that opens a workload's report, and the ranking of its findings that closes it."""

from collections.abc import Iterable, Iterator, Sequence

from msgspec import Struct

from lantern.english.catalogue import PHRASES
from lantern.english.quantities import duration, in_words, share
from lantern.narration.learned import likely, roughly
from lantern.render.intro import Intro, intro
from lantern.render.markdown import code_block, escaped
from lantern.render.wrapping import visible, wrap
from lantern.report import ReportedFinding
from lantern.workload.forecast import Forecast, Job, weigh

_MOST_NAMED = 5
_LONG = 0.05  # Of the total.
_QUOTED_CHARACTERS = 60


class Occurrence(Struct):
    job: Job
    finding: ReportedFinding
    impact: float


class Problem(Struct):
    occurrences: list[Occurrence]  # The greatest impact first.

    @property
    def impact(self) -> float:
        return sum(it.impact for it in self.occurrences)

    @property
    def worst(self) -> Occurrence:
        return self.occurrences[0]

    @property
    def jobs(self) -> list[Job]:
        return list(dict.fromkeys(it.job for it in self.occurrences))


def rank(occurrences: Iterable[Occurrence]) -> list[Problem]:
    problems: dict[object, Problem] = {}
    for it in sorted(occurrences, key=lambda occurrence: -occurrence.impact):
        problems.setdefault(_remedy(it.finding), Problem([])).occurrences.append(it)
    return sorted(problems.values(), key=lambda problem: -problem.impact)


def _remedy(finding: ReportedFinding) -> object:
    """A rewrite is the same only if it is the same word for word."""
    return finding.code, finding.relation, finding.fix or (finding.advice, finding.rewrite)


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
    title = PHRASES.say("workload.title", number=job.number, count=count, line=job.statement.line)
    if len(job.plans) > 1:
        title = PHRASES.say("workload.plan", title=title, number=place + 1, count=len(job.plans))
    about = ""
    if with_prediction and job.basis and job.measured is not None and not place:
        about = PHRASES.say("workload.took", likely=_likely(job))
    if job.cut_short:
        about = PHRASES["workload.cut_short"]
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
    job, finding = problem.worst.job, problem.worst.finding
    part, time = in_words(share(problem.impact, total)), in_words(duration(problem.impact))
    basis = "cut_short" if any(it.cut_short for it in problem.jobs) else basis
    text = PHRASES.say(
        "workload.ranking.several" if len(problem.jobs) > 1 else "workload.ranking.one",
        numbers=PHRASES.series([str(n) for n in sorted(it.number for it in problem.jobs)]),
        impact=PHRASES.say(f"workload.ranking.{basis}", share=part, time=time),
        number=job.number,
        line=job.statement.line,
        text=finding.text,
    )
    return Item(text, finding.fix, finding.remedy())


def _ranked(problem: Problem, total: float) -> dict[str, object]:
    finding = problem.worst.finding
    return {
        "Code": finding.code,
        "Relation": finding.relation,
        "Statements": [job.number for job in problem.jobs],
        "Share": round(problem.impact / total, 4) if total else 0,
        "Text": f"{finding.text} {finding.remedy()}".strip(),
        "Fix": finding.fix,
    }


def _statements(count: int) -> str:
    return PHRASES.count("workload.statement", count)


def as_text(section: Section, width: int) -> str:
    lines = [section.title, *wrap(section.text, width)]
    for number, item in enumerate(section.items, 1):
        margin = " " * len(mark := f"{number}. ")
        lines += [""] * bool(item.fix or item.advice) + wrap(item.text, width, mark, margin)
        lines += [f"{margin}  {visible(statement)};" for statement in item.fix]
        lines += wrap(item.advice, width, margin, margin) if item.advice else []
    return "\n".join(lines)


def as_markdown(section: Section) -> str:
    blocks = [f"## {section.title}", escaped(section.text)]
    for number, item in enumerate(section.items, 1):
        blocks.append(f"**{number}.** {escaped(item.text)}")
        blocks += [code_block([f"{statement};" for statement in item.fix])] if item.fix else []
        blocks += [escaped(item.advice)] if item.advice else []
    return "\n\n".join(blocks)
