"""One sweep on one worker and on two: `python -m benchmarks.scale_out`. Exits with 1 if it falls short.

The workers have one thread each and folders of their own, and reach Redis over TCP. It needs two idle cores.
"""

import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.figures import Figures
from benchmarks.harness import duration
from kde_core import select_bandwidth
from service.client import Client, Job
from tests.cluster import Cluster
from tests.processes import eventually

X = np.random.default_rng(0).normal(size=(50_000, 8))
SWEEP: dict[str, Any] = {"method": "loo", "candidates": np.geomspace(0.3, 1.5, 40)}


def sweep(client: Client, meanwhile: Callable[[Job], object] = lambda _: None) -> tuple[float, np.ndarray]:
    """The seconds from submit to result, and the scores."""
    began = time.perf_counter()
    job = client.submit("bandwidth", x=X, **SWEEP)
    meanwhile(job)
    scores = client.result(client.wait(job))["scores"]
    return time.perf_counter() - began, scores


def main() -> int:
    unsplit = select_bandwidth(X, **SWEEP).scores
    with tempfile.TemporaryDirectory() as folder, Cluster(Path(folder)) as cluster:

        def kill_midway(job: Job) -> None:
            eventually(lambda: client.job(job["id"])["progress"] >= 0.5)
            cluster.kill(cluster.workers[0])

        with Client(cluster.http.url) as client:
            cluster.grow(1)
            alone, _ = sweep(client)
            cluster.grow(2)
            shared, scores = sweep(client)
            bereft, scores_after_death = sweep(client, kill_midway)

    figures = Figures()
    figures.show(
        f"{len(SWEEP['candidates'])} bandwidths on {len(X):,} rows in 8-D, one worker", duration(alone)
    )
    figures.show("Two workers", duration(shared))
    figures.show("Two workers, one of them killed midway", duration(bereft))
    figures.judge("Speed of two over one", f"{alone / shared:.2f}x", "1.8x or more", alone >= 1.8 * shared)
    for name, found in (("two workers", scores), ("after the death", scores_after_death)):
        error = float(np.abs(found / unsplit - 1).max())
        figures.judge(f"Difference from the unsplit scores, {name}", f"{error:.0e}", "1e-08", error <= 1e-8)
    return 1 if figures.missed else 0


if __name__ == "__main__":
    sys.exit(main())
