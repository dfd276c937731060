"""`lantern workload`: a whole file of statements, predicted, run side by side and told."""

from collections.abc import Iterator
from contextlib import closing, suppress
from dataclasses import dataclass, field
from itertools import chain
from time import monotonic

import click
from msgspec.structs import replace

from lantern import pipeline
from lantern.advice.parameters import bind
from lantern.cli import scripts
from lantern.cli.connection import Server, connection_options
from lantern.cli.files import encoding_option, naming, shown_name, text_of
from lantern.cli.printing import FOUND, Printer, alternatives_option, echo_json, report_options
from lantern.cli.terminal import progress_bar, show_warning
from lantern.database.catalog import Catalog
from lantern.database.client import Client
from lantern.database.irreversible import with_hazards
from lantern.database.script import Statement
from lantern.database.statements import explain_options, with_settings
from lantern.errors import LanternError, as_error
from lantern.extras import Extras
from lantern.readers import limits
from lantern.render.sections import Section, as_markdown, as_text
from lantern.report import Options
from lantern.workload import baseline, forecast, summary
from lantern.workload.forecast import Forecast, Job
from lantern.workload.indexes import is_weighed, shared_indexes
from lantern.workload.running import Pool, explain_all
from lantern.workload.summary import Occurrence, rank

INTERRUPTED = 130


@click.command(short_help="Tell a file of statements, and rank what is wrong.")
@click.argument("file")
@click.option(
    "-j",
    "--jobs",
    "size",
    type=click.IntRange(1),
    default=1,
    metavar="N",
    help="Use N connections.",
)
@click.option("-a", "--analyze", is_flag=True, help="Run the statements, and roll writes back.")
@click.option("--save", metavar="FILE", help="Record the plans' shapes in FILE.")
@click.option(
    "--baseline", "saved", metavar="FILE", help="Exit with 3 if a plan is worse than in FILE."
)
@scripts.assume_rows_option
@scripts.parameter_option
@scripts.timeout_option(None)
@scripts.irreversible_option
@alternatives_option
@report_options
@encoding_option
@connection_options
def workload(
    file: str,
    size: int,
    analyze: bool,
    save: str | None,
    saved: str | None,
    assume_rows: int | None,
    parameters: dict[int, str],
    timeout: float | None,
    allow_irreversible: bool,
    encoding: str | None,
    server: Server,
    options: Options,
    printer: Printer,
) -> None:
    """Tell every statement in FILE, and rank what is wrong with them all.

    First says how long they are likely to take, if `lantern learn runtime` has trained a model.
    Each statement has a transaction of its own that is rolled back, so none sees another's writes.
    With "-", reads standard input.
    """
    scripts.refuse_running_assumed(analyze, assume_rows)
    statements = [replace(it, parameters=parameters) for it in _read(file, encoding)]
    recorded = _read_baseline(saved, assume_rows) if saved else None
    with server.connect() as database:
        if analyze and not allow_irreversible:
            statements = with_hazards(database, statements)
        client = Client(database, show_warning, timeout)
        printer.store = client.store()
        told = _Workload(file, client, Extras(client), options, printer, timeout)
        jobs = told.jobs_of(statements, assume_rows)
        with closing(Pool(database, max(1, min(size, len(jobs))))) as pool:
            expected = told.foresee(jobs, pool, analyze)
            elapsed = told.run(expected, pool) if analyze else None
        told.report(jobs, len(pool), elapsed)
    if recorded:
        told.compare(jobs, recorded)
    if save:
        _save(save, jobs, assume_rows)


def _read_baseline(path: str, assumed_rows: int | None) -> baseline.Baseline:
    with naming(path), text_of(path, None) as stream:
        return baseline.read(stream.read(limits.MAX_CHARACTERS + 1), assumed_rows)


def _save(path: str, jobs: list[Job], assumed_rows: int | None) -> None:
    """A statement that was left out would never be checked again."""
    with naming(path):
        if any(it.error and not it.plans for it in jobs):
            raise LanternError("the baseline was not saved, because a statement has no plan")
        text = baseline.record(jobs, assumed_rows)
        with click.open_file(path, "wb", atomic=True) as file:
            file.write(text.encode())


def _read(file: str, encoding: str | None) -> list[Statement]:
    with naming(file), text_of(file, encoding) as stream:
        if scripts.is_log(head := stream.read(scripts.HEAD)):
            hint = "`lantern narrate` tells the plans in a log."
            raise LanternError("this is a server log, not a file of statements", hint=hint)
        return scripts.read_script(head, stream)


