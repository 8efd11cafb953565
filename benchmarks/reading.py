"""Reading files, with their column statistics: `python -m benchmarks.reading [words in a name]`.

Exits with 1 if a CSV file takes over 1.5 times as long as Polars alone does. The last column adds the
file's SHA-256, which an upload needs and which costs the same whatever reads the file.
"""

import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from timeit import timeit

import numpy as np
import polars as pl

from benchmarks.harness import duration
from benchmarks.speed import print_line
from scripts.make_examples import fcs
from service.readers import read_dataset, read_table

ROWS = 1_000_000
ROUNDS = 7
SLOWEST = 1.5

# Writes the file, and returns the library's bare reading of it.
Writer = Callable[[Path], Callable[[], object]]


def measurements(columns: int) -> pl.DataFrame:
    return pl.DataFrame(np.random.default_rng(0).lognormal(6, 1.5, (ROWS, columns)))


def long_decimals(path: Path) -> Callable[[], object]:
    measurements(8).write_csv(path)
    return lambda: pl.read_csv(path)


def short_decimals(path: Path) -> Callable[[], object]:
    measurements(8).write_csv(path, float_precision=2)
    return lambda: pl.read_csv(path)


def labels_and_gaps(path: Path) -> Callable[[], object]:
    wells = np.random.default_rng(1).choice([f"{row}{n}" for row in "ABCDEFGH" for n in range(1, 13)], ROWS)
    frame = measurements(6).select(pl.when(pl.all() < 20_000).then(pl.all()), well=pl.Series(wells))
    frame.write_csv(path, float_precision=4, null_value="NA")
    return lambda: pl.read_csv(path, null_values="NA")


def decimal_commas(path: Path) -> Callable[[], object]:
    measurements(8).write_csv(path, float_precision=4, separator=";", decimal_comma=True)
    return lambda: pl.read_csv(path, separator=";", decimal_comma=True)


def events(path: Path, channels: int = 16) -> Callable[[], object]:
    keywords = {"$DATATYPE": "F", "$BYTEORD": "4,3,2,1", "$PAR": str(channels), "$TOT": str(ROWS)}
    for number in range(1, channels + 1):
        keywords |= {f"$P{number}N": f"FL{number}", f"$P{number}B": "32"}
    path.write_bytes(fcs(keywords, measurements(channels).to_numpy().astype(">f4").tobytes()))
    return lambda: np.fromfile(path, np.uint8)


FILES: dict[str, Writer] = {
    "CSV, 1e6 x 8, 17 digits": long_decimals,
    "CSV, 1e6 x 8, two decimals": short_decimals,
    "CSV, 1e6 x 7, labels and gaps": labels_and_gaps,
    "CSV, 1e6 x 8, decimal commas": decimal_commas,
    "FCS, 1e6 x 16, big-endian floats": events,
}


def best_times(*calls: Callable[[], object]) -> list[float]:
    """The calls take turns, so that a busy moment of the machine falls on all of them."""
    rounds = [[timeit(call, number=1) for call in calls] for _ in range(ROUNDS)]
    return [min(times) for times in zip(*rounds, strict=True)]


def report(title: str, path: Path) -> bool:
    bare, ours, hashed = best_times(
        FILES[title](path),
        lambda: read_table(path, "data").dataset("data"),
        lambda: read_dataset(path, "data"),
    )
    is_csv = title.startswith("CSV")
    met = not is_csv or ours <= SLOWEST * bare
    peer = ["Polars" if is_csv else "The bytes alone", duration(bare), f"{ours / bare:.2f}x"]
    size = f"{path.stat().st_size / 1e6:.0f} MB"
    verdict = ("yes" if met else "NO") if is_csv else ""
    print_line([title, size, duration(ours), *peer, verdict, f"{duration(hashed)}, {hashed / bare:.2f}x"])
    return met


def main(words: str) -> int:
    headings = ["File", "Size", "Parzen", "Peer", "Its time", "Ours over its", f"Within {SLOWEST}x", "Hashed"]
    print_line(headings)
    print_line(["---"] * len(headings))
    with tempfile.TemporaryDirectory() as folder:
        verdicts = [report(title, Path(folder, "data")) for title in FILES if words.lower() in title.lower()]
    return 0 if all(verdicts) else 1


if __name__ == "__main__":
    sys.exit(main(" ".join(sys.argv[1:])))
