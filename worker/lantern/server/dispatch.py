"""Shares a few threads among all the backends, in the order in which their requests arrive.

A connection that is not asking costs only its socket. More threads would only take turns at the
interpreter's lock, so one is added only while all the others are held up by long requests.
"""

import select
import socket
from contextlib import suppress
from threading import Event, Lock, Thread, get_ident
from time import monotonic, sleep

from lantern.database.backend import Channel
from lantern.errors import CANCELLED_THREADS, Disconnected
from lantern.server.overflow import Overflow
from lantern.server.services import STATS, Session, serve_request

FEWEST_THREADS = 2
MOST_THREADS = 64
HELD_UP_SECONDS = 0.01
WATCH_SECONDS = 0.5
PATIENCE_SECONDS = 30

# Requests go to the overflow process once those in hand have this many bytes; small ones never do.
BUDGET = 2 * 2**20
SMALL = 64 * 2**10

_ONE_REQUEST = select.EPOLLIN | select.EPOLLONESHOT


class Dispatcher:
    def __init__(self, listener: socket.socket) -> None:
        self._listener = listener
        self._ready = select.epoll()  # The kernel queues the sockets in the order of arrival.
        self._backends: dict[int, Session] = {}
        self._overflow = Overflow(self._listen_to, self._drop)

        self._lock = Lock()
        self._serving: dict[int, Session] = {}  # By thread.
        self._threads = self._idle = self._taken = self._bytes = 0
        self._all_busy = Event()

        listener.setblocking(False)
        self._ready.register(listener, _ONE_REQUEST)
        for _ in range(FEWEST_THREADS):
            self._add_thread()

    def run_until_readable(self, supervisor: int) -> None:
        """Or until work that its backend has given up goes on all the same.

        A restart then costs little: the other backends send their requests again.
        """
        since: dict[Session, float] = {}
        while not select.select([supervisor], [], [], 0)[0]:
            if self._all_busy.wait(WATCH_SECONDS):
                self._relieve()
            now = monotonic()
            since = {backend: since.get(backend, now) for backend in self._mark_cancelled()}
            if now - min(since.values(), default=now) > PATIENCE_SECONDS:
                print("restarting to be rid of a request that does not end", flush=True)
                return

    def _relieve(self) -> None:
        taken = self._taken
        sleep(HELD_UP_SECONDS)
        with self._lock:
            if self._idle:
                self._all_busy.clear()
            elif self._taken == taken and self._threads < MOST_THREADS:
                with suppress(RuntimeError):  # Out of threads; those that there are still serve.
                    self._add_thread()

    def _mark_cancelled(self) -> list[Session]:
        with self._lock:
            gone = {thread: it for thread, it in self._serving.items() if it.channel.hung_up()}
            CANCELLED_THREADS.update(gone)
        return list(gone.values())

    def _add_thread(self) -> None:
        Thread(target=self._work, daemon=True).start()
        self._threads += 1
        self._idle += 1

    def _work(self) -> None:
        while True:
            ((descriptor, events),) = self._ready.poll(maxevents=1)
            if descriptor == self._listener.fileno():
                self._accept()
            elif events & select.EPOLLHUP:  # Also if it gave up while it stood in the queue.
                self._drop(self._backends[descriptor])
            elif not self._take_turn(self._backends[descriptor]):
                return

    def _accept(self) -> None:
        try:
            while True:
                connection, _ = self._listener.accept()
                self._backends[connection.fileno()] = Session(Channel(connection))
                STATS.connections = len(self._backends)
                self._ready.register(connection, _ONE_REQUEST)
        except BlockingIOError:
            pass
        except OSError:  # Out of descriptors; the others are still served.
            sleep(0.1)
        self._ready.modify(self._listener, _ONE_REQUEST)

    def _take_turn(self, backend: Session) -> bool:
        """Returns whether this thread is still needed."""
        thread = get_ident()
        with self._lock:
            self._serving[thread] = backend
            self._taken += 1
            self._idle -= 1
            if not self._idle and not self._all_busy.is_set():
                self._all_busy.set()
        try:
            next_step = self._listen_to if self._serve(backend) else self._overflow.submit
        except (Disconnected, MemoryError):
            next_step = self._drop
        with self._lock:
            del self._serving[thread]
            CANCELLED_THREADS.discard(thread)
            needed = self._idle < FEWEST_THREADS
            self._idle += needed
            self._threads -= not needed
        next_step(backend)
        return needed

    def _serve(self, backend: Session) -> bool:
        """False if there is no room for the request in this process."""
        size = backend.channel.next_size()
        with self._lock:
            STATS.requests += 1
            if size > SMALL and self._bytes + size > BUDGET:
                return False
            self._bytes += size
        try:
            serve_request(backend)
        finally:
            with self._lock:
                self._bytes -= size
        return True

    def _listen_to(self, backend: Session) -> None:
        self._ready.modify(backend.channel.socket, _ONE_REQUEST)

    def _drop(self, backend: Session) -> None:
        del self._backends[backend.channel.socket.fileno()]
        STATS.connections = len(self._backends)
        self._ready.unregister(backend.channel.socket)
        backend.channel.socket.close()
