"""An API and one-thread workers that have nothing in common but a Redis on TCP, as on several machines."""

import itertools
import signal
import subprocess
from contextlib import ExitStack, closing

import psutil

from tests.processes import PARZEN, Http, Redis, clean_environment, eventually, free_port, send


class Cluster:
    def __init__(self, folder):
        self.folder, self.workers, self._numbers = folder, [], itertools.count()

    def __enter__(self):
        with ExitStack() as self._stack:
            redis_port, api_port = free_port(), free_port()
            server = Redis(self._room("redis"), "--bind", "127.0.0.1", "--port", str(redis_port))
            self.redis = self._stack.enter_context(server).client
            self.environment = clean_environment(redis_url=f"redis://127.0.0.1:{redis_port}")
            self._start("api", "api", f"--port={api_port}")
            self.http = self._stack.enter_context(closing(Http(f"http://127.0.0.1:{api_port}")))
            eventually(lambda: self.http.status("/healthz") == 200)
            self._stack = self._stack.pop_all()
        return self

    def __exit__(self, *_):
        self._stack.close()

    def grow(self, count):
        """Start workers until `count` of them are alive and warm."""
        while len(self.workers) < count:
            name = f"worker-{next(self._numbers)}"
            self.workers.append(self._start(name, "worker", "--workers=1", "--threads=1"))
        eventually(lambda: self.redis.pubsub_numsub("parzen:0:workers:general")[0][1] == count, 200)

    def kill(self, worker):
        self.workers.remove(worker)
        _kill(worker)

    def parts(self, job):
        """Each part of a split job that has been taken: "done", or the token of the worker that has it."""
        taken = self.redis.hgetall(f"parzen:parts:{job['id']}")
        return {name.decode(): holder.decode() for name, holder in taken.items()}

    def _room(self, name):
        (self.folder / name).mkdir()
        return self.folder / name

    def _start(self, name, *arguments):
        room = self._room(name)
        with (room / "log").open("w") as log:
            process = subprocess.Popen([*PARZEN, *arguments], cwd=room, env=self.environment, stderr=log)
        self._stack.callback(_kill, process)
        return process


def family(process):
    parent = psutil.Process(process.pid)
    return [parent, *parent.children(recursive=True)]


def _kill(process):
    if process.poll() is None:
        send(signal.SIGKILL, family(process))
        process.wait()
