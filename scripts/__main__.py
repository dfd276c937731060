"""python -m scripts TARGET does the work of `make TARGET`."""

import os
import shutil
import sys

from . import installation
from .cluster import Cluster
from .commands import SetupError, environment, say
from .demo import DATABASE, show_demo
from .private import PrivateServer, private_clusters
from .state import checkout_folder
from .versions import chosen
from .wording_model import remake_model
from .worker import wants_compiling


def up() -> None:
    PrivateServer(chosen()).up(wants_compiling())


def down() -> None:
    one_named = os.environ.get("PG") or os.environ.get("PG_CONFIG")
    for cluster in [PrivateServer(chosen()).cluster] if one_named else private_clusters():
        cluster.stop()


def clean() -> None:
    for cluster in private_clusters():
        cluster.stop("immediate")
    shutil.rmtree(checkout_folder())


def dsn() -> None:
    cluster = PrivateServer(chosen()).cluster
    if not cluster.running:
        raise SetupError("the private server is not running; start it with `make up`")
    print(cluster.dsn())


def psql() -> None:
    open_psql(PrivateServer(chosen()).up(), "postgres")


def demo() -> None:
    server = PrivateServer(chosen())
    show_demo(server)
    say("`make down` stops the server. To connect to the sample data:")
    say(f'    psql "{server.cluster.dsn(DATABASE)}"')
    if sys.stdin.isatty() and sys.stdout.isatty():
        say("\nPut EXPLAIN (ANALYZE, NARRATE) before any query. \\d lists the tables; \\q quits.\n")
        open_psql(server.cluster, DATABASE)


def model() -> None:
    remake_model(PrivateServer(chosen()).up())


def install() -> None:
    installation.install(chosen())


def uninstall() -> None:
    installation.uninstall(chosen(), force=os.environ.get("FORCE") == "yes")


def open_psql(cluster: Cluster, database: str) -> None:
    program = str(cluster.postgres.program("psql"))
    os.execve(program, [program, cluster.dsn(database)], environment())


TARGETS = (up, down, clean, dsn, psql, demo, model, install, uninstall)

try:
    {target.__name__: target for target in TARGETS}[sys.argv[1]]()
except SetupError as error:
    sys.exit(f"error: {error}")
except KeyboardInterrupt:
    sys.exit(130)
