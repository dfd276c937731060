"""The one family of errors that Lantern shows to its users."""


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
