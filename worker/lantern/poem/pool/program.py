"""A compiled statement: what the worker sends back for `lantern.pool` to run."""

from msgspec import Struct


class Message(Struct):
    message: str
    code: str  # The SQLSTATE.
    detail: str
    hint: str


class Program(Struct):
    """SQL statements that share their parameters. The last one's rows are the result."""

    statements: list[str]
    parameters: list[str | None]  # All of type text. Nothing a user wrote is anywhere else.
    notices: list[Message]
    if_empty: Message | None = None  # The error, where no rows would be no answer.
