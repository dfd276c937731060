"""The one family of errors that Lantern shows to its users, and the cancelling of a request."""

from threading import get_ident
from typing import Final

# A thread cannot be stopped from outside, so the worker lists those that should stop themselves.
CANCELLED_THREADS: Final[set[int]] = set()


class LanternError(Exception):
    """A mistake in what the user gave us, worded as PostgreSQL words its own errors."""

    def __init__(
        self, message: str, *, sqlstate: str = "22023", detail: str = "", hint: str = ""
    ) -> None:
        super().__init__(message)
        self.message = message
        self.sqlstate = sqlstate
        self.detail = detail
        self.hint = hint


def as_error(fault: Exception) -> LanternError:
    """For a fault of ours that must not cost the user the rest of their work."""
    if isinstance(fault, LanternError):
        return fault
    detail = f"{type(fault).__name__}: {fault}"
    return LanternError("internal error", sqlstate="XX000", detail=detail)


class Disconnected(BaseException):
    """The backend has gone, or has given up on its request. Services must let this pass."""


def stop_if_cancelled() -> None:
    """For loops that a large input makes long. Under mypyc, it also lets other threads run."""
    if CANCELLED_THREADS and get_ident() in CANCELLED_THREADS:
        raise Disconnected
