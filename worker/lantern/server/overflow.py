"""A second process, which serves large requests one at a time.

A single library call on megabytes of text keeps the interpreter's lock for seconds, and Python
seldom gives memory back. Here that holds up no small request, and the process can simply be ended:
when its backend gives up, or when it has nothing more to do.
"""

import os
import select
import socket
import subprocess
import sys
from collections.abc import Callable
from contextlib import suppress
from queue import Empty, SimpleQueue
from threading import Thread

from lantern.database.backend import FIRST_READ, Channel
from lantern.errors import Disconnected
from lantern.extras.onnx import DEVICE
from lantern.server.process import prepare_process
from lantern.server.services import STATS, Session, serve_request

IDLE_SECONDS = 10


class Overflow:
    """The worker's side. Each backend comes back through `served` or `lost`."""

    def __init__(self, served: Callable[[Session], None], lost: Callable[[Session], None]) -> None:
        self._served, self._lost = served, lost
        self._waiting: SimpleQueue[Session] = SimpleQueue()
        self._process: tuple[subprocess.Popen[bytes], socket.socket] | None = None
        Thread(target=self._run, daemon=True).start()

    def submit(self, backend: Session) -> None:
        self._waiting.put(backend)

    def _run(self) -> None:
        while True:
            try:
                backend = self._waiting.get(timeout=IDLE_SECONDS if self._process else None)
            except Empty:
                self._stop()
                continue
            if backend.channel.hung_up():
                self._lost(backend)
            elif self._hand_over(backend.channel):
                self._served(backend)
            else:  # If the process has died, the backend will send its request again.
                self._stop()
                self._lost(backend)

    def _hand_over(self, channel: Channel) -> bool:
        with suppress(OSError):
            _, line = self._process = self._process or _start()
            socket.send_fds(line, [channel.take_unread()], [channel.socket.fileno()])
            either = select.poll()
            either.register(line, select.POLLIN)
            either.register(channel.socket, select.POLLHUP)
            if line.fileno() in dict(either.poll()) and (counts := line.recv(2)):
                STATS.narrations += counts[0]
                STATS.failures += counts[1]
                return True
        return False

    def _stop(self) -> None:
        if self._process:
            (process, line), self._process = self._process, None
            if process.poll() is not None:
                print(f"the process for large requests ended with {process.returncode}", flush=True)
            process.kill()
            process.wait()
            line.close()


def _start() -> "tuple[subprocess.Popen[bytes], socket.socket]":
    ours, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
    command = [sys.executable, "-I", "-m", __name__, DEVICE.wanted]
    # It must not hold our own streams open: by their end, the supervisor knows of ours.
    unused = subprocess.DEVNULL
    with theirs:
        return subprocess.Popen(command, stdin=theirs.fileno(), stdout=unused, stderr=unused), ours


def _serve_handed_over(line: socket.socket) -> None:
    try:
        while True:
            unread, (descriptor,), _, _ = socket.recv_fds(line, FIRST_READ, 1)
            STATS.narrations = STATS.failures = 0
            with socket.socket(fileno=descriptor) as connection, suppress(Disconnected):
                serve_request(Session(Channel(connection, unread)))
            line.send(bytes([STATS.narrations, STATS.failures]))
    finally:
        os._exit(1)


def main() -> None:
    prepare_process(device=sys.argv[1])
    line = socket.socket(fileno=sys.stdin.fileno())
    Thread(target=_serve_handed_over, args=(line,), daemon=True).start()
    worker = select.poll()
    worker.register(line, select.POLLHUP)
    worker.poll()
    os._exit(0)


if __name__ == "__main__":
    main()
