"""`parzen serve`: Redis, the workers and the API, kept running until a signal says stop."""

import fcntl
import os
import shutil
import signal
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path

import platformdirs
import urllib3
from rich.console import Console

from service.addresses import listen, url_of
from service.running import private_redis
from service.running.children import Child, stop
from worker.settings import Settings, SetupError

PARZEN = [sys.executable, "-P", "-m", "service"]
POLL_SECONDS = 0.05
STARTING = "Starting. If the numerical core is not compiled yet, that takes under a minute."
BANNER = """\
Parzen is ready at {url}   (API: {url}/docs)
Its data is in {where}. Ctrl-C stops it. Try:

  curl {url}/v1/jobs/density -H 'Content-Type: application/json' -H 'Prefer: wait=10'{key} \\
    -d '{{"x": [0.4, 0.6, 0.9, 3.1, 3.4], "grid": {{"points": 9}}}}'
"""


def supervise(settings: Settings, host: str, port: int, data_dir: Path | None, workers: int | None) -> None:
    signals: list[int] = []
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        if signal.getsignal(number) is not signal.SIG_IGN or number != signal.SIGHUP:  # Unless under nohup.
            signal.signal(number, lambda received, _: signals.append(received))
    data_dir = (data_dir or platformdirs.user_data_path("parzen")).absolute()

    with ExitStack() as stack:
        environment, children = dict(os.environ), []
        if not settings.redis_url:
            stack.enter_context(_exclusive(data_dir))
        listener = stack.enter_context(listen(host, port, settings))
        if not settings.redis_url:
            socket_path = stack.enter_context(private_redis.socket_path(data_dir))
            private_redis.stop_leftover(socket_path)
            children.append(Child("redis", private_redis.redis_command(), cwd=data_dir, umask=0o077))
            stack.callback(stop, children[:])  # Last, so that the workers can hand their jobs back.
            environment |= {
                "PARZEN_REDIS_URL": f"unix://{socket_path}",
                "TMPDIR": str(_emptied(data_dir / "parzen-uploads")),
            }

        # The supervisor keeps the socket, so that clients queue up while the API starts again.
        roles = [
            Child(
                "api",
                [*PARZEN, "api", f"--socket={listener.fileno()}"],
                env=environment,
                pass_fds=[listener.fileno()],
            ),
            Child(
                "worker", [*PARZEN, "worker", *([f"--workers={workers}"] if workers else [])], env=environment
            ),
            Child("quick worker", [*PARZEN, "worker", "--quick", "--workers=1"], env=environment),
        ]
        stack.callback(stop, roles)
        children += roles

        url = url_of(listener)
        if _await_readiness(url, children, signals, data_dir):
            where = "the Redis of PARZEN_REDIS_URL" if settings.redis_url else data_dir
            key = ' -H "Authorization: Bearer $PARZEN_API_KEY"' if settings.api_keys else ""
            print(BANNER.format(url=url, where=where, key=key), end="", flush=True)
        while not signals:
            for child in children:
                child.restart_if_dead()
            time.sleep(POLL_SECONDS)


def _await_readiness(url: str, children: Sequence[Child], signals: Sequence[int], data_dir: Path) -> bool:
    console, began = Console(stderr=True), time.monotonic()
    console.print(STARTING, soft_wrap=True)
    with console.status("") as status:
        while not signals:
            for child in children:
                if child.status and child.status > 0:
                    log = data_dir / private_redis.LOG if child.name == "redis" else "the lines above"
                    raise SetupError(f"The {child.name} process could not start. See {log}.")
                child.restart_if_dead()
            if _is_ready(url):
                return True
            status.update(f"{time.monotonic() - began:.0f} s")
            time.sleep(POLL_SECONDS)
    return False


def _is_ready(url: str) -> bool:
    try:
        return (
            urllib3.request(
                "GET", f"{url}/readyz", headers={"Connection": "close"}, timeout=0.5, retries=False
            ).status
            == 200
        )
    except urllib3.exceptions.HTTPError:
        return False


@contextmanager
def _exclusive(data_dir: Path) -> Iterator[None]:
    """The lock goes with this process, so a killed run leaves none behind."""
    try:
        data_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
        lock = (data_dir / "lock").open("w")
    except OSError as error:
        raise SetupError(
            f"Cannot write to {data_dir}: {error.strerror}. Choose another --data-dir."
        ) from None
    with lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise SetupError(
                f"{data_dir} is in use by another `parzen serve`. Stop that, or choose another --data-dir."
            ) from None
        yield


def _emptied(folder: Path) -> Path:
    """Uploads that a killed run was receiving do not pile up."""
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(mode=0o700)
    return folder
