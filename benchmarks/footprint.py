"""What Lantern costs a server apart from one narration's time."""

import re
import threading
from pathlib import Path
from statistics import median
from time import perf_counter
from typing import Any

from benchmarks.inputs import QUERIES, connect, fresh, value
from scripts.cluster import Cluster

STATEMENTS = 200_000
PGBENCH_ROUNDS = 5


def memory(dsn: str) -> None:
    """Needs a worker that has only just started."""
    cursor = connect(dsn)
    worker = value(cursor, "SELECT worker_pid FROM lantern.status()")
    backend = value(cursor, "SELECT pg_backend_pid()")
    for wording in ("rule", "neural"):
        cursor.execute(f"EXPLAIN (NARRATE {wording}) {fresh(QUERIES['usual'])}")
        print(f"Worker after a {wording} narration: {_megabytes(worker):.0f} MB")
    for part in (STATEMENTS // 10, STATEMENTS - STATEMENTS // 10):
        for _ in range(part):
            cursor.execute(fresh(_EVER_NEW))
        sizes = f"worker {_megabytes(worker):.1f} MB, backend {_megabytes(backend):.1f} MB"
        print(f"After {part:,} more statements, all different: {sizes}", flush=True)


_EVER_NEW = "EXPLAIN (NARRATE) SELECT * FROM nation n{n} WHERE n_name = '{n}' ORDER BY n_comment"


def _megabytes(process: int) -> float:
    status = Path(f"/proc/{process}/status").read_text()
    return int(re.findall(r"VmRSS:\s+(\d+)", status)[0]) / 1024


def neighbour(dsn: str) -> None:
    """How long a small narration takes while another connection narrates huge plans."""
    small, huge = connect(dsn), connect(dsn)
    _narrate(small, "small")
    busy = threading.Thread(target=lambda: [_narrate(huge, "1,200 partitions") for _ in range(40)])
    busy.start()
    waits = []
    while busy.is_alive():
        waits.append(_narrate(small, "small"))
    print(
        f"A small plan beside huge ones: median {median(waits):.1f} ms, worst {max(waits):.1f} ms"
    )


def _narrate(cursor: Any, size: str) -> float:
    start = perf_counter()
    cursor.execute(f"EXPLAIN (NARRATE rule) {fresh(QUERIES[size])}")
    return (perf_counter() - start) * 1000


def unused(cluster: Cluster) -> None:
    """pgbench -S on a cluster of its own, restarted with and without the library in turn."""
    rates: dict[str, list[float]] = {"": [], "lantern": []}
    cluster.create()
    for number in range(PGBENCH_ROUNDS):
        for library, found in rates.items():
            cluster.configure({"shared_preload_libraries": library})
            cluster.start()
            try:
                if not number and not library:
                    cluster.run("pgbench", "--initialize", "--quiet", cluster.dsn())
                output = cluster.run("pgbench", "--select-only", "--time=3", cluster.dsn())
            finally:
                cluster.stop()
            found.append(float(re.findall(r"tps = ([\d.]+)", output)[0]))
    for library, found in rates.items():
        spread = f"{median(found):,.0f} a second ({min(found):,.0f} to {max(found):,.0f})"
        print(f"pgbench -S {'with' if library else 'without'} Lantern: {spread}")
