"""The messages between a backend and the worker.

A message is a byte for its kind, a byte for its number of parts, each part's length in four bytes,
and the parts, which are text in UTF-8. The two sides take turns, and the backend begins:

    EXPLAIN   envelope, request, EXPLAIN's own output
    CALL      envelope, name of a service, request
        QUESTION  topic, argument           any number of times, each followed by the backend's
        ANSWER    content
    RESULT    text
    ERROR     SQLSTATE, message, detail, hint, text for the debug log

The framing, ERROR and the envelope's version never change, so that a library and a worker of
different releases can tell the user so.
"""

import select
import socket
import struct
from contextlib import suppress

from msgspec import Struct

from lantern.abandonment import Disconnected

EXPLAIN, CALL, ANSWER, QUESTION, RESULT, ERROR = b"XCAQRE"


class Settings(Struct, frozen=True):
    """The caller's lantern.* settings."""

    wording: str = "auto"
    width: int = 100
    timeout: int = 5000  # Milliseconds.
    device: str = "auto"
    grid: bool = False  # The client is pgAdmin, by its application_name.


class Envelope(Struct, frozen=True):
    """The part of a request that the extension writes and no user can."""

    version: str
    store: str = ""  # The SHA-256 of the database's changes to the store; empty if it has none.
    models: dict[str, str | None] = {}  # As in Shelf.kinds.
    settings: Settings = Settings()


class Channel:
    def __init__(self, connection: socket.socket) -> None:
        self._socket = connection
        self._input = connection.makefile("rb", buffering=32768)

    def close(self) -> None:
        self._input.close()
        self._socket.close()

    def hung_up(self) -> bool:
        """Whether the backend has closed its end. Another thread may ask."""
        poll = select.poll()
        with suppress(ValueError):  # Closed meanwhile.
            poll.register(self._socket, select.POLLHUP)
        return bool(poll.poll(0))

    def receive(self) -> tuple[int, list[bytes]]:
        kind, count = self._read(2)
        lengths = struct.unpack(f"!{count}I", self._read(4 * count))
        return kind, [self._read(length) for length in lengths]

    def send(self, kind: int, *parts: bytes) -> None:
        header = struct.pack(f"!BB{len(parts)}I", kind, len(parts), *map(len, parts))
        try:
            self._socket.sendall(b"".join((header, *parts)))
        except OSError as error:
            raise Disconnected from error

    def _read(self, length: int) -> bytes:
        try:
            data = self._input.read(length)
        except OSError as error:
            raise Disconnected from error
        if len(data) < length:
            raise Disconnected
        return data
