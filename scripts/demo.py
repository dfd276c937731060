"""Sample data on the private server, and a few narrations of it."""

from .cluster import Cluster
from .commands import CHECKOUT, say
from .private import PrivateServer
from .worker import wants_compiling

DATABASE = "demo"


def show_demo(server: PrivateServer) -> None:
    print(load_demo(server).sql(script("tour.sql"), DATABASE), end="\n\n", flush=True)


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
