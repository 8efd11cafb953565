"""Timing of Python and R calls, and the records that a row of the speed table is made of."""

import subprocess
import tempfile
import time
import tracemalloc
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

BUDGET = 1.5  # Seconds spent repeating one call. A call that takes longer runs once.
MOST_RUNS = 1000


@dataclass(frozen=True)
class Run:
    """The shortest time of a call, and what it returned."""

    seconds: float
    result: Any


@dataclass(frozen=True)
class Peer:
    """Another library's run, and how many times as fast ours should be."""

    name: str
    run: Run
    target: float


@dataclass(frozen=True)
class Contest:
    """Our run and the peers'. `error` measures any of their results, and ours must stay within `promise`."""

    ours: Run
    peers: list[Peer]
    error: Callable[[Any], float]
    promise: float


Row = Callable[[], Contest]


def timed(call: Callable[[], Any], *, warm: bool = True, budget: float = BUDGET) -> Run:
    """The best of repeated runs. `warm` runs it once beforehand, which only a slow peer should go without."""
    if warm:
        call()
    times: list[float] = []
    while sum(times) < budget and len(times) < MOST_RUNS:
        start = time.perf_counter()
        result = call()
        times.append(time.perf_counter() - start)
    return Run(min(times), result)


def timed_in_r(expression: str, **vectors: ArrayLike) -> Run:
    """The same for an R expression of the named `vectors`, timed inside R. Its value comes back flat."""
    with tempfile.TemporaryDirectory() as folder:
        lines = []
        for name, vector in vectors.items():
            values = np.asarray(vector, dtype=np.float64)
            values.tofile(Path(folder, f"{name}.in"))
            lines.append(f"{name} <- readBin('{name}.in', 'double', {values.size})")
        lines.append(f"""
            times <- c()
            while (sum(times) < {BUDGET} && length(times) < {MOST_RUNS}) {{
                started <- Sys.time()
                result <- {expression}
                times <- c(times, as.double(Sys.time() - started, units = 'secs'))
            }}
            writeBin(as.double(c(min(times), result)), 'out')""")
        Path(folder, "peer.R").write_text("\n".join(lines))
        subprocess.run(["Rscript", "peer.R"], cwd=folder, check=True)
        answer = np.fromfile(Path(folder, "out"))
    return Run(float(answer[0]), answer[1:])


def peak_bytes(call: Callable[[], Any]) -> int:
    """The most memory that a warm call holds at once, its result included and its input not."""
    tracemalloc.start()
    try:
        call()
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


def error_of_highest(found: ArrayLike, exact: ArrayLike) -> float:
    """The largest error, as a share of the largest exact value."""
    return float(np.abs(np.subtract(found, exact)).max() / np.abs(exact).max())


def duration(seconds: float) -> str:
    return f"{seconds:.3g} s" if seconds >= 0.9995 else f"{seconds * 1e3:.3g} ms"
