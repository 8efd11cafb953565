"""Every kind and option, on data that nothing was tuned to, through each interface.

python -m benchmarks.survey python|http|cli ROWS [words in a job's name]

`python` times the core on every sort of data. `http` and `cli` take the sorts in turn, and time the job with
its exports and its plot. Work that passes PATIENCE seconds is stopped, and shown as such.
"""

import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from functools import cache, partial
from itertools import cycle
from pathlib import Path
from subprocess import TimeoutExpired, run

import numpy as np
import orjson
import polars as pl

from benchmarks.harness import duration, timed
from benchmarks.speed import print_line
from kde_core import InputError, work
from kde_core.arrays import Floats
from kde_core.warmup import warm_up
from service.cli.options import COLUMN_FIELDS
from tests.processes import PARZEN, Service
from worker.execution import CLASSES
from worker.kinds import load_kind

PATIENCE = 10.0
TOO_LONG = f"over {PATIENCE:g} s"

Draw = Callable[[np.random.Generator, tuple[int, int]], Floats]
DATA: dict[str, Draw] = {
    "skewed": lambda rng, size: rng.lognormal(0, 0.8, size),
    "rounded": lambda rng, size: np.round(rng.gamma(4, 0.5, size), 1),
    "weighted": lambda rng, size: rng.gamma(4, 0.5, size),
    "clustered": lambda rng, size: rng.normal(0, 0.02, size) + rng.choice([1, 2, 2.2, 9], (size[0], 1)),
    "far outliers": lambda rng, size: rng.gamma(4, 0.5, size) + 1e7 * (np.arange(size[0]) < 3)[:, None],
}

LINE, PLANE, SPACE = {"x": "a"}, {"x": ["a", "b"]}, {"x": ["a", "b", "c"]}
CURVE, SURFACE, CLASSED = LINE | {"y": "y"}, PLANE | {"y": "y"}, PLANE | {"labels": "class"}
EACH_ROW, TINY, HUGE = {"at": "data"}, {"bandwidth": 1e-4}, {"bandwidth": 1e3}
JOBS: dict[str, dict[str, dict]] = {
    "density": {
        "defaults": LINE,
        "tiny bandwidth": LINE | TINY,
        "huge bandwidth": LINE | HUGE,
        "at each row": LINE | EACH_ROW | {"include": ["log_density"]},
        "at each row, tiny bandwidth": LINE | EACH_ROW | TINY,
        "Epanechnikov": LINE | {"kernel": "epanechnikov"},
        "tri-cube at each row": LINE | EACH_ROW | {"kernel": "tricube"},
        "exponential": LINE | {"kernel": "exponential"},
        "bounds": LINE | {"bounds": [0, None]},
        "Abramson": LINE | {"adaptive": {"kind": "abramson"}},
        "balloon": LINE | {"adaptive": {"kind": "balloon"}},
        "CDF and quantiles": LINE | {"include": ["cdf"], "quantiles": [0.05, 0.5, 0.95]},
        "band and peaks": LINE | {"include": ["band", "peaks"]},
        "2-D": PLANE,
        "2-D, tiny bandwidth": PLANE | TINY,
        "2-D, huge bandwidth": PLANE | HUGE,
        "2-D contours": PLANE | {"include": ["contours"]},
        "2-D at each row": PLANE | EACH_ROW,
        "2-D matrix": PLANE | {"bandwidth": [[0.01, 0.005], [0.005, 0.01]]},
        "2-D bounds": PLANE | {"bounds": [[0, None], [0, None]]},
        "2-D Epanechnikov": PLANE | {"kernel": "epanechnikov"},
        "2-D Epanechnikov at each row": PLANE | EACH_ROW | {"kernel": "epanechnikov"},
        "2-D cube": PLANE | {"kernel": "boxcar", "shape": "product"},
        "2-D exponential": PLANE | {"kernel": "exponential"},
        "2-D Abramson": PLANE | {"adaptive": {"kind": "abramson"}},
        "2-D balloon": PLANE | {"adaptive": {"kind": "balloon"}},
        "3-D": SPACE,
    },
    "bandwidth": {
        "defaults": LINE,
        "silverman": LINE | {"method": "silverman"},
        "sheather_jones": LINE | {"method": "sheather_jones"},
        "isj": LINE | {"method": "isj"},
        "loo": LINE | {"method": "loo"},
        "loo without guards": LINE | {"method": "loo", "robust": False},
        "loo, Epanechnikov": LINE | {"method": "loo", "kernel": "epanechnikov"},
        "lscv": LINE | {"method": "lscv"},
        "2-D loo": PLANE | {"method": "loo"},
        "2-D lscv": PLANE | {"method": "lscv"},
    },
    "knn": {
        "defaults": CLASSED,
        "1-D": LINE | {"labels": "class"},
        "k = 15 at each row": CLASSED | EACH_ROW | {"k": 15},
        "standardised distance votes": CLASSED | {"k": 15, "votes": "distance", "standardize": True},
        "Bayes": CLASSED | {"method": "kde"},
        "3-D at each row": SPACE | EACH_ROW | {"labels": "class", "k": 15},
    },
    "regression": {
        "defaults": CURVE,
        "given bandwidth": CURVE | {"bandwidth": 0.1},
        "tiny bandwidth": CURVE | TINY,
        "huge bandwidth": CURVE | HUGE,
        "Nadaraya-Watson": CURVE | {"method": "nadaraya_watson"},
        "degree 2": CURVE | {"degree": 2},
        "Epanechnikov": CURVE | {"kernel": "epanechnikov"},
        "band and slope": CURVE | {"bandwidth": 0.1, "include": ["band", "slope"]},
        "span": CURVE | {"span": 0.3},
        "robust LOWESS at each row": CURVE | EACH_ROW | {"span": 0.3, "iterations": 3},
        "nearest rows": CURVE | {"method": "knn"},
        "2-D": SURFACE,
        "2-D, given bandwidth": SURFACE | {"bandwidth": 0.1},
        "2-D, huge bandwidth": SURFACE | HUGE,
        "2-D span": SURFACE | {"span": 0.3},
        "2-D nearest rows": SURFACE | {"method": "knn"},
    },
    "histogram": {"defaults": LINE, "100 bins": LINE | {"bins": 100}},
    "mise": {"a sample's error": LINE | {"mixture": "claw"}},
}
TAKE_WEIGHTS = ("density", "bandwidth", "regression", "histogram")


