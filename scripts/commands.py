"""Running other programs, as ourselves or as the user that a private server runs as."""

import os
import pwd
import shlex
import subprocess
import sys
from functools import cache
from pathlib import Path
from typing import Any

CHECKOUT = Path(__file__).resolve().parents[1]


class SetupError(Exception):
    """A step failed; the message is meant for the person who ran make."""


def say(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


def environment() -> dict[str, str]:
    """Ours, less whatever would point a program at another server or change how make builds."""
    unwanted = ("PG", "MAKE", "MFLAGS", "PYTHONPATH", "PYTHONHOME")
    return {name: value for name, value in os.environ.items() if not name.startswith(unwanted)}


def run(*command: str | Path, stderr_shown: bool = False, **options: Any) -> str:
    """The output of a program that must succeed. What it creates, the server's user can read."""
    words = [str(word) for word in command]
    options = {"env": environment(), "umask": 0o022, **options}
    try:
        done = subprocess.run(words, capture_output=True, encoding="utf-8", **options)
    except OSError as error:
        raise SetupError(f"could not run {words[0]}: {error.strerror}") from error
    if done.returncode:
        raise SetupError(f"{shlex.join(words)} failed:\n{done.stdout}{done.stderr}".strip())
    if stderr_shown and done.stderr:
        say(done.stderr.rstrip())
    return str(done.stdout).strip()


@cache
def server_user() -> pwd.struct_passwd:
    """PostgreSQL refuses to run as root."""
    if os.geteuid() != 0:
        return pwd.getpwuid(os.geteuid())
    try:
        return pwd.getpwnam("postgres")
    except KeyError:
        return pwd.getpwnam("nobody")


def run_as_server(*command: str | Path, **options: Any) -> str:
    return run_as(server_user(), *command, **options)


def run_as(user: pwd.struct_passwd, *command: str | Path, **options: Any) -> str:
    if user.pw_uid != os.geteuid():
        # PL/Python looks for its own prefix along PATH, and root's may lead to another Python.
        variables = {**environment(), "PATH": "/usr/bin:/bin", "HOME": user.pw_dir}
        variables.pop("TMPDIR", None)
        groups = os.getgrouplist(user.pw_name, user.pw_gid)
        options |= {"user": user.pw_uid, "group": user.pw_gid, "extra_groups": groups}
        options |= {"env": variables}
    return run(*command, **{"cwd": "/", **options})
