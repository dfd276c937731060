"""Compiles the modules that every narration runs through, with mypyc. That halves their time.

The source stays the only implementation, and works as it is where there is no compiler.
"""

import os
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

PACKAGE = Path(__file__).resolve().parents[1] / "worker/lantern"

# mypyc cannot compile a module that defines msgspec Structs, or a package's own __init__. A
# subclass of a compiled class must be compiled too.
COMPILED = {
    "advice": "context diagnosis",
    "advice/checks": "estimates index_scans loops pruning seq_scans triggers",
    "engines/postgres": "flow grouping joins ordering scans",
    "engines/sqlserver": "combining layout streams tables tsql",
    "english": "catalogue quantities",
    "extras/neural": "history model phrases",
    "narration": "acts conditions context counts findings headings joins learned names narrator"
    " quoting remarks sentence steps summary wording",
    "plan": "counters early_stop expression_parser measure operators partitions subplans timing",
    "readers": "completion",
    "render": "json text wrapping",
}


def can_compile() -> bool:
    return Path(sysconfig.get_path("include"), "Python.h").exists()


def compiled_modules() -> list[Path]:
    return [
        Path(PACKAGE.name, folder, f"{name}.py")
        for folder, names in COMPILED.items()
        for name in names.split()
    ]


def compile_package(folder: Path, python: Path = Path(sys.executable)) -> list[Path]:
    """Put a compiled copy of the package in `folder`, and return its extension modules."""
    shutil.rmtree(folder / PACKAGE.name, ignore_errors=True)
    for old in folder.glob("*.so"):
        old.unlink()
    shutil.copytree(PACKAGE, folder / PACKAGE.name, ignore=shutil.ignore_patterns("__pycache__"))
    options = ["--ignore-missing-imports", "--follow-imports=silent"]
    subprocess.run(
        [str(python), "-m", "mypyc", *options, *map(str, compiled_modules())],
        cwd=folder,
        env=os.environ | {"MYPYC_OPT_LEVEL": "2", "MYPYC_DEBUG_LEVEL": "0"},
        capture_output=True,
        text=True,
        check=True,
    )
    return extension_modules(folder)


def extension_modules(folder: Path) -> list[Path]:
    return [*folder.glob("*.so"), *(folder / PACKAGE.name).rglob("*.so")]
