"""EXPLAIN (NARRATE): from the extension's private print to what the user sees."""

from collections.abc import Iterator, Sequence

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from lantern import pipeline
from lantern.database.backend import Backend, CallerSettings
from lantern.database.planner import Captured
from lantern.english.catalogue import PHRASES
from lantern.errors import LanternError
from lantern.extras import Extras
from lantern.plan.tree import Plan, Serialization
from lantern.render import json, text
from lantern.render.wrapping import wrap
from lantern.report import Options, Report


class Chosen(Captured):
    alternatives: dict[str, Captured] | None = None  # By the setting that was turned off.
    penalty: float | None = None
    cpu_time: float | None = None
    is_cursor: bool = False


class Request(Struct):
    plans: list[Chosen]  # Rules can make several of one statement, or none.
    times: list[list[float | None]] = []  # Of planning, execution and serialization, if measured.
    format: str = "text"
    options: Options = Options()


_decode = msgspec.json.Decoder(Request).decode


def decode_request(request: bytes) -> Request:
    try:
        return _decode(request)
    except msgspec.DecodeError:
        from lantern.readers.json import move_counts_out_of_targets  # Few plans need the readers.

        return _decode(move_counts_out_of_targets(request.decode()))


def explain(backend: Backend, extras: Extras, request: bytes, explained: bytes) -> bytes:
    """`explained` is EXPLAIN's own output, which in text may leave the plans out."""
    asked = decode_request(request)
    reports = list(_reports(backend, extras, asked))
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
        node.parent, node.users, node.folded = None, (), None


def _reports(backend: Backend, extras: Extras, request: Request) -> Iterator[Report]:
    for chosen, times in zip(request.plans, request.times, strict=False):
        chosen.plan.planning_time, chosen.plan.execution_time, *more = times
        chosen.plan.serialization = Serialization(more[0]) if more else None
        chosen.plan.cpu_time = chosen.cpu_time
    for chosen in request.plans:
        options = request.options
        chosen.plan.is_cursor = chosen.is_cursor
        if chosen.alternatives is not None:
            plans = {setting: it.with_facts() for setting, it in chosen.alternatives.items()}
            backend.planned_alternatives = plans, chosen.penalty
            options = replace(options, alternatives=True)
        try:
            yield pipeline.narrate(chosen.with_facts(), options, extras, backend)
        finally:
            backend.planned_alternatives = {}, None


def settings_to_try(backend: Backend, extras: Extras, request: bytes) -> str:
    """The service that tells the extension which alternatives to plan."""
    from lantern.compare.alternatives import settings_against

    return ",".join(settings_against(decode_request(request).plans[0].plan))


def _paragraphs(
    reports: Sequence[Report], explained: bytes, settings: CallerSettings
) -> Iterator[str]:
    layout, width = text.grid_lines if settings.grid else text.lines, settings.width
    for number, report in enumerate(reports, 1):
        if len(reports) > 1:
            yield _say(
                PHRASES.say("statement.one_of_several", number=number, count=len(reports)), width
            )
        yield "\n".join(layout(report, width))
    if b"\n\nNOTIFY\n" in b"\n\n" + explained:
        yield _say(PHRASES["statement.notify"], width)
    elif not reports:
        yield _say(PHRASES[_without_plan(explained)], width)


def _without_plan(explained: bytes) -> str:
    if explained.startswith(b"Query rewrites to nothing"):
        return "statement.rewritten_to_nothing"
    if explained.startswith(b"Utility statements have no plan"):
        return "statement.no_plan"
    if explained:
        raise LanternError("another extension has taken over this EXPLAIN", sqlstate="0A000")
    return "statement.already_exists"


def _say(sentence: str, width: int) -> str:
    return "\n".join(wrap(sentence, width))
