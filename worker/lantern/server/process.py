"""Setting up a Python process to serve requests beside a database server."""

import gc
import os
import resource
import sys
import threading
from contextlib import suppress
from pathlib import Path

from lantern import pipeline
from lantern.extras import Extras
from lantern.extras.onnx import DEVICE
from lantern.plan.tree import Node, Plan
from lantern.report import Options


def prepare_process(device: str) -> None:
    DEVICE.wanted, DEVICE.starts_aside = device, True
    with suppress(OSError):  # If memory runs out, the kernel should end us and not a backend.
        Path("/proc/self/oom_score_adj").write_text("1000")
    _make_room()
    pipeline.narrate(
        Plan(Node("Result")), Options(), Extras()
    )  # Loads the wording before anyone waits.
    _tune_for_latency()


def _make_room() -> None:
    """For the deepest plan that the extension sends, and a socket for every connection."""
    sys.setrecursionlimit(20_000)
    threading.stack_size(32 * 2**20)
    _, most = resource.getrlimit(resource.RLIMIT_NOFILE)
    with suppress(ValueError):  # Some systems report a hard limit that they do not grant.
        resource.setrlimit(resource.RLIMIT_NOFILE, (most, most))


def _tune_for_latency() -> None:
    # NumPy comes in with the first model, and would start a thread for every core.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    gc.collect()
    gc.freeze()
    gc.set_threshold(20_000)
    sys.setswitchinterval(0.001)  # A small plan should not wait long behind a larger one.
