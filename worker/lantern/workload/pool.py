"""Several connections that take their work from one queue."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from queue import SimpleQueue
from threading import Thread
from typing import Any, TypeVar

import psycopg2
from psycopg2.extensions import connection

from lantern.errors import LanternError, as_error
from lantern.statement import server_error
from lantern.workload.connection import Connection, connect

Job = TypeVar("Job")
Result = TypeVar("Result")

_ASK_AGAIN_SECONDS = 1


class Pool:
    """Its connections are like `first`, which it leaves alone. Close it before `first`."""

    def __init__(self, first: connection, size: int) -> None:
        self._parameters: dict[str, Any] = {**first.info.dsn_parameters}
        self._parameters["password"] = first.info.password  # So that it is asked for only once.
        self._connections: list[Connection] = []
        self._threads: list[Thread] = []
        self._queues: list[deque[Any]] = []
        try:
            for _ in range(size):
                self._connections.append(connect(self._parameters))
        except psycopg2.Error:
            self.close()
            raise

    def __len__(self) -> int:
        return len(self._connections)

    def close(self) -> None:
        self._stop()
        for opened in self._connections:
            opened.close()

    def spread(
        self, batches: Iterable[Sequence[Job]], work: Callable[[connection, Job], Result]
    ) -> Iterator[tuple[Job, Result | LanternError]]:
        """Results as they come. A connection that falls idle takes the next batch, whole.

        Closing the iterator or the pool, or any exception, cancels what is running.
        """
        waiting = deque(deque(batch) for batch in batches)
        self._queues, count = list(waiting), sum(map(len, waiting))
        done: SimpleQueue[tuple[Job, Result | LanternError]] = SimpleQueue()

        def serve(lane: int) -> None:
            for batch in _drained(waiting):
                for job in _drained(batch):
                    done.put((job, self._attempt(lane, work, job)))

        self._threads = [
            Thread(target=serve, args=[lane], daemon=True) for lane in range(len(self))
        ]
        try:
            for thread in self._threads:
                thread.start()
            for _ in range(count):
                yield done.get()
        finally:
            self._stop()

    def _attempt(
        self, lane: int, work: Callable[[connection, Job], Result], job: Job
    ) -> Result | LanternError:
        try:
            if self._connections[lane].closed:
                self._connections[lane] = connect(self._parameters)
            return work(self._connections[lane], job)
        except psycopg2.Error as error:
            return server_error(error)
        except Exception as fault:
            return as_error(fault)

    def _stop(self) -> None:
        for queue in self._queues:
            queue.clear()
        while running := [thread for thread in self._threads if thread.is_alive()]:
            for opened in self._connections:  # Again each time, since one may have been replaced.
                opened.stop_asked = True
            running[0].join(_ASK_AGAIN_SECONDS)
        for opened in self._connections:
            opened.stop_asked = False


def _drained(queue: deque[Job]) -> Iterator[Job]:
    with suppress(IndexError):  # Testing first would race with the other threads.
        while True:
            yield queue.popleft()
