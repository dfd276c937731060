"""A model's file: a zip archive of ONNX graphs and one JSON record. Nothing in it is code."""

from io import BytesIO
from typing import TypeVar
from zipfile import ZIP_STORED, BadZipFile, ZipFile, ZipInfo

import msgspec
from msgspec import Struct

from lantern.errors import LanternError

T = TypeVar("T")

FORMAT = 1
MANIFEST = "model.json"


class ModelError(LanternError):
    """A model that cannot be used."""

    def __init__(self, message: str, *, detail: str = "", hint: str = "") -> None:
        super().__init__(message, sqlstate="55000", detail=detail, hint=hint)


def damaged(cause: object) -> ModelError:
    return ModelError("the model is damaged", detail=f"{cause}.", hint="Train or install it again.")


class _Manifest(Struct):
    format: int
    kind: str = ""
    record: msgspec.Raw = msgspec.Raw()


class Bundle:
    def __init__(self, content: bytes) -> None:
        try:
            self._archive = ZipFile(BytesIO(content))
        except (BadZipFile, ValueError, NotImplementedError) as error:
            raise damaged(error) from error
        self._manifest = _decode(self.part(MANIFEST), _Manifest)
        self.kind = self._manifest.kind
        if self._manifest.format > FORMAT:
            raise ModelError("the model is from a newer release", hint="Upgrade Lantern.")

    def record(self, kind: str, shape: type[T]) -> T:
        """What the trainer saved beside the graphs. A field added later needs a default."""
        if kind != self.kind:
            raise ModelError(f'the model is of kind "{self.kind}", not "{kind}"')
        return _decode(bytes(self._manifest.record), shape)

    def part(self, name: str) -> bytes:
        try:
            if self._archive.getinfo(name).compress_type != ZIP_STORED:
                raise damaged(f"{name} is compressed")  # It could unpack to any size.
            return self._archive.read(name)
        except (BadZipFile, KeyError, ValueError, EOFError, RuntimeError) as error:
            raise damaged(error) from error


def pack(kind: str, record: object, parts: dict[str, bytes]) -> bytes:
    """The same model always gives the same bytes."""
    manifest = msgspec.json.encode({"format": FORMAT, "kind": kind, "record": record})
    content = BytesIO()
    with ZipFile(content, "w") as archive:
        for name, part in {MANIFEST: manifest, **parts}.items():
            archive.writestr(ZipInfo(name), part)
    return content.getvalue()


def _decode(content: bytes, shape: type[T]) -> T:
    try:
        return msgspec.json.decode(content, type=shape)
    except (msgspec.DecodeError, UnicodeError) as error:
        raise damaged(error) from error