@dataclass
class _Workload:
    file: str
    database: Client
    extras: Extras
    options: Options
    printer: Printer
    timeout: float | None
    skipped: int = 0
    bad_settings: dict[Statement, LanternError] = field(default_factory=dict)
    failed_lines: list[int] = field(default_factory=list)

    def jobs_of(self, statements: list[Statement], assumed_rows: int | None) -> list[Job]:
        jobs: list[Job] = []
        settled = with_settings(self.database.connection, statements, self.bad_settings.__setitem__)
        catalog = Catalog(self.database.ask)
        for statement in scripts.assuming(self.database, settled, assumed_rows):
            if not statement.has_plan:
                self._skip(statement)
                continue
            jobs.append(job := Job(len(jobs) + 1, statement))
            try:
                job.statement = bind(statement, self.database.trials, catalog).statements(
                    statement
                )[0]
            except LanternError as error:
                job.error = error
        return jobs

    def foresee(self, jobs: list[Job], pool: Pool, analyze: bool) -> Forecast:
        planned = explain_all(
            pool, [[job] for job in jobs if not job.error], "VERBOSE", self.timeout
        )
        with progress_bar() as show:
            for done, job in enumerate(chain([it for it in jobs if it.error], planned), 1):
                forecast.predict(job, self.extras)
                show("Planning", done, len(jobs))
        expected = forecast.arrange([job for job in jobs if job.plans], len(pool))
        if jobs and self.options.costs:
            self._print(summary.forecast_section(jobs, expected, len(pool), analyze))
        return expected

    def run(self, expected: Forecast, pool: Pool) -> float:
        """The milliseconds that it took. After Ctrl-C, what has finished is still told."""
        asked = explain_options(True, self.options.timing)
        start, done, whole = monotonic(), 0.0, sum(expected.weights.values())
        ran = explain_all(pool, expected.batches, asked, self.timeout)
        with progress_bar() as show, suppress(KeyboardInterrupt), closing(ran):
            show(f"Running: 0 of {len(expected.weights):,}", 0, whole)
            for count, job in enumerate(ran, 1):
                done += expected.weights[job]
                show(f"Running: {count:,} of {len(expected.weights):,}", done, whole)
        return 1000 * (monotonic() - start)

    def report(self, jobs: list[Job], connections: int, elapsed: float | None) -> None:
        for statement, error in self.bad_settings.items():
            self._fail(statement, error)
        for job in jobs:
            if not job.plans and not job.error:  # A rule has replaced it with nothing.
                self._skip(job.statement)
        tally = summary.Tally(jobs, self.skipped, self.failed_lines, connections, elapsed)
        weights = tally.weights()
        occurrences: list[Occurrence] = []
        for job in tally.jobs:
            if job.error:
                self._fail(job.statement, job.error)
            if job in weights:
                occurrences += self._narrate(job, len(tally.jobs), weights[job])
        if tally.left:
            self.printer.status = INTERRUPTED
        problems = None
        if self.options.advice:
            indexes = []
            if any(is_weighed(it.finding) for it in occurrences):
                with progress_bar() as show:
                    indexes = shared_indexes(weights, elapsed is not None, self.database, show)
            problems = rank(occurrences, indexes)
        self._print(summary.ranking_section(tally, problems))

    def compare(self, jobs: list[Job], recorded: baseline.Baseline) -> None:
        drift = baseline.drift(recorded, jobs)
        self._print(baseline.section(drift))
        if drift.worse:
            self.printer.status = self.printer.status or FOUND

    def _narrate(self, job: Job, count: int, weight: float) -> Iterator[Occurrence]:
        for place, plan in enumerate(job.plans):
            try:
                report = pipeline.narrate(plan, self.options, self.extras, self.database)
            except Exception as fault:
                self._fail(job.statement, as_error(fault))
                return
            opening = summary.opening(job, count, place, self.options.costs)
            self.printer.report(report, self._source(job.statement), opening)
            part = weight * job.share_of(plan)
            yield from (Occurrence(job, it, part * it.share) for it in report.findings)

    def _print(self, section: Section) -> None:
        if self.printer.form == "json":
            echo_json(section.data)
        elif self.printer.form == "markdown":
            self.printer.paragraphs(as_markdown(section))
        else:
            self.printer.paragraphs(as_text(section, self.printer.width))

    def _fail(self, statement: Statement, error: LanternError) -> None:
        self.failed_lines.append(statement.line)
        self.printer.error(error, self._source(statement), self._title(statement))

    def _skip(self, statement: Statement) -> None:
        self.skipped += 1
        name = statement.text.split()[0]
        show_warning(f"{self._title(statement)}: this {name} has no plan, so it is left out")

    def _source(self, statement: Statement) -> str:
        return f"{click.format_filename(self.file)}:{statement.line}"

    def _title(self, statement: Statement) -> str:
        return f"{shown_name(self.file)}:{statement.line}"
