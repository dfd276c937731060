"""An installation of PostgreSQL, and private copies of it to install the extension into."""

import re
import shutil
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from .commands import SetupError, run

# These look for the rest of the installation beside their own real path, so they cannot be links.
RELOCATED_PROGRAMS = ("initdb", "pg_config", "pg_ctl", "postgres")
COPIED_FOLDERS = ("BINDIR", "PKGLIBDIR", "SHAREDIR", "PKGINCLUDEDIR")
OUR_FILES = re.compile(r"lantern(\.|--)")
WORKER_FOLDER = "lantern-worker"


@dataclass(frozen=True)
class Postgres:
    pg_config: Path

    @cached_property
    def config(self) -> dict[str, str]:
        lines = (line.partition(" = ") for line in run(self.pg_config).splitlines())
        return {name: value for name, _, value in lines}

    @property
    def major(self) -> int:
        return int(re.findall(r"\d+", self.config["VERSION"])[0])

    @property
    def libraries(self) -> Path:
        return Path(self.config["PKGLIBDIR"])

    @property
    def extensions(self) -> Path:
        return Path(self.config["SHAREDIR"]) / "extension"

    @property
    def has_own_compiler(self) -> bool:
        return shutil.which(self.config["CC"].split()[0]) is not None

    def program(self, name: str) -> Path:
        return Path(self.config["BINDIR"]) / name

    def copy_at(self, root: Path) -> "Postgres":
        return Postgres(under(root, self.program("pg_config")))

    def copy_to(self, root: Path) -> "Postgres":
        """A working installation without Lantern, made mostly of links to this one."""
        folders = [Path(self.config[name]) for name in COPIED_FOLDERS]
        for folder in (self.extensions, *folders):
            link_entries(folder, under(root, folder))
        for program in map(self.program, RELOCATED_PROGRAMS):
            under(root, program).unlink()
            shutil.copy(program, under(root, program))
            under(root, program).chmod(0o755)
        if not self.copy_at(root).libraries.is_relative_to(root):
            for program in map(self.program, RELOCATED_PROGRAMS):
                rewrite_paths(under(root, program), folders, root)
        if not self.copy_at(root).libraries.is_relative_to(root):
            raise SetupError(f"the installation of {self.pg_config} does not work when copied")
        return self.copy_at(root)


def under(root: Path, path: Path) -> Path:
    return root / path.relative_to("/")


def link_entries(source: Path, target: Path) -> None:
    run("mkdir", "-p", target)
    for entry in source.iterdir():
        # Through a link to one of ours, installing into the copy would change the original.
        ours = OUR_FILES.match(entry.name) or entry.name == WORKER_FOLDER
        if not ours and not (target / entry.name).exists():
            (target / entry.name).symlink_to(entry)


def rewrite_paths(program: Path, folders: list[Path], root: Path) -> None:
    """conda's builds do not follow a move; they pad their paths so that these can be replaced."""
    code = program.read_bytes()
    for folder in folders:
        moved = bytes(under(root, folder)) + b"\0"
        code = code.replace(bytes(folder).ljust(len(moved), b"\0"), moved)
    program.write_bytes(code)
