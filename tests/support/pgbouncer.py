"""A PgBouncer in transaction mode, whose clients all share one server connection."""

import os
import shutil
import subprocess
from contextlib import contextmanager
from time import monotonic, sleep

from psycopg2.extensions import make_dsn, parse_dsn

from scripts.commands import server_user

_CONFIGURATION = """
[databases]
{dbname} = host='{host}' port={port} user={user}
[pgbouncer]
listen_addr =
listen_port = {port}
unix_socket_dir = {folder}
auth_type = any
pool_mode = transaction
default_pool_size = 1
"""


def wait_for(condition):
    deadline = monotonic() + 120
    while not condition():
        assert monotonic() < deadline, "the condition never came to hold"
        sleep(0.02)


@contextmanager
def pgbouncer(dsn, folder):
    """Gives the connection string that leads to `dsn` through it. It makes `folder`."""
    program = shutil.which("pgbouncer") or shutil.which("pgbouncer", path="/usr/sbin")
    assert program, "PgBouncer is not installed; on Debian and Ubuntu, `make test` installs it"
    server, user = parse_dsn(dsn), server_user()
    folder.mkdir(mode=0o700)
    os.chown(folder, user.pw_uid, -1)
    (file := folder / "pgbouncer.ini").write_text(_CONFIGURATION.format(folder=folder, **server))
    as_user = ["--user", user.pw_name] if os.geteuid() == 0 else []
    with subprocess.Popen([program, *as_user, file]) as process:
        try:
            socket = folder / f".s.PGSQL.{server['port']}"
            wait_for(lambda: socket.exists() or process.poll() is not None)
            yield make_dsn(dsn, host=str(folder))
        finally:
            process.kill()
