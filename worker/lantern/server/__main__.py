"""The worker's process, as extension/child.c starts it: python -m lantern.server DEVICE."""

import gc
import os
import resource
import select
import socket
import sys
import threading
from contextlib import suppress
from time import monotonic, sleep

from lantern import pipeline
from lantern.abandonment import ABANDONED_THREADS
from lantern.models.runtime import DEVICE
from lantern.plan.tree import Node, Plan
from lantern.report import Options
from lantern.server.backend import Backend
from lantern.server.connection import serve
from lantern.server.status import VITALS

SUPERVISOR_FD = 0
LISTENER_FD = 3
READY = b"\0"
WATCH_SECONDS = 0.5
PATIENCE_SECONDS = 30


def main() -> None:
    DEVICE.wanted = sys.argv[1]
    make_room()
    pipeline.narrate(Plan(Node("Result")), Options())  # Loads the wording before anyone waits.
    tune_for_latency()
    threading.Thread(target=keep_watch, daemon=True).start()
    os.write(SUPERVISOR_FD, READY)
    accept_forever(socket.socket(fileno=LISTENER_FD))


def make_room() -> None:
    """For the deepest plan that the extension sends, and a socket for every connection."""
    sys.setrecursionlimit(20_000)
    threading.stack_size(64 * 2**20)  # Address space; only what a thread touches is memory.
    _, most = resource.getrlimit(resource.RLIMIT_NOFILE)
    with suppress(ValueError):  # Some systems report a hard limit that they do not grant.
        resource.setrlimit(resource.RLIMIT_NOFILE, (most, most))


def tune_for_latency() -> None:
    # NumPy comes in with the first model, and would start a thread for every core.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    gc.collect()
    gc.freeze()
    gc.set_threshold(20_000)
    sys.setswitchinterval(0.001)  # A small plan should not wait long behind a huge one.


def keep_watch() -> None:
    """Exit with the supervisor, and ask for work to stop once its backend has given up.

    If it goes on all the same, a restart costs little: the other backends send again.
    """
    since: dict[Backend, float] = {}
    while not select.select([SUPERVISOR_FD], [], [], WATCH_SECONDS)[0]:
        now = monotonic()
        since = {backend: since.get(backend, now) for backend in mark_abandoned()}
        if now - min(since.values(), default=now) > PATIENCE_SECONDS:
            print("restarting to be rid of a request that does not end", flush=True)
            break
    os._exit(0)


def mark_abandoned() -> list[Backend]:
    with VITALS.leaving:
        gone = [backend for backend in list(VITALS.backends) if backend.channel.hung_up()]
        ABANDONED_THREADS.update(backend.thread for backend in gone)
    return gone


def accept_forever(listener: socket.socket) -> None:
    while True:
        try:
            connection, _ = listener.accept()
            threading.Thread(target=serve, args=(connection,), daemon=True).start()
        except (OSError, RuntimeError):  # Out of descriptors or threads; others are still served.
            sleep(0.1)


if __name__ == "__main__":
    main()
