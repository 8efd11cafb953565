"""What the routes work with: the store, the broker, and a limited number of places in which to wait."""

import threading
from functools import partial
from typing import TypeVar

from flask import current_app

from service.laboratory import warm_after_workers
from worker.broker import Broker
from worker.housekeeping import in_background, reap, repeat
from worker.schedules import fire_due
from worker.settings import Settings
from worker.store import Store
from worker.store.records import Work
from worker.webhooks import deliver_due

W = TypeVar("W", bound=Work)

THREADS = 200  # In each API process. They are cheap, and a waiting client holds one.
MOST_WAITERS = 150  # The other threads stay free for health checks and new work.
WEBHOOK_SENDERS = 4  # So that one slow receiver does not hold up the others.


class Backend:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.store = Store(settings)
        self.broker = Broker(settings)
        self._places = threading.Semaphore(MOST_WAITERS)

    def start_chores(self) -> None:
        """Call once in each process, after the fork."""
        in_background(self.store.signals.listen)
        in_background(partial(warm_after_workers, self.store))
        repeat(partial(reap, self.store, self.broker))
        repeat(partial(fire_due, self.store, self.broker))
        for _ in range(WEBHOOK_SENDERS if self.settings.webhook_hosts else 1):
            repeat(partial(deliver_due, self.store))

    def wait(self, work: W, seconds: float) -> W:
        """The job or batch once it has ended, or after `seconds`. With no place to wait, as it stands."""
        if work.ended or not seconds or not self._places.acquire(blocking=False):
            return work
        try:
            return self.store.signals.wait(work, seconds)
        finally:
            self._places.release()


def backend() -> Backend:
    current: Backend = current_app.extensions["parzen"]
    return current
