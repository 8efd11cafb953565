"""From a large FCS file to its finished figure, over HTTP: `python -m benchmarks.file_to_plot`."""

import statistics
import sys
import tempfile
import time
from itertools import pairwise
from pathlib import Path

from benchmarks.harness import duration
from benchmarks.reading import events
from benchmarks.speed import print_line
from tests.processes import Service

TARGET_SECONDS = 3
RUNS = 5
REQUESTS = {
    "One channel, with peaks": {"x": "FL3", "include": ["peaks"]},
    "Two channels, with contours": {"x": ["FL3", "FL9"], "include": ["contours"]},
}


def steps(service: Service, file: Path, request: dict) -> list[float]:
    """The seconds of the upload, the job and the plot."""
    http, marks = service.http, [time.perf_counter()]
    dataset = http.upload(file.read_bytes(), file.name)
    marks.append(time.perf_counter())
    body = request | {"dataset": dataset["id"], "transform": {"kind": "arcsinh"}}
    job = http.post("/v1/jobs/density", body, headers={"Prefer": "wait=60"})
    marks.append(time.perf_counter())
    assert http.request("GET", job["links"]["png"]).data.startswith(b"\x89PNG")
    marks.append(time.perf_counter())
    http.call("DELETE", dataset["links"]["self"])
    return [after - before for before, after in pairwise(marks)]


def main() -> int:
    print_line(["1e6 events by 16 channels", "Upload", "Job", "Plot", "In all", "Slowest run", "Under 3 s"])
    print_line(["---"] * 7)
    verdicts = []
    with tempfile.TemporaryDirectory() as folder, Service(Path(folder)) as service:
        events(file := Path(folder, "events.fcs"))
        for title, request in REQUESTS.items():
            runs = [steps(service, file, request) for _ in range(RUNS)]
            medians, totals = map(statistics.median, zip(*runs, strict=True)), list(map(sum, runs))
            verdicts.append(max(totals) < TARGET_SECONDS)
            times = [*medians, statistics.median(totals), max(totals)]
            print_line([title, *map(duration, times), "yes" if verdicts[-1] else "NO"])
    return 0 if all(verdicts) else 1


if __name__ == "__main__":
    sys.exit(main())
