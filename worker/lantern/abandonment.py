"""Lets the worker stop work that nobody waits for. A thread cannot be stopped from outside."""

from threading import get_ident
from typing import Final

ABANDONED_THREADS: Final[set[int]] = set()


class Disconnected(BaseException):
    """The backend has gone, or has given up on its request. Services must let this pass."""


def stop_if_abandoned() -> None:
    """For loops that a large input makes long. Under mypyc, it also lets other threads run."""
    if ABANDONED_THREADS and get_ident() in ABANDONED_THREADS:
        raise Disconnected
