"""What lantern.status() reports."""

import os
import platform
from dataclasses import dataclass, field
from time import monotonic

from lantern import __version__
from lantern.models.runtime import DEVICE
from lantern.server.backend import Backend


@dataclass
class Vitals:
    """Counted since the worker started."""

    started: float = field(default_factory=monotonic)
    backends: set[Backend] = field(default_factory=set)
    requests: int = 0
    narrations: int = 0
    failures: int = 0  # Faults of the worker's own, not mistakes in a request.


VITALS = Vitals()


def status(backend: Backend, request: bytes) -> dict[str, object]:
    return {
        "worker_pid": os.getpid(),
        "version": __version__,
        "python_version": platform.python_version(),
        "device": DEVICE.in_use,
        "provider": DEVICE.provider,
        "uptime": f"{monotonic() - VITALS.started:.0f} seconds",
        "connections": len(VITALS.backends),
        "requests": VITALS.requests,
        "narrations": VITALS.narrations,
        "failures": VITALS.failures,
        "fallback_reason": DEVICE.fallback_reason,
    }
