"""A day's plate through one `parzen submit`: `python -m benchmarks.batch`. Exits with 1 if it falls short.

96 FCS files of 1e5 events by 8 channels, with the default bandwidth and peaks, go to a fresh `parzen serve`.
The time runs from the start of the command to its exit, with the table and the summary on disk.
"""

import csv
import multiprocessing
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from datetime import datetime
from pathlib import Path

import numpy as np
import polars as pl
from scipy.stats import gaussian_kde

from benchmarks.figures import Figures
from benchmarks.harness import duration, error_of_highest
from kde_core.work import CORES
from scripts.make_examples import fcs
from service.readers import read_dataset
from tests.processes import PARZEN, Service, clean_environment
from worker.allowance import Allowance
from worker.app import keep_freed_memory
from worker.execution import Context, execute
from worker.settings import Settings
from worker.warmth import warm

FILES, EVENTS = 96, 100_000
CHANNELS = [f"FL{number}" for number in range(1, 9)]
SAMPLED = 8  # Items of SciPy's loop that are timed: one of each channel.


def write_plate(folder: Path) -> list[Path]:
    """Each channel has from one to three skewed populations, whose shares differ from well to well."""
    keywords = {"$DATATYPE": "F", "$BYTEORD": "1,2,3,4", "$PAR": str(len(CHANNELS)), "$TOT": str(EVENTS)}
    for number, channel in enumerate(CHANNELS, start=1):
        keywords |= {f"$P{number}N": channel, f"$P{number}B": "32"}
    rng, files = np.random.default_rng(0), [folder / f"well_{number:02}.fcs" for number in range(FILES)]
    for file in files:
        shares = [rng.dirichlet([5] * (1 + place % 3)) for place in range(len(CHANNELS))]
        populations = np.column_stack([rng.choice(len(each), EVENTS, p=each) for each in shares])
        events = 1000 * (1 + 2 * populations) * rng.lognormal(0, 0.15, populations.shape)
        file.write_bytes(fcs(keywords, events.astype("<f4").tobytes()))
    return files


def submit(folder: Path) -> tuple[float, float]:
    """The seconds of the whole command, and those from the batch's acceptance to its end."""
    words = ["submit", "density", "*.fcs", "--columns", ",".join(CHANNELS), "--include", "peaks", "--quiet"]
    with Service(folder) as service:
        command = [*PARZEN, *words, "--output", "table.csv", "--summary", "summary.csv"]
        began = time.perf_counter()
        subprocess.run(command, cwd=folder, env=clean_environment(url=service.url), check=True)
        whole = time.perf_counter() - began
        [batch] = service.http.get("/v1/batches")["batches"]
    start, end = (datetime.fromisoformat(batch[name]) for name in ("created_at", "finished_at"))
    return whole, (end - start).total_seconds()


class OneThread(Context):
    def threads(self) -> int:
        return 1


def estimate(files: list[Path]) -> float:
    """The seconds that the items of these files take, with their data at hand."""
    keep_freed_memory()
    warm()
    datasets = {file.name: read_dataset(file, file.name) for file in files}
    context = OneThread(datasets.__getitem__, Allowance.of(Settings()))
    began = time.perf_counter()
    for name in datasets:
        for channel in CHANNELS:
            execute("density", {"dataset": name, "x": channel, "include": ["peaks"]}, context)
    return time.perf_counter() - began


def without_queue(files: list[Path]) -> float:
    """The same items in a plain loop on each core."""
    with ProcessPoolExecutor(CORES, multiprocessing.get_context("spawn")) as pool:
        return float(np.mean(list(pool.map(estimate, [files[core::CORES] for core in range(CORES)]))))


def scipy_loop(folder: Path, files: list[Path]) -> tuple[float, float]:
    """Its seconds for all items, from a sample, and our largest error. It has our grids and bandwidths."""
    table = pl.read_csv(folder / "table.csv")
    with (folder / "summary.csv").open() as summary:
        bandwidths = {
            (row["dataset"], row["column"]): float(row["bandwidth"]) for row in csv.DictReader(summary)
        }
    seconds, points, error = 0.0, 0, 0.0
    for file, channel in zip(files[:: FILES // SAMPLED], CHANNELS, strict=True):
        dataset, ours = read_dataset(file, file.name), table.filter(dataset=file.name, column=channel)
        x = dataset.values(dataset.column(channel, "x")).astype(float)
        began = time.perf_counter()
        theirs = gaussian_kde(x, bandwidths[file.name, channel] / x.std(ddof=1))(ours["x"].to_numpy())
        seconds, points = seconds + time.perf_counter() - began, points + len(ours)
        error = max(error, error_of_highest(ours["density"].to_numpy(), theirs))
    return seconds * len(table) / points, error


def main() -> int:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        files = write_plate(folder)
        whole, queued = submit(folder)
        computing = without_queue(files)
        scipy, error = scipy_loop(folder, files)

    figures, items, overhead = Figures(), FILES * len(CHANNELS), (queued - computing) / whole
    figures.show(f"parzen submit, {items} items, on {CORES} cores", duration(whole))
    figures.show("  start-up, uploads and downloads", duration(whole - queued))
    figures.show("  the batch, from acceptance to its end", duration(queued))
    figures.show("The same items in plain loops, with no queue", duration(computing))
    figures.show(f"SciPy's loop, scaled up from {SAMPLED} items", duration(scipy))
    figures.judge("Speed over SciPy's loop", f"{scipy / whole:.0f}x", "40x or more", scipy >= 40 * whole)
    figures.judge("Queue overhead, of the whole", f"{overhead:.0%}", "under a third", overhead < 1 / 3)
    figures.judge("Difference from SciPy, of the highest density", f"{error:.0e}", "1e-08", error <= 1e-8)
    return 1 if figures.missed else 0


if __name__ == "__main__":
    sys.exit(main())
