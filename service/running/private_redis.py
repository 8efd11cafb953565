"""A Redis of our own: on a Unix socket in the data directory, syncing every write to disk."""

import re
import shutil
import socket
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from worker.settings import SetupError, check_redis_version

SOCKET = "redis.sock"
LOG = "redis.log"
PLAIN_SOCKET_PATH = (
    r"[\w./-]{1,100}"  # Longer ones cannot be opened, and URLs spell other characters in two ways.
)

CONFIGURATION = {
    "port": "0",
    "unixsocket": SOCKET,
    "unixsocketperm": "600",
    "appendonly": "yes",
    "appendfsync": "always",  # With everysec, a kill loses writes that were acknowledged.
    "save": "",
    "rdbcompression": "no",  # Measurements hardly compress.
    "maxmemory-policy": "noeviction",
    "repl-diskless-sync-delay": "0",  # A backup starts at once.
    "logfile": LOG,
}
INSTALLERS = {
    "apt-get": "sudo apt-get install redis-server",
    "dnf": "sudo dnf install valkey",
    "brew": "brew install redis",
    "conda": "conda install -c conda-forge redis-server",
}


def redis_command() -> list[str]:
    """To be run in the data directory."""
    program = shutil.which("redis-server") or shutil.which("valkey-server")
    if program is None:
        line = next((line for tool, line in INSTALLERS.items() if shutil.which(tool)), INSTALLERS["conda"])
        raise SetupError(
            f"There is no redis-server or valkey-server on PATH. Set PARZEN_REDIS_URL, or run:\n  {line}"
        )
    about = subprocess.run([program, "--version"], capture_output=True, text=True).stdout
    if version := re.search(r"v=([\d.]+)", about):
        check_redis_version(version[1])
    return [
        str(Path(program).absolute()),
        *(word for name, value in CONFIGURATION.items() for word in (f"--{name}", value)),
    ]


@contextmanager
def socket_path(data_dir: Path) -> Iterator[Path]:
    """The socket, by way of a link if its own path will not do."""
    if re.fullmatch(PLAIN_SOCKET_PATH, str(data_dir / SOCKET), re.ASCII):
        yield data_dir / SOCKET
        return
    with tempfile.TemporaryDirectory(prefix="parzen-", dir="/tmp") as folder:
        link = Path(folder, "data")
        link.symlink_to(data_dir)
        yield link / SOCKET


def stop_leftover(path: Path) -> None:
    """A Redis that outlived its supervisor must be gone before another opens the same log."""
    with socket.socket(socket.AF_UNIX) as connection, suppress(FileNotFoundError, ConnectionError):
        connection.settimeout(30)
        try:
            connection.connect(str(path))
            connection.sendall(b"SHUTDOWN\r\n")
            refusal = connection.recv(200)
        except TimeoutError:
            refusal = b"no answer"
        if refusal:
            raise SetupError(
                f"A Redis from an earlier run is still on {path}, and will not stop. End that process."
            )
