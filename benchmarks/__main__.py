"""python -m benchmarks [sql] [library] [wording] [tune] [footprint] [page]; or all but page."""

import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks import footprint, in_sql, page, tuning, wording
from benchmarks.inputs import connect, create_partitions
from scripts.cluster import Cluster
from scripts.demo import DATABASE, load_demo
from scripts.private import PrivateServer
from scripts.state import state_folder
from scripts.versions import chosen
from scripts.worker import private_worker

parts = sys.argv[1:] or ["sql", "library", "wording", "tune", "footprint"]
server = PrivateServer(chosen())
dsn = load_demo(server).dsn(DATABASE)
create_partitions(connect(dsn))

if "sql" in parts:
    in_sql.run(connect(dsn))
if "library" in parts:
    for title, python in (("the worker's", private_worker(False)), ("from source", sys.executable)):
        subprocess.run([python, "-m", "benchmarks.in_process", dsn, title], check=True)
if "page" in parts:
    page.run(connect(dsn))
if "wording" in parts:
    wording.run(connect(dsn))
if "tune" in parts:
    tuning.run(server.cluster)
if "footprint" in parts:
    print()
    server.cluster.stop()
    server.cluster.start()
    footprint.memory(dsn)
    footprint.neighbour(dsn)
    with TemporaryDirectory(dir=state_folder()) as folder:
        Path(folder).chmod(0o755)
        footprint.unused(Cluster(server.cluster.postgres, Path(folder, "pgbench")))
