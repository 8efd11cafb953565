"""A child of the supervisor: started again when it dies, and never left behind."""

import logging
import subprocess
import time
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from worker.logs import facts

RESTART_SECONDS = 1.0  # The least time between two starts, so that one that cannot start does not spin.
STOP_SECONDS = 10.0

# Waits for its input to close, which happens however the supervisor ends, and then kills a process group.
WATCHDOG = 'read _; kill -s KILL -- "-$0" 2>/dev/null'

log = logging.getLogger(__name__)


class Child:
    def __init__(self, name: str, command: Sequence[str], **options: Any) -> None:
        self.name = name
        self._command, self._options = command, options
        self._start()

    def _start(self) -> None:
        self._started = time.monotonic()
        self._process = subprocess.Popen(
            self._command,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,  # Logs go to standard error. Here Celery would chat.
            start_new_session=True,
            **self._options,
        )
        self._watchdog = subprocess.Popen(
            ["sh", "-c", WATCHDOG, str(self._process.pid)], stdin=subprocess.PIPE, start_new_session=True
        )

    @property
    def status(self) -> int | None:
        """None while it runs; negative if a signal killed it."""
        return self._process.poll()

    def restart_if_dead(self) -> None:
        if self.status is not None and time.monotonic() - self._started > RESTART_SECONDS:
            log.warning(
                "A process died, and is started again.", extra=facts(child=self.name, status=self.status)
            )
            self._watchdog.communicate()
            self._start()

    def ask_to_stop(self) -> None:
        self._process.terminate()

    def finish(self) -> None:
        """Wait for it to stop, then kill whatever is left of it and of its own children."""
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(STOP_SECONDS)
        self._watchdog.communicate()
        self._process.kill()
        self._process.wait()


def stop(children: Sequence[Child]) -> None:
    for child in children:
        child.ask_to_stop()
    for child in children:
        child.finish()
