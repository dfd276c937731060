"""The service behind lantern.narrate(): a saved plan in, lines of text out."""

import msgspec

from lantern import saved
from lantern.render import grid, text
from lantern.render.intro import intro
from lantern.report import Options
from lantern.server.backend import Backend


def narrate(backend: Backend, request: bytes) -> list[str]:
    settings = backend.settings
    plan = msgspec.json.decode(request, type=str)
    reports = saved.narrate(
        plan, Options(wording=settings.wording), backend.store, backend.listener
    )
    layout = grid.lines if settings.grid else text.lines
    lines = []
    for number, report in enumerate(reports, 1):
        opening = intro(report.plan, number, len(reports))
        lines += ["", *opening.lines(settings.width), *layout(report, settings.width)]
    return lines[1:]
