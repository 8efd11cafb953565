"""How time and memory grow with the rows: `python -m benchmarks.scaling [words in a job's name]`.

Every job runs with its defaults, so it chooses its own bandwidth. Ten times the rows may cost at most
15 times the time and the memory, or the command exits with 1.
"""

import sys
from collections.abc import Callable
from functools import partial

import numpy as np

from benchmarks.harness import duration, peak_bytes, timed
from benchmarks.speed import print_line
from kde_core import Adaptive, classify, estimate_density, regress, select_bandwidth
from kde_core.arrays import Floats
from kde_core.warmup import warm_up

SIZES = (100_000, 1_000_000, 10_000_000)
MOST_GROWTH = 15
MOST_REPEATS = 2
LONG = 2.0  # Seconds.
BUDGET = 0.3  # Seconds spent repeating a shorter job.

DATA: dict[str, Callable[[np.random.Generator, tuple[int, int]], Floats]] = {
    "normal": lambda rng, size: rng.normal(size=size),
    "heavy tails": lambda rng, size: rng.standard_cauchy(size),
    "ties": lambda rng, size: np.round(rng.normal(size=size), 1),
    "one far outlier": lambda rng, size: np.r_[rng.normal(size=size)[1:], np.full((1, size[1]), 1e9)],
}
JOBS: dict[str, tuple[int, Callable[[Floats], object]]] = {
    "1-D density": (1, estimate_density),
    "1-D density at each row": (1, partial(estimate_density, at="data")),
    "1-D loo": (1, partial(select_bandwidth, method="loo")),
    "1-D regression": (1, lambda x: regress(x, _response(x))),
    "1-D LOWESS at each row": (1, lambda x: regress(x, _response(x), span=0.3, iterations=1, at="data")),
    "2-D density": (2, estimate_density),
    "1-D CDF and quantiles": (1, partial(estimate_density, include=["cdf"], quantiles=[0.05, 0.5, 0.95])),
    "1-D Abramson": (1, partial(estimate_density, adaptive=Adaptive("abramson"))),
    "2-D Epanechnikov density": (2, partial(estimate_density, kernel="epanechnikov")),
    "2-D KNN at each row": (2, lambda x: classify(x, x[:, 0] > 0, k=15, at="data")),
    "2-D density at each row": (2, partial(estimate_density, at="data")),
}


def _response(x: Floats) -> Floats:
    return np.sin(2 * x[:, 0]) + 0.3 * np.random.default_rng(1).normal(size=len(x))


def measure(job: str, data: str) -> bool:
    """Print one line of the table, and say whether its growth is within bounds."""
    dims, call = JOBS[job]
    costs: list[tuple[float, int]] = []
    for n in SIZES:
        run = partial(call, DATA[data](np.random.default_rng(0), (n, dims)))
        # Tracing memory adds next to nothing to a long job, so that runs again only to confirm a miss: a
        # virtual machine can take 40 times as long over a page that it has not used lately.
        traced = timed(partial(peak_bytes, run), warm=False, budget=1e-9)
        seconds = traced.seconds
        for again in range(MOST_REPEATS):
            if (seconds < LONG and not again) or (costs and seconds > MOST_GROWTH * costs[-1][0]):
                seconds = min(seconds, timed(run, warm=False, budget=BUDGET).seconds)
        costs.append((seconds, traced.result))
    growth = (np.array(costs[1:]) / costs[:-1]).max(axis=0)
    cells = [f"{duration(seconds)}, {peak / 1e6:,.0f} MB" for seconds, peak in costs]
    met = bool(growth.max() <= MOST_GROWTH)
    print_line([job, data, *cells, *(f"{factor:.1f}x" for factor in growth), "yes" if met else "NO"])
    return met


def main(words: str) -> int:
    chosen = [(job, data) for job in JOBS for data in DATA if words.lower() in f"{job}, {data}".lower()]
    if not chosen:
        sys.exit(f"No job has {words!r} in its name. The jobs: {'; '.join(JOBS)}.")
    headings = ["Job", "Data", *(f"{n:,} rows" for n in SIZES), "Time grows", "Memory grows", "Met"]
    warm_up()
    print_line(headings)
    print_line(["---"] * len(headings))
    verdicts = [measure(job, data) for job, data in chosen]
    return 0 if all(verdicts) else 1


if __name__ == "__main__":
    sys.exit(main(" ".join(sys.argv[1:])))
