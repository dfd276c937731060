"""The Python environment that a server starts its worker from."""

import os
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

from .commands import CHECKOUT, SetupError, run, run_as_server, say
from .commands import environment as variables
from .compilation import PACKAGE, can_compile, compile_package, extension_modules
from .state import Stamp, checkout_folder, digest, sources


def install_worker(environment: Path, compiled: bool = False) -> Path:
    """Install the package into a virtual environment of its own; returns the interpreter."""
    python = environment / "bin/python"
    base = Path(sys.executable).resolve()
    run(base, "-m", "venv", environment)
    package = f"{CHECKOUT}[{os.environ.get('GPU_EXTRA') or 'models'}]"
    hooks = {"HATCH_BUILD_HOOK_ENABLE_CUSTOM": "1"} if compiled and can_compile() else {}
    run(python, "-m", "pip", "install", "--quiet", package, env=variables() | hooks)
    if not server_can_run(python):
        shutil.rmtree(environment)
        raise SetupError(
            f"the server's user cannot run {base} in {environment}; "
            "set PYTHON to an interpreter that all users can read"
        )
    return python


def server_can_run(python: Path) -> bool:
    try:
        run_as_server(python, "-I", "-c", "import lantern.errors, msgspec.json")
    except SetupError:
        return False
    return True


def wants_compiling() -> bool:
    return os.environ.get("COMPILE") != "no"


def private_worker(compiling: bool) -> Path:
    """The compiled worker if it is up to date, or `compiling` makes it so; else the source."""
    plain = plain_worker()
    build = CHECKOUT / "build/compiled"
    code = digest([path.read_bytes() for path in sorted(PACKAGE.rglob("*.py"))], sys.version)
    stamp = Stamp(build / "stamp", code)
    if stamp.stale and compiling and can_compile():
        say("Compiling the worker with mypyc; COMPILE=no skips this")
        try:
            compile_package(build, CHECKOUT / ".venv/bin/python")
        except subprocess.CalledProcessError as error:
            say(f"{error.stdout}{error.stderr}mypyc failed, so the worker will run from source")
        else:
            stamp.save()
    return plain if stamp.stale else compiled_worker(build, plain)


def compiled_worker(build: Path, plain: Path) -> Path:
    """An environment with a compiled copy of the package, which borrows `plain`'s libraries."""
    environment = checkout_folder() / "compiled"
    stamp = Stamp(environment / "stamp", digest(sources("worker"), plain))
    if stamp.stale:
        run(Path(sys.executable).resolve(), "-m", "venv", "--clear", "--without-pip", environment)
        packages = site_packages(environment)
        shutil.copytree(PACKAGE, packages / PACKAGE.name)
        for module in extension_modules(build):
            shutil.copy(module, packages / module.relative_to(build))
        (packages / "libraries.pth").write_text(f"{site_packages(plain.parents[1])}\n")
        run(environment / "bin/python", "-m", "compileall", "-q", packages / PACKAGE.name)
        run("chmod", "-R", "a+rX", packages)
        stamp.save()
    return environment / "bin/python"


def site_packages(environment: Path) -> Path:
    return environment / f"lib/python{sysconfig.get_python_version()}/site-packages"


def plain_worker() -> Path:
    """The checkout's own environment, or a copy if the server's user cannot read that."""
    if server_can_run(python := CHECKOUT / ".venv/bin/python"):
        return python
    environment = checkout_folder() / "worker"
    stamp = Stamp(environment / "stamp", sources("worker", "pyproject.toml"))
    if stamp.stale:
        say(f"The server's user cannot use {CHECKOUT}/.venv; installing into {environment}")
        install_worker(environment)
        stamp.save()
    return environment / "bin/python"
