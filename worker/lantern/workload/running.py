"""Runs a workload's statements over several connections: planned first, and then, if asked, run."""

from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from queue import SimpleQueue
from threading import Thread
from typing import Any, TypeVar

import psycopg2
from psycopg2.errors import DeadlockDetected
from psycopg2.extensions import connection

from lantern.database.connection import Connection, connect, server_error
from lantern.database.statements import explain
from lantern.errors import LanternError, as_error
from lantern.plan.tree import Plan
from lantern.workload.forecast import Job

Task = TypeVar("Task")
Result = TypeVar("Result")

_ASK_AGAIN_SECONDS = 1

_TIMED_OUT = "57014"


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
        self, batches: Iterable[Sequence[Task]], work: Callable[[connection, Task], Result]
    ) -> Iterator[tuple[Task, Result | LanternError]]:
        """Results as they come. A connection that falls idle takes the next batch, whole.

        Closing the iterator or the pool, or any exception, cancels what is running.
        """
        waiting = deque(deque(batch) for batch in batches)
        self._queues, count = list(waiting), sum(map(len, waiting))
        done: SimpleQueue[tuple[Task, Result | LanternError]] = SimpleQueue()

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
        self, lane: int, work: Callable[[connection, Task], Result], job: Task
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


def _drained(queue: deque[Task]) -> Iterator[Task]:
    with suppress(IndexError):  # Testing first would race with the other threads.
        while True:
            yield queue.popleft()


def explain_all(
    pool: Pool, batches: Iterable[Sequence[Job]], options: str, timeout: float | None
) -> Generator[Job, None, None]:
    """Gives each job as it ends, with its plans or its error."""
    for job, result in pool.spread(batches, partial(_explain, options=options, timeout=timeout)):
        if isinstance(result, LanternError):
            job.error = result
            job.cut_short = timeout if job.plans and result.sqlstate == _TIMED_OUT else None
        else:
            job.plans = result
            if times := [it.execution_time for it in result if it.execution_time is not None]:
                job.measured = sum(times)
        yield job


def _explain(database: connection, job: Job, options: str, timeout: float | None) -> list[Plan]:
    try:
        return explain(database, job.statement, options, timeout)
    except DeadlockDetected:  # Most likely with another of ours, by way of a trigger or a key.
        return explain(database, job.statement, options, timeout)
