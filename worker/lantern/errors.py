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
