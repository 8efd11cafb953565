"""The API under gunicorn."""

import gc
import logging
import resource
import socket

from flask import Flask
from gunicorn.app.base import BaseApplication

from service.app import create_app
from service.backend import THREADS, Backend
from worker.settings import Settings

OPEN_FILES = 4096  # For gunicorn's thousand connections, and each thread's to Redis and to a body on disk.


class Server(BaseApplication):  # type: ignore[misc]
    def __init__(self, settings: Settings, listener: socket.socket) -> None:
        self._app = create_app(settings)
        self._backend: Backend = self._app.extensions["parzen"]
        self._descriptor = listener.detach()
        self._backend.store.check()
        _allow_open_files()
        gc.freeze()  # Else the collector would stop a request now and then, to walk through every module.
        super().__init__()

    def load_config(self) -> None:
        options = {
            "bind": f"fd://{self._descriptor}",
            "workers": self._backend.settings.api_processes,
            "worker_class": "gthread",
            "threads": THREADS,
            "keepalive": 75,  # Longer than proxies keep idle connections, so that they are the ones to close.
            "timeout": 120,  # Parsing the largest body holds a process for some seconds.
            "graceful_timeout": 2,  # Waiting clients need not be served out: their jobs are safe.
            "control_socket_disable": True,
            "loglevel": "warning",
            "on_starting": lambda _: _log_with_the_rest(logging.getLogger("gunicorn.error")),
            "post_worker_init": lambda _: self._backend.start_chores(),
        }
        for name, value in options.items():
            self.cfg.set(name, value)

    def load(self) -> Flask:
        return self._app


def _allow_open_files() -> None:
    allowed, ceiling = resource.getrlimit(resource.RLIMIT_NOFILE)
    if allowed < OPEN_FILES <= ceiling:
        resource.setrlimit(resource.RLIMIT_NOFILE, (OPEN_FILES, ceiling))


def _log_with_the_rest(logger: logging.Logger) -> None:
    logger.handlers.clear()
    logger.propagate = True
