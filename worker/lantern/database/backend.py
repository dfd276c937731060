"""A backend as the worker sees it, and the messages between the two.

A message is a byte for its kind, a byte for its number of parts, each part's length in four bytes,
and the parts, which are text in UTF-8. The two sides take turns, and the backend begins:

    EXPLAIN   envelope, request, EXPLAIN's own output
    CALL      envelope, name of a service, request
        QUESTION  topic, argument           any number of times, each followed by the backend's
        ANSWER    content
    RESULT    text
    ERROR     SQLSTATE, message, detail, hint, text for the debug log

The framing, ERROR and the envelope's version never change, so that a library and a worker of
different releases can tell the user so. A worker also serves the libraries of earlier releases,
because a server that has loaded one keeps it until it restarts.
"""

import hashlib
import select
import socket
import struct
from collections import OrderedDict
from threading import Lock

import msgspec
from msgspec import Struct

from lantern.database.planner import NestedStatement, Planned, Refused, Source, Trial, decode_answer
from lantern.errors import Disconnected
from lantern.plan.tree import Plan
from lantern.poem.store import BUILTIN, Store, decode_store

EXPLAIN, CALL, ANSWER, QUESTION, RESULT, ERROR = b"XCAQRE"
FIRST_READ = 2**16

STORES_KEPT = 32

_stores: OrderedDict[str, Store] = OrderedDict()
_stores_lock = Lock()


class CallerSettings(Struct, frozen=True):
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
    models: dict[str, str | None] = {}  # As in Database.model_kinds.
    settings: CallerSettings = CallerSettings()
    replans: bool = False  # The library of 0.1.0 does not.


class Channel:
    """A backend's socket. It holds no buffer between messages, since the two sides take turns."""

    def __init__(self, connection: socket.socket, unread: bytes = b"") -> None:
        self.socket = connection
        self._unread = unread

    def hung_up(self) -> bool:
        """Whether the backend has closed its end. Another thread may ask."""
        poll = select.poll()
        poll.register(self.socket, select.POLLHUP)
        return bool(poll.poll(0))

    def next_size(self) -> int:
        """Of the message that is coming, little of which is read yet."""
        return sum(self._header()[1])

    def take_unread(self) -> bytes:
        """For whoever is to read the rest."""
        unread, self._unread = self._unread, b""
        return unread

    def receive(self) -> tuple[int, list[bytes]]:
        kind, lengths = self._header()
        unread, start = self.take_unread(), 2 + 4 * len(lengths)
        parts = []
        for length in lengths:
            part = unread[start : start + length]
            while len(part) < length:
                part += self._read(length - len(part), socket.MSG_WAITALL)
            parts.append(part)
            start += length
        return kind, parts

    def send(self, kind: int, *parts: bytes) -> None:
        header = struct.pack(f"!BB{len(parts)}I", kind, len(parts), *map(len, parts))
        try:
            self.socket.sendall(b"".join((header, *parts)))
        except OSError as error:
            raise Disconnected from error

    def _header(self) -> tuple[int, tuple[int, ...]]:
        while len(self._unread) < 2 or len(self._unread) < 2 + 4 * self._unread[1]:
            self._unread += self._read(FIRST_READ - len(self._unread))
        return self._unread[0], struct.unpack_from(f"!{self._unread[1]}I", self._unread, 2)

    def _read(self, most: int, flags: int = 0) -> bytes:
        try:
            data = self.socket.recv(most, flags)
        except OSError as error:
            raise Disconnected from error
        if not data:
            raise Disconnected
        return data


class Backend:
    """The Database of the worker: a connected backend, which it can ask questions."""

    is_backend = True

    def __init__(self, channel: Channel) -> None:
        self.channel = channel
        # These are of the request being served.
        self.settings = CallerSettings()
        self.model_kinds: dict[str, str | None] = {}
        self.store_hash = ""
        self.replans = False
        self.planned_alternatives: tuple[dict[str, Plan], float | None] = {}, None

    def store(self) -> Store:
        if not self.store_hash:
            return BUILTIN
        with _stores_lock:
            if self.store_hash in _stores:
                _stores.move_to_end(self.store_hash)
                return _stores[self.store_hash]
        return _remember_store(self.ask("store"))

    def add_facts(self, plan: Plan) -> None:
        """They came with the plan."""

    def alternatives(self, plan: Plan, settings: list[str]) -> tuple[dict[str, Plan], float | None]:
        """The backend has planned these already, before it ran anything."""
        return self.planned_alternatives

    def source(self, plan: Plan) -> Source | None:
        answer = self.ask("statement") if self.replans else b""
        return msgspec.json.decode(answer, type=Source) if answer else None

    def replan(self, plan: Plan, trial: Trial) -> Planned | Refused | None:
        return decode_answer(self.ask("replan", msgspec.json.encode(trial).decode()))

    def nested(self, plan: Plan) -> list[NestedStatement]:
        answer = self.ask("nested") if self.replans else b""
        return msgspec.json.decode(answer or b"[]", type=list[NestedStatement])

    def warn(self, message: str) -> None:
        self.ask("warning", message)

    def keep_waiting(self) -> None:
        """Lift lantern.timeout for a minute. Raises Disconnected if the caller has cancelled."""
        self.ask("working")

    def ask(self, topic: str, argument: str = "") -> bytes:
        self.channel.send(QUESTION, topic.encode(), argument.encode())
        _, (answer,) = self.channel.receive()
        return answer


def _remember_store(content: bytes) -> Store:
    """The key is computed here, so that nobody's wording can be filed under another's hash."""
    store = decode_store(content)
    with _stores_lock:
        _stores[hashlib.sha256(content).hexdigest()] = store
        if len(_stores) > STORES_KEPT:
            _stores.popitem(last=False)
    return store
