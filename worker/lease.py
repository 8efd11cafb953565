"""The thread beside a running job: it renews the lease, and stops the job when it should no longer run."""

import logging
import os
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Self, TypeVar

from redis import RedisError

from worker.logs import facts
from worker.slots import Slots
from worker.store import UNAVAILABLE, Store
from worker.store.jobs import Claim

T = TypeVar("T")

RENEW_SECONDS = 0.2
GRACE_SECONDS = 0.5  # With the time between renewals, a canceled job frees its core within a second.

log = logging.getLogger(__name__)


class StoppedError(Exception):
    """This worker has no more to do for the job: it has ended, or is another worker's now."""


class Lease:
    def __init__(self, store: Store, claim: Claim, slots: Slots) -> None:
        self.claim = claim
        self.progress = 0.0
        self._jobs = store.jobs
        self._slots = slots
        self._deadline = time.monotonic() + claim.job.allowance.run_seconds
        self._lost = False
        self._closed = threading.Event()

    def __enter__(self) -> Self:
        threading.Thread(target=self._keep, daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self._closed.set()

    def check(self) -> None:
        if self._lost:
            raise StoppedError

    def persist(self, call: Callable[[], T]) -> T:
        """Repeat a call to the store until Redis answers. Work already done is worth waiting for."""
        while True:
            try:
                return call()
            except UNAVAILABLE:
                self.check()
                time.sleep(RENEW_SECONDS)

    def _keep(self) -> None:
        while not self._lost:
            if self._closed.wait(RENEW_SECONDS):
                return
            with suppress(RedisError):  # The next renewal may well succeed.
                self._renew()
        if not self._closed.wait(GRACE_SECONDS):
            # The job is deep in one long call. Celery will start another process in place of this one.
            log.warning("A job did not stop, so its process ends.", extra=facts(job_id=self.claim.job.id))
            os._exit(1)

    def _renew(self) -> None:
        if self._slots.stopping:
            self._lost = True
            self._jobs.release(self.claim)
        elif time.monotonic() > self._deadline and self.claim.leading:
            self._jobs.fail(self.claim, self.claim.job.allowance.overrun())
            self._lost = True
        else:
            self._lost = not self._jobs.renew(self.claim, self.progress)
