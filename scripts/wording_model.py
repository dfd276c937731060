"""Remakes the wording model that ships in the package, from the demo's data in a new database."""

import subprocess

from .cluster import Cluster
from .commands import CHECKOUT, SetupError, environment
from .demo import script

DATABASE = "wording_model"
MODEL = CHECKOUT / "worker/lantern/extras/neural/qep2seq.model"
PLOT = CHECKOUT / "docs/images/wording-loss.png"


def remake_model(cluster: Cluster) -> None:
    cluster.sql(f"DROP DATABASE IF EXISTS {DATABASE};\nCREATE DATABASE {DATABASE}")
    cluster.sql(script("data.sql"), DATABASE)
    lantern = CHECKOUT / ".venv/bin/lantern"
    options = ("--dbname", cluster.dsn(DATABASE), "--output", str(MODEL), "--plot", str(PLOT))
    # The network is too small to gain from more threads.
    done = subprocess.run(
        [lantern, "train", *options], env=environment() | {"OMP_NUM_THREADS": "1"}
    )
    cluster.sql(f"DROP DATABASE {DATABASE}")
    if done.returncode:
        raise SetupError("the training failed, and the model is as it was")
