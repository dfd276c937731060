"""Watching the worker, and running it with a change of behaviour."""

import os
import signal
from contextlib import suppress
from pathlib import Path
from textwrap import dedent
from time import monotonic, sleep

import psycopg2
import pytest

LAUNCHER = """\
#!{python} -I
import os, sys, time
from lantern.server import __main__ as worker, dispatch, services
narrate = services.explain
{change}
sys.argv[1:] = sys.argv[-1:]
worker.main()
"""


def changed_worker(folder, python, change):
    """A program for lantern.python: the real worker, after the statements in `change`."""
    program = folder / f"worker{len(list(folder.glob('worker*')))}"
    program.write_text(LAUNCHER.format(python=python, change=dedent(change)))
    program.chmod(0o755)
    return program


def eventually(condition, seconds=15):
    deadline = monotonic() + seconds
    while not (result := condition()):
        assert monotonic() < deadline, "the condition never came true"
        sleep(0.02)
    return result


def worker_pid(session):
    return session.value("SELECT worker_pid FROM lantern.status()")


def state(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2][0]
    except (FileNotFoundError, ProcessLookupError):
        return "Z"


def is_running(pid):
    return state(pid) != "Z"


def freeze(pid):
    """Until the main thread has taken the signal, the other threads go on answering."""
    os.kill(pid, signal.SIGSTOP)
    eventually(lambda: state(pid) == "T")


def children(pid):
    found = []
    for thread in Path(f"/proc/{pid}/task").iterdir():
        with suppress(FileNotFoundError, ProcessLookupError):
            found += map(int, (thread / "children").read_text().split())
    return found


def memory(pid, field):
    """In bytes."""
    return 1024 * int(Path(f"/proc/{pid}/status").read_text().partition(f"{field}:")[2].split()[0])


def peak_memory(pid):
    return memory(pid, "VmHWM")


def supervisors(cluster):
    postmaster = (cluster.data / "postmaster.pid").read_text().split()[0]
    return [pid for pid in children(postmaster) if b"lantern supervisor" in command_line(pid)]


def workers(cluster):
    return [pid for supervisor in supervisors(cluster) for pid in children(supervisor)]


def command_line(pid):
    try:
        return Path(f"/proc/{pid}/cmdline").read_bytes()
    except (FileNotFoundError, ProcessLookupError):
        return b""


def is_narration(rows):
    text = "\n".join(rows)
    return "1. " in text and "(cost=" not in text


def error_of(session, statement, *parameters):
    with pytest.raises(psycopg2.Error) as caught:
        session.execute(statement, *parameters)
    return caught.value.diag
