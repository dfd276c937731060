"""The stored models that one caller may use, and the process's copies of those it has loaded."""

from collections import OrderedDict
from collections.abc import Callable
from functools import cache
from importlib.util import find_spec
from io import BytesIO
from threading import Lock
from typing import Any, TypeVar

import msgspec
from msgspec import Struct

from lantern.database import Database
from lantern.errors import LanternError
from lantern.extras.bundle import Bundle, ModelError
from lantern.extras.onnx import DEVICE

T = TypeVar("T")
Builder = Callable[[Bundle], T]

DEFAULT = "default"
BYTES_KEPT = 2**30


def require_libraries() -> None:
    """Call this before importing a module that runs a model."""
    if missing := missing_library():
        raise ModelError(
            f"models need {missing}: in Lantern's checkout, run pip install '.[models]'"
        )


@cache
def missing_library() -> str | None:
    return next((it for it in ("numpy", "onnxruntime", "tokenizers") if not find_spec(it)), None)


class Stored(Struct, frozen=True):
    """A row of lantern.models."""

    name: str
    hash: str
    size: int
    about: dict[str, Any]
    oid: int | None = None  # Of the table that it is tied to.
    schema: str | None = None
    table: str | None = None
    columns: tuple[str | None, ...] = ()  # Their names today; None for one that was dropped.


class ModelStore:
    def __init__(self, database: Database | None, warn: Callable[[str], object]) -> None:
        self._database = database
        self._warn = warn
        self._warned: set[str] = set()

    @property
    def kinds(self) -> dict[str, str | None]:
        return self._database.model_kinds if self._database else {}

    def ask(self, topic: str, argument: str) -> bytes:
        return self._database.ask(topic, argument) if self._database else b""

    def listing(self, kind: str) -> list[Stored]:
        """Ask afresh for each request: rights change."""
        listed = self.ask("models", kind) if kind in self.kinds else b""
        return msgspec.json.decode(listed or "[]", type=list[Stored])

    def default(self, kind: str, build: Builder[T]) -> T | None:
        """The model that is named "default" and tied to no table. This costs no query."""
        digest = self.kinds.get(kind)
        return self.load(digest, build) if digest else None

    def load(self, digest: str, build: Builder[T]) -> T:
        """What `build` makes of a model, made once. The hash must never come from a user."""
        model: T = _LOADED.get(digest, build) or _LOADED.add(digest, self._read(digest), build)
        if isinstance(model, ModelError):
            raise _copy_of(model)
        self.check_device()
        return model

    def check_device(self) -> None:
        if DEVICE.wanted == "cuda" and DEVICE.fallback_reason:
            self.warn(
                f"lantern.device is cuda, but a model runs on the CPU: {DEVICE.fallback_reason}"
            )

    def warn(self, message: str) -> None:
        """Tell the user, once in a connection."""
        if message not in self._warned:
            self._warned.add(message)
            self._warn(message)

    def _read(self, digest: str) -> bytes:
        """The hash is computed here, so that no model can be filed under another's."""
        import hashlib

        content = BytesIO()
        while part := self.ask("model slice", f"{digest} {content.tell()}"):
            content.write(bytes.fromhex(part.decode()))
        if hashlib.sha256(content.getbuffer()).hexdigest() != digest:
            raise LanternError(
                "the model changed while it was read", sqlstate="40001", hint="Try again."
            )
        return content.getvalue()


def _copy_of(error: ModelError) -> ModelError:
    """An error that has been raised holds its callers' frames, and with them a user's plan."""
    return ModelError(error.message, detail=error.detail, hint=error.hint)


class _Loaded:
    """Models by the hash of their bytes. A damaged one is kept as its error, not read again."""

    def __init__(self) -> None:
        self._models: OrderedDict[tuple[str, object], tuple[Any, int]] = OrderedDict()
        self._lock = Lock()

    def get(self, digest: str, build: Builder[Any]) -> Any:
        with self._lock:
            if (digest, build) not in self._models:
                return None
            self._models.move_to_end((digest, build))
            return self._models[digest, build][0]

    def add(self, digest: str, content: bytes, build: Builder[Any]) -> Any:
        try:
            model, size = build(Bundle(content)), len(content)
        except ModelError as error:
            model, size = _copy_of(error), 0
        with self._lock:
            self._models[digest, build] = model, size
            while sum(size for _, size in self._models.values()) > BYTES_KEPT:
                self._models.popitem(last=False)
        return model


_LOADED = _Loaded()
