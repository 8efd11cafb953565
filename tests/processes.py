"""Real processes for tests and benchmarks: a whole service, and a way to talk to it."""

import os
import re
import signal
import socket
import subprocess
import sys
import time
from collections import Counter
from contextlib import ExitStack, contextmanager, suppress

import orjson
import psutil
import redis
import urllib3
from prometheus_client.parser import text_string_to_metric_families

from service.running.private_redis import SOCKET, redis_command, socket_path
from service.running.supervisor import BANNER

PARZEN = [sys.executable, "-m", "service"]


def clean_environment(**settings):
    """This environment without its PARZEN_ settings, and with those given."""
    kept = {name: value for name, value in os.environ.items() if not name.startswith("PARZEN_")}
    return kept | {f"PARZEN_{name.upper()}": str(value) for name, value in settings.items()}


def eventually(condition, seconds=60):
    """The first true value of `condition()`."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, f"Still not so after {seconds} s."
        time.sleep(0.05)
    return value


def parzen(*arguments, **settings):
    """Run a command to its end."""
    return subprocess.run(
        [*PARZEN, *map(str, arguments)],
        env=clean_environment(**settings),
        capture_output=True,
        text=True,
        timeout=120,
    )


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def send(number, processes):
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            process.send_signal(number)


@contextmanager
def frozen(processes):
    send(signal.SIGSTOP, processes)
    try:
        yield
    finally:
        send(signal.SIGCONT, processes)


def living(processes):
    def lives(process):
        with suppress(psutil.NoSuchProcess):
            return process.is_running() and process.status() != psutil.STATUS_ZOMBIE

    return list(filter(lives, processes))


class Http:
    """A bare HTTP client, so that tests see what any client would."""

    def __init__(self, url, **headers):
        self.url, self.headers = url, headers
        self._pool = urllib3.PoolManager(retries=False, timeout=90, maxsize=64)

    def request(self, method, path, json=None, *, body=None, headers=(), **options):
        sent = self.headers | dict(headers)
        if json is not None:
            body = orjson.dumps(json, option=orjson.OPT_SERIALIZE_NUMPY)
            sent = {"Content-Type": "application/json"} | sent
        return self._pool.request(method, self.url + path, body=body, headers=sent, **options)

    def call(self, method, path, json=None, **options):
        """The JSON answer to a request that must succeed."""
        response = self.request(method, path, json, **options)
        assert response.status < 300, response.data
        return orjson.loads(response.data) if response.data else None

    def get(self, path, **options):
        return self.call("GET", path, **options)

    def post(self, path, json=None, **options):
        return self.call("POST", path, json, **options)

    def upload(self, content, name="data.csv", query=""):
        return self.post(f"/v1/datasets?name={name}{query}", body=content)

    def ended(self, work):
        """A job or batch once it has ended; a job that succeeded, with its result."""
        while not (work := self.get(work["links"]["self"], headers={"Prefer": "wait=30"}))["finished_at"]:
            pass
        return work

    def run(self, kind, request):
        """The result of a job that must succeed."""
        job = self.ended(self.post(f"/v1/jobs/{kind}", request))
        assert job["status"] == "succeeded", job["error"]
        return job["result"]

    def status(self, path):
        """The status of a GET, or None if nothing answers."""
        with suppress(urllib3.exceptions.HTTPError):
            return self.request("GET", path).status

    def metrics(self):
        """Each sample's value, under its name and then its labels' values."""
        families = text_string_to_metric_families(self.request("GET", "/metrics").data.decode())
        samples = (sample for family in families for sample in family.samples)
        return Counter({(sample.name, *sample.labels.values()): sample.value for sample in samples})

    def close(self):
        self._pool.clear()


class Service:
    """`parzen serve` on a free port, with its data and its log in `folder`."""

    def __init__(self, folder, *arguments, **settings):
        self.data_dir, self.log = folder / "data", folder / "service.log"
        self.arguments, self.settings, self.port = arguments, settings, 0

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        self.stop()

    def launch(self):
        command = [*PARZEN, "serve", f"--port={self.port}", f"--data-dir={self.data_dir}", *self.arguments]
        with self.log.open("ab") as log:
            self.process = subprocess.Popen(
                command, stdout=subprocess.PIPE, stderr=log, text=True, env=clean_environment(**self.settings)
            )

    def start(self):
        """Returns when it is ready. A second start takes the same port and data."""
        self.launch()
        with self.process.stdout as lines:
            self.banner = "".join(lines.readline() for _ in BANNER.splitlines())
        found = re.search(r"http://\S+:(\d+)", self.banner)
        assert found, self.log.read_text()
        self.url, self.port = found[0], int(found[1])
        self.http = Http(self.url)

    def stop(self, how=signal.SIGTERM):
        self.http.close()
        self.process.send_signal(how)
        return self.process.wait(60)

    def kill_everything(self):
        """As a power cut would: no process has time to notice the death of another."""
        everything = self.family()
        send(signal.SIGSTOP, everything)
        send(signal.SIGKILL, everything)
        self.stop()
        eventually(lambda: not living(everything))

    def family(self):
        supervisor = psutil.Process(self.process.pid)
        return [supervisor, *supervisor.children(recursive=True)]

    def logged(self, **facts):
        """The lines of the log that have these facts."""
        lines = (orjson.loads(line) for line in self.log.read_text().split("\n")[:-1] if line.startswith("{"))
        return [line for line in lines if facts.items() <= line.items()]

    def processes(self, role):
        """The processes of "api", "worker", "quick worker" or "redis": the main one, then its children."""
        for child in psutil.Process(self.process.pid).children():
            with suppress(psutil.Error):
                if _role(child) == role:
                    return [child, *child.children()]
        return []

    def workers_frozen(self):
        return frozen(self.processes("worker") + self.processes("quick worker"))

    def redis(self):
        return redis.Redis.from_url(self.redis_url, socket_timeout=10)

    @property
    def redis_url(self):
        return self.settings.get("redis_url") or self.processes("api")[0].environ()["PARZEN_REDIS_URL"]


class Redis:
    """A Redis by itself, set up as `parzen serve` would, with `options` on top."""

    def __init__(self, folder, *options):
        self.folder, self.options = folder, options

    def __enter__(self):
        self._stack = ExitStack()
        self.url = f"unix://{self._stack.enter_context(socket_path(self.folder))}"
        self.process = subprocess.Popen([*redis_command(), *self.options], cwd=self.folder)
        self._stack.callback(self.process.wait)
        self._stack.callback(self.process.kill)
        self.client = self._stack.enter_context(redis.Redis.from_url(self.url))
        eventually((self.folder / SOCKET).exists)
        return self

    def __exit__(self, *_):
        self._stack.close()


def _role(process):
    words = process.cmdline()
    if process.name() in ("redis-server", "valkey-server"):
        return "redis"
    return (
        "quick worker"
        if "--quick" in words
        else next((role for role in ("api", "worker") if role in words), None)
    )
