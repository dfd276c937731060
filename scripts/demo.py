"""Sample data on the private server, a few narrations of it, and advice on its traffic."""

from .cluster import Cluster
from .commands import CHECKOUT, run, say
from .private import PrivateServer
from .worker import wants_compiling

DATABASE = "demo"


def show_demo(server: PrivateServer) -> None:
    print(load_demo(server).sql(script("tour.sql"), DATABASE), end="\n\n", flush=True)
    show_tuning(server.cluster)


def show_tuning(cluster: Cluster) -> None:
    if "pg_stat_statements" not in cluster.sql("SHOW shared_preload_libraries"):
        return
    cluster.sql(script("traffic.sql"), DATABASE)
    print("-- A little traffic has run. What would make it faster?\n\n$ lantern tune -d demo\n")
    print(
        run(CHECKOUT / ".venv/bin/lantern", "tune", "-d", cluster.dsn(DATABASE)),
        end="\n\n",
        flush=True,
    )


def load_demo(server: PrivateServer) -> Cluster:
    cluster = server.up(wants_compiling())
    if DATABASE not in cluster.sql("SELECT datname FROM pg_database").splitlines():
        cluster.sql(f"CREATE DATABASE {DATABASE}")
    server.create_extension(DATABASE)
    if not cluster.sql("SELECT to_regclass('lineitem')", DATABASE):
        say("Loading sample data: a wholesaler with 75,000 orders (TPC-H)")
        cluster.sql(script("data.sql"), DATABASE)
    return cluster


def script(name: str) -> str:
    return (CHECKOUT / "demo" / name).read_text("utf-8")
