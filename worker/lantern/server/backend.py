"""A connected backend, as a service sees it."""

import hashlib
from collections import OrderedDict
from threading import Lock

from lantern.catalog import Catalog
from lantern.models.rows.questions import Questions
from lantern.models.rows.store import RowModels
from lantern.models.shelf import Shelf
from lantern.narration.neural.listener import Listener
from lantern.poem.store import BUILTIN, Store, decode_store
from lantern.server.protocol import QUESTION, Channel, Envelope, Settings

STORES_KEPT = 32

_stores: OrderedDict[str, Store] = OrderedDict()
_stores_lock = Lock()


class Backend:
    """One for each socket, so it also holds what lasts as long as the user's connection."""

    def __init__(self, channel: Channel) -> None:
        self.channel = channel
        self.envelope = Envelope(version="")  # That of the request being served.
        self.models: Shelf = _BackendShelf(self)  # Those that the caller may use.
        self.listener = Listener(self.models)

    @property
    def settings(self) -> Settings:
        return self.envelope.settings

    @property
    def store(self) -> Store:
        """The POEM store of the caller's database."""
        if not self.envelope.store:
            return BUILTIN
        with _stores_lock:
            if self.envelope.store in _stores:
                _stores.move_to_end(self.envelope.store)
                return _stores[self.envelope.store]
        return _remember_store(self.ask("store"))

    def catalog(self) -> Catalog:
        """Good for one narration: tables change."""
        return Catalog(lambda request: self.ask("catalog", request.encode()) or None)

    @property
    def row_models(self) -> RowModels:
        return RowModels(self.models, Questions(lambda question: self.ask("rows", question)))

    def keep_waiting(self) -> None:
        """Lift lantern.timeout for a minute. Raises Disconnected if the caller has cancelled."""
        self.ask("working")

    def ask(self, topic: str, argument: bytes = b"") -> bytes:
        """Wait for the backend's answer on one of the topics in extension/conversation.c."""
        self.channel.send(QUESTION, topic.encode(), argument)
        _, (answer,) = self.channel.receive()
        return answer


class _BackendShelf(Shelf):
    def __init__(self, backend: Backend) -> None:
        super().__init__(warn=lambda message: backend.ask("warning", message.encode()))
        self._ask = backend.ask

    def _listing(self, kind: str) -> bytes:
        return self._ask("models", kind.encode())

    def _slice(self, digest: str, start: int) -> str:
        return self._ask("model slice", f"{digest} {start}".encode()).decode()


def _remember_store(content: bytes) -> Store:
    """The key is computed here, so that nobody's wording can be filed under another's hash."""
    store = decode_store(content)
    with _stores_lock:
        _stores[hashlib.sha256(content).hexdigest()] = store
        if len(_stores) > STORES_KEPT:
            _stores.popitem(last=False)
    return store
