"""EXPLAIN (NARRATE): from the extension's private print to what the user sees."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import msgspec
from msgspec import Struct

from lantern import pipeline, prediction
from lantern.alternatives import Alternatives
from lantern.errors import LanternError
from lantern.models.rows import KIND as ROWS
from lantern.models.rows.opinions import Opinion, second_opinions
from lantern.models.shelf import Shelf
from lantern.phrasebook import load_phrases
from lantern.plan.facts import Facts
from lantern.plan.tree import Plan
from lantern.render import grid, json, text
from lantern.render.wrapping import wrap
from lantern.report import Options, Report
from lantern.server.backend import Backend
from lantern.server.protocol import Settings
from lantern.server.status import VITALS

PHRASES = load_phrases(Path(__file__).with_name("phrases.yaml"))


class Printed(Struct):
    """A plan, and the facts of its nodes in the order that they were printed."""

    plan: Plan
    facts: list[Facts]

    def with_facts(self) -> Plan:
        for node, facts in zip(self.plan.root.walk(), self.facts, strict=True):
            node.facts = facts
        return self.plan


class Chosen(Printed):
    alternatives: dict[str, Printed] | None = None  # By the setting that was turned off.
    penalty: float | None = None


class Request(Struct):
    plans: list[Chosen]  # Rules can make several of one statement, or none.
    times: list[tuple[float | None, float | None]]  # Of planning and execution, if measured.
    format: str
    options: Options


_decode = msgspec.json.Decoder(Request).decode


def decode_request(request: bytes) -> Request:
    try:
        return _decode(request)
    except msgspec.DecodeError:
        from lantern.readers.json import move_counts_out_of_targets  # Few plans need the readers.

        return _decode(move_counts_out_of_targets(request.decode()))


def explain(backend: Backend, request: bytes, explained: bytes) -> bytes:
    """`explained` is EXPLAIN's own output, which in text may leave the plans out."""
    asked = decode_request(request)
    reports = list(reports_of(backend, asked))
    VITALS.narrations += 1
    if asked.format == "json":
        told = json.annotate(explained.decode(), reports, asked.options.annotate)
    else:
        told = "\n\n".join(_paragraphs(reports, explained, backend.settings))
    for report in reports:
        _unlink(report.plan)
    return told.encode()


def _unlink(plan: Plan) -> None:
    """Without its cycles a plan is freed at once, and the collector never pauses the worker."""
    for node in plan.nodes:
        node.parent, node.users = None, ()


def reports_of(backend: Backend, request: Request) -> Iterator[Report]:
    def opinions(plan: Plan) -> list[Opinion]:
        return second_opinions(plan, backend.row_models)

    for chosen, times in zip(request.plans, request.times, strict=False):
        chosen.plan.planning_time, chosen.plan.execution_time = times
    for chosen in request.plans:
        report = pipeline.narrate(
            chosen.with_facts(),
            request.options,
            backend.store,
            backend.catalog(),
            opinions=opinions if ROWS in backend.envelope.models else None,
            listener=backend.listener,
        )
        # Estimates are left out with the costs, so that the prose is repeatable.
        shelf = backend.models if request.options.costs else Shelf()
        prediction.foretell(report, prediction.predict(chosen.plan, shelf))
        if chosen.alternatives is not None:
            plans = {setting: it.with_facts() for setting, it in chosen.alternatives.items()}
            alternatives = Alternatives(chosen.plan, plans, chosen.penalty, shelf)
            report.alternatives = alternatives.tell(backend.store, request.options.costs)
        yield report


def _paragraphs(reports: Sequence[Report], explained: bytes, settings: Settings) -> Iterator[str]:
    layout, width = grid.lines if settings.grid else text.lines, settings.width
    for number, report in enumerate(reports, 1):
        if len(reports) > 1:
            yield _say(PHRASES.say("one_of_several", number=number, count=len(reports)), width)
        yield "\n".join(layout(report, width))
    if b"\n\nNOTIFY\n" in b"\n\n" + explained:
        yield _say(PHRASES["notify"], width)
    elif not reports:
        yield _say(PHRASES[_without_plan(explained)], width)


def _without_plan(explained: bytes) -> str:
    if explained.startswith(b"Query rewrites to nothing"):
        return "rewritten_to_nothing"
    if explained.startswith(b"Utility statements have no plan"):
        return "no_plan"
    if explained:
        raise LanternError("another extension has taken over this EXPLAIN", sqlstate="0A000")
    return "already_exists"


def _say(sentence: str, width: int) -> str:
    return "\n".join(wrap(sentence, width))
