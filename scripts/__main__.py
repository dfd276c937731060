"""python -m scripts TARGET does the work of `make TARGET`."""

import os
import sys

from .commands import SetupError, environment
from .private import PrivateServer
from .versions import chosen


def up() -> None:
    PrivateServer(chosen()).up()


def down() -> None:
    PrivateServer(chosen()).down()


def dsn() -> None:
    cluster = PrivateServer(chosen()).cluster
    if not cluster.running:
        raise SetupError("the private server is not running; start it with `make up`")
    print(cluster.dsn())


def psql() -> None:
    cluster = PrivateServer(chosen()).up()
    program = cluster.postgres.program("psql")
    os.execve(program, [program, cluster.dsn()], environment())


TARGETS = {target.__name__: target for target in (up, down, dsn, psql)}

try:
    TARGETS[sys.argv[1]]()
except SetupError as error:
    sys.exit(f"error: {error}")
