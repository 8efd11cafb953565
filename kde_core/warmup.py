"""Small calls that between them compile every loop, or load it from the cache."""

from collections.abc import Callable
from functools import partial

import numpy as np

from kde_core import classify, estimate_density, histogram, regress, select_bandwidth
from kde_core.kernels import KERNELS, KernelName
from kde_core.sums import paths
from kde_core.sums.problem import KernelSum, Queries


def warm_up(report: Callable[[float], None] = lambda share: None, *, backwards: bool = False) -> None:
    """Make every later call fast. `report` hears what share of the calls is done.

    Two processes that go opposite ways each find half of the loops in the cache.
    """
    line = np.linspace(-1.0, 1.0, 300) ** 3
    calls: list[Callable[[], object]] = [
        partial(estimate_density, line, bandwidth=0.1, include=["cdf"], quantiles=[0.5]),
        partial(_every_fast_path, "gaussian"),
        partial(_every_fast_path, "epanechnikov"),
        partial(_every_fast_path, "exponential"),
        partial(classify, line, line > 0),
        partial(select_bandwidth, line.round(2)),
        partial(select_bandwidth, line, method="loo"),
        partial(select_bandwidth, line.reshape(-1, 3), method="loo"),
        partial(regress, line, line, span=0.005, at=[0.5]),
        partial(regress, np.linspace(0, 1, 2000), np.zeros(2000), bandwidth=1, at="data"),
        partial(estimate_density, np.linspace(0, 1, 3000), bandwidth=1, at=line + 100),
        partial(regress, line, line, method="knn", k=3),
        partial(histogram, line, width=1),
    ]
    for done, call in enumerate(reversed(calls) if backwards else calls, start=1):
        call()
        report(done / len(calls))


def _every_fast_path(kernel: KernelName) -> None:
    """Small sums would go the direct way, so each path is called by name."""
    for dims in (1, 2):
        x = np.linspace(0.0, 1.0, 300 * dims).reshape(-1, dims)
        for queries in (Queries(x), Queries((np.linspace(0.0, 1.0, 8),) * dims)):
            problem = KernelSum(x, queries, KERNELS[kernel], np.full(dims, 2.0))
            for path in paths.FAST_PATHS:
                if np.isfinite(path.seconds(problem)):
                    path.evaluate(problem)