@cache
def table(data: str, rows: int) -> pl.DataFrame:
    rng = np.random.default_rng(7)
    a, b, c = DATA[data](rng, (rows, 3)).T
    noise = rng.normal(size=rows)
    columns = {"a": a, "b": b, "c": c, "y": np.sin(2 * a) + np.cos(b) + 0.3 * noise}
    return pl.DataFrame(
        columns | {"class": np.digitize(a - b + noise, [-1, 1]), "w": rng.exponential(size=rows)}
    )


def with_weights(kind: str, request: dict, data: str) -> dict:
    return request | ({"weights": "w"} if data == "weighted" and kind in TAKE_WEIGHTS else {})


class Impatient(work.Host):
    def __init__(self) -> None:
        self._deadline = time.perf_counter() + PATIENCE

    def report(self, progress: float) -> None:
        if time.perf_counter() > self._deadline:
            raise TimeoutError


def core_call(kind: str, request: dict, data: str, rows: int) -> Callable[[], object]:
    def keyword(name: str, value: object) -> object:
        if name in COLUMN_FIELDS:
            return np.ascontiguousarray(table(data, rows)[value].to_numpy())
        return CLASSES[name](**value) if isinstance(value, dict) else value

    request = with_weights(kind, request, data)
    return partial(
        load_kind(kind).estimate, **{name: keyword(name, value) for name, value in request.items()}
    )


def shown(call: Callable[[], object], budget: float = 1e-9) -> str:
    try:
        return duration(timed(call, warm=False, budget=budget).seconds)
    except (TimeoutError, TimeoutExpired):
        return TOO_LONG
    except InputError:
        return "refused"


Jobs = list[tuple[str, str, dict]]


def in_python(jobs: Jobs, rows: int) -> Iterator[list[str]]:
    warm_up()
    yield ["Job", *DATA]
    for title, kind, request in jobs:
        cells = []
        for data in DATA:
            call = core_call(kind, request, data, rows)
            with work.hosted(Impatient()):
                cells.append(shown(call, budget=0.05))
        yield [title, *cells]


def over_http(jobs: Jobs, rows: int, folder: Path) -> Iterator[list[str]]:
    links, wait = ("result", "csv", "npz", "png", "svg"), {"Prefer": f"wait={PATIENCE:g}, return=minimal"}
    yield ["Job", "Data", "Until it ends", *links]
    with Service(folder) as service:
        http = service.http
        datasets = {data: http.upload(saved(data, rows, folder).read_bytes(), "a.parquet") for data in DATA}
        for (title, kind, request), data in zip(jobs, cycle(DATA)):
            body = with_weights(kind, request, data) | {"dataset": datasets[data]["id"]}
            began = time.perf_counter()
            answer = http.request("POST", f"/v1/jobs/{kind}", body, headers=wait)
            seconds, job = time.perf_counter() - began, answer.json()
            if job["status"] == "succeeded":
                fetches = (partial(http.request, "GET", job["links"][link]) for link in links)
                yield [title, data, duration(seconds), *map(shown, fetches)]
            else:
                yield [title, data, TOO_LONG if answer.status == 202 else "refused"]
            if "links" in job:
                http.call("DELETE", job["links"]["self"])


def on_the_command_line(jobs: Jobs, rows: int, folder: Path) -> Iterator[list[str]]:
    def parzen(*arguments: str) -> None:
        ended = run(
            [*PARZEN, "run", *arguments], cwd=folder, capture_output=True, timeout=PATIENCE, check=False
        )
        if ended.returncode:
            raise InputError("", ended.stderr.decode())

    yield ["Job", "Data", "To JSON", "To CSV and PNG"]
    for (title, kind, request), data in zip(jobs, cycle(DATA)):
        options = [
            f"--{name}={spelled(name, value)}" for name, value in with_weights(kind, request, data).items()
        ]
        command = partial(parzen, kind, saved(data, rows, folder).name, *options)
        yield [title, data, shown(command), shown(partial(command, "--output=out.csv", "--plot=out.png"))]


def spelled(name: str, value: object) -> str:
    return (
        ",".join(np.atleast_1d(value)) if name in COLUMN_FIELDS else orjson.dumps(value).decode().strip('"')
    )


@cache
def saved(data: str, rows: int, folder: Path) -> Path:
    table(data, rows).write_parquet(path := folder / f"{data}.parquet")
    return path


def main(interface: str, rows: str, *words: str) -> None:
    jobs = [(f"{kind}: {name}", kind, request) for kind in JOBS for name, request in JOBS[kind].items()]
    jobs = [job for job in jobs if " ".join(words).lower() in job[0].lower()]
    with tempfile.TemporaryDirectory() as folder:
        interfaces = {
            "python": in_python,
            "http": partial(over_http, folder=Path(folder)),
            "cli": partial(on_the_command_line, folder=Path(folder)),
        }
        for cells in interfaces[interface](jobs, int(float(rows))):
            print_line(cells)


if __name__ == "__main__":
    main(*sys.argv[1:]) if len(sys.argv) > 2 else sys.exit(__doc__)
