"""The service under load on loopback, with default settings, beside a plain Flask and Celery service.

python -m benchmarks.load [latency] [throughput] [inline] [crowded] [redis] [memory]
"""

import sys
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, contextmanager
from functools import cached_property
from http.client import HTTPConnection
from pathlib import Path

import numpy as np
import orjson

from benchmarks import plain_service
from benchmarks.figures import Figures
from benchmarks.harness import duration
from kde_core.work import CORES
from tests.end_to_end.work import WAIT, npy, once, submit_endless
from tests.processes import Service, eventually

CLIENTS = 32
ROUNDS = 5  # Rivals take turns, so that a busy moment of the machine falls on all alike.


class Job:
    def __init__(self, kind: str, *, wait: bool = True, **request: object) -> None:
        self._path, self._body = f"/v1/jobs/{kind}", orjson.dumps(request, option=orjson.OPT_SERIALIZE_NUMPY)
        self._headers, self._wait = {"Content-Type": "application/json"} | (WAIT if wait else {}), wait

    def seconds(self, port: int, count: int, *, delete: bool = False) -> list[float]:
        """How long each of `count` submits takes one client, to its result if it waits."""
        times = []
        with closing(HTTPConnection("127.0.0.1", port)) as connection:
            for _ in range(count):
                began = time.perf_counter()
                connection.request("POST", self._path, self._body, self._headers)
                answer = orjson.loads(connection.getresponse().read())
                times.append(time.perf_counter() - began)
                assert ("result" if self._wait else "id") in answer, answer
                if delete:
                    connection.request("DELETE", answer["links"]["self"])
                    assert not connection.getresponse().read()
        return times

    def per_second(self, port: int, count: int, *, delete: bool = False) -> float:
        """The jobs a second when all clients share `count` of them."""
        began = time.perf_counter()
        with ThreadPoolExecutor(CLIENTS) as clients:
            times = clients.map(lambda _: self.seconds(port, count // CLIENTS, delete=delete), range(CLIENTS))
        return sum(map(len, times)) / (time.perf_counter() - began)


POINTS = np.random.default_rng(0).normal(size=1_000_000)
NOTHING = Job("histogram", x=[0, 1], bins=1)
SMALL = Job("density", x=POINTS[:200])
MILLION = Job("density", x=POINTS, bandwidth=0.1, wait=False)


class Bench(Figures):
    def __init__(self, stack: ExitStack) -> None:
        super().__init__()
        self._stack = stack
        self.service = stack.enter_context(Service(self._folder()))
        eventually(lambda: self.service.http.metrics()["parzen_workers", "quick"] > CORES)
        self.ours = self._warmed(self.service.port)

    @cached_property
    def plain(self) -> int:
        return self._warmed(self._stack.enter_context(plain_service.running(self._folder())))

    def _folder(self) -> Path:
        return Path(self._stack.enter_context(tempfile.TemporaryDirectory()))

    def _warmed(self, port: int) -> int:
        SMALL.per_second(port, 4 * CLIENTS)
        return port

    def latency(self) -> None:
        turns = [(NOTHING, self.ours, 100), (SMALL, self.ours, 100), (SMALL, self.plain, 10)]
        rounds = [[job.seconds(port, count) for job, port, count in turns] for _ in range(ROUNDS)]
        nothing, ours, plain = (np.median(times) for times in zip(*rounds, strict=True))
        self.show("One client, median: a histogram of two numbers", duration(nothing))
        self.show("One client, median: a 200-point density", duration(ours))
        self.judge(
            "  over the job that does nothing", f"{ours / nothing:.2f}x", "at most 2x", ours <= 2 * nothing
        )
        self.show("  on the plain service", duration(plain))
        self.judge("  lower by", f"{plain / ours:.1f}x", "at least 5x", plain >= 5 * ours)

    def throughput(self) -> None:
        rounds = [[SMALL.per_second(port, 640) for port in (self.ours, self.plain)] for _ in range(ROUNDS)]
        ours, plain = np.median(rounds, axis=0)
        self.show(f"{CLIENTS} clients: jobs a second, each synced to disk", round(ours))
        self.show("  on the plain service, in memory", round(plain))
        self.judge("  higher by", f"{ours / plain:.2f}x", "at least 1x", ours >= plain)

    def inline(self) -> None:
        def accept(port: int) -> float:
            [seconds] = MILLION.seconds(port, 1)
            time.sleep(1)  # Its worker has then finished, and does not slow the next turn.
            return seconds

        ours, plain = np.median([[accept(self.ours), accept(self.plain)] for _ in range(ROUNDS)], axis=0)
        self.show("A million inline numbers are accepted in", duration(ours))
        self.show("  on the plain service, through List(Float)", duration(plain))
        self.judge("  faster by", f"{plain / ours:.1f}x", "at least 10x", plain >= 10 * ours)

    def crowded(self) -> None:
        with self._sweeping():
            median, p99 = np.percentile(SMALL.seconds(self.ours, 1000), [50, 99])
        self.show("Cheap jobs while sweeps fill the other workers: median", duration(median))
        self.judge("  99th percentile", duration(p99), "under 50 ms", p99 < 0.05)

    def redis(self) -> None:
        """What work costs the one process that cannot be multiplied."""
        http, jobs, megabytes, seconds = self.service.http, 50 * CLIENTS, 80, 5
        with self._redis_time("Redis's time for a small job", jobs):
            SMALL.per_second(self.ours, jobs)
        with self._sweeping(), self._redis_time("  for each second that a long job runs", seconds * CORES):
            time.sleep(seconds)
        with self._redis_time("  for each megabyte stored or fetched", 2 * megabytes):
            dataset = http.upload(npy(np.resize(POINTS, megabytes * 10**6 // 8)), "x.npy")
            http.run("histogram", {"dataset": dataset["id"], "x": dataset["columns"][0]["name"], "bins": 1})
        http.call("DELETE", dataset["links"]["self"])

    @contextmanager
    def _sweeping(self) -> Iterator[None]:
        """Every worker but the one for cheap jobs is busy with a long sweep."""
        http = self.service.http
        sweeps = [once(http, submit_endless(http), status="running") for _ in range(CORES)]
        yield
        assert all(http.post(sweep["links"]["cancel"])["status"] == "canceled" for sweep in sweeps)

    @contextmanager
    def _redis_time(self, name: str, units: int) -> Iterator[None]:
        [server, *_] = self.service.processes("redis")
        before = sum(server.cpu_times()[:2])
        yield
        self.show(name, duration((sum(server.cpu_times()[:2]) - before) / units))

    def memory(self) -> None:
        def megabytes(count: int) -> float:
            SMALL.per_second(self.ours, count, delete=True)
            # Without mapped files, whose share would change with what else runs on the machine.
            usages = [process.memory_info() for process in self.service.family()]
            return sum(usage.rss - usage.shared for usage in usages) / 1e6

        before, after = megabytes(4_000), megabytes(20_000)
        self.show("Memory of all processes", f"{before:.0f} MB")
        growth = after / before - 1
        self.judge(
            "  after 20,000 more jobs, submitted and deleted", f"{growth:+.1%}", "under +2%", growth < 0.02
        )


PARTS = ("latency", "throughput", "inline", "crowded", "redis", "memory")

if __name__ == "__main__":
    if not set(sys.argv[1:]) <= set(PARTS):
        sys.exit(__doc__)
    with ExitStack() as resources:
        bench = Bench(resources)
        for part in sys.argv[1:] or PARTS:
            getattr(bench, part)()
    sys.exit(bool(bench.missed))
