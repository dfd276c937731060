"""The folder that holds private servers, and the stamps that say what in it is up to date.

It is outside the checkout, which the server's user may be unable to read and whose path may be
too long for a socket.
"""

import fcntl
import hashlib
import os
import stat
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from .commands import CHECKOUT, SetupError


def digest(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:8]


def passable(folder: Path) -> Path:
    """Make a folder that the server's user can pass through, whatever the umask."""
    if not folder.exists():
        folder.mkdir(exist_ok=True)
        folder.chmod(0o755)
    return folder


def state_folder() -> Path:
    folder = passable(Path(os.environ.get("LANTERN_STATE") or f"/var/tmp/lantern-{os.geteuid()}"))
    status = folder.lstat()
    if status.st_uid != os.geteuid() or status.st_mode & (stat.S_IWGRP | stat.S_IWOTH):
        raise SetupError(f"others can write to {folder}; set LANTERN_STATE to a folder of your own")
    return folder.resolve()


def checkout_folder() -> Path:
    return passable(state_folder() / digest(CHECKOUT))


def sources(*names: str) -> str:
    """A digest that changes when a file under these parts of the checkout does."""
    paths = (path for name in names for path in (CHECKOUT / name, *(CHECKOUT / name).rglob("*")))
    files = sorted(path for path in paths if path.is_file() and "__pycache__" not in path.parts)
    return digest([(path, path.stat().st_mtime_ns, path.stat().st_size) for path in files])


@dataclass(frozen=True)
class Stamp:
    """Records the inputs with which a step last succeeded."""

    path: Path
    inputs: str

    @property
    def stale(self) -> bool:
        return not self.path.exists() or self.path.read_text() != self.inputs

    def save(self) -> None:
        self.path.write_text(self.inputs)


@contextmanager
def locked(path: Path) -> Iterator[None]:
    with path.open("w") as file:
        fcntl.flock(file, fcntl.LOCK_EX)
        yield
