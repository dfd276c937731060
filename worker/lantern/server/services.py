"""Serving one request of a backend: an EXPLAIN, or what lantern.call_worker() asks for.

Any role can call any service with any text. A service gets the backend, its extras and the
request's JSON, and returns what msgspec can encode. It raises LanternError for a user's mistake.
"""

import os
import platform
import traceback
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from pkgutil import resolve_name
from time import monotonic

import msgspec

from lantern import __version__
from lantern.database.backend import ERROR, EXPLAIN, RESULT, Backend, Channel, Envelope
from lantern.errors import LanternError, as_error
from lantern.extras import CLASSES, Extras, model_class
from lantern.extras.onnx import DEVICE
from lantern.render import text
from lantern.render.intro import intro
from lantern.report import Options
from lantern.server.explain import explain

# By name, so that a service's libraries are loaded only when it is first used.
SERVICES = {
    "alternatives": "lantern.server.explain:settings_to_try",
    "bind": "lantern.server.parameters:bind",
    "extract": "lantern.extras.hybrid.service:extract",
    "hybrid": "lantern.extras.hybrid.service:hybrid",
    "models": "lantern.server.services:try_models",
    "narrate": "lantern.server.services:narrate",
    "pool": "lantern.server.services:pool",
    "row estimates": "lantern.extras.rows.opinions:row_estimates",
    "rows": "lantern.extras.rows.service:estimate_rows",
    "status": "lantern.server.services:status",
}
_LIBRARIES_SERVED = ("0.1.0", __version__)
_decode_envelope = msgspec.json.Decoder(Envelope).decode


class Session(Backend):
    """With what lasts as long as the user's connection."""

    def __init__(self, channel: Channel) -> None:
        super().__init__(channel)
        self.extras = Extras(self)


@dataclass
class WorkerStats:
    """Counted since the worker started."""

    started: float = field(default_factory=monotonic)
    connections: int = 0
    requests: int = 0
    narrations: int = 0
    failures: int = 0  # Faults of the worker's own, not mistakes in a request.


STATS = WorkerStats()


def serve_request(session: Session) -> None:
    channel = session.channel
    kind, parts = channel.receive()
    try:
        channel.send(RESULT, _result(session, kind, parts))
    except LanternError as error:
        channel.send(ERROR, *_error_parts(error))
    except RecursionError:
        too_deep = LanternError("the input is nested too deeply", sqlstate="54001")
        channel.send(ERROR, *_error_parts(too_deep))
    except Exception as error:
        STATS.failures += 1
        channel.send(ERROR, *_error_parts(_own_fault(error), traceback.format_exc()))


def _result(session: Session, kind: int, parts: list[bytes]) -> bytes:
    envelope = _decode_envelope(parts[0])
    if envelope.version not in _LIBRARIES_SERVED:
        raise _other_version(envelope.version)
    session.settings, session.store_hash = envelope.settings, envelope.store
    session.model_kinds, session.replans = envelope.models, envelope.replans
    if kind == EXPLAIN:
        told = explain(session, session.extras, parts[1], parts[2])
        STATS.narrations += 1
        return told
    if (name := parts[1].decode()) not in SERVICES:
        hint = f"The services are {', '.join(SERVICES)}."
        raise LanternError(f'service "{name}" does not exist', sqlstate="42704", hint=hint)
    try:
        return msgspec.json.encode(_resolved(SERVICES[name])(session, session.extras, parts[2]))
    except msgspec.DecodeError as error:
        raise LanternError(f'invalid request for service "{name}"', detail=f"{error}.") from error


_resolved = cache(resolve_name)


def narrate(backend: Backend, extras: Extras, request: bytes) -> list[str]:
    """lantern.narrate(): a saved plan in, lines of text out."""
    from lantern import saved

    settings, plan = backend.settings, msgspec.json.decode(request, type=str)
    reports = saved.narrate(plan, Options(wording=settings.wording), backend.store(), extras)
    layout = text.grid_lines if settings.grid else text.lines
    lines = []
    for number, report in enumerate(reports, 1):
        opening = intro(report.plan, number, len(reports))
        lines += ["", *opening.lines(settings.width), *layout(report, settings.width)]
    return lines[1:]


def pool(backend: Backend, extras: Extras, request: bytes) -> object:
    """lantern.pool(): a POOL statement in, the SQL that carries it out back."""
    from lantern.poem.pool.compiler import compile_pool

    return compile_pool(msgspec.json.decode(request, type=str), backend.store())


def status(backend: Backend, extras: Extras, request: bytes) -> dict[str, object]:
    return vars(STATS) | {
        "worker_pid": os.getpid(),
        "version": __version__,
        "python_version": platform.python_version(),
        "device": DEVICE.in_use,
        "provider": DEVICE.provider,
        "fallback_reason": DEVICE.fallback_reason,
        "uptime": f"{monotonic() - STATS.started:.0f} seconds",
    }


def try_models(backend: Backend, extras: Extras, request: bytes) -> list[dict[str, str | None]]:
    """For `lantern doctor`: run each stored model that the caller may use."""
    results = []
    for kind in CLASSES:
        for it in extras.models.listing(kind):
            backend.keep_waiting()
            results.append({"kind": kind, "name": it.name, "table": it.table, "problem": None})
            try:
                extras.models.load(it.hash, model_class(kind)).try_out()
            except Exception as fault:
                error = as_error(fault)
                results[-1]["problem"] = ": ".join(filter(None, [error.message, error.detail]))
    return results


def _other_version(library: str) -> LanternError:
    return LanternError(
        f"the Lantern library is version {library}, but its worker is version {__version__}",
        sqlstate="55000",
        hint=f"Install the same version of both, end process {os.getpid()} so that the worker"
        " starts afresh, and reconnect. A preloaded library changes only with a restart.",
    )


def _own_fault(error: Exception) -> LanternError:
    """This reaches the server log, so it gives the place and not the exception's own text."""
    frame = traceback.extract_tb(error.__traceback__)[-1]
    place = "/".join(Path(frame.filename).parts[-2:])
    return LanternError(
        "the Lantern worker failed",
        sqlstate="XX000",
        detail=f"{type(error).__name__} at {place}:{frame.lineno}.",
        hint="This is a fault in Lantern. With client_min_messages = debug1 you see its traceback.",
    )


def _error_parts(error: LanternError, debug: str = "") -> list[bytes]:
    texts = error.sqlstate, error.message, error.detail, error.hint, debug
    return [text.replace("\0", "").encode(errors="replace") for text in texts]
