"""The worker's process, as extension/child.c starts it: python -m lantern.server DEVICE."""

import gc
import os
import resource
import socket
import sys
import threading
from contextlib import suppress
from time import sleep

from lantern.models.runtime import DEVICE
from lantern.poem.store import BUILTIN
from lantern.server.connection import serve

SUPERVISOR_FD = 0
LISTENER_FD = 3
READY = b"\0"


def main() -> None:
    DEVICE.wanted = sys.argv[1]
    make_room()
    BUILTIN.operators("pg")
    tune_for_latency()
    threading.Thread(target=exit_with_supervisor, daemon=True).start()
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
    gc.collect()
    gc.freeze()
    gc.set_threshold(20_000)
    sys.setswitchinterval(0.001)  # A small plan should not wait long behind a huge one.


def exit_with_supervisor() -> None:
    with suppress(OSError):
        os.read(SUPERVISOR_FD, 1)
    os._exit(0)


def accept_forever(listener: socket.socket) -> None:
    while True:
        try:
            connection, _ = listener.accept()
            threading.Thread(target=serve, args=(connection,), daemon=True).start()
        except (OSError, RuntimeError):  # Out of descriptors or threads; others are still served.
            sleep(0.1)


if __name__ == "__main__":
    main()
