"""Serving one request of a backend."""

import os
import traceback
from pathlib import Path

import msgspec

from lantern import __version__
from lantern.errors import LanternError
from lantern.server import services
from lantern.server.backend import Backend
from lantern.server.explain import explain
from lantern.server.protocol import ERROR, EXPLAIN, RESULT, Envelope
from lantern.server.status import VITALS

_LIBRARIES_SERVED = ("0.1.0", __version__)
_decode_envelope = msgspec.json.Decoder(Envelope).decode


def serve_request(backend: Backend) -> None:
    channel = backend.channel
    kind, parts = channel.receive()
    try:
        channel.send(RESULT, _result(backend, kind, parts))
    except LanternError as error:
        channel.send(ERROR, *_error_parts(error))
    except RecursionError:
        too_deep = LanternError("the input is nested too deeply", sqlstate="54001")
        channel.send(ERROR, *_error_parts(too_deep))
    except Exception as error:
        VITALS.failures += 1
        channel.send(ERROR, *_error_parts(_own_fault(error), traceback.format_exc()))


def _result(backend: Backend, kind: int, parts: list[bytes]) -> bytes:
    backend.envelope = _decode_envelope(parts[0])
    backend.models.kinds = backend.envelope.models
    if backend.envelope.version not in _LIBRARIES_SERVED:
        raise _other_version(backend.envelope.version)
    if kind == EXPLAIN:
        return explain(backend, parts[1], parts[2])
    return services.call(backend, parts[1].decode(), parts[2])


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
